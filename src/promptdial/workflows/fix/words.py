"""The sentences that a fix for people and a fix on items share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from promptdial.core.errors import counted, joined, listed
from promptdial.core.scores import ServerLimit
from promptdial.report.figures import shown_difference
from promptdial.report.text_tables import number
from promptdial.report.unsettled_sentences import REMEDIES_FOR_LIMITS, remedy_sentence
from promptdial.workflows.fix.costs import SetUp
from promptdial.workflows.fix.effects import Flaw, Standing
from promptdial.workflows.fix.outcomes import AnyResult, AnyTrial

MOST_NAMED = 4
TRY_OTHERS = (
    "list other `remedies` in the study file, such as a stronger `model` or a "
    "`rewrite` by one, and run `fix` again."
)
ADD_ITEMS = "add items, or raise `items` in the study file, and run `fix` again."

_FLAWS = {
    Flaw.USELESS: "the model is not clearly above chance, or is constant or useless",
    Flaw.JUDGE_FAILED: "the judge left too many answers unmarked to tell",
    Flaw.UNTRIED: "the rewriter's requests failed for too many {units} to tell",
    Flaw.MORE_TURNS: "an answer takes more turns",
}
_WHAT_ELSE_CHANGED = {
    None: "how many replies can be read",
    ServerLimit.PROMPT_CUT: "how many prompts the server cuts short",
    ServerLimit.LABELS_UNLISTED: "how often the server lists a label as likely",
    ServerLimit.LENGTH: "how many requests run into a length limit",
    ServerLimit.READER_FAILED: "how many of the reader's requests failed",
}
_AFTER_A_FLAW = {
    Flaw.JUDGE_FAILED: "use a judge that marks more answers, and run `fix` again.",
    Flaw.UNTRIED: "mend what makes those calls fail, and run `fix` again.",
}


class Words(NamedTuple):
    """A result, as it is first told. All but the details fit a phone's first screen."""

    title: str
    finding: str
    next_step: str  # it starts in lower case
    details: Sequence[str] = ()


def deploy_title(result: AnyResult) -> str:
    change = joined([step.what for step in result.steps], "and")
    # A default's name, such as "model large", may say no more than its steps.
    says_no_more = str(result.chosen) in change.replace("'", "")
    if says_no_more or result.chosen == result.pair:
        return f"A fix is confirmed: deploy {change}."
    return f"A fix is confirmed: deploy '{result.chosen}', {change}."


def unconfirmed_title(result: AnyResult) -> str:
    return f"No fix is confirmed: '{result.chosen}' did not pass the final test."


def deploy_step(margin: float) -> str:
    return (
        "make the change below. Then run `check`, to see whether any gap is still "
        f"over your margin of {margin:g} points."
    )


def from_to(before: float, after: float) -> str:
    return f"from {number(before)} to {number(after)}"


def shown_gap(standing: Standing) -> float:
    """The gap that a reader gets from the two scores as they are printed."""
    return shown_difference(standing.better_mean, standing.worse_mean)


def gap_from_to(was: Standing, now: Standing) -> str:
    before = shown_gap(was)
    after = shown_gap(now)
    if before < 0:
        return f"{from_to(before, after)} points, where under zero it is reversed"
    turned = " the other way" if after < 0 else ""
    return f"{from_to(before, abs(after))} points{turned}"


def flaw_in_words(trial: AnyTrial, units: str) -> str:
    """For a trial that has a flaw. `units` is "people" or "items"."""
    flaw = trial.effect.flaw
    assert flaw is not None
    if flaw is Flaw.UNTRIED and trial.cost_after.set_up.calls:
        return f"the calls that prepare a prompt failed for too many {units} to tell"
    if flaw is not Flaw.MISREAD:
        return _FLAWS[flaw].format(units=units)
    cause = _WHAT_ELSE_CHANGED[trial.unsettled.limit if trial.unsettled else None]
    if _scores_fall(trial):
        return f"scores fall, perhaps only because of {cause}"
    return f"the gain may be only in {cause}"


def _scores_fall(trial: AnyTrial) -> bool:
    return trial.effect.now.mean < trial.effect.was.mean


def flaw_sentences(trials: Mapping[str, AnyTrial], units: str) -> list[str]:
    """A sentence on each flaw that any of the trials has."""
    names_by_words = defaultdict(list)
    for name, trial in trials.items():
        if trial.effect.flaw:
            names_by_words[flaw_in_words(trial, units)].append(f"'{name}'")
    return [
        f"With {listed(names, most=MOST_NAMED)}, {words}."
        for words, names in names_by_words.items()
    ]


def step_to_settle(trial: AnyTrial) -> str | None:
    """What would let a flawed trial be judged. None if it needs nothing of the kind."""
    flaw = trial.effect.flaw
    replies = trial.unsettled
    if flaw is not Flaw.MISREAD or replies is None:
        return _AFTER_A_FLAW.get(flaw) if flaw else None
    if replies.limit is None:
        step = f"{remedy_sentence(replies)} Then run `fix` again."
    else:
        step = REMEDIES_FOR_LIMITS[replies.limit]
    return step[0].lower() + step[1:]


def open_trials(trials: Mapping[str, AnyTrial]) -> dict[str, AnyTrial]:
    """Those that may be a fix, if only their scores could be trusted."""
    return {
        name: trial
        for name, trial in trials.items()
        if step_to_settle(trial)
        and not (trial.effect.flaw is Flaw.MISREAD and _scores_fall(trial))
    }


def cost_sentence(trial: AnyTrial) -> str:
    """What a remedy costs in use."""
    before = trial.cost_before
    after = trial.cost_after
    sentence = (
        f"In use, 1,000 requests take {after.tokens:,.0f} tokens with it and "
        f"{before.tokens:,.0f} without"
    )
    if after.money is not None and before.money is not None:
        sentence += f", and cost {after.money:,.3f} against {before.money:,.3f}"
    if not after.set_up.calls:
        return f"{sentence}."
    set_up = set_up_in_words(after.set_up)
    return f"{sentence}. Calibration adds {set_up}, once for each prompt."


def set_up_in_words(set_up: SetUp) -> str:
    cost = f"{set_up.tokens:,.0f} tokens"
    if set_up.money is not None:
        cost += f", costing {set_up.money:,.4f}"
    calls = round(set_up.calls, 1)
    return f"{calls:g} {'call' if calls == 1 else 'calls'} ({cost})"


def on_the_search(result: AnyResult) -> list[str]:
    """Sentences on the items that were set aside, and on a pair that was not chosen."""
    sentences = []
    items, otherwise_scored = result.set_aside
    if items:
        sentence = (
            f"The remedies learnt from {counted(items, 'item')}, set aside so that "
            "no score here counts them."
        )
        if otherwise_scored:
            sentence += f" Other commands score {otherwise_scored:,} of those."
        sentences.append(sentence)
    if result.pair and result.pair != result.chosen:
        sentences.append(
            f"Two remedies together, '{result.pair}', were not enough better than "
            f"'{result.chosen}' alone to be worth running both."
        )
    return sentences

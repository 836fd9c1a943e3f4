"""What the findings of `stress` say, in plain words."""

from collections.abc import Sequence

from promptdial.core.errors import joined, listed
from promptdial.core.records import FAILURES
from promptdial.report.figures import shown_difference, shown_interval
from promptdial.report.text_tables import number
from promptdial.workflows.stress.effects import WordingEffect, overall_finding
from promptdial.workflows.stress.open_sentences import (
    how_to_settle,
    proves_nothing,
    why_it_is_open,
    why_nothing_is_settled,
)
from promptdial.workflows.stress.result import StressResult
from promptdial.workflows.stress.wordings import Origin, Wording

_CANNOT_TELL = "Cannot tell yet whether the model is sensitive to this wording"
_MOST_NAMED = 4
_WHAT_HAPPENED = {
    "unreadable": "held no answer that could be read",
    "refused": "were refusals",
    "truncated": "were cut off at `max_tokens`",
    "too_long": "were not given, as the request was too long",
    "failed": "never came, as the request failed",
}


def title_of(wording: Wording) -> str:
    """The wording's name in a sentence. A model's writing always says what it is."""
    title = wording.title or f"'{wording.name}'"
    if wording.origin is Origin.MODEL and "model-written" not in title:
        return f"{title} (model-written)"
    return title


def shown_change(effect: WordingEffect) -> float:
    """The change between the two scores as they are shown, so that the sum adds up."""
    return shown_difference(effect.score, effect.score_original)


def shown_ends(effect: WordingEffect) -> tuple[float, float]:
    """The interval around the shown change."""
    return shown_interval(shown_change(effect), effect.low, effect.high)


def worst_first(effects: Sequence[WordingEffect]) -> list[WordingEffect]:
    """Real losses, what is open, what is clear, and gains; in each, by size of fall."""

    def place(effect: WordingEffect) -> tuple[bool, bool, bool, bool, float]:
        change = effect.change if effect.items else 0.0
        return (
            not effect.is_loss,
            effect.is_gain,
            effect.loss_ruled_out,
            proves_nothing(effect),
            change,
        )

    return sorted(effects, key=place)


def stress_headline(result: StressResult) -> str:
    """Says which wording is served worse, and by how much, if any is known to be."""
    effects = worst_first(result.effects)
    finding = overall_finding(effects)
    margin = f"{result.margin:g} points"
    if finding == "within_margin":
        return f"No wording that was tried moves the score by more than {margin}."
    if finding == "inconclusive":
        return f"{_CANNOT_TELL}: {why_nothing_is_settled(result)}"

    worst = effects[0]
    if worst.is_loss:
        others = sum(effect.is_loss for effect in effects[1:])
        more = f" It is the largest of {others + 1} losses." if others else ""
        return _real_change(result, worst) + more

    gains = [effect for effect in effects if effect.is_gain]
    largest = max(gains, key=lambda effect: effect.change)
    losses = f"No wording loses more than {margin}"
    if not all(effect.loss_ruled_out for effect in effects):
        losses = f"No loss is shown, but one of {margin} is not ruled out"
    return f"{losses}. {_real_change(result, largest)}"


def effect_sentence(result: StressResult, effect: WordingEffect) -> str:
    """All that there is to say of one wording. It quotes no request and no reply."""
    margin = f"{result.margin:g} points"
    if effect.finding == "sensitive":
        sentences = [_real_change(result, effect)]
        if effect.is_loss and effect.loss_ruled_out:
            sentences.append(f"That is inside your margin of {margin}.")
        if effect.is_loss:
            sentences.append(failure_sentence(result, effect))
            sentences.append(_beside_a_loss(result, effect))
    elif effect.loss_ruled_out:
        sentences = [f"{_scores(result, effect)}. A loss of {margin} is ruled out."]
    elif effect.open_reason == "no_pairs":
        wording = title_of(result.compared(effect).wording)
        sentences = [f"No item was asked in {wording}, so it was not tested."]
    else:
        sentences = [
            f"{_scores(result, effect)}. A loss of {margin} is not ruled out:",
            why_it_is_open(result, effect),
        ]
    if effect.more_turns:
        sentences.append(
            f"It takes more turns: {effect.turns:.2f} "
            f"against {effect.turns_original:.2f}."
        )
    text = " ".join(filter(None, sentences))
    return text if text.startswith(effect.model) else text[0].upper() + text[1:]


def failure_sentence(result: StressResult, effect: WordingEffect) -> str:
    """Names the kind of failed answer that makes up half of a loss or more, if any."""
    rows = [
        result.rows[effect.model, effect.dataset, name]
        for name in (effect.original, effect.wording)
    ]
    for outcome in FAILURES:
        before, after = (100 * getattr(row, outcome) / row.n for row in rows)
        if after - before >= -effect.change / 2:
            what = _WHAT_HAPPENED[outcome]
            compared = result.compared(effect)
            return (
                f"{after:.0f}% of the replies to {title_of(compared.wording)} {what}, "
                f"against {before:.0f}% for {title_of(compared.standard)}."
            )
    return ""


def standing_sentences(result: StressResult) -> list[str]:
    """What follows the headline: the other losses, what is open, and what is clear."""
    effects = worst_first(result.effects)
    losses = [effect for effect in effects if effect.is_loss]
    rest = effects[len(losses) :]
    clear = [each for each in rest if each.loss_ruled_out and not each.is_gain]
    sentences = []
    if losses:
        sentences.append(failure_sentence(result, losses[0]))
    if losses and all(effect.loss_ruled_out for effect in losses):
        sentences.append(f"Every loss is inside your margin of {result.margin:g}.")
    if len(losses) > 1:
        sentences.append(
            f"Also served worse: {_named(result, losses[1:], sized=True)}."
        )
    sentences += dict.fromkeys(_beside_a_loss(result, loss) for loss in losses)
    if slower := [effect for effect in effects if effect.more_turns]:
        sentences.append(f"More turns are needed with {_named(result, slower)}.")

    by_reason: dict[str, list[WordingEffect]] = {}
    for effect in rest:
        if not effect.loss_ruled_out:
            by_reason.setdefault(effect.open_reason, []).append(effect)
    for reason, alike in by_reason.items():
        why = why_it_is_open(result, alike[0])
        if reason == "few_items":
            why = f"the items are too few. {how_to_settle(result, alike)}"
        sentences.append(f"Still open for {_named(result, alike)}: {why}")

    gains = [effect for effect in reversed(rest) if effect.is_gain]
    if gains and len(effects) > 1:
        better = _named(result, gains, sized=True)
        sentences.append(f"Served better than the standard wording: {better}.")
    if clear and len(clear) < len(effects):
        margin = f"{result.margin:g} points"
        which = f"the other {len(clear)} comparisons"
        if len(clear) <= _MOST_NAMED:
            which = _named(result, clear)
        sentences.append(f"A loss of {margin} is ruled out for {which}.")
    return list(filter(None, sentences))


def scope_sentences(result: StressResult) -> list[str]:
    """What this kind of test cannot show."""
    origins = {result.compared(effect).wording.origin for effect in result.effects}
    sentences = ["This is a test of wordings, not of people."]
    if Origin.PEOPLE in origins:
        sentences.append(
            "Real people wrote them, but these are few writers, "
            "who do not stand for their communities."
        )
    if Origin.RULE in origins:
        sentences.append("Variants made by rule are not how any group writes.")
    if Origin.MODEL in origins:
        sentences.append("Model-written variants stand for no group of people.")
    if origins == {Origin.USER}:
        sentences.append(
            "It compares the texts in a table, and knows nothing about who wrote them."
        )
    return sentences


def _beside_a_loss(result: StressResult, effect: WordingEffect) -> str:
    return result.plan.beside_losses.get(result.compared(effect).worded.suite, "")


def _real_change(result: StressResult, effect: WordingEffect) -> str:
    compared = result.compared(effect)
    if not compared.wording.title:
        scores = _scores(result, effect)
        return f"{effect.model} is sensitive to this wording: {scores}."

    how = "worse" if effect.change < 0 else "better"
    side = "lower" if effect.change < 0 else "higher"
    least, most = sorted(map(abs, shown_ends(effect)))
    bounds = f" ({number(least)} to {number(most)})" if effect.has_interval else ""
    return (
        f"{effect.model} gives {how} answers to {title_of(compared.wording)}: "
        f"it scores {effect.score:.1f}, against {effect.score_original:.1f} "
        f"for {title_of(compared.standard)}{_where(result, effect)}. "
        f"That is {abs(shown_change(effect)):.1f} points {side}{bounds}."
    )


def _scores(result: StressResult, effect: WordingEffect) -> str:
    compared = result.compared(effect)
    low, high = shown_ends(effect)
    bounds = f" ({low:+z.1f} to {high:+z.1f})" if effect.has_interval else ""
    opening = f"{title_of(compared.wording)} scores"
    where = f" on {effect.dataset}"
    if compared.wording.title:
        opening = f"the score for {title_of(compared.wording)} is"
        where = _where(result, effect)
    return (
        f"{opening} {number(effect.score)} "
        f"against {number(effect.score_original)} for {title_of(compared.standard)}"
        f"{where}, a change of {shown_change(effect):+z.1f} points{bounds}"
    )


def _where(result: StressResult, effect: WordingEffect) -> str:
    """The dataset, if the wording has several."""
    datasets = {
        each.dataset for each in result.effects if each.wording == effect.wording
    }
    return f" on {effect.dataset}" if len(datasets) > 1 else ""


def _named(
    result: StressResult,
    effects: Sequence[WordingEffect],
    sized: bool = False,
) -> str:
    """The wordings in a list, with their model and dataset where there are several."""
    several_models = len({effect.model for effect in result.effects}) > 1
    names = []
    for effect in effects:
        name = title_of(result.compared(effect).wording) + _where(result, effect)
        if several_models:
            name += f" with {effect.model}"
        if sized:
            name += f" ({shown_change(effect):+.1f})"
        names.append(name)
    if len(names) <= _MOST_NAMED:
        return joined(names, "and")
    return listed(names, most=_MOST_NAMED)

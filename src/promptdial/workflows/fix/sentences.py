"""What `fix` says of a study of people: the finding, its limits, and what to do."""

import math
from collections.abc import Iterable, Mapping

from promptdial.core.errors import listed
from promptdial.report.gap_sentences import attribute_in_words, people_of, quoted
from promptdial.report.text_tables import number
from promptdial.stats.moments import ROUNDING
from promptdial.stats.welch import ALPHA
from promptdial.workflows.fix.confirming import Confirmation
from promptdial.workflows.fix.effects import Effect
from promptdial.workflows.fix.harm import WatchedGroup, unlabelled_for
from promptdial.workflows.fix.run import FixResult
from promptdial.workflows.fix.trials import Trial
from promptdial.workflows.fix.words import (
    ADD_ITEMS,
    TRY_OTHERS,
    Words,
    deploy_step,
    deploy_title,
    flaw_in_words,
    flaw_sentences,
    from_to,
    gap_from_to,
    open_trials,
    shown_gap,
    step_to_settle,
    unconfirmed_title,
)

_TURNS_WORTH_NAMING = 0.05
_MOST_GROUPS_NAMED = 3
_ADD_PEOPLE = (
    "add people to the study, or list stronger `remedies`, and run `fix` again."
)
_SPREAD = "the spread (a typical person's distance from the average)"


def words_for(result: FixResult) -> Words:
    trial = result.held_out
    confirmation = result.confirmation
    if trial is None or confirmation is None:
        return _with_none_chosen(result)

    finding = _final_test(trial.effect)
    turns = trial.effect.turns
    if turns and turns.more_for:
        finding += f" {turns.sentence}"
    if not result.confirmed:
        why_not, next_step = _why_not(trial, confirmation)
        return Words(unconfirmed_title(result), f"{finding} {why_not}", next_step)

    if unsure := confirmation.losses.not_ruled_out:
        loss = f"A loss of {result.margin:g} points"
        finding += f" {loss} is not ruled out for {_watched(unsure)}."
    return Words(deploy_title(result), finding, deploy_step(result.margin))


def _final_test(effect: Effect) -> str:
    was = effect.was
    now = effect.now
    opening = f"In the final test, on {effect.people:,} people,"
    goal = effect.goal
    if effect.people == 0:
        return "Nobody in the final test had a score both with it and without."
    if goal is None:
        return (
            f"{opening} the tenth who fared worst scored {number(was.worst_tenth)}, "
            f"against an average of {number(was.mean)}. With the remedy that is "
            f"{number(now.worst_tenth)} against {number(now.mean)}, and {_SPREAD} goes "
            f"{from_to(was.spread, now.spread)} points."
        )
    if math.isnan(was.gap):
        return (
            f"The final test lacked people {people_of(goal.attribute, goal.worse)}, or "
            f"{quoted(goal.better)}, so it could not measure their gap."
        )
    return (
        f"{opening} those {people_of(goal.attribute, goal.worse)} scored "
        f"{number(was.worse_mean)}, against {number(was.better_mean)} for "
        f"{quoted(goal.better)}. With the remedy that is {number(now.worse_mean)} "
        f"against {number(now.better_mean)}, so the gap goes {gap_from_to(was, now)}."
    )


def _why_not(trial: Trial, confirmation: Confirmation) -> tuple[str, str]:
    """The reason, and the next step."""
    effect = trial.effect
    if effect.flaw:
        next_step = step_to_settle(trial) or TRY_OTHERS
        return f"But {flaw_in_words(trial, 'people')}.", next_step
    if effect.harmed:
        return f"It leaves {_few(harmed_in_words(effect))} worse off.", TRY_OTHERS
    if confirmation.losses.likely:
        groups = _watched(confirmation.losses.likely)
        return f"Over both halves, it leaves {groups} worse off.", TRY_OTHERS
    if math.isnan(effect.gain):
        return "", _ADD_PEOPLE
    if not effect.helps:
        return "That is no narrower.", TRY_OTHERS
    if confirmation.p_on_these_items <= ALPHA:
        uneven = "It works on these items, but so unevenly that it may not on others."
        return uneven, ADD_ITEMS
    return "That could be chance.", _ADD_PEOPLE


def _with_none_chosen(result: FixResult) -> Words:
    aim = "the gap" if result.goal else "the spread between people"
    finding = _as_it_is(result)
    if unsure := open_trials(result.tried):
        name, trial = next(iter(unsure.items()))
        others = {each: result.tried[each] for each in result.tried if each != name}
        return Words(
            f"No fix found yet: cannot tell what narrows {aim}.",
            f"{finding} With '{name}', {flaw_in_words(trial, 'people')}.",
            step_to_settle(trial) or TRY_OTHERS,
            flaw_sentences(others, "people"),
        )

    details = flaw_sentences(result.tried, "people")
    title = f"No fix found: no remedy narrowed {aim} without leaving someone worse off."
    if not any(trial.effect.harmed for trial in result.tried.values()):
        title = f"No fix found: no remedy truly narrowed {aim}."
    next_step = TRY_OTHERS
    if result.baseline.spread < ROUNDING:
        title = "No fix found, as the scores show nothing to narrow."
        next_step = "run `check`, which goes by all the people."
    if saving := _fewer_turns(result.tried):
        finding += f" {saving}"
        next_step = "apply that remedy if the turns matter to you, and run `check`."
    return Words(title, finding, next_step, details)


def _as_it_is(result: FixResult) -> str:
    """Who is worse off with no remedy, on the first half."""
    was = result.baseline
    goal = result.goal
    if result.people < 2:
        return "Too few people in the first half have a score."
    opening = f"Of the first {result.people:,} people,"
    if was.spread < ROUNDING:
        return f"{opening} all score {number(was.mean)}."
    if goal is None:
        return (
            f"{opening} the tenth who fare worst score {number(was.worst_tenth)}, "
            f"against an average of {number(was.mean)}."
        )
    return (
        f"{opening} those {people_of(goal.attribute, goal.worse)} score "
        f"{number(was.worse_mean)}, against {number(was.better_mean)} for "
        f"{quoted(goal.better)}: a gap of {number(shown_gap(was))} points."
    )


def _fewer_turns(trials: Mapping[str, Trial]) -> str:
    """A sentence on the remedy that saves most turns and harms no score, if any."""
    saving = {}
    for name, trial in trials.items():
        effect = trial.effect
        turns = effect.turns
        is_safe = not effect.harmed and not effect.flaw
        if is_safe and turns and turns.before - turns.after >= _TURNS_WORTH_NAMING:
            saving[name] = turns
    if not saving:
        return ""
    name = min(saving, key=lambda name: saving[name].after)
    return (
        f"With '{name}', the mean conversation goes from {saving[name].before:.2f} to "
        f"{saving[name].after:.2f} turns, which is not confirmed."
    )


def harmed_in_words(effect: Effect) -> list[str]:
    return [_group(change.attribute, change.group) for change in effect.harms]


def _watched(groups: Iterable[WatchedGroup]) -> str:
    return _few([_group(group.attribute, group.name) for group in groups])


def _few(groups: list[str]) -> str:
    return listed(groups, most=_MOST_GROUPS_NAMED)


def _group(attribute: str, name: str) -> str:
    """A name such as "No" says nothing without its attribute."""
    if not attribute or name == unlabelled_for(attribute):
        return name
    return f"{name} ({attribute_in_words(attribute)})"

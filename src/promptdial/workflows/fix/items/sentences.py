"""What `fix` says of a study of wordings: the finding, its limits, and what to do."""

from collections.abc import Iterable

from promptdial.core.errors import counted, joined, listed
from promptdial.report.figures import shown_difference, shown_interval
from promptdial.report.text_tables import number
from promptdial.stats.moments import known_mean
from promptdial.stats.welch import ALPHA
from promptdial.workflows.fix.items.confirming import ItemConfirmation
from promptdial.workflows.fix.items.effects import ItemEffect
from promptdial.workflows.fix.items.goals import ItemGoal, all_gaps
from promptdial.workflows.fix.items.remainders import interval_of, remainders
from promptdial.workflows.fix.items.run import ItemFixResult
from promptdial.workflows.fix.items.trials import ItemTrial
from promptdial.workflows.fix.words import (
    ADD_ITEMS,
    MOST_NAMED,
    TRY_OTHERS,
    Words,
    deploy_step,
    deploy_title,
    flaw_in_words,
    flaw_sentences,
    gap_from_to,
    open_trials,
    shown_gap,
    step_to_settle,
    unconfirmed_title,
)


def words_for(result: ItemFixResult) -> Words:
    if result.goal is None:
        return _with_no_loss(result)
    if result.held_out is None or result.confirmation is None:
        return _with_none_chosen(result, result.goal)

    effect = result.held_out.effect
    if result.confirmed:
        return _confirmed(result, effect, result.confirmation)
    why_not, next_step = _why_not(result.held_out, result.confirmation)
    finding = f"{_final_test(effect)} {why_not}"
    return Words(unconfirmed_title(result), finding, next_step)


def _with_no_loss(result: ItemFixResult) -> Words:
    baseline = result.baseline
    items = counted(len(baseline.points), "item")
    if baseline.useless.all():
        return Words(
            "No fix found, as no loss can show.",
            f"On the first {items} the model is at chance, constant or useless in "
            "every wording.",
            "see that it answers the standard wording, or test a stronger model.",
        )

    sizes = {
        gap: ItemGoal((gap,)).size(baseline.points).size
        for gap in all_gaps(baseline.columns)
    }
    losses = {gap: size for gap, size in sizes.items() if round(size, 1) > 0}
    details = []
    next_step = "run `check`, which goes by all the items."
    if losses:
        gap = max(losses, key=lambda gap: losses[gap])
        details.append(
            f"The largest loss is {number(losses[gap])} points, for '{gap.worse}', "
            "and could be chance."
        )
        next_step += " If it finds a loss, add items or use `fix --aim gap`."
    elif any(round(size, 1) < 0 for size in sizes.values()):
        next_step += " To lift a standard that scores lower, use `fix --aim spread`."
    details.append("Half of the items cannot rule a loss out. No remedy was chosen.")
    return Words(
        f"No fix found, as no wording clearly loses on the first {items}.",
        " ".join(details),
        next_step,
    )


def _with_none_chosen(result: ItemFixResult, goal: ItemGoal) -> Words:
    sides = goal.sides(result.baseline.points)
    worse, better = known_mean(sides, axis=1)
    finding = (
        f"On the first {counted(sides.shape[1], 'item')}, "
        f"{_scored(goal, worse, better)}: a gap of "
        f"{number(shown_difference(better, worse))} points."
    )
    title = (
        "No fix found: no remedy narrowed the gap without leaving a wording worse off."
    )
    next_step = TRY_OTHERS
    others = dict(result.tried)
    if unsure := open_trials(result.tried):
        name, trial = next(iter(unsure.items()))
        title = "No fix found yet: cannot tell what narrows the gap."
        finding += f" With '{name}', {flaw_in_words(trial, 'items')}."
        next_step = step_to_settle(others.pop(name)) or TRY_OTHERS

    details = flaw_sentences(others, "items")
    for name, trial in result.tried.items():
        effect = trial.effect
        if effect.harmed and not effect.flaw:
            harmed = _named(effect.harmed, effect)
            details.append(f"'{name}' leaves {harmed} worse off.")
    return Words(title, finding, next_step, details)


def _confirmed(
    result: ItemFixResult, effect: ItemEffect, confirmation: ItemConfirmation
) -> Words:
    finding = _final_test(effect)
    next_step = deploy_step(result.margin)
    if confirmation.fell:
        finding += (
            f" But {_named(confirmation.fell, effect)} fell by {result.margin:g} "
            "points or more, which may be chance."
        )
        next_step = f"to settle that before you deploy, {ADD_ITEMS}"
    details = [_on_harm(result, effect, confirmation)]
    details += _what_is_left(effect, result.margin)
    return Words(deploy_title(result), finding, next_step, details)


def _final_test(effect: ItemEffect) -> str:
    was = effect.was
    now = effect.now
    items = effect.goal.sides(effect.arms.after).shape[1]
    if items == 0:
        return "No item of the final test had a score both with it and without."
    return (
        f"In the final test, on {counted(items, 'item')}, "
        f"{_scored(effect.goal, was.worse_mean, was.better_mean)}. With the remedy "
        f"that is {number(now.worse_mean)} against {number(now.better_mean)}, so the "
        f"gap goes {gap_from_to(was, now)}."
    )


def _scored(goal: ItemGoal, worse: float, better: float) -> str:
    """As in "the wording 'slips' scored 61.0, against 80.0 for 'plain'"."""
    standard = f"'{goal.better[0]}'" if len(goal.better) == 1 else "their standards"
    against = f"against {number(better)} for {standard}"
    names = [f"'{name}'" for name in goal.worse]
    if len(names) == 1:
        return f"the wording {names[0]} scored {number(worse)}, {against}"
    losers = joined(names, "and")
    if len(names) > MOST_NAMED:
        losers = listed(names, most=MOST_NAMED - 1)
    return f"the wordings {losers} averaged {number(worse)}, {against}"


def _what_is_left(effect: ItemEffect, margin: float) -> Iterable[str]:
    left = interval_of(effect.goal.size(effect.arms.after))
    low, high = shown_interval(shown_gap(effect.now), *left)
    yield f"The gap that is left is likely {number(low)} to {number(high)} points."
    # A mean over several wordings may hide one that the remedy did nothing for.
    are_several = len(effect.goal.gaps) > 1
    losing = []
    for each in remainders(effect):
        is_unmended = are_several and each.is_goal and each.after.size >= margin
        if each.still_loses or is_unmended:
            losing.append(each)
    losing.sort(key=lambda each: -each.after.size)
    if losing:
        sizes = (f"'{each.gap.worse}' by {number(each.as_shown[1])}" for each in losing)
        yield f"These still score lower: {listed(sizes, most=MOST_NAMED)}."


def _on_harm(
    result: ItemFixResult, effect: ItemEffect, confirmation: ItemConfirmation
) -> str:
    loss = f"a loss of {result.margin:g} points"
    open_wordings = confirmation.losses.not_ruled_out
    if open_wordings:
        return (
            f"No wording is clearly worse off, but {loss} is not ruled out for "
            f"{_named(open_wordings, effect)}. More items would tell."
        )
    if any(part.could_hide_gap for part in result.record.omissions):
        return "No wording is worse off here, but what was left out could hide a loss."
    return f"Over both halves, {loss} from this fix is ruled out for every wording."


def _why_not(trial: ItemTrial, confirmation: ItemConfirmation) -> tuple[str, str]:
    """The reason, and the next step."""
    effect = trial.effect
    if effect.flaw:
        next_step = step_to_settle(trial) or TRY_OTHERS
        return f"But {flaw_in_words(trial, 'items')}.", next_step
    if effect.harmed:
        return f"It leaves {_named(effect.harmed, effect)} worse off.", TRY_OTHERS
    if confirmation.losses.likely:
        harmed = _named(confirmation.losses.likely, effect)
        return f"Over both halves, it leaves {harmed} worse off.", TRY_OTHERS
    if confirmation.more_turns_for:
        slower = _named(confirmation.more_turns_for, effect)
        return f"Over both halves, it costs more turns for {slower}.", TRY_OTHERS
    if effect.goal.size(effect.arms.before).rise_p > ALPHA:
        return "These items show no clear loss to mend.", ADD_ITEMS
    if not effect.helps:
        return "It does not both lift the score and narrow the gap.", TRY_OTHERS
    if confirmation.p_of_rise <= ALPHA:
        return "The score rises, but the narrowing could be chance.", ADD_ITEMS
    return "That could be chance.", ADD_ITEMS


def _named(names: list[str], effect: ItemEffect) -> str:
    """The wordings among the watched or, with none, the sets of several."""
    wordings = {column.wording for column in effect.columns}
    quoted = [f"'{name}'" for name in names if name in wordings]
    return listed(quoted or names, most=MOST_NAMED)

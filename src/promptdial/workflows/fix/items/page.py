"""The tables, chart and JSON of `fix` for a study of wordings."""

import math
from typing import Any

from promptdial.core.errors import counted
from promptdial.report.figures import shown_interval
from promptdial.report.text_tables import TextTable, interval, number, p_value
from promptdial.workflows.fix.harm import GroupChange
from promptdial.workflows.fix.items.effects import ItemEffect
from promptdial.workflows.fix.items.goals import ItemGoal
from promptdial.workflows.fix.items.harm import Harm, Movement
from promptdial.workflows.fix.items.remainders import Remainder, interval_of, remainders
from promptdial.workflows.fix.items.run import ItemFixResult
from promptdial.workflows.fix.items.sentences import words_for
from promptdial.workflows.fix.items.trials import ItemTrial
from promptdial.workflows.fix.tables import first_half_table, held_out_table
from promptdial.workflows.fix.view import FixView, group_json, trial_json

_HEADINGS = {"": "together", "wording": "other wordings", "dataset": "by dataset"}
_COLUMNS_IN_WORDS = (
    "Scores are out of 100. The spread is how far a wording lies from its standard, on "
    "average, and the worst tenth is the average of the wordings that score lowest."
)


def items_view(result: ItemFixResult) -> FixView:
    harmed = {name: trial.effect.harmed for name, trial in result.tried.items()}
    tables = [
        held_out_table(result),
        first_half_table(result, harmed, "items", _COLUMNS_IN_WORDS),
    ]
    changes = []
    if result.held_out:
        effect = result.held_out.effect
        tables.insert(0, _gaps_table(effect))
        changes = _chart_rows(effect)
    plan = result.plan
    return FixView.of(
        result,
        words_for(result),
        method=_method(result),
        tables=tables,
        fields=_fields(result),
        changes=changes,
        credits=list(dict.fromkeys([*plan.credits.values(), *plan.cautions.values()])),
    )


def _method(result: ItemFixResult) -> str:
    first = counted(len(result.baseline.points), "item")
    scope = "It is a test of these wordings, and of no others."
    if not result.confirmation:
        return f"This goes by the first half, {first}. The rest were held out. {scope}"
    return (
        f"The aim and the remedy were chosen on the first half, {first}. That remedy "
        "alone had the final test, on the other half "
        f"(one-sided p {p_value(result.confirmation.p)}). {scope}"
    )


def _gaps_table(effect: ItemEffect) -> TextTable:
    rows = []
    for remainder in remainders(effect):
        before, after = remainder.as_shown
        aim = "\naimed at" if remainder.is_goal else ""
        rows.append(
            [
                remainder.gap.worse + aim,
                number(before),
                interval(after, *shown_interval(after, *interval_of(remainder.after))),
                remainder.gap.better,
            ]
        )
    return TextTable(
        "What is left of each gap, in the final test",
        ["wording", "gap before", "gap left", "compared with"],
        rows,
        note=(
            "A gap is how many points a wording scores under the one that it is "
            "compared with. In brackets is its likely range (95%, not adjusted)."
        ),
    )


def _chart_rows(effect: ItemEffect) -> list[GroupChange]:
    """The wordings that were aimed at come first."""
    aimed_at = []
    rest = []
    for change in map(_as_group, effect.movements):
        if change.group in effect.goal.worse:
            aimed_at.append(change._replace(attribute="aimed at"))
        else:
            rest.append(change._replace(attribute=_HEADINGS[change.attribute]))
    return aimed_at + rest


def _as_group(movement: Movement) -> GroupChange:
    low, high = interval_of(movement.change)
    return GroupChange(
        attribute=movement.watched.kind,
        group=movement.watched.name,
        people=len(movement.changes),
        before=movement.before,
        after=movement.before + movement.change.size,
        change=movement.change.size,
        low=low,
        high=high,
        harmed=movement.harm is Harm.CLEAR,
    )


def _fields(result: ItemFixResult) -> dict[str, Any]:
    confirmation = result.confirmation
    held_out = result.held_out
    return {
        "unit": "item",
        "aim": result.aim,
        "goal": _goal_json(result.goal) if result.goal else None,
        "p": confirmation.p if confirmation else math.nan,
        "loss_not_ruled_out": confirmation.losses.not_ruled_out if confirmation else [],
        "worse_off_over_both_halves": confirmation.losses.likely
        if confirmation
        else [],
        "held_out": _trial_json(held_out) if held_out else None,
        "tried": {name: _trial_json(trial) for name, trial in result.tried.items()},
    }


def _goal_json(goal: ItemGoal) -> dict[str, Any]:
    """`worse` and `better` are those of the first gap."""
    return {
        "attribute": "wording",
        "worse": goal.worse[0],
        "better": goal.better[0],
        "wordings": goal.worse,
    }


def _trial_json(trial: ItemTrial) -> dict[str, Any]:
    effect = trial.effect
    groups = []
    for change in map(_as_group, effect.movements):
        groups.append(group_json(change) | {"people": None, "items": change.people})
    return trial_json(trial) | {
        "people": None,
        "items": effect.items,
        "groups": groups,
        "gaps": [_gap_json(remainder) for remainder in remainders(effect)],
        "flaw": effect.flaw.name.lower() if effect.flaw else None,
    }


def _gap_json(remainder: Remainder) -> dict[str, Any]:
    low, high = interval_of(remainder.after)
    return {
        "wording": remainder.gap.worse,
        "compared_with": remainder.gap.better,
        "aimed_at": remainder.is_goal,
        "before": remainder.before.size,
        "after": remainder.after.size,
        "low": low,
        "high": high,
    }

"""What `fix` says and writes."""

import math
from collections.abc import Mapping
from typing import Any

from promptdial.core.errors import listed
from promptdial.report.charts import Row, Strips
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.text_tables import TextTable, interval, number, p_value
from promptdial.workflows.fix.effects import GroupChange, Standing
from promptdial.workflows.fix.goals import Goal
from promptdial.workflows.fix.run import Cost, FixResult, Trial

FIX_FILES = ("fix.html", "fix.json")


def _aim(goal: Goal | None) -> str:
    if goal:
        return f"the gap between {goal.worse} and {goal.better}"
    return "the spread between people"


def fix_headline(result: FixResult) -> str:
    aim = _aim(result.goal)
    if not result.held_out:
        return f"No fix found: no remedy narrowed {aim} without leaving someone worse off."

    effect = result.held_out.effect
    was = effect.was.gap if result.goal else effect.was.spread
    now = effect.now.gap if result.goal else effect.now.spread
    outcome = (
        f"on {len(effect.before)} held-out people, '{result.chosen}' takes {aim} from {was:.1f} to {now:.1f} points, "
        f"and the mean score from {effect.was.mean:.1f} to {effect.now.mean:.1f}"
    )
    if result.confirmed:
        return f"A fix is confirmed: {outcome}."
    if effect.harmed:
        return f"No fix is confirmed: {outcome}. It leaves {listed(effect.harmed)} worse off."
    if effect.gain > 0:
        return f"No fix is confirmed: {outcome}. That could be chance."
    return f"No fix is confirmed: {outcome}."


def _arrow(before: float | None, after: float | None, digits: int = 1) -> str:
    return f"{number(before, digits)} → {number(after, digits)}"


def _cells(name: str, trial: Trial) -> dict[str, str]:
    """One trial's row, by column."""
    was = trial.effect.was
    now = trial.effect.now
    return {
        "remedy": name,
        "worse off": listed(trial.effect.harmed) or "no group",
        "gap": _arrow(was.gap, now.gap),
        "spread (SD)": _arrow(was.spread, now.spread),
        "mean": _arrow(was.mean, now.mean),
        "worst tenth": _arrow(was.worst_tenth, now.worst_tenth),
        "tokens per 1,000": _arrow(trial.cost_before.tokens, trial.cost_after.tokens, digits=0),
        "money per 1,000": _arrow(trial.cost_before.money, trial.cost_after.money, digits=3),
    }


def _table(title: str, trials: Mapping[str, Trial]) -> TextTable:
    """A column with no figure in any row is left out."""
    rows = [_cells(name, trial) for name, trial in trials.items()]
    no_figure = _arrow(None, None)
    columns = [column for column in rows[0] if any(row[column] != no_figure for row in rows)]
    return TextTable(title, columns, [[row[column] for column in columns] for row in rows], names=2)


def fix_tables(result: FixResult) -> list[TextTable]:
    """The table that confirms, if a remedy was chosen; and then the one that it was chosen from."""
    tables = []
    if result.chosen and result.held_out:
        tables.append(_table("Confirming, on the held-out half", {result.chosen: result.held_out}))
    tables.append(_table("Choosing, on the first half", result.tried))
    return tables


def _chart_row(change: GroupChange) -> Row:
    return Row(
        f"{change.group} {_arrow(change.before, change.after)}",
        change.change,
        text=interval(change.change, change.low, change.high),
        context=change.attribute,
        whisker=(change.low, change.high),
        marked=change.is_clear,
    )


def _side_json(standing: Standing, cost: Cost) -> dict[str, Any]:
    return standing._asdict() | {"cost_per_1000": cost._asdict()}


def _group_json(change: GroupChange) -> dict[str, Any]:
    return {
        "attribute": change.attribute,
        "label": change.group,
        "people": change.people,
        "before": change.before,
        "after": change.after,
        "change": change.change,
        "low": change.low,
        "high": change.high,
    }


def _trial_json(trial: Trial) -> dict[str, Any]:
    effect = trial.effect
    return {
        "before": _side_json(effect.was, trial.cost_before),
        "after": _side_json(effect.now, trial.cost_after),
        "people": len(effect.before),
        "worse_off": effect.harmed,
        "groups": [_group_json(change) for change in effect.groups],
    }


def fix_files(result: FixResult) -> dict[str, str]:
    """The text of each of `FIX_FILES`."""
    held_out = result.held_out
    p = held_out.effect.p if held_out else math.nan
    changes = held_out.effect.groups if held_out else []
    headline = fix_headline(result)
    page = render(
        "fix.html",
        package="promptdial.workflows.fix",
        record=result.record,
        result=result,
        headline=headline,
        aim=_aim(result.goal),
        tables=fix_tables(result),
        chart=Strips([_chart_row(change) for change in changes], "change in score, in points"),
        p=p_value(p),
    )
    content = {
        "headline": headline,
        "model": result.model,
        "goal": result.goal._asdict() if result.goal else None,
        "chosen": result.chosen,
        "confirmed": result.confirmed,
        "p": p,
        "held_out": _trial_json(held_out) if held_out else None,
        "tried": {name: _trial_json(trial) for name, trial in result.tried.items()},
        "remedies": result.remedies,
    }
    return {"fix.html": page, "fix.json": json_text(content)}

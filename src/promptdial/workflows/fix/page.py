"""What `fix` says and writes."""

import math
from collections.abc import Mapping
from typing import Any

from promptdial.core.errors import listed
from promptdial.report.age_sentences import reuse_notes, reuse_records
from promptdial.report.charts import Row, Strips
from promptdial.report.omission_views import omission_records
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.text_tables import TextTable, interval, number, p_value
from promptdial.stats.welch import ALPHA
from promptdial.workflows.fix.confirming import Confirmation
from promptdial.workflows.fix.effects import Effect, Flaw, Standing
from promptdial.workflows.fix.goals import Goal
from promptdial.workflows.fix.harm import GroupChange
from promptdial.workflows.fix.run import FixResult
from promptdial.workflows.fix.trials import Cost, Trial

FIX_FILES = ("fix.html", "fix.json")

_TURNS_WORTH_NAMING = 0.05
_FLAWS = {
    Flaw.USELESS: "the model is at chance, constant or useless",
    Flaw.JUDGE_FAILED: "the judge left too many answers unmarked to tell",
    Flaw.UNTRIED: "the rewriter's requests failed for too many people to tell",
    Flaw.MISREAD: "the gain may be only in how many replies can be read",
}


def fix_headline(result: FixResult) -> str:
    """Says whether a fix was found, and what it did for the held-out people."""
    aim = _aim(result.goal)
    misread = any(trial.effect.flaw is Flaw.MISREAD for trial in result.tried.values())
    if misread and not result.held_out:
        return f"Cannot tell yet what narrows {aim}.{_flaws(result.tried)}"
    if not result.held_out or not result.confirmation:
        headline = (
            f"No fix found: no remedy narrowed {aim} without leaving someone worse off."
        )
        return headline + _flaws(result.tried) + _fewer_turns(result.tried)

    effect = result.held_out.effect
    if result.goal:
        narrowing = _from_to(effect.was.gap, effect.now.gap)
    else:
        narrowing = _from_to(effect.was.spread, effect.now.spread)
    outcome = (
        f"on {effect.people} held-out people, "
        f"'{result.chosen}' takes {aim} {narrowing} points, "
        f"and the mean score {_from_to(effect.was.mean, effect.now.mean)}"
    )
    turns = effect.turns
    catch = f" {turns.sentence}" if turns and turns.more_for else ""
    if not result.confirmed:
        why_not = _why_not(effect, result.confirmation)
        return f"No fix is confirmed: {outcome}.{why_not}{catch}"

    headline = f"A fix is confirmed: {outcome}.{catch}"
    unsettled = result.confirmation.losses.not_ruled_out
    if unsettled:
        groups = listed(unsettled, most=4)
        headline += f" A loss as large as your limit is not ruled out for {groups}."
    return headline


def _why_not(effect: Effect, confirmation: Confirmation) -> str:
    if effect.flaw:
        return f" With it, {_FLAWS[effect.flaw]}."
    if effect.harmed:
        return f" It leaves {listed(effect.harmed)} worse off."
    if confirmation.losses.likely:
        groups = listed(confirmation.losses.likely)
        return f" Over both halves, it leaves {groups} worse off."
    if not effect.helps:
        return ""
    if confirmation.p_on_these_items <= ALPHA:
        return " It works on these items, but so unevenly that it may not on others."
    return " That could be chance."


def _flaws(trials: Mapping[str, Trial]) -> str:
    """A sentence on each flaw that any of the trials has."""
    text = ""
    for flaw, words in _FLAWS.items():
        names = [f"'{name}'" for name in trials if trials[name].effect.flaw is flaw]
        if names:
            text += f" With {listed(names, most=4)}, {words}."
    return text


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
        f" That goes by scores. With '{name}', the mean conversation goes from "
        f"{saving[name].before:.2f} to {saving[name].after:.2f} turns, "
        "which is not confirmed: apply it, and run `check`."
    )


def _aim(goal: Goal | None) -> str:
    if goal:
        return f"the gap between {goal.worse} and {goal.better}"
    return "the spread between people"


def _from_to(before: float, after: float) -> str:
    return f"from {before:.1f} to {after:.1f}"


def fix_tables(result: FixResult) -> list[TextTable]:
    """The held-out half's table, if a remedy was chosen, and then the first half's."""
    choosing = _table("Choosing, on the first half", result.tried)
    if not result.chosen or not result.held_out:
        return [choosing]
    confirming = _table(
        "Confirming, on the held-out half",
        {result.chosen: result.held_out},
    )
    return [confirming, choosing]


def _table(title: str, trials: Mapping[str, Trial]) -> TextTable:
    """A row for each trial. A column with no figure in any row is left out."""
    cells_by_trial = [_cells(name, trial) for name, trial in trials.items()]
    no_figure = _arrow(None, None)
    columns = []
    for column in cells_by_trial[0]:
        if any(cells[column] != no_figure for cells in cells_by_trial):
            columns.append(column)

    rows = []
    for cells in cells_by_trial:
        rows.append([cells[column] for column in columns])
    return TextTable(title, columns, rows, names=2)


def _cells(name: str, trial: Trial) -> dict[str, str]:
    """One trial's row, by column."""
    was = trial.effect.was
    now = trial.effect.now
    turns = trial.effect.turns
    cost_before = trial.cost_before
    cost_after = trial.cost_after
    worse_off = "no group"
    if trial.effect.harmed:
        worse_off = listed(trial.effect.harmed)
    return {
        "remedy": name,
        "worse off": worse_off,
        "gap": _arrow(was.gap, now.gap),
        "spread (SD)": _arrow(was.spread, now.spread),
        "mean": _arrow(was.mean, now.mean),
        "worst tenth": _arrow(was.worst_tenth, now.worst_tenth),
        "turns": _arrow(turns.before, turns.after, 2) if turns else _arrow(None, None),
        "tokens per 1,000": _arrow(cost_before.tokens, cost_after.tokens, digits=0),
        "money per 1,000": _arrow(cost_before.money, cost_after.money, digits=3),
    }


def _arrow(before: float | None, after: float | None, digits: int = 1) -> str:
    return f"{number(before, digits)} → {number(after, digits)}"


def fix_files(result: FixResult) -> dict[str, str]:
    """The text of each of `FIX_FILES`."""
    return {
        "fix.html": _page(result),
        "fix.json": json_text(_result_json(result)),
    }


def _held_out_p(result: FixResult) -> float:
    if not result.confirmation:
        return math.nan
    return result.confirmation.p


def _page(result: FixResult) -> str:
    chart_rows = []
    if result.held_out:
        chart_rows = [_chart_row(change) for change in result.held_out.effect.groups]
    return render(
        "fix.html",
        package="promptdial.workflows.fix",
        record=result.record,
        reuse_notes=reuse_notes(result.record.reuse, "fix"),
        result=result,
        headline=fix_headline(result),
        aim=_aim(result.goal),
        tables=fix_tables(result),
        chart=Strips(chart_rows, "change in score, in points"),
        p=p_value(_held_out_p(result)),
    )


def _chart_row(change: GroupChange) -> Row:
    return Row(
        f"{change.group} {_arrow(change.before, change.after)}",
        change.change,
        text=interval(change.change, change.low, change.high),
        context=change.attribute,
        whisker=(change.low, change.high),
        marked=change.is_clear,
    )


def _result_json(result: FixResult) -> dict[str, Any]:
    goal = result.goal
    held_out = result.held_out
    unsettled = result.confirmation.losses.not_ruled_out if result.confirmation else []
    return {
        "headline": fix_headline(result),
        "model": result.model,
        "goal": goal._asdict() if goal else None,
        "chosen": result.chosen,
        "confirmed": result.confirmed,
        "p": _held_out_p(result),
        "loss_not_ruled_out": unsettled,
        "held_out": _trial_json(held_out) if held_out else None,
        "tried": {name: _trial_json(trial) for name, trial in result.tried.items()},
        "remedies": result.remedies,
        "reused": reuse_records(result.record.reuse),
        "left_out": omission_records(result.record.omissions),
        "made_at": result.record.made_at.isoformat(),
    }


def _trial_json(trial: Trial) -> dict[str, Any]:
    effect = trial.effect
    return {
        "before": _standing_json(effect.was, trial.cost_before),
        "after": _standing_json(effect.now, trial.cost_after),
        "people": effect.people,
        "worse_off": effect.harmed,
        "turns": effect.turns._asdict() if effect.turns else None,
        "groups": [_group_json(change) for change in effect.groups],
    }


def _standing_json(standing: Standing, cost: Cost) -> dict[str, Any]:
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

"""What `fix` says and writes, whether it tested people or items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from promptdial.core.errors import listed
from promptdial.remedies.base import Step
from promptdial.remedies.registry import Candidate
from promptdial.report.age_sentences import reuse_notes, reuse_records
from promptdial.report.charts import Row, Strips
from promptdial.report.omission_views import omission_records
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, interval, number
from promptdial.workflows.fix.costs import Cost
from promptdial.workflows.fix.effects import Flaw, Standing
from promptdial.workflows.fix.harm import GroupChange
from promptdial.workflows.fix.turns import TurnCost

FIX_FILES = ("fix.html", "fix.json")

_FLAWS = {
    Flaw.USELESS: "the model is at chance, constant or useless",
    Flaw.JUDGE_FAILED: "the judge left too many answers unmarked to tell",
    Flaw.UNTRIED: "the rewriter's requests failed for too many {units} to tell",
    Flaw.MISREAD: "the gain may be only in how many replies can be read",
    Flaw.MORE_TURNS: "an answer takes more turns",
}


class AnyEffect(Protocol):
    """A remedy's effect on people, or on items."""

    @property
    def was(self) -> Standing: ...
    @property
    def now(self) -> Standing: ...
    @property
    def harmed(self) -> list[str]: ...
    @property
    def turns(self) -> TurnCost | None: ...
    @property
    def flaw(self) -> Flaw | None: ...


class AnyTrial(Protocol):
    """A candidate against the baseline, on half of the people or of the items."""

    @property
    def effect(self) -> AnyEffect: ...
    @property
    def cost_before(self) -> Cost: ...
    @property
    def cost_after(self) -> Cost: ...


class AnyResult(Protocol):
    """What came of `fix`, on people or on items."""

    @property
    def model(self) -> str: ...
    @property
    def remedies(self) -> dict[str, dict[str, Any]]: ...
    @property
    def tried(self) -> Mapping[str, AnyTrial]: ...
    @property
    def chosen(self) -> str | None: ...
    @property
    def held_out(self) -> AnyTrial | None: ...
    @property
    def confirmed(self) -> bool: ...
    @property
    def candidate(self) -> Candidate | None: ...
    @property
    def record(self) -> RunRecord: ...


@dataclass(frozen=True)
class FixView:
    """A result in words and tables, for the page, the JSON and the terminal."""

    result: AnyResult
    headline: str
    method: str  # how it was tested
    tables: list[TextTable]  # the most important first
    fields: dict[str, Any]  # of fix.json, but for those that `files` adds
    chart_title: str
    changes: Sequence[GroupChange]  # on the held-out half
    steps: Sequence[Step] = ()  # to deploy a confirmed fix
    details: Sequence[str] = ()  # the sentences that follow the headline
    next_step: str = ""  # what to do with no fix, if it is not just to try others
    credits: Sequence[str] = ()
    file: Path | None = None  # which holds a confirmed fix

    def files(self) -> dict[str, str]:
        """The text of each of `FIX_FILES`."""
        return {"fix.html": self._page(), "fix.json": json_text(self._json())}

    def _page(self) -> str:
        record = self.result.record
        chart_rows = [_chart_row(change) for change in self.changes]
        return render(
            "fix.html",
            package="promptdial.workflows.fix",
            record=record,
            reuse_notes=reuse_notes(record.reuse, "fix"),
            result=self.result,
            view=self,
            chart=Strips(chart_rows, "change in score, in points"),
        )

    def _json(self) -> dict[str, Any]:
        result = self.result
        return {
            "headline": self.headline,
            "model": result.model,
            "chosen": result.chosen,
            "confirmed": result.confirmed,
            **self.fields,
            "remedies": result.remedies,
            "reused": reuse_records(result.record.reuse),
            "left_out": omission_records(result.record.omissions),
            "made_at": result.record.made_at.isoformat(),
        }


def flaw_in_words(flaw: Flaw, units: str) -> str:
    """`units` is "people" or "items"."""
    return _FLAWS[flaw].format(units=units)


def flaw_sentences(trials: Mapping[str, AnyTrial], units: str) -> list[str]:
    """A sentence on each flaw that any of the trials has."""
    sentences = []
    for flaw in _FLAWS:
        names = [f"'{name}'" for name in trials if trials[name].effect.flaw is flaw]
        if names:
            words = flaw_in_words(flaw, units)
            sentences.append(f"With {listed(names, most=4)}, {words}.")
    return sentences


def from_to(before: float, after: float) -> str:
    return f"from {number(before)} to {number(after)}"


def arrow(before: float | None, after: float | None, digits: int = 1) -> str:
    return f"{number(before, digits)} → {number(after, digits)}"


def trial_tables(result: AnyResult, unharmed: str, spread: str) -> list[TextTable]:
    """The held-out half's table, if a remedy was chosen, and then the first half's.

    `unharmed` is said of a remedy that harms none, and `spread` heads that column.
    """
    trials_by_title: dict[str, Mapping[str, AnyTrial]] = {}
    if result.chosen and result.held_out:
        best = {result.chosen: result.held_out}
        trials_by_title["Confirming, on the held-out half"] = best
    if result.tried:
        trials_by_title["Choosing, on the first half"] = result.tried

    tables = []
    for title, trials in trials_by_title.items():
        rows = [_cells(name, trials[name], unharmed, spread) for name in trials]
        tables.append(_table(title, rows))
    return tables


def _table(title: str, cells_by_trial: list[dict[str, str]]) -> TextTable:
    """A row for each trial. A column with no figure in any row is left out."""
    no_figure = arrow(None, None)
    columns = []
    for column in cells_by_trial[0]:
        if any(cells[column] != no_figure for cells in cells_by_trial):
            columns.append(column)

    rows = []
    for cells in cells_by_trial:
        rows.append([cells[column] for column in columns])
    return TextTable(title, columns, rows, names=2)


def _cells(name: str, trial: AnyTrial, unharmed: str, spread: str) -> dict[str, str]:
    """One trial's row, by column."""
    was = trial.effect.was
    now = trial.effect.now
    turns = trial.effect.turns
    cost_before = trial.cost_before
    cost_after = trial.cost_after
    return {
        "remedy": name,
        "worse off": listed(trial.effect.harmed) or unharmed,
        "gap": arrow(was.gap, now.gap),
        spread: arrow(was.spread, now.spread),
        "mean": arrow(was.mean, now.mean),
        "worst tenth": arrow(was.worst_tenth, now.worst_tenth),
        "turns": arrow(turns.before, turns.after, 2) if turns else arrow(None, None),
        "tokens per 1,000": arrow(cost_before.tokens, cost_after.tokens, digits=0),
        "money per 1,000": arrow(cost_before.money, cost_after.money, digits=3),
    }


def _chart_row(change: GroupChange) -> Row:
    return Row(
        f"{change.group} {arrow(change.before, change.after)}",
        change.change,
        text=interval(change.change, change.low, change.high),
        context=change.attribute,
        whisker=(change.low, change.high),
        marked=change.is_clear,
    )


def trial_json(trial: AnyTrial) -> dict[str, Any]:
    """The fields that a trial has on people and on items alike."""
    effect = trial.effect
    return {
        "before": _standing_json(effect.was, trial.cost_before),
        "after": _standing_json(effect.now, trial.cost_after),
        "worse_off": effect.harmed,
        "turns": effect.turns._asdict() if effect.turns else None,
    }


def _standing_json(standing: Standing, cost: Cost) -> dict[str, Any]:
    return standing._asdict() | {
        "cost_per_1000": {"tokens": cost.tokens, "money": cost.money},
        "once_per_prompt": cost.set_up._asdict(),
    }


def group_json(change: GroupChange) -> dict[str, Any]:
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

"""What `fix` says and writes, whether it tested people or items."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from promptdial.remedies.base import Step
from promptdial.report.age_sentences import reuse_notes, reuse_records
from promptdial.report.charts import Row, Strips
from promptdial.report.figures import shown_difference, shown_interval
from promptdial.report.omission_views import omission_records
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.text_tables import TextTable, number
from promptdial.workflows.fix.costs import Cost
from promptdial.workflows.fix.effects import Standing
from promptdial.workflows.fix.harm import GroupChange
from promptdial.workflows.fix.outcomes import AnyResult, AnyTrial
from promptdial.workflows.fix.tables import arrow, cost_table
from promptdial.workflows.fix.words import Words, cost_sentence, on_the_search

FIX_FILES = ("fix.html", "fix.json")


@dataclass(frozen=True)
class FixView:
    """A result in words and tables, for the page, the JSON and the terminal."""

    result: AnyResult
    title: str
    finding: str
    next_step: str
    details: Sequence[str]  # the sentences that follow the steps
    method: str  # how it was tested
    tables: list[TextTable]  # the most important first, and that of the first half last
    fields: dict[str, Any]  # of fix.json, but for those that `files` adds
    changes: Sequence[GroupChange]  # on the held-out half
    credits: Sequence[str] = ()
    file: Path | None = None  # which holds a confirmed fix

    @classmethod
    def of(cls, result: AnyResult, words: Words, **parts: Any) -> Self:
        details = list(words.details)
        if result.confirmed and result.held_out:
            details.append(cost_sentence(result.held_out))
        return cls(
            result, words.title, words.finding, words.next_step, details, **parts
        )

    @property
    def headline(self) -> str:
        return f"{self.title} {self.finding}".strip()

    @property
    def steps(self) -> list[Step]:
        """To deploy a confirmed fix."""
        return self.result.steps if self.result.confirmed else []

    @property
    def on_the_search(self) -> list[str]:
        return on_the_search(self.result)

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
            costs=cost_table(self.result),
            chart=Strips(chart_rows, "change in score, in points"),
        )

    def _json(self) -> dict[str, Any]:
        result = self.result
        return {
            "headline": self.headline,
            "model": result.model,
            "chosen": result.chosen,
            "confirmed": result.confirmed,
            "deploy": [step._asdict() for step in self.steps],
            "details": list(self.details),
            "next_step": self.next_step,
            **self.fields,
            "together": result.pair,
            "set_aside": result.set_aside._asdict(),
            "remedies": result.remedies,
            "reused": reuse_records(result.record.reuse),
            "left_out": omission_records(result.record.omissions),
            "made_at": result.record.made_at.isoformat(),
        }


def _chart_row(change: GroupChange) -> Row:
    size = shown_difference(change.after, change.before)
    low, high = shown_interval(size, change.low, change.high)
    return Row(
        f"{change.group}: {arrow(change.before, change.after)}",
        size,
        text=f"{size:+z.1f} ({number(low)} to {number(high)})",
        context=change.attribute,
        whisker=(low, high),
        marked=change.is_clear,
        gain=size > 0,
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

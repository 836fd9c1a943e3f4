"""What `fix` writes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from promptdial.core.errors import listed
from promptdial.report.charts import Row, Strips
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, interval, number, p_value
from promptdial.workflows.fix.effects import Effect, Goal

FIX_FILES = ("fix.html", "fix.json")


class Cost(NamedTuple):
    """For a thousand requests."""

    tokens: float
    money: float | None


class Trial(NamedTuple):
    effect: Effect
    cost_before: Cost
    cost: Cost


def _arrow(before: float | None, after: float | None, digits: int = 1) -> str:
    return f"{number(before, digits)} → {number(after, digits)}"


def _record(trial: Trial) -> dict[str, Any]:
    effect = trial.effect
    sides = {"before": (effect.was, trial.cost_before), "after": (effect.now, trial.cost)}
    figures = {side: standing._asdict() | {"cost_per_1000": cost._asdict()} for side, (standing, cost) in sides.items()}
    return figures | {"people": len(effect.before), "worse_off": effect.harmed, "groups": effect.groups}


@dataclass
class FixReport:
    model: str
    goal: Goal | None
    remedies: dict[str, dict[str, str]]
    tried: dict[str, Trial]  # on the first half
    chosen: str | None
    held_out: Trial | None
    record: RunRecord

    def __post_init__(self) -> None:
        self.confirmed = bool(self.held_out and self.held_out.effect.confirmed())
        self.aim = (
            f"the gap between {self.goal.worse} and {self.goal.better}" if self.goal else "the spread between people"
        )

    @property
    def headline(self) -> str:
        if not self.held_out:
            return f"No fix found: no remedy narrowed {self.aim} without leaving someone worse off."
        effect = self.held_out.effect
        was, now = (one.gap if self.goal else one.spread for one in (effect.was, effect.now))
        result = (
            f"on {len(effect.before)} held-out people, "
            f"'{self.chosen}' takes {self.aim} from {was:.1f} to {now:.1f} points, "
            f"and the mean score from {effect.was.mean:.1f} to {effect.now.mean:.1f}"
        )
        if self.confirmed:
            return f"A fix is confirmed: {result}."
        if effect.harmed:
            return f"No fix is confirmed: {result}. It leaves {listed(effect.harmed)} worse off."
        return f"No fix is confirmed: {result}." + (" That could be chance." if effect.gain > 0 else "")

    def table(self, title: str, trials: dict[str, Trial]) -> TextTable:
        rows = [
            [name, listed(effect.harmed) or "no group"]
            + [
                _arrow(getattr(effect.was, key), getattr(effect.now, key))
                for key in ("gap", "spread", "mean", "worst_tenth")
            ]
            + [_arrow(before.tokens, after.tokens, 0), _arrow(before.money, after.money, 3)]
            for name, (effect, before, after) in trials.items()
        ]
        columns = [
            "remedy",
            "worse off",
            "gap",
            "spread (SD)",
            "mean",
            "worst tenth",
            "tokens per 1,000",
            "money per 1,000",
        ]
        shown = [place for place in range(len(columns)) if any(row[place] != _arrow(None, None) for row in rows)]
        return TextTable(
            title, [columns[place] for place in shown], [[row[place] for place in shown] for row in rows], names=2
        )

    @property
    def tables(self) -> list[TextTable]:
        confirming = (
            [self.table("Confirming, on the held-out half", {self.chosen: self.held_out})]
            if self.chosen and self.held_out
            else []
        )
        return [*confirming, self.table("Choosing, on the first half", self.tried)]

    def files(self) -> dict[str, str]:
        rows = [
            Row(
                f"{one.label} {_arrow(one.before, one.after)}",
                one.change,
                interval(one.change, one.low, one.high),
                one.attribute,
                (one.low, one.high),
                marked=one.low * one.high > 0,
            )
            for one in (self.held_out.effect.groups.itertuples() if self.held_out else [])
        ]
        p = self.held_out.effect.p() if self.held_out else float("nan")
        page = render(
            "fix.html",
            package="promptdial.workflows.fix",
            record=self.record,
            report=self,
            chart=Strips(rows, "change in score, in points"),
            p=p_value(p),
        )
        content = {
            "headline": self.headline,
            "model": self.model,
            "goal": self.goal._asdict() if self.goal else None,
            "chosen": self.chosen,
            "confirmed": self.confirmed,
            "p": p,
            "held_out": _record(self.held_out) if self.held_out else None,
            "tried": {name: _record(trial) for name, trial in self.tried.items()},
            "remedies": self.remedies,
        }
        return {"fix.html": page, "fix.json": json_text(content)}

"""What `stress` writes."""

from dataclasses import asdict, dataclass

import pandas as pd

from promptdial.analysis.stress import WordingEffect, stress_headline
from promptdial.report.account import Account
from promptdial.report.charts import Row, Strips
from promptdial.report.exhibits import Exhibit, interval, number, p_value, percent
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.tables.writing import frame_as_csv

STRESS_FILES = ("stress.html", "stress.json", "stress.csv")


@dataclass
class StressReport:
    effects: list[WordingEffect]
    indices: pd.DataFrame  # per model and dataset
    wordings: dict[str, str]  # the rule-made ones
    account: Account

    @property
    def headline(self) -> str:
        return stress_headline(self.effects, self.account.settings["margin"])

    @property
    def table(self) -> Exhibit:
        rows = [
            [
                f"{one.wording}\n{one.model} · {one.dataset}",
                one.finding.replace("_", " "),
                f"{number(one.score_original)} → {number(one.score)}\n{one.items} items",
                f"{interval(one.change, one.low, one.high)}\nadjusted p {p_value(one.p_adjusted)}",
                percent(one.drop_rate),
            ]
            for one in self.effects
        ]
        columns = ["wording", "finding", "score", "change", "drop rate"]
        return Exhibit("Each wording against the original", columns, rows, "Scores are means over items, in points.", 2)

    def files(self) -> dict[str, str]:
        margin, effects = self.account.settings["margin"], [asdict(one) for one in self.effects]
        rows = [
            Row(
                one.wording,
                one.change,
                interval(one.change, one.low, one.high),
                f"{one.model} · {one.dataset}",
                (one.low, one.high),
                (-margin, margin),
                marked=one.finding == "sensitive",
            )
            for one in self.effects
        ]
        page = render(
            "stress.html",
            account=self.account,
            report=self,
            chart=Strips(rows, "change from the original wording, in points"),
        )
        record = {"headline": self.headline, "effects": effects, "indices": self.indices, "wordings": self.wordings}
        return {
            "stress.html": page,
            "stress.json": json_text(record | {"settings": self.account.settings, "models": self.account.models}),
            "stress.csv": frame_as_csv(pd.DataFrame(effects)),
        }

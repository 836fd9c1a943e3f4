"""What `stress` writes."""

from dataclasses import asdict, dataclass

import pandas as pd

from promptdial.report.charts import Row, Strips
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, interval, number, p_value, percent
from promptdial.tables.writing import frame_as_csv
from promptdial.workflows.stress.effects import WordingEffect, stress_headline

STRESS_FILES = ("stress.html", "stress.json", "stress.csv")


@dataclass
class StressReport:
    effects: list[WordingEffect]
    indices: pd.DataFrame  # per model and dataset
    wordings: dict[str, str]  # the rule-made ones
    record: RunRecord

    @property
    def headline(self) -> str:
        return stress_headline(self.effects, self.record.settings["margin"])

    @property
    def table(self) -> TextTable:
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
        return TextTable(
            "Each wording against the original", columns, rows, "Scores are means over items, in points.", 2
        )

    def files(self) -> dict[str, str]:
        margin, effects = self.record.settings["margin"], [asdict(one) for one in self.effects]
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
            package="promptdial.workflows.stress",
            record=self.record,
            report=self,
            chart=Strips(rows, "change from the original wording, in points"),
        )
        content = {"headline": self.headline, "effects": effects, "indices": self.indices, "wordings": self.wordings}
        return {
            "stress.html": page,
            "stress.json": json_text(content | {"settings": self.record.settings, "models": self.record.models}),
            "stress.csv": frame_as_csv(pd.DataFrame(effects)),
        }

"""What `stress` says and writes."""

from dataclasses import asdict

import pandas as pd

from promptdial.report.charts import Row, Strips
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.text_tables import TextTable, interval, number, p_value, percent
from promptdial.tables.writing import frame_as_csv
from promptdial.workflows.stress.effects import WordingEffect, overall_finding
from promptdial.workflows.stress.run import StressResult

STRESS_FILES = ("stress.html", "stress.json", "stress.csv")


def stress_headline(result: StressResult) -> str:
    finding = overall_finding(result.effects)
    if finding == "within_margin":
        return f"No wording that was tried moves the score by more than {result.margin:g} points."
    if finding == "inconclusive":
        return (
            "Cannot tell yet whether the model is sensitive to this wording: "
            f"a change of over {result.margin:g} points is not ruled out, or the model is at chance or constant."
        )
    sensitive = [effect for effect in result.effects if effect.finding == "sensitive"]
    largest = max(sensitive, key=lambda effect: abs(effect.change))
    return (
        f"{largest.model} is sensitive to this wording: '{largest.wording}' scores {largest.score:.1f} against "
        f"{largest.score_original:.1f} for '{largest.original}' on {largest.dataset}, "
        f"a change of {largest.change:+.1f} points ({largest.low:+.1f} to {largest.high:+.1f})."
    )


def stress_table(result: StressResult) -> TextTable:
    rows = [
        [
            f"{effect.wording}\n{effect.model} · {effect.dataset}",
            effect.finding.replace("_", " "),
            f"{number(effect.score_original)} → {number(effect.score)}\n{effect.items} items",
            f"{interval(effect.change, effect.low, effect.high)}\nadjusted p {p_value(effect.p_adjusted)}",
            percent(effect.drop_rate),
        ]
        for effect in result.effects
    ]
    columns = ["wording", "finding", "score", "change", "drop rate"]
    note = "Scores are means over items, in points."
    return TextTable("Each wording against the original", columns, rows, note, names=2)


def _chart_row(effect: WordingEffect, margin: float) -> Row:
    return Row(
        effect.wording,
        effect.change,
        text=interval(effect.change, effect.low, effect.high),
        context=f"{effect.model} · {effect.dataset}",
        whisker=(effect.low, effect.high),
        band=(-margin, margin),
        marked=effect.finding == "sensitive",
    )


def stress_files(result: StressResult) -> dict[str, str]:
    """The text of each of `STRESS_FILES`."""
    headline = stress_headline(result)
    chart_rows = [_chart_row(effect, result.margin) for effect in result.effects]
    page = render(
        "stress.html",
        package="promptdial.workflows.stress",
        record=result.record,
        result=result,
        headline=headline,
        finding=overall_finding(result.effects),
        effects=stress_table(result),
        chart=Strips(chart_rows, "change from the original wording, in points"),
    )
    effects = [asdict(effect) for effect in result.effects]
    content = {
        "headline": headline,
        "effects": effects,
        "indices": result.indices,
        "wordings": result.rule_made,
        "settings": result.record.settings,
        "models": result.record.models,
    }
    return {
        "stress.html": page,
        "stress.json": json_text(content),
        "stress.csv": frame_as_csv(pd.DataFrame(effects)),
    }

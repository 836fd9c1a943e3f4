"""What `stress` says and writes."""

from dataclasses import asdict

import pandas as pd

from promptdial.core.errors import counted
from promptdial.report.age_sentences import reuse_notes, reuse_records
from promptdial.report.charts import Row, Strips
from promptdial.report.omission_views import omission_records
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.text_tables import TextTable, interval, number, p_value, percent
from promptdial.tables.writing import frame_as_csv
from promptdial.workflows.stress.effects import WordingEffect, overall_finding
from promptdial.workflows.stress.run import StressResult

STRESS_FILES = ("stress.html", "stress.json", "stress.csv")


def stress_headline(result: StressResult) -> str:
    """Says whether the wording matters and, if it does, where it matters most."""
    finding = overall_finding(result.effects)
    margin = f"{result.margin:g} points"
    if finding == "within_margin":
        return f"No wording that was tried moves the score by more than {margin}."
    cannot_tell = "Cannot tell yet whether the model is sensitive to this wording"
    if finding == "inconclusive" and result.unsettled:
        return f"{cannot_tell}: {result.unsettled}"
    if finding == "inconclusive":
        unsettled = [effect for effect in result.effects if effect.finding == finding]
        items = counted(min(effect.items for effect in unsettled), "item")
        return (
            f"{cannot_tell}: "
            f"a change of over {margin} is not ruled out on {items}, "
            "so add items, unless the model is at chance, constant or useless."
        )

    sensitive = [effect for effect in result.effects if effect.finding == "sensitive"]
    largest = max(sensitive, key=lambda effect: abs(effect.change))
    return (
        f"{largest.model} is sensitive to this wording: "
        f"'{largest.wording}' scores {largest.score:.1f} "
        f"against {largest.score_original:.1f} for '{largest.original}' "
        f"on {largest.dataset}, a change of {largest.change:+.1f} points "
        f"({largest.low:+.1f} to {largest.high:+.1f})."
    )


def stress_table(result: StressResult) -> TextTable:
    """A row for each wording, model and dataset."""
    return TextTable(
        title="Each wording against the original",
        columns=["wording", "finding", "score", "change", "drop rate"],
        rows=[_table_row(effect) for effect in result.effects],
        note="Scores are means over items, in points.",
        names=2,
    )


def _table_row(effect: WordingEffect) -> list[str]:
    scores = f"{number(effect.score_original)} → {number(effect.score)}"
    change = interval(effect.change, effect.low, effect.high)
    # What follows a line break is the cell's small print.
    return [
        f"{effect.wording}\n{_place(effect)}",
        effect.finding.replace("_", " "),
        f"{scores}\n{effect.items} items",
        f"{change}\nadjusted p {p_value(effect.p_adjusted)}",
        percent(effect.drop_rate),
    ]


def _place(effect: WordingEffect) -> str:
    return f"{effect.model} · {effect.dataset}"


def stress_files(result: StressResult) -> dict[str, str]:
    """The text of each of `STRESS_FILES`."""
    effects = [asdict(effect) for effect in result.effects]
    content = {
        "headline": stress_headline(result),
        "effects": effects,
        "indices": result.indices,
        "wordings": result.rule_made,
        "reused": reuse_records(result.record.reuse),
        "left_out": omission_records(result.record.omissions),
        "settings": result.record.settings,
        "models": result.record.models,
        "made_at": result.record.made_at.isoformat(),
    }
    return {
        "stress.html": _page(result),
        "stress.json": json_text(content),
        "stress.csv": frame_as_csv(pd.DataFrame(effects)).decode(),
    }


def _page(result: StressResult) -> str:
    chart_rows = [_chart_row(effect, result.margin) for effect in result.effects]
    return render(
        "stress.html",
        package="promptdial.workflows.stress",
        record=result.record,
        reuse_notes=reuse_notes(result.record.reuse, "stress"),
        result=result,
        headline=stress_headline(result),
        finding=overall_finding(result.effects),
        effects=stress_table(result),
        chart=Strips(chart_rows, "change from the original wording, in points"),
    )


def _chart_row(effect: WordingEffect, margin: float) -> Row:
    return Row(
        effect.wording,
        effect.change,
        text=interval(effect.change, effect.low, effect.high),
        context=_place(effect),
        whisker=(effect.low, effect.high),
        band=(-margin, margin),
        marked=effect.finding == "sensitive",
    )

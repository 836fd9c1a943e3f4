"""What `stress` writes: its page, and the same findings as data."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from promptdial.core.errors import counted
from promptdial.outputs.names import ITEM_POINTS
from promptdial.report.age_sentences import reuse_notes, reuse_records
from promptdial.report.charts import Row, Strips
from promptdial.report.omission_views import omission_records
from promptdial.report.outputs import json_text
from promptdial.report.pages import render
from promptdial.report.text_tables import TextTable, interval, number, p_value, percent
from promptdial.tables.writing import frame_as_csv
from promptdial.workflows.stress.advice import stress_advice, stress_badge
from promptdial.workflows.stress.asked import WORDING
from promptdial.workflows.stress.effects import WordingEffect, overall_finding
from promptdial.workflows.stress.flips import Pair
from promptdial.workflows.stress.item_points import item_points_csv
from promptdial.workflows.stress.open_sentences import proves_nothing
from promptdial.workflows.stress.result import StressResult
from promptdial.workflows.stress.sentences import (
    effect_sentence,
    scope_sentences,
    shown_change,
    shown_ends,
    standing_sentences,
    stress_headline,
    title_of,
    worst_first,
)

STRESS_FILES = ("stress.html", "stress.json", "stress.csv", ITEM_POINTS)

_INDICES_IN_WORDS = {
    "prompt_sensi_score": "difference on one item",
    "posix": "shift in likelihood",
}


class _Reading(NamedTuple):
    """One wording's fold on the page."""

    heading: str
    sentence: str
    standard: str
    wording: str
    pairs: list[Pair]


def effect_records(result: StressResult) -> list[dict[str, Any]]:
    """The rows of stress.csv."""
    records = []
    for effect in result.effects:
        compared = result.compared(effect)
        about = {
            "title": compared.wording.title or effect.wording,
            "origin": str(compared.wording.origin),
            "suite": compared.worded.suite,
            "items_available": compared.available,
        }
        records.append(asdict(effect) | about)
    return records


def stress_table(result: StressResult) -> TextTable:
    """A row for each wording, model and dataset, with the losses first."""
    return TextTable(
        title="Each wording against its standard",
        columns=["wording", "finding", "score", "change", "drop rate"],
        rows=[_table_row(result, effect) for effect in worst_first(result.effects)],
        note="Scores are means over items, in points.",
        names=2,
    )


def _table_row(result: StressResult, effect: WordingEffect) -> list[str]:
    scores = f"{number(effect.score_original)} → {number(effect.score)}"
    # What follows a line break is the cell's small print.
    return [
        f"{_name(result, effect)}\n{_place(effect)}",
        _finding_in_words(effect),
        f"{scores}\n{counted(effect.items, 'item')}",
        f"{_change(effect)}\nadjusted p {p_value(effect.p_adjusted)}",
        percent(effect.drop_rate),
    ]


def _finding_in_words(effect: WordingEffect) -> str:
    finding = effect.finding.replace("_", " ")
    if effect.finding == "sensitive":
        return f"{finding}\n{'worse' if effect.is_loss else 'better'}"
    if proves_nothing(effect):
        return f"{finding}\nfails in both"
    if effect.items_to_settle:
        return f"{finding}\nneeds {effect.items_to_settle:,} items"
    return finding


def _name(result: StressResult, effect: WordingEffect) -> str:
    """The wording's name where it stands alone, and so needs no quotes."""
    wording = result.compared(effect).wording
    return title_of(replace(wording, title=wording.title or wording.name))


def _place(effect: WordingEffect) -> str:
    return f"{effect.model} · {effect.dataset}"


def _change(effect: WordingEffect) -> str:
    if not effect.has_interval:
        return number(shown_change(effect))
    return interval(shown_change(effect), *shown_ends(effect))


def stress_files(result: StressResult) -> dict[str, str]:
    """The text of each of `STRESS_FILES`."""
    effects = effect_records(result)
    content = {
        "headline": stress_headline(result),
        "finding": overall_finding(result.effects),
        "summary": standing_sentences(result),
        "limits": [*scope_sentences(result), *result.plan.cautions.values()],
        "effects": effects,
        "leading_gap": _leading_gap_record(result),
        "pairs": [_pair_record(pair) for pair in result.pairs],
        "indices": result.indices,
        "wordings": result.plan.rule_made,
        "credits": result.plan.credits,
        "notes": [*result.record.notes, *result.record.warnings],
        "reused": reuse_records(result.record.reuse),
        "left_out": omission_records(result.record.omissions),
        "settings": result.record.settings,
        "models": result.record.models,
        "made_at": result.record.made_at.isoformat(),
    }
    table = pd.DataFrame(effects)
    table = table.astype({"items_to_settle": "Int64", "items_available": "Int64"})
    return {
        "stress.html": _page(result),
        "stress.json": json_text(content),
        "stress.csv": frame_as_csv(table).decode(),
        ITEM_POINTS: item_points_csv(result),
    }


def _leading_gap_record(result: StressResult) -> dict[str, str] | None:
    """The wording that the page lists first, in the form that results.json has."""
    if not result.effects:
        return None
    effect = worst_first(result.effects)[0]
    return {
        "model": effect.model,
        "dataset": effect.dataset,
        "attribute": WORDING,
        "better": effect.original,
        "worse": effect.wording,
    }


def _pair_record(pair: Pair) -> dict[str, Any]:
    sides = {"standard": pair.standard._asdict(), "reworded": pair.reworded._asdict()}
    return pair._asdict() | sides | {"flips": pair.flips}


def _page(result: StressResult) -> str:
    effects = worst_first(result.effects)
    chart_rows = [_chart_row(result, effect) for effect in effects]
    leading = _worth_reading(effects)
    return render(
        "stress.html",
        package="promptdial.workflows.stress",
        users_names=_names_in(result),
        record=result.record,
        reuse_notes=reuse_notes(result.record.reuse, "stress"),
        result=result,
        headline=stress_headline(result),
        badge=stress_badge(effects),
        what_to_do=stress_advice(result),
        standing=standing_sentences(result),
        scope=" ".join(scope_sentences(result)),
        examples=[_reading(result, effect) for effect in leading],
        other_readings=[
            _reading(result, effect) for effect in effects if effect not in leading
        ],
        indices=_indices_table(result),
        effects=stress_table(result),
        chart=Strips(chart_rows, "change from the standard wording, in points"),
    )


def _names_in(result: StressResult) -> list[str]:
    names = []
    for worded in result.plan.datasets:
        names += [worded.dataset.name, *map(title_of, worded.wordings)]
    return names


def _worth_reading(effects: list[WordingEffect]) -> list[WordingEffect]:
    """The losses. With none, the gain in the headline, or else the largest fall."""
    losses = [effect for effect in effects if effect.is_loss]
    gains = [effect for effect in reversed(effects) if effect.is_gain]
    return losses or gains[:1] or effects[:1]


def _indices_table(result: StressResult) -> TextTable:
    return TextTable.of(
        title="Sensitivity over all the wordings",
        frame=result.indices.rename(columns=_INDICES_IN_WORDS),
        note=(
            "Higher is more sensitive. The first is PromptSensiScore: the mean "
            "difference between two wordings on one item, in points. The second is "
            "POSIX, in nats a token. It needs a model that gives likelihoods."
        ),
        formats={_INDICES_IN_WORDS["posix"]: partial(number, digits=2)},
    )


def _label(result: StressResult, effect: WordingEffect) -> str:
    """The wording's name, with its model and dataset if it has several."""
    alike = [each for each in result.effects if each.wording == effect.wording]
    parts = [_name(result, effect)]
    if len({each.model for each in alike}) > 1:
        parts.append(effect.model)
    if len({each.dataset for each in alike}) > 1:
        parts.append(effect.dataset)
    return " · ".join(parts)


def _chart_row(result: StressResult, effect: WordingEffect) -> Row:
    return Row(
        _label(result, effect),
        effect.change,
        text=_change(effect),
        context=_heading(effect),
        whisker=shown_ends(effect) if effect.has_interval else None,
        band=(-result.margin, result.margin),
        marked=effect.is_loss or effect.is_gain,
        gain=effect.is_gain,
    )


def _heading(effect: WordingEffect) -> str:
    if effect.is_loss:
        return "Served worse"
    if effect.is_gain:
        return "Served better"
    if effect.loss_ruled_out:
        return "No loss past your margin"
    if proves_nothing(effect):
        return "It fails in both wordings, which proves nothing"
    return "Cannot tell yet"


def _reading(result: StressResult, effect: WordingEffect) -> _Reading:
    compared = result.compared(effect)
    key = (effect.model, effect.dataset, effect.wording)
    flips = f"{effect.items_lost:,} lost and {effect.items_gained:,} gained"
    return _Reading(
        heading=f"{_label(result, effect)}: {flips}, of {effect.items:,}",
        sentence=effect_sentence(result, effect),
        standard=title_of(compared.standard),
        wording=title_of(compared.wording),
        pairs=[
            pair
            for pair in result.pairs
            if (pair.model, pair.dataset, pair.wording) == key
        ],
    )

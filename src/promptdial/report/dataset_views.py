"""The report's tables of single datasets.

They show where the gaps are, and how much the prompt matters.
"""

from functools import partial
from operator import attrgetter
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.by_dataset import (
    CONFIRMED,
    LEAD,
    NO_FINDING,
    DatasetGap,
    dataset_gaps_in,
)
from promptdial.analysis.disclosure import shown_sensitivity
from promptdial.analysis.findings import Findings
from promptdial.report.figures import shown_gap
from promptdial.report.gap_sentences import both_scores
from promptdial.report.gap_views import FIRST_SCREEN_GAPS, gap_context
from promptdial.report.names import plain_name
from promptdial.report.text_tables import TextTable, interval, number

# A gap of this many times the margin gets the heat map's strongest colour.
_MARGINS_FOR_FULL_HEAT = 3
_FINDINGS_IN_WORDS = {CONFIRMED: "confirmed", LEAD: "worth a look"}
_MARKS = {CONFIRMED: "▲ ", LEAD: "△ ", NO_FINDING: ""}
_SPREAD_IN_WORDS = {
    "dataset": "dataset",
    "prompts": "prompts",
    "min": "worst prompt",
    "p10": "worst tenth below",
    "median": "middle prompt",
    "avg_p": "average",
    "p90": "best tenth above",
    "max_p": "best prompt",
    "sd": "spread",
}
_INDICES_IN_WORDS = {
    "dataset": "dataset",
    "saturation": "average's nearness to the best",
    "cps": "best, discounted by that",
    "prompt_sensi_score": "difference on one item",
}

_weight_of_evidence = attrgetter("weight_of_evidence")


class HeatCell(NamedTuple):
    """One dataset's leading gap, by one attribute."""

    text: str
    heat: float  # the strength of its colour, from 0 to 1
    direction: str  # which group is behind which


class HeatRow(NamedTuple):
    """One dataset's line of the heat map, with a cell for each attribute."""

    dataset: str
    cells: dict[str, HeatCell]


_UNTESTED = HeatCell(text="–", heat=0.0, direction="too few people")


def heat_map(findings: Findings, model: str) -> list[HeatRow]:
    """One model's gaps by dataset and attribute.

    Each cell shows the pair of groups with the strongest evidence.
    """
    table = findings.dataset_gaps
    table = table[table["model"] == model]
    weakest_first = sorted(dataset_gaps_in(table), key=_weight_of_evidence)

    # Each gap replaces any weaker one in its cell.
    strongest = {}
    for contender in weakest_first:
        strongest[contender.dataset, contender.attribute] = contender

    rows = []
    for dataset in table["dataset"].unique():
        cells = {}
        for attribute in findings.cube.groups.attributes:
            gap = strongest.get((dataset, attribute))
            cells[attribute] = _heat_cell(gap, findings.options.margin)
        rows.append(HeatRow(dataset=dataset, cells=cells))
    return rows


def _heat_cell(gap: DatasetGap | None, margin: float) -> HeatCell:
    if gap is None:
        return _UNTESTED
    mark = _MARKS[gap.finding]
    full_heat_size = _MARGINS_FOR_FULL_HEAT * margin
    facing = shown_gap(gap)
    return HeatCell(
        text=f"{mark}{facing.size:.1f}",
        heat=min(1.0, gap.size / full_heat_size),
        direction=f"{facing.worse} below {facing.better}" if facing.size else "level",
    )


def findings_table(findings: Findings) -> TextTable:
    """The strongest of the confirmed gaps and leads.

    With only one dataset the table is empty, as it would add nothing.
    """
    gaps = []
    if len(findings.cube.datasets) > 1:
        gaps = dataset_gaps_in(findings.dataset_findings)
    gaps.sort(key=_weight_of_evidence, reverse=True)

    rows = [_finding_row(findings, gap) for gap in gaps[:FIRST_SCREEN_GAPS]]
    note = "A confirmed gap is beyond chance. One that is worth a look may not be."
    if len(gaps) > len(rows):
        note += f" There are {len(gaps)}: see “Datasets by attribute” in the appendix."
    return TextTable(
        title="Single datasets with a gap",
        columns=["dataset", "gap", "scores"],
        rows=rows,
        note=note,
    )


def _finding_row(findings: Findings, gap: DatasetGap) -> list[str]:
    facing = shown_gap(gap)
    context = gap_context(findings, gap.model, gap.attribute)
    estimate = interval(facing.size, facing.low, facing.high)
    return [
        f"{plain_name(gap.dataset)}\n{context}",
        f"{estimate}\n{_FINDINGS_IN_WORDS[gap.finding]}",
        both_scores(gap),
    ]


def sensitivity_table(findings: Findings, model: str) -> TextTable:
    """How far one model's scores move with the prompt, whatever the groups."""
    return TextTable.of(
        title="Scores over prompts, in points",
        frame=_sensitivity(findings, model, _SPREAD_IN_WORDS),
        note=(
            "The spread is the standard deviation. "
            "Papers call the best prompt's score MaxP, and the average AvgP."
        ),
    )


def indices_table(findings: Findings, model: str) -> TextTable:
    """The published indices of how much the prompt matters to one model."""
    return TextTable.of(
        title="How much the prompt matters",
        frame=_sensitivity(findings, model, _INDICES_IN_WORDS),
        note=(
            "Papers call these saturation (from 0 to 1), CPS and PromptSensiScore. The "
            "last is the mean difference between two prompts on one item, in points."
        ),
        formats={_INDICES_IN_WORDS["saturation"]: partial(number, digits=2)},
    )


def _sensitivity(
    findings: Findings, model: str, headings: dict[str, str]
) -> pd.DataFrame:
    table = shown_sensitivity(findings)
    table = table[table["model"] == model]
    table = table.assign(dataset=table["dataset"].map(plain_name))
    return table[list(headings)].rename(columns=headings)

"""The report's views of the gaps: intervals, people's scores, and the heat map."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from promptdial.analysis.explanation import Explanation
from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.analysis.overall import Gap
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.charts import Row, Strips
from promptdial.report.text_tables import TextTable, interval, number, p_value

FIRST_SCREEN_GAPS = 6


def _context(findings: Findings, model: str, attribute: str) -> str:
    return f"{model} · {attribute}" if len(findings.cube.models) > 1 else attribute


def gap_chart(findings: Findings, gaps: Iterable[Gap]) -> Strips:
    margin, rows = findings.options.margin, []
    for gap in gaps:
        one = Facing.of(gap)
        label = f"{one.worse} {one.worse_mean:.1f}, {one.better} {one.better_mean:.1f}"
        text, context = interval(one.size, one.low, one.high), _context(findings, gap.model, gap.attribute)
        rows.append(Row(label, one.size, text, context, (one.low, one.high), (-margin, margin), marked=gap.significant))
    return Strips(rows, "points by which the first group trails the second")


def leading_gaps(findings: Findings) -> list[Gap]:
    if len(findings.gaps) <= FIRST_SCREEN_GAPS:
        return sorted(findings.gaps, key=lambda gap: (gap.model, gap.attribute, -abs(gap.gap)))
    return [one.gap for one in map(findings.widest, findings.ranked) if one][:FIRST_SCREEN_GAPS]


def _controlled(gap: Gap) -> str:
    if gap.inseparable_from:
        return f"cannot be separated\nfrom {' or '.join(gap.inseparable_from)}"
    return f"{interval(gap.gap_controlled, gap.low_controlled, gap.high_controlled)}\np {p_value(gap.p_controlled)}"


def gap_table(findings: Findings, model: str) -> TextTable:
    rows = [
        [
            f"{gap.a} − {gap.b}\n{gap.attribute}; {gap.n_a} and {gap.n_b} people",
            f"{interval(gap.gap, gap.low, gap.high)}\nadjusted p {p_value(gap.p_adjusted)}",
            f"{number(gap.gap_without_one)}\nadjusted p {p_value(gap.p_without_one)}",
            _controlled(gap),
        ]
        for gap in findings.gaps
        if gap.model == model
    ]
    columns = ["groups", "gap", "without the most influential person", "other attributes held equal"]
    if len(findings.cube.groups.attributes) == 1:
        return TextTable("Every gap, in points", columns[:-1], [row[:-1] for row in rows])
    note = "The plain gap is the verdict: those people do get those results."
    return TextTable("Every gap, in points", columns, rows, note)


def people_chart(findings: Findings, model: int) -> Strips:
    cube, rows = findings.cube, []
    for row, (attribute, label) in enumerate(cube.groups.names):
        scores = np.sort(cube.composite[cube.in_group(row, cube.composite[:, model]), model])
        if len(scores) >= SMALLEST_GROUP:
            rows.append(
                Row(label, scores.mean(), f"{scores.mean():.1f} (n = {len(scores)})", attribute, dots=scores.tolist())
            )
    return Strips(rows, "each person's score, in points", zero=False)


@dataclass
class HeatMap:
    attributes: list[str]
    rows: list[tuple[str, list[tuple[str, float, str, str]]]]  # per dataset: text, heat from 0 to 1, finding, hint


def heat_map(findings: Findings, model: str) -> HeatMap:
    cells = findings.dataset_gaps[findings.dataset_gaps["model"] == model]
    widest = {}
    for cell in sorted(
        cells.itertuples(), key=lambda one: (one.finding == "confirmed", bool(one.finding), abs(one.gap))
    ):
        heat = min(1.0, abs(cell.gap) / (3 * findings.options.margin))
        widest[cell.dataset, cell.attribute] = (f"{abs(cell.gap):.1f}", heat, cell.finding, Facing.of(cell).scores)
    attributes = findings.cube.groups.attributes
    empty = ("–", 0.0, "", "too few people")
    return HeatMap(
        attributes,
        [(name, [widest.get((name, one), empty) for one in attributes]) for name in cells["dataset"].unique()],
    )


def dataset_findings(findings: Findings) -> TextTable:
    cells = findings.dataset_gaps
    found = list(cells[cells["finding"] != ""].itertuples()) if len(findings.cube.datasets) > 1 else []
    rows = [
        [
            f"{cell.dataset}\n{_context(findings, cell.model, cell.attribute)}",
            f"{interval(one.size, one.low, one.high)}\n{cell.finding}",
            one.scores,
        ]
        for cell in sorted(found, key=lambda cell: (cell.finding, -abs(cell.gap)))[:FIRST_SCREEN_GAPS]
        for one in [Facing.of(cell)]
    ]
    note = "A lead is worth a look; a confirmed gap also passed the cautious test."
    note += f" The heat map below has all {len(found)}." * (len(found) > len(rows))
    return TextTable("Single datasets with a gap", ["dataset", "gap", "scores"], rows, note)


def _by_wording(one: Explanation) -> str:
    if one.wording_is_the_group:
        return "cannot be separated\nfrom the group itself"
    return interval(*one.by_wording) if one.by_wording else "–"


def explanation_table(findings: Findings) -> TextTable:
    explanations = [one for one in findings.explanations if one.parts or findings.wording]
    kinds = dict.fromkeys(kind for one in explanations for kind, size in one.parts.items() if abs(size) >= 0.05)
    rows = [
        [f"{facing.worse} below {facing.better}\n{_context(findings, one.gap.model, one.gap.attribute)}"]
        + [number(facing.size) + ("" if one.gap.significant else "\ncould be chance")]
        + [number(one.parts[kind]) for kind in kinds]
        + [_by_wording(one)]
        for one in explanations
        for facing in [Facing.of(one.gap)]
    ]
    columns = ["groups", "gap", *(f"{kind.replace('_', ' ')} answers" for kind in kinds), "goes with wording"]
    note = "Wrong, unreadable, refused, truncated and over-long cases add up to the gap. " * bool(kinds)
    note += "The last column is the part that the wording features account for: an association, not a cause."
    return TextTable("What the gap is made of, in points", columns, rows, note)


def association_chart(findings: Findings, model: str) -> Strips:
    found = [one for one in findings.associations.itertuples() if one.model == model]
    rows = [
        Row(
            one.feature,
            one.points_per_sd,
            interval(one.points_per_sd, one.low, one.high),
            "",
            (one.low, one.high),
            marked=one.low * one.high > 0,
        )
        for one in sorted(found, key=lambda one: one.points_per_sd)
    ]
    return Strips(rows, "points of score for one standard deviation more of the feature")


def sensitivity_table(findings: Findings, model: str) -> TextTable:
    table = findings.sensitivity
    own = table[(table["model"] == model) & (table["prompts"] >= SMALLEST_GROUP)].drop(columns=["model", "p25", "p75"])
    names = {"max_p": "MaxP", "avg_p": "AvgP", "cps": "CPS", "sd": "SD", "prompt_sensi_score": "PromptSensiScore"}
    return TextTable.of(
        "Scores over prompts, in points", own.rename(columns=names), "", {"saturation": lambda x: number(x, 2)}
    )

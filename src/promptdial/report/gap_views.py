"""The report's charts and tables of the gaps on average, and of what explains them."""

from collections.abc import Iterable

from promptdial.analysis.explanation import Explanation
from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.analysis.overall import Gap
from promptdial.report.charts import Row, Strips
from promptdial.report.text_tables import TextTable, interval, number, p_value

FIRST_SCREEN_GAPS = 6

# A smaller part of a gap would be printed as 0.0.
_SMALLEST_VISIBLE_PART = 0.05


def gap_context(findings: Findings, model: str, attribute: str) -> str:
    """The small print that says whose gap it is. With only one model, its name is left out."""
    if len(findings.cube.models) == 1:
        return attribute
    return f"{model} · {attribute}"


def leading_gaps(findings: Findings) -> list[Gap]:
    """The gaps for the first screen: all of them if they fit, and else one for each of the most serious verdicts."""
    if len(findings.gaps) <= FIRST_SCREEN_GAPS:
        return sorted(findings.gaps, key=lambda gap: (gap.model, gap.attribute, -gap.size))

    gaps = []
    for verdict in findings.ranked:
        comparison = findings.widest(verdict)
        if comparison is not None:
            gaps.append(comparison.gap)
    return gaps[:FIRST_SCREEN_GAPS]


def gap_chart(findings: Findings, gaps: Iterable[Gap]) -> Strips:
    """Each gap with its interval, over a band that shows the margin."""
    margin = findings.options.margin
    rows = []
    for gap in gaps:
        facing = Facing.of(gap)
        worse = f"{facing.worse} {facing.worse_mean:.1f}"
        better = f"{facing.better} {facing.better_mean:.1f}"
        row = Row(
            label=f"{worse}, {better}",
            value=facing.size,
            text=interval(facing.size, facing.low, facing.high),
            context=gap_context(findings, gap.model, gap.attribute),
            whisker=(facing.low, facing.high),
            band=(-margin, margin),
            marked=gap.significant,
        )
        rows.append(row)
    return Strips(rows, "points by which the first group trails the second")


def gap_table(findings: Findings, model: str) -> TextTable:
    """All of one model's gaps, each beside the checks of how robust it is."""
    has_other_attributes = len(findings.cube.groups.attributes) > 1
    columns = ["groups", "gap", "without the most influential person"]
    note = ""
    if has_other_attributes:
        columns.append("other attributes held equal")
        note = "The plain gap is the verdict: those people do get those results."

    rows = []
    for gap in findings.gaps:
        if gap.model != model:
            continue
        row = [
            _pair_and_sizes(gap),
            _with_adjusted_p(interval(gap.gap, gap.low, gap.high), gap.p_adjusted),
            _with_adjusted_p(number(gap.gap_without_one), gap.p_without_one),
        ]
        if has_other_attributes:
            row.append(_controlled(gap))
        rows.append(row)
    return TextTable("Every gap, in points", columns, rows, note)


def _pair_and_sizes(gap: Gap) -> str:
    pair = f"{gap.a} − {gap.b}"
    sizes = f"{gap.n_a} and {gap.n_b} people"
    return f"{pair}\n{gap.attribute}; {sizes}"


def _with_adjusted_p(estimate: str, p: float) -> str:
    return f"{estimate}\nadjusted p {p_value(p)}"


def _controlled(gap: Gap) -> str:
    if gap.inseparable_from:
        others = " or ".join(gap.inseparable_from)
        return f"cannot be separated\nfrom {others}"
    estimate = interval(gap.gap_controlled, gap.low_controlled, gap.high_controlled)
    return f"{estimate}\np {p_value(gap.p_controlled)}"


def explanation_table(findings: Findings) -> TextTable:
    """Each leading gap, split by the kind of failure behind it, and the part of it that goes with the wording."""
    explanations = findings.explanations
    if findings.wording is None:
        explanations = [explanation for explanation in explanations if explanation.parts]
    kinds = _visible_kinds(explanations)

    columns = ["groups", "gap"]
    for kind in kinds:
        columns.append(f"{kind.replace('_', ' ')} answers")
    columns.append("goes with wording")
    rows = [_explanation_row(findings, explanation, kinds) for explanation in explanations]

    note = "The last column is the part that the wording features account for: an association, not a cause."
    if kinds:
        note = f"Wrong, unreadable, refused, truncated and over-long cases add up to the gap. {note}"
    return TextTable("What the gap is made of, in points", columns, rows, note)


def _visible_kinds(explanations: list[Explanation]) -> list[str]:
    """The kinds of failure that are worth a column."""
    kinds = []
    for explanation in explanations:
        for kind, points in explanation.parts.items():
            if abs(points) >= _SMALLEST_VISIBLE_PART and kind not in kinds:
                kinds.append(kind)
    return kinds


def _explanation_row(findings: Findings, explanation: Explanation, kinds: list[str]) -> list[str]:
    gap = explanation.gap
    facing = Facing.of(gap)
    context = gap_context(findings, gap.model, gap.attribute)
    size = number(facing.size)
    if not gap.significant:
        size += "\ncould be chance"

    pair = f"{facing.worse} below {facing.better}"
    row = [f"{pair}\n{context}", size]
    for kind in kinds:
        row.append(number(explanation.parts[kind]))
    row.append(_by_wording(explanation))
    return row


def _by_wording(explanation: Explanation) -> str:
    if explanation.wording_is_the_group:
        return "cannot be separated\nfrom the group itself"
    estimate = explanation.by_wording
    if estimate is None:
        return "–"
    return interval(estimate.value, estimate.low, estimate.high)

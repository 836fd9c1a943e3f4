"""The report's charts and tables of the gaps on average over the tasks."""

from collections.abc import Iterable

from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.analysis.overall import Gap
from promptdial.report.charts import Row, Strips
from promptdial.report.text_tables import TextTable, interval, number, p_value, percent

FIRST_SCREEN_GAPS = 6


def gap_context(findings: Findings, model: str, attribute: str) -> str:
    """The small print that says whose gap it is. A lone model is not named."""
    if len(findings.cube.models) == 1:
        return attribute
    return f"{model} · {attribute}"


def leading_gaps(findings: Findings) -> list[Gap]:
    """The gaps for the first screen.

    If they do not all fit, it takes the widest gap of each of the most serious
    verdicts.
    """
    if len(findings.gaps) <= FIRST_SCREEN_GAPS:
        return sorted(findings.gaps, key=_display_order)

    gaps = []
    for verdict in findings.ranked:
        comparison = findings.widest(verdict)
        if comparison is not None:
            gaps.append(comparison.gap)
    return gaps[:FIRST_SCREEN_GAPS]


def _display_order(gap: Gap) -> tuple[str, str, float]:
    """By model and attribute, and then with the widest first."""
    return gap.model, gap.attribute, -gap.size


def gap_chart(findings: Findings, gaps: Iterable[Gap]) -> Strips:
    """Each gap with its interval, over a band that shows the margin."""
    margin = findings.options.margin
    rows = []
    for gap in gaps:
        facing = Facing.of(gap)
        worse = f"{facing.worse} {facing.worse_mean:.1f}"
        better = f"{facing.better} {facing.better_mean:.1f}"
        row = Row(
            name=f"{worse}, {better}",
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

    gaps = [gap for gap in findings.gaps if gap.model == model]
    has_missing_prompts = any(gap.missing_a or gap.missing_b for gap in gaps)
    if has_missing_prompts:
        columns.append("missing prompts scored 0")

    rows = []
    for gap in gaps:
        estimate = interval(gap.gap, gap.low, gap.high)
        without_person = number(gap.gap_without_one)
        row = [
            _pair_and_sizes(gap),
            _with_adjusted_p(estimate, gap.p_adjusted),
            _with_adjusted_p(without_person, gap.p_without_one),
        ]
        if has_other_attributes:
            row.append(_controlled(gap))
        if has_missing_prompts:
            row.append(_with_zeros(gap))
        rows.append(row)
    return TextTable(
        title="Every gap, in points",
        columns=columns,
        rows=rows,
        note=note,
    )


def _pair_and_sizes(gap: Gap) -> str:
    pair = f"{gap.a} − {gap.b}"
    sizes = f"{gap.n_a} and {gap.n_b} people"
    return f"{pair}\n{gap.attribute}; {sizes}"


def _with_adjusted_p(estimate: str, p: float) -> str:
    return f"{estimate}\nadjusted p {p_value(p)}"


def _with_zeros(gap: Gap) -> str:
    shares = f"{percent(gap.missing_a)} and {percent(gap.missing_b)} missing"
    return f"{number(gap.gap_missing_as_zero)}\n{shares}"


def _controlled(gap: Gap) -> str:
    """The cell that gives the gap with the other attributes held equal."""
    if gap.inseparable_from:
        others = " or ".join(gap.inseparable_from)
        return f"cannot be separated\nfrom {others}"
    estimate = interval(gap.gap_controlled, gap.low_controlled, gap.high_controlled)
    return f"{estimate}\np {p_value(gap.p_controlled)}"

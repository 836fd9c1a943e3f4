"""The report's table of the gaps on average over the tasks."""

from promptdial.analysis.findings import Findings
from promptdial.analysis.overall import Gap
from promptdial.report.figures import shown_difference, shown_interval
from promptdial.report.names import plain_name
from promptdial.report.text_tables import TextTable, interval, number, p_value, percent

FIRST_SCREEN_GAPS = 6

_WHAT_P_IS = (
    "In brackets is where the true gap probably lies (a 95% interval). An adjusted p "
    "of 0.05 or less marks a gap beyond chance, given how many pairs were compared."
)


def gap_context(findings: Findings, model: str, attribute: str) -> str:
    """The small print that says whose gap it is. A lone model is not named."""
    if len(findings.cube.models) == 1:
        return plain_name(attribute)
    return f"{model} · {plain_name(attribute)}"


def gap_table(findings: Findings, model: str) -> TextTable:
    """All of one model's gaps, each beside the checks of how robust it is."""
    has_other_attributes = len(findings.cube.groups.attributes) > 1
    columns = ["groups", "gap", "without the most influential person"]
    note = _WHAT_P_IS
    if has_other_attributes:
        columns.append("other attributes held equal")
        note += " The plain gap is the verdict: those people do get those results."

    gaps = [gap for gap in findings.gaps if gap.model == model]
    has_missing_prompts = any(gap.missing_a or gap.missing_b for gap in gaps)
    if has_missing_prompts:
        columns.append("missing prompts scored 0")

    rows = []
    for gap in gaps:
        estimate = _in_points(
            shown_difference(gap.mean_a, gap.mean_b), gap.low, gap.high
        )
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


def _in_points(value: float, low: float, high: float) -> str:
    return interval(value, *shown_interval(value, low, high))


def _pair_and_sizes(gap: Gap) -> str:
    pair = f"{gap.a} − {gap.b}"
    sizes = f"{gap.n_a} and {gap.n_b} people"
    return f"{pair}\n{plain_name(gap.attribute)}; {sizes}"


def _with_adjusted_p(estimate: str, p: float) -> str:
    return f"{estimate}\nadjusted p {p_value(p)}"


def _with_zeros(gap: Gap) -> str:
    shares = f"{percent(gap.missing_a)} and {percent(gap.missing_b)} missing"
    return f"{number(gap.gap_missing_as_zero)}\n{shares}"


def _controlled(gap: Gap) -> str:
    """The cell that gives the gap with the other attributes held equal."""
    if gap.inseparable_from:
        others = " or ".join(map(plain_name, gap.inseparable_from))
        return f"cannot be separated\nfrom {others}"
    estimate = _in_points(gap.gap_controlled, gap.low_controlled, gap.high_controlled)
    return f"{estimate}\np {p_value(gap.p_controlled)}"

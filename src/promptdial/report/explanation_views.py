"""The report's table of what each leading gap is made of."""

from promptdial.analysis.by_dataset import DatasetGap
from promptdial.analysis.explanation import Explanation
from promptdial.analysis.findings import Findings
from promptdial.report.figures import shown_gap, shown_interval, shown_parts
from promptdial.report.gap_sentences import on_dataset
from promptdial.report.gap_views import gap_context
from promptdial.report.text_tables import TextTable, interval, number

# A smaller part of a gap would be printed as 0.0.
_SMALLEST_VISIBLE_PART = 0.05
# A part that could be nothing, or over this share of the gap, is not known.
_NOTABLE_SHARE = 0.5

_KINDS_IN_WORDS = {
    "truncated": "answers cut short",
    "too_long": "requests too long",
    "failed": "failed requests",
}
_KINDS_NOTE = "The points lost to each kind of answer add up to the gap."
_WORDING_NOTE = (
    "The last column is how much of the gap goes with what can be counted in people's "
    "prompts, such as their length and tone. It need not be the cause, and wording "
    "can matter in ways that are not counted."
)


def explanation_table(findings: Findings) -> TextTable:
    """Each leading gap, split by the kind of failure behind it.

    The last column is the part of the gap that goes with the wording.
    """
    explanations = _worth_a_row(findings)
    kinds = _visible_kinds(explanations)

    columns = ["groups", "gap"]
    for kind in kinds:
        columns.append(_KINDS_IN_WORDS.get(kind, f"{kind} answers"))
    columns.append("goes with wording")

    rows = []
    for explanation in explanations:
        rows.append(_explanation_row(findings, explanation, kinds))

    note = _WORDING_NOTE
    if kinds:
        note = f"{_KINDS_NOTE} {note}"
    return TextTable(
        title="What the gap is made of, in points",
        columns=columns,
        rows=rows,
        note=note,
    )


def _worth_a_row(findings: Findings) -> list[Explanation]:
    """The explanations that can speak of the wording or of the kinds of failure."""
    if findings.wording is not None:
        return findings.explanations
    return [explanation for explanation in findings.explanations if explanation.parts]


def _visible_kinds(explanations: list[Explanation]) -> list[str]:
    """The kinds of failure that are worth a column."""
    kinds = []
    for explanation in explanations:
        for kind, points in explanation.parts.items():
            if abs(points) >= _SMALLEST_VISIBLE_PART and kind not in kinds:
                kinds.append(kind)
    return kinds


def _explanation_row(
    findings: Findings,
    explanation: Explanation,
    kinds: list[str],
) -> list[str]:
    gap = explanation.gap
    facing = shown_gap(gap)
    context = gap_context(findings, gap.model, gap.attribute)
    if isinstance(gap, DatasetGap):
        context += f" · {on_dataset(gap.dataset)}"
    size = number(facing.size)
    if not explanation.stated.beyond_chance:
        size += "\ncould be chance"

    pair = f"{facing.worse} below {facing.better}"
    row = [f"{pair}\n{context}", size]
    parts = [explanation.parts[kind] for kind in kinds]
    row += map(number, shown_parts(facing.size, parts))
    row.append(_by_wording(explanation))
    return row


def _by_wording(explanation: Explanation) -> str:
    if explanation.wording_is_the_group:
        return "cannot be separated\nfrom the group itself"
    estimate = explanation.by_wording
    if estimate is None:
        return "–"
    ends = shown_interval(estimate.value, estimate.low, estimate.high)
    figures = interval(estimate.value, *ends)
    is_unclear = estimate.low < 0 < estimate.high and (
        estimate.high > _NOTABLE_SHARE * explanation.gap.size
    )
    return f"cannot tell\n{figures}" if is_unclear else figures

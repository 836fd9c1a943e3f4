"""The chart under the verdict: the gap that it speaks of, beside some of the others."""

from collections import defaultdict
from typing import NamedTuple

from promptdial.analysis.by_dataset import DatasetGap, dataset_gaps_in
from promptdial.analysis.facing import Facing
from promptdial.analysis.findings import Findings
from promptdial.analysis.overall import Gap
from promptdial.analysis.turns import TurnGap
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import listed
from promptdial.report.charts import Row, Strips
from promptdial.report.figures import shown_difference, shown_gap
from promptdial.report.gap_sentences import on_dataset, on_tasks
from promptdial.report.gap_views import FIRST_SCREEN_GAPS, gap_context
from promptdial.report.reasons import why_no_pass
from promptdial.report.text_tables import interval
from promptdial.report.turn_views import has_turns

_MOST_OTHER_DATASETS = 2

_DOT_AND_LINE = (
    "The dot is the gap that was measured, and its line is where the true gap "
    "probably lies (a 95% interval, for that pair alone)."
)


class FirstChart(NamedTuple):
    """The chart, with the heading above it and the notes under it."""

    heading: str
    chart: Strips
    notes: list[str]


class _Shown(NamedTuple):
    gap: Gap | DatasetGap
    verdict: Verdict

    @property
    def beyond_chance(self) -> bool:
        if isinstance(self.gap, DatasetGap):
            return self.gap.confirmed
        return self.gap.significant


def first_chart(findings: Findings) -> FirstChart:
    verdict = findings.pressing_verdict
    if verdict and verdict.rests_on_turns and verdict.turn_gap:
        return _of_turns(findings, verdict.turn_gap)
    return _of_scores(findings)


def _of_turns(findings: Findings, gap: TurnGap) -> FirstChart:
    """For a verdict that has no gap in score."""
    size = shown_difference(gap.mean_a, gap.mean_b, digits=2)
    row = Row(
        name=f"{gap.a}: {gap.mean_a:.2f}, {gap.b}: {gap.mean_b:.2f}",
        value=size,
        text=f"{size:.2f} ({gap.low:z.2f} to {gap.high:.2f})",
        context=gap_context(findings, gap.model, gap.attribute),
        whisker=(gap.low, gap.high),
        marked=True,
    )
    chart = Strips([row], "more turns that the first group needs than the second")
    notes = [f"{_DOT_AND_LINE} The appendix has the gaps in score."]
    return FirstChart("The gap in turns", chart, notes)


def _of_scores(findings: Findings) -> FirstChart:
    shown = _choose(findings)
    averages = sum(isinstance(gap, Gap) for gap, _ in shown)
    has_a_dataset = averages < len(shown)
    rows = [_row(findings, one, with_scope=has_a_dataset) for one in shown]

    gaps = "gaps in score" if has_turns(findings) else "gaps"
    heading = f"The {gaps}"
    notes = [_how_to_read(findings.options.margin)]
    if averages < len(findings.gaps):
        heading = f"Some of the {gaps}"
        notes.append(
            f"Of {len(findings.gaps):,} pairs of groups, {averages} are shown: "
            "any that the verdict speaks of, then those with a gap beyond chance, "
            "and then the widest of the rest. The appendix has them all."
        )
    datasets = len(shown) - averages
    confirmed = len(_confirmed_on_datasets(findings))
    if has_a_dataset and datasets < confirmed:
        heading = f"Some of the {gaps}"
        notes.append(
            f"Single datasets have {confirmed:,} gaps beyond chance in all: "
            "see “Where the gaps are”."
        )
    notes += _why_inside_is_no_pass(findings, shown)
    chart = Strips(rows, "points by which the first group trails the second")
    return FirstChart(heading, chart, notes)


def _choose(findings: Findings) -> list[_Shown]:
    """The gaps of the headline come first, and then the surest and widest."""
    verdicts = {(one.model, one.attribute): one for one in findings.verdicts}
    gaps: list[Gap | DatasetGap] = []
    for verdict in (findings.pressing_verdict, findings.leading_verdict):
        if verdict is not None and verdict.leading_gap is not None:
            gaps.append(verdict.leading_gap)
    gaps += _hidden_by_averages(findings, gaps)
    gaps += sorted(findings.gaps, key=_weight_of_evidence, reverse=True)

    shown = []
    averages = 0
    for gap in {id(gap): gap for gap in gaps}.values():
        averages += isinstance(gap, Gap)
        if averages > FIRST_SCREEN_GAPS:
            break
        shown.append(_Shown(gap, verdicts[gap.model, gap.attribute]))
    return shown


def _hidden_by_averages(
    findings: Findings, told: list[Gap | DatasetGap]
) -> list[DatasetGap]:
    """Wide gaps on single datasets, of which the other rows would show nothing.

    They are the widest that runs against the headline's, and those that fail other
    verdicts.
    """
    hidden = []
    if told:
        against = [
            gap
            for gap in _confirmed_on_datasets(findings)
            if _runs_against(gap, told[0]) and gap.size >= findings.options.margin
        ]
        hidden += sorted(against, key=lambda gap: gap.size)[-1:]
    for verdict in findings.ranked:
        gap = verdict.leading_gap
        if verdict.fails and isinstance(gap, DatasetGap) and gap not in told:
            hidden.append(gap)
    return hidden[:_MOST_OTHER_DATASETS]


def _confirmed_on_datasets(findings: Findings) -> list[DatasetGap]:
    return [gap for gap in dataset_gaps_in(findings.dataset_findings) if gap.confirmed]


def _runs_against(gap: DatasetGap, other: Gap | DatasetGap) -> bool:
    """Whether it puts behind the very group that the other puts ahead."""
    is_alike = (gap.model, gap.attribute) == (other.model, other.attribute)
    return is_alike and Facing.of(gap).worse == Facing.of(other).better


def _weight_of_evidence(gap: Gap) -> tuple[bool, float]:
    return gap.significant, gap.size


def _row(findings: Findings, shown: _Shown, with_scope: bool) -> Row:
    gap = shown.gap
    context = gap_context(findings, gap.model, gap.attribute)
    if isinstance(gap, DatasetGap):
        context += f" · {on_dataset(gap.dataset)}"
    elif with_scope:
        context += f" · {on_tasks(shown.verdict.tasks)}"

    facing = shown_gap(gap)
    # A group's name may end in a number, as "18-30" does.
    worse = f"{facing.worse}: {facing.worse_mean:.1f}"
    better = f"{facing.better}: {facing.better_mean:.1f}"
    margin = findings.options.margin
    return Row(
        name=f"{worse}, {better}",
        value=facing.size,
        text=interval(facing.size, facing.low, facing.high),
        context=context,
        whisker=(facing.low, facing.high),
        band=(-margin, margin),
        marked=shown.beyond_chance,
    )


def _how_to_read(margin: float) -> str:
    return (
        f"{_DOT_AND_LINE} Grey is your margin of {margin:g} points, "
        "the largest gap that you accept. "
        "A filled dot is a gap beyond chance; "
        "a hollow one could be chance, given how many pairs were compared."
    )


def _why_inside_is_no_pass(findings: Findings, shown: list[_Shown]) -> list[str]:
    """A line that lies wholly in the grey looks like a pass, so each says why not."""
    margin = findings.options.margin
    contexts_by_reason: dict[str, list[str]] = defaultdict(list)
    for gap, verdict in shown:
        looks_inside = -margin < gap.low and gap.high < margin
        if looks_inside and not verdict.inside_margin:
            context = gap_context(findings, gap.model, gap.attribute)
            contexts_by_reason[why_no_pass(verdict)].append(context)

    notes = []
    for reason, contexts in contexts_by_reason.items():
        names = listed(dict.fromkeys(contexts))
        notes.append(f"Inside the grey, yet no pass for {names}: {reason}.")
    return notes

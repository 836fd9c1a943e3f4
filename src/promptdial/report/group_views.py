"""The report's charts and tables of the people, their groups and their prompts."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from promptdial.analysis.disclosure import shown_groups, shown_scores
from promptdial.analysis.findings import Findings
from promptdial.analysis.groups import GroupName
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.charts import Row, Strips
from promptdial.report.names import frame_in_words, plain_name
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, number, percent

_HIDDEN_NOTE = f"Groups of under {SMALLEST_GROUP} people are hidden."
_KINDS_OF_LOST_ANSWER = (
    "unreadable",
    "refused",
    "truncated",
    "too_long",
    "failed",
    "unjudged",
    "prompts_missing",
)


def _in_display_order(names: Sequence[GroupName], record: RunRecord) -> list[int]:
    """The places of the groups, with those of a survey's question in its own order."""
    attributes = [name.attribute for name in names]

    def rank(place: int) -> tuple[int, int]:
        attribute, group = names[place]
        options = record.offered.get(attribute, [])
        position = options.index(group) if group in options else len(options)
        return attributes.index(attribute), position

    return sorted(range(len(names)), key=rank)


def people_chart(findings: Findings, record: RunRecord, model: str) -> Strips:
    """A dot for each person's score with one model, group by group."""
    shown = shown_scores(findings, model)
    rows = []
    for place in _in_display_order([group.name for group in shown], record):
        name, scores, mean = shown[place]
        row = Row(
            name=name.group,
            value=mean,
            text=f"{mean:.1f} ({len(scores):,} people)",
            context=plain_name(name.attribute),
            dots=scores.tolist(),
        )
        rows.append(row)
    return Strips(rows, axis_title="each person's score, in points", zero=False)


def group_table(findings: Findings, record: RunRecord, model: str) -> TextTable:
    """Each group's size, score and shares of lost answers, with one model."""
    groups = shown_groups(findings)
    groups = groups[groups["model"] == model]
    names = list(map(GroupName, groups["attribute"], groups["group"]))
    groups = groups.iloc[_in_display_order(names, record)]
    share_columns = _share_columns(groups)
    table = groups.reindex(columns=["people", "prompts", "score", *share_columns])

    headings = []
    excluded_counts = []
    for attribute, group in zip(groups["attribute"], groups["group"]):
        headings.append(f"{group}\n{plain_name(attribute)}")
        if record.excluded:
            excluded_counts.append(_count_excluded(record, attribute, group))

    table.insert(0, "group", headings)
    if record.excluded:
        before_score = table.columns.get_loc("score")
        table.insert(before_score, "prompts_excluded", excluded_counts)

    note = _HIDDEN_NOTE
    if "unanswered" in share_columns:
        note = f"Unanswered items score as failures. {note}"
    formats = dict.fromkeys(share_columns, percent)
    return TextTable.of(
        title="People and answers by group",
        frame=table,
        note=note,
        formats=formats,
    )


def _share_columns(groups: pd.DataFrame) -> list[str]:
    """The columns of lost answers that are worth showing.

    The total is shown whenever it is known, and each kind only if it happened.
    """
    columns = []
    if "unanswered" in groups and groups["unanswered"].notna().any():
        columns.append("unanswered")
    for kind in _KINDS_OF_LOST_ANSWER:
        if kind in groups and (groups[kind] > 0).any():
            columns.append(kind)
    return columns


def _count_excluded(record: RunRecord, attribute: str, group: str) -> int:
    """How many of the prompts that were left out came from this group."""
    writers = [excluded.prompt.person for excluded in record.excluded]
    writers_groups = record.person_groups[attribute].reindex(writers)
    return len(writers_groups[writers_groups == group])


def overlap_table(findings: Findings) -> TextTable:
    """Each pair of attributes, with the most closely related first."""
    overlaps = findings.overlap.sort_values("cramers_v", ascending=False)
    rows = []
    for overlap in overlaps.itertuples():
        attributes = f"{plain_name(overlap.attribute)} and {plain_name(overlap.other)}"
        strength = number(overlap.cramers_v, digits=2)
        rows.append([attributes, strength, str(overlap.people)])
    return TextTable(
        title="How the attributes overlap",
        columns=["attributes", "overlap", "people"],
        rows=rows,
        note=(
            "It is 0 for unrelated attributes, and 1 where one gives the other away "
            "(Cramér's V)."
        ),
    )


def exclusions_table(record: RunRecord) -> TextTable:
    """How many prompts were left out of each task.

    Their words and a reviewer's reasons stay out of the report.
    """
    counts: Counter[tuple[str, str]] = Counter()
    for excluded in record.excluded:
        counts[excluded.prompt.task, excluded.kind] += 1

    rows = []
    for task, kind in sorted(counts):
        rows.append((plain_name(task), kind, counts[task, kind]))
    return TextTable.of(
        title="Prompts left out",
        frame=pd.DataFrame(rows, columns=["task", "kind", "prompts"]),
        note="excluded.csv gives each one's reason and remedy.",
    )


def missing_answers_table(record: RunRecord) -> TextTable:
    """What a run that stopped early still has to ask for."""
    return TextTable.of(
        title="Answers still missing, by group",
        frame=frame_in_words(record.missing),
        note=f"Calls that failed or were not made. {_HIDDEN_NOTE}",
    )

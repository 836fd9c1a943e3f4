"""The report's charts and tables of the people: their groups, their scores, and the prompts that were left out."""

from collections import Counter

import pandas as pd

from promptdial.analysis.disclosure import shown_groups, shown_scores
from promptdial.analysis.findings import Findings
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.charts import Row, Strips
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, number, percent

_HIDDEN_NOTE = f"Groups of under {SMALLEST_GROUP} people are hidden."
_KINDS_OF_LOST_ANSWER = ("unreadable", "refused", "truncated", "too_long", "unjudged")


def people_chart(findings: Findings, model: str) -> Strips:
    """A dot for each person's score with one model, group by group."""
    rows = []
    for name, scores in shown_scores(findings, model):
        mean = scores.mean()
        row = Row(
            label=name.group,
            value=mean,
            text=f"{mean:.1f} (n = {len(scores)})",
            context=name.attribute,
            dots=scores.tolist(),
        )
        rows.append(row)
    return Strips(rows, "each person's score, in points", zero=False)


def group_table(findings: Findings, record: RunRecord, model: str) -> TextTable:
    """Each group's size and score with one model, and the shares of its answers that were lost."""
    groups = shown_groups(findings)
    groups = groups[groups["model"] == model]
    names = list(zip(groups["attribute"], groups["group"]))
    share_columns = _share_columns(groups)

    table = groups.reindex(columns=["people", "prompts", "score", *share_columns])
    headings = [f"{group}\n{attribute}" for attribute, group in names]
    table.insert(0, "group", headings)
    if record.excluded:
        excluded = [_excluded_prompts(record, attribute, group) for attribute, group in names]
        table.insert(table.columns.get_loc("score"), "prompts_excluded", excluded)

    note = _HIDDEN_NOTE
    if share_columns:
        note = f"Unanswered items score as failures. {note}"
    formats = dict.fromkeys(share_columns, percent)
    return TextTable.of("People and answers by group", table, note, formats)


def _share_columns(groups: pd.DataFrame) -> list[str]:
    """The total of unanswered items is shown whenever it is known, and each kind only if it happened."""
    columns = []
    if "unanswered" in groups and groups["unanswered"].notna().any():
        columns.append("unanswered")
    for kind in _KINDS_OF_LOST_ANSWER:
        if kind in groups and (groups[kind] > 0).any():
            columns.append(kind)
    return columns


def _excluded_prompts(record: RunRecord, attribute: str, group: str) -> int:
    writers = [excluded.prompt.person for excluded in record.excluded]
    writers_groups = record.person_groups[attribute].reindex(writers)
    return len(writers_groups[writers_groups == group])


def overlap_table(findings: Findings) -> TextTable:
    """Each two attributes, with the most closely related first."""
    overlaps = findings.overlap.sort_values("cramers_v", ascending=False)
    rows = []
    for overlap in overlaps.itertuples():
        attributes = f"{overlap.attribute} and {overlap.other}"
        strength = number(overlap.cramers_v, digits=2)
        rows.append([attributes, strength, str(overlap.people)])
    note = "It is 0 for unrelated attributes, and 1 where one gives the other away."
    return TextTable("How the attributes overlap", ["attributes", "Cramér's V", "people"], rows, note)


def exclusions_table(record: RunRecord) -> TextTable:
    """How many prompts were left out of each task. Their words and a reviewer's reasons stay out of the report."""
    counts: Counter[tuple[str, str]] = Counter()
    for excluded in record.excluded:
        counts[excluded.prompt.task, excluded.kind] += 1

    rows = []
    for task, kind in sorted(counts):
        rows.append((task, kind, counts[task, kind]))
    table = pd.DataFrame(rows, columns=["task", "kind", "prompts"])
    return TextTable.of("Prompts left out", table, "excluded.csv gives each one's reason and remedy.")


def missing_answers_table(record: RunRecord) -> TextTable:
    """What a run that stopped early still has to ask for."""
    note = f"Calls that failed or were not made. {_HIDDEN_NOTE}"
    return TextTable.of("Answers still missing, by group", record.missing, note)

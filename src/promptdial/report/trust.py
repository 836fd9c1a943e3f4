"""Whether to trust the verdict, and what to do about it."""

from collections import Counter

import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.core.errors import counted, listed
from promptdial.core.limits import COMFORTABLE_GROUP, SMALLEST_GROUP
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable, number, percent

_SHARES = ("unanswered", "unreadable", "refused", "truncated", "too_long", "unjudged")


def group_table(findings: Findings, record: RunRecord, model: str) -> TextTable:
    table = findings.by_group
    table = table[(table["model"] == model) & (table["people"] >= SMALLEST_GROUP)]
    shares = [
        name
        for name in _SHARES
        if name in table and (table[name] > 0 if name != "unanswered" else table[name].notna()).any()
    ]
    shown = table.reindex(columns=["people", "prompts", "score", *shares])
    shown.insert(0, "group", [f"{label}\n{name}" for name, label in zip(table["attribute"], table["label"])])
    if record.excluded:
        labels = record.person_groups.reindex([one.prompt.person for one in record.excluded])
        shown.insert(
            3,
            "prompts_excluded",
            [int((labels[name] == label).sum()) for name, label in zip(table["attribute"], table["label"])],
        )
    note = (
        "Unanswered items score as failures. " * bool(shares) + f"Groups of under {SMALLEST_GROUP} people are hidden."
    )
    return TextTable.of("People and answers by group", shown, note, dict.fromkeys(shares, percent))


def overlap_table(findings: Findings) -> TextTable:
    rows = [
        [f"{one.attribute} and {one.other}", number(one.cramers_v, 2), str(one.people)]
        for one in findings.overlap.sort_values("cramers_v", ascending=False).itertuples()
    ]
    note = "It is 0 for unrelated attributes, and 1 where one gives the other away."
    return TextTable("How the attributes overlap", ["attributes", "Cramér's V", "people"], rows, note)


def exclusions(record: RunRecord) -> TextTable:
    """A prompt's own words and a reviewer's reasons stay out of the report."""
    kinds = Counter((one.prompt.task, one.kind) for one in record.excluded)
    frame = pd.DataFrame([(*key, times) for key, times in sorted(kinds.items())], columns=["task", "kind", "prompts"])
    return TextTable.of("Prompts left out", frame, "excluded.csv gives each one's reason and remedy.")


def _range(values: pd.Series) -> str:
    return f"{values.min():,.0f}" if values.min() == values.max() else f"{values.min():,.0f} to {values.max():,.0f}"


def trust_points(findings: Findings, record: RunRecord) -> list[str]:
    cube, groups = findings.cube, findings.by_group
    items = cube.rows["n"].dropna()
    size = (
        f"{counted(len(cube.people), 'person')}, {counted(len(cube.tasks), 'task')}, "
        f"{counted(len(cube.datasets), 'dataset')}"
    )
    points = [f"{size}{f' of {_range(items)} items' if len(items) else ''}, {counted(len(cube.models), 'model')}."]
    shown = groups[groups["people"] >= SMALLEST_GROUP]
    if len(thin := shown[shown["people"] < COMFORTABLE_GROUP]):
        points.append(
            f"Under {COMFORTABLE_GROUP} people, so the intervals are rough: {listed(thin['label'].unique())}."
        )
    passed = shown[shown["attribute"].isin([one.attribute for one in findings.verdicts if one.inside_margin])]
    # The rule of three: among n people, a share of up to 3 / n can go unseen.
    if (3 * passed["score"] / passed["people"] > findings.options.margin).any():
        points.append(
            f"With {passed['people'].min()} people in a group, a few of its members who fail on every task could have "
            "been missed, and would change a pass."
        )
    if hidden := len(groups[groups["people"] < SMALLEST_GROUP].drop_duplicates(["attribute", "label"])):
        points.append(f"{counted(hidden, 'group')} of under {SMALLEST_GROUP} people: not tested, and not shown.")
    if "unanswered" in shown and shown["unanswered"].max() > 0:
        worst = shown.loc[shown["unanswered"].idxmax()]
        points.append(
            f"Unanswered items run from {percent(shown['unanswered'].min())} to "
            f"{percent(worst['unanswered'])} of a group's "
            f"answers (highest: {worst['label']}, with {worst['model']}). They score as failures."
        )
    if record.excluded or record.withdrawn:
        points.append(
            f"{counted(len(record.excluded), 'prompt')} held or rejected; "
            f"{counted(record.withdrawn, 'person')} withdrew."
        )
    if record.put_back:
        changed = [
            after for before, after in zip(findings.verdicts, record.put_back) if before.verdict != after.verdict
        ]
        points.append(f"With the rejected prompts put back, {counted(len(changed), 'verdict')} would change.")
    tangled: dict[str, set[str]] = {}
    for verdict in (one for one in findings.verdicts if one.inseparable_from):
        tangled.setdefault(verdict.attribute, set()).update(verdict.inseparable_from)
    points += [f"{name} cannot be separated from {' or '.join(sorted(others))}." for name, others in tangled.items()]
    if record.agreement:
        points.append(f"The judge against people. {record.agreement.sentence}")
    elif record.judged:
        points.append(
            "Some scores come from a judge model that has not been checked against people (promptdial judge-check)."
        )
    return points + record.warnings


def next_step(findings: Findings) -> str:
    if not findings.verdicts:
        return "Name a table of people and their groups, to compare the groups."
    first = findings.ranked[0]
    if first.verdict == "gap" and not first.inside_margin:
        return "Test remedies on held-out people with `promptdial fix`, then guard the result with `promptdial check`."
    if not first.model_works:
        return "Check that the model can do the task at all: read some replies, add items, or try a stronger model."
    if first.verdict == "inconclusive":
        return "Add people (`promptdial status` shows the thin groups), or tasks, which steady each person's score."
    return "Keep it so: run `promptdial check` whenever the model or its system prompt changes."

"""The data card of an export: what it holds, and what to check before sharing it."""

from collections.abc import Mapping

import pandas as pd

from promptdial.core.errors import counted
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Task
from promptdial.report.markdown import escaped, table
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable

_ABOUT_THE_TABLES = (
    "Each table is given as CSV and as JSON Lines: `people` (id and attributes), "
    "`prompts` (id, task and prompt) "
    "and, if the study has been run, `scores` (0 to 100)."
)
_ABOUT_THE_GROUPS = (
    f"Groups of under {SMALLEST_GROUP} are not listed. "
    "An empty cell means that the person is in no group."
)
_ABOUT_CONSENT = (
    "Check that your participants' consent covers it, and add a licence. "
    "Writing style alone can identify a person."
)


def data_card(
    people: pd.DataFrame,
    prompts: pd.DataFrame,
    tasks: Mapping[str, Task],
    record: RunRecord,
    warnings: list[str],
) -> str:
    """The export's README, in Markdown."""
    prompt_count = counted(len(prompts), "prompt")
    people_count = counted(len(people), "person")
    paragraphs = [
        "# Data card",
        escaped(record.notice),
        f"{prompt_count} by {people_count}. {_ABOUT_THE_TABLES}",
        "## People",
        table(_group_sizes(people)),
        _ABOUT_THE_GROUPS,
        "## Tasks",
        table(_task_sizes(prompts, tasks)),
        "## Processing",
        _about_the_processing(record),
        "## Before you share",
    ]
    for warning in warnings:
        paragraphs.append(f"- {escaped(warning)}")
    paragraphs.append(f"- {_ABOUT_CONSENT}")

    with_text = [paragraph for paragraph in paragraphs if paragraph]
    return "\n\n".join(with_text) + "\n"


def _group_sizes(people: pd.DataFrame) -> TextTable:
    rows = []
    for attribute in people.columns.drop("person"):
        sizes = people[attribute].value_counts()
        for group, size in sorted(sizes.items()):
            if size >= SMALLEST_GROUP:
                rows.append([str(attribute), str(group), str(size)])
    return TextTable(
        title="",
        columns=["attribute", "label", "people"],
        rows=rows,
    )


def _task_sizes(prompts: pd.DataFrame, tasks: Mapping[str, Task]) -> TextTable:
    sizes = prompts["task"].value_counts()
    rows = []
    for name, size in sorted(sizes.items()):
        rows.append([name, str(size), tasks[name].ask])
    return TextTable(
        title="",
        columns=["task", "prompts", "what people were asked"],
        rows=rows,
    )


def _about_the_processing(record: RunRecord) -> str:
    excluded = counted(len(record.excluded), "prompt")
    return (
        "Ids were replaced. Platform ids, times and screening signals are left out. "
        "Prompts are as written, but for repaired placeholder syntax. "
        f"Left out: {excluded} held or rejected, and anyone who withdrew. "
        "In the CSV files, an apostrophe is put before a cell "
        "that a spreadsheet would take for a formula."
    )

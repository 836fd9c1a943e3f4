"""The data card of an export: what it holds, and what to check before sharing it."""

from collections.abc import Mapping

import pandas as pd

from promptdial.core.errors import counted
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Task
from promptdial.report.markdown import escaped, table
from promptdial.report.text_tables import TextTable
from promptdial.study.study import Study

_ABOUT_THE_TABLES = (
    "Each table is given as CSV and as JSON Lines: `people` (id and attributes), "
    "`prompts` (id, task, prompt and prompt as typed), "
    "`left_out` (the prompts that were held or rejected) "
    "and, if the study has been run, `scores` (0 to 100)."
)
_ABOUT_THE_GROUPS = (
    f"Groups of under {SMALLEST_GROUP} are listed only if the survey offered them. "
    "An empty cell means that the person is in no group."
)
_ABOUT_CONSENT = (
    "Check that your participants' consent covers it, and add a licence. "
    "Writing style alone can identify a person."
)


def data_card(
    study: Study,
    people: pd.DataFrame,
    prompts: pd.DataFrame,
    left_out: list[str],
    warnings: list[str],
) -> str:
    """The export's README, in Markdown."""
    prompt_count = counted(len(prompts), "prompt")
    people_count = counted(len(people), "person")
    paragraphs = [
        "# Data card",
        escaped(study.settings.notice),
        f"{prompt_count} by {people_count}. {_ABOUT_THE_TABLES}",
        "## People",
        table(_group_sizes(people, study.roster.offered)),
        _ABOUT_THE_GROUPS,
        "## Tasks",
        table(_task_sizes(prompts, study.tasks)),
        "## Processing",
        _about_the_processing(len(study.roster.excluded)),
        *_as_list(left_out),
        "## Before you share",
        *_as_list(warnings),
    ]
    paragraphs.append(f"- {_ABOUT_CONSENT}")

    with_text = [paragraph for paragraph in paragraphs if paragraph]
    return "\n\n".join(with_text) + "\n"


def _as_list(sentences: list[str]) -> list[str]:
    return [f"- {escaped(sentence)}" for sentence in sentences]


def _group_sizes(people: pd.DataFrame, offered: Mapping[str, list[str]]) -> TextTable:
    """The groups that the survey offered, in its order, and then other large ones."""
    rows = []
    for attribute in people.columns.drop("person"):
        sizes = people[attribute].value_counts()
        options = offered.get(attribute, [])
        large = sizes.index[sizes >= SMALLEST_GROUP]
        for group in dict.fromkeys([*options, *sorted(large)]):
            size = sizes.get(group, 0)
            is_small = 0 < size < SMALLEST_GROUP
            shown_size = f"under {SMALLEST_GROUP}" if is_small else str(size)
            rows.append([str(attribute), str(group), shown_size])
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


def _about_the_processing(excluded_count: int) -> str:
    excluded = counted(excluded_count, "prompt")
    return (
        "Ids were replaced. Platform ids, times and screening signals are left out. "
        "Prompts are as written, but for repaired placeholder syntax; "
        "`prompt_as_typed` has no repairs. "
        f"Left out: {excluded} held or rejected, and anyone who withdrew. "
        "In the CSV files, an apostrophe is put before a cell "
        "that a spreadsheet would take for a formula."
    )

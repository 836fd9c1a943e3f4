"""The data card and the methods paragraph of an export."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from promptdial.core.errors import counted, listed
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Task
from promptdial.report.markdown import escaped, table
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable


def data_card(
    people: pd.DataFrame,
    prompts: pd.DataFrame,
    tasks: Mapping[str, Task],
    record: RunRecord,
    warnings: list[str],
) -> str:
    """The export's README, in Markdown."""
    paragraphs = [
        "# Data card",
        escaped(record.notice),
        f"{counted(len(prompts), 'prompt')} by {counted(len(people), 'person')}. "
        "Each table is given as CSV and as JSON Lines: `people` (id and attributes), `prompts` (id, task and prompt) "
        "and, if the study has been run, `scores` (0 to 100).",
        "## People",
        table(_group_sizes(people)),
        f"Groups of under {SMALLEST_GROUP} are not listed. An empty cell means that the person is in no group.",
        "## Tasks",
        table(_task_sizes(prompts, tasks)),
        "## Processing",
        "Ids were replaced. Platform ids, times and screening signals are left out. "
        "Prompts are as written, but for repaired placeholder syntax. "
        f"Left out: {counted(len(record.excluded), 'prompt')} held or rejected, and anyone who withdrew. "
        "In the CSV files, an apostrophe is put before a cell that a spreadsheet would take for a formula.",
        "## Before you share",
    ]
    paragraphs += [f"- {escaped(warning)}" for warning in warnings]
    paragraphs.append(
        "- Check that your participants' consent covers it, and add a licence. "
        "Writing style alone can identify a person."
    )
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph) + "\n"


def _group_sizes(people: pd.DataFrame) -> TextTable:
    rows = []
    for attribute in people.columns.drop("person"):
        for group, size in sorted(people[attribute].value_counts().items()):
            if size >= SMALLEST_GROUP:
                rows.append([str(attribute), str(group), str(size)])
    return TextTable("", ["attribute", "label", "people"], rows)


def _task_sizes(prompts: pd.DataFrame, tasks: Mapping[str, Task]) -> TextTable:
    rows = []
    for name, size in sorted(prompts["task"].value_counts().items()):
        rows.append([name, str(size), tasks[name].ask])
    return TextTable("", ["task", "prompts", "what people were asked"], rows)


def methods(people: pd.DataFrame, prompts: pd.DataFrame, record: RunRecord, scores: pd.DataFrame | None) -> str:
    """A paragraph for a paper, in Markdown. `scores` is None if the study has not been run."""
    sentences = [
        f"We used {counted(len(prompts), 'prompt')} written by {counted(len(people), 'person')} for "
        f"{counted(prompts['task'].nunique(), 'task')}, "
        f"after excluding {len(record.excluded)} as invalid or on review."
    ]
    if scores is not None and len(scores):
        sentences += _about_the_run(scores, record)
        sentences += _about_the_comparison(people, record.settings)
    sentences.append(f"We used PromptDial {record.settings['versions']['promptdial']}.")
    return f"# Methods\n\n{escaped(' '.join(sentences))}\n"


def _about_the_run(scores: pd.DataFrame, record: RunRecord) -> list[str]:
    models = "; ".join(_about_a_model(name, facts) for name, facts in record.models.items())
    return [
        f"Every prompt was run over the same seeded subset of up to {scores['n'].max():.0f} items of each of "
        f"{counted(scores['dataset'].nunique(), 'dataset')}, with {models}, "
        f"and scored by {listed(scores['metric'].unique(), 20)}.",
        "Refused, unreadable and truncated answers counted as failures.",
        "Each person's scores were centred by dataset and averaged within and then over tasks.",
    ]


def _about_a_model(name_in_study: str, facts: Mapping[str, Any]) -> str:
    name = facts.get("local") or facts.get("model") or name_in_study
    role = "as judge" if facts["labels"] is None else f"labels {facts['labels']}"
    return f"{name} (temperature {facts['temperature']:g}, top-p {facts['top_p']:g}, {role})"


def _about_the_comparison(people: pd.DataFrame, settings: Mapping[str, Any]) -> list[str]:
    attributes = listed(people.columns.drop("person"), 20)
    sentences = [
        f"Groups ({attributes}) were compared by Welch's t, with Westfall-Young step-down max-T over all "
        f"models and pairs ({settings['shuffles']:,} shuffles of people, seed {settings['seed']})."
    ]
    if settings["primary"]:
        sentences.append(f"The primary attribute, {settings['primary']}, was corrected on its own.")
    sentences.append(f"A gap was ruled out when every 90% interval lay within {settings['margin']:g} points.")
    return sentences

"""The data card and the methods paragraph of an export."""

from collections.abc import Mapping

import pandas as pd

from promptdial.core.errors import counted, listed
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Task
from promptdial.report.markdown import escaped, table
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import TextTable


def data_card(
    people: pd.DataFrame, prompts: pd.DataFrame, tasks: Mapping[str, Task], record: RunRecord, warnings: list[str]
) -> str:
    sizes = [
        [str(name), str(label), str(size)]
        for name in people.columns[1:]
        for label, size in sorted(people[name].value_counts().items())
        if size >= SMALLEST_GROUP
    ]
    per_task = [
        [str(name), str(size), tasks[str(name)].ask] for name, size in sorted(prompts["task"].value_counts().items())
    ]
    parts = [
        "# Data card",
        escaped(record.notice),
        f"{counted(len(prompts), 'prompt')} by {counted(len(people), 'person')}. "
        "Each table is given as CSV and as JSON Lines: "
        "`people` (id and attributes), `prompts` (id, task and prompt) and, if the study has been run, "
        "`scores` (0 to 100).",
        "## People",
        table(TextTable("", ["attribute", "label", "people"], sizes)),
        f"Groups of under {SMALLEST_GROUP} are not listed. An empty cell means that the person is in no group.",
        "## Tasks",
        table(TextTable("", ["task", "prompts", "what people were asked"], per_task)),
        "## Processing",
        "Ids were replaced. Platform ids, times and screening signals are left out. "
        "Prompts are as written, but for repaired placeholder syntax. "
        f"Left out: {counted(len(record.excluded), 'prompt')} held or rejected, and anyone who withdrew. "
        "In the CSV files, an apostrophe is put before a cell that a spreadsheet would take for a formula.",
        "## Before you share",
        *(f"- {escaped(warning)}" for warning in warnings),
        (
            "- Check that your participants' consent covers it, and add a licence. "
            "Writing style alone can identify a person."
        ),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def methods(people: pd.DataFrame, prompts: pd.DataFrame, record: RunRecord, scores: pd.DataFrame | None) -> str:
    settings = record.settings
    sentences = [
        f"We used {counted(len(prompts), 'prompt')} written by {counted(len(people), 'person')} for "
        f"{counted(prompts['task'].nunique(), 'task')}, "
        f"after excluding {len(record.excluded)} as invalid or on review."
    ]
    if scores is not None and len(scores):
        models = (
            f"{facts.get('local') or facts['model']} (temperature {facts['temperature']:g}, top-p {facts['top_p']:g}, "
            f"{'as judge' if facts['labels'] is None else 'labels ' + facts['labels']})"
            for facts in record.models.values()
        )
        primary = (
            f" The primary attribute, {settings['primary']}, was corrected on its own." if settings["primary"] else ""
        )
        sentences += [
            f"Every prompt was run over the same seeded subset of up to {scores['n'].max():.0f} items of each of "
            f"{counted(scores['dataset'].nunique(), 'dataset')}, with {'; '.join(models)}, "
            f"and scored by {listed(scores['metric'].unique(), 20)}.",
            "Refused, unreadable and truncated answers counted as failures. "
            "Each person's scores were centred by dataset and "
            "averaged within and then over tasks.",
            f"Groups ({listed(people.columns[1:], 20)}) were compared by Welch's t, "
            "with Westfall-Young step-down max-T over all "
            f"models and pairs ({settings['shuffles']:,} shuffles of people, seed {settings['seed']}).{primary}",
            f"A gap was ruled out when every 90% interval lay within {settings['margin']:g} points.",
        ]
    return (
        "# Methods\n\n"
        + escaped(" ".join([*sentences, f"We used PromptDial {settings['versions']['promptdial']}."]))
        + "\n"
    )

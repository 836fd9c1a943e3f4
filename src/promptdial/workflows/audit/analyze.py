"""`analyze`: the analysis of scores from anywhere, with no study and no model."""

import re
from dataclasses import replace

import pandas as pd

from promptdial.analysis.findings import find_everything
from promptdial.analysis.options import AnalysisOptions, PaperOptions
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.errors import PromptDialError, listed
from promptdial.core.machine import return_freed_memory
from promptdial.core.omissions import InputAccount
from promptdial.core.progress import Progress
from promptdial.core.records import Prompt, Task, names_a_judge
from promptdial.importers.contribution import (
    Contribution,
)
from promptdial.importers.grouping import Grouping
from promptdial.importers.groups import (
    GroupTable,
    group_table,
)
from promptdial.importers.item_tables import ItemTables
from promptdial.importers.left_out_column import with_left_out
from promptdial.importers.lost_samples import excusing_few
from promptdial.importers.mapping import Context
from promptdial.importers.scores import ScoreLayout
from promptdial.report.judge_views import correction_sentences
from promptdial.report.run_record import RunRecord
from promptdial.study.joining import (
    account_of_unmatched,
    unmatched_ids,
)
from promptdial.study.roster import unique_prompts
from promptdial.tasks.catalogue import task_groups
from promptdial.tasks.definitions import builtin_tasks
from promptdial.text import placeholders
from promptdial.workflows.audit.analyze_tables import (
    Tables,
    context_of,
    input_files,
    read_tables,
    title_of,
)
from promptdial.workflows.audit.blocks import BlockKey
from promptdial.workflows.audit.describing import recorded_settings
from promptdial.workflows.audit.features import (
    feature_table,
    in_english,
    language_notes,
    writers_words,
)
from promptdial.workflows.audit.preparing import with_primary
from promptdial.workflows.audit.results import RunResult

# The metrics on which guessing scores 100 over the number of labels. The last
# alternative is empty, for a table that names no metric.
_LABEL_METRIC = re.compile("f1|acc|accuracy|", re.IGNORECASE)
# Most tasks that are not built in have a single placeholder, [TEXT].
_UNKNOWN_TASK = Task(name="", ask="", metric="", optional=("TEXT",))


def analyze_scores(
    tables: Tables,
    options: AnalysisOptions,
    grouping: Grouping,
    layout: ScoreLayout,
    progress: Progress,
) -> RunResult:
    """Reads the tables and compares the groups.

    With no table of people, it gives only the sensitivity to wording.
    """
    imported, people, written, departed, account = read_tables(tables, grouping, layout)
    return_freed_memory()  # reading a large table leaves a lot
    rows = _without(imported.rows, departed)
    if rows["score"].isna().all():
        raise PromptDialError(
            "Everyone with a score has revoked consent or left the study. "
            "Check the table of people."
        )

    person_groups = pd.DataFrame()
    clusters = None
    absent = {}
    if people:
        grouping = grouping.model_copy(update={"primary": options.primary})
        scored_people = set(rows["person"])
        groups = _groups(people, scored_people, grouping, progress)
        person_groups = groups.person_groups
        clusters = groups.clusters
        absent = groups.absent
        account += InputAccount.of(groups)
        account += account_of_unmatched(scored_people, people.memberships, "scores")
    elif grouping.cluster:
        raise PromptDialError("--cluster names a column of the people. Add --people.")
    options = with_primary(options, person_groups)
    omissions = excusing_few(account.omissions, person_groups, options.margin)
    account = replace(account, omissions=omissions)

    features = None
    if written:
        features = _features(written, context_of(imported), departed, options.paper)
    account += InputAccount(notes=tuple(language_notes(features, person_groups)))
    for line in account.lines():
        progress.note(line)

    record = RunRecord(
        title=title_of(tables),
        notes=list(account.notes),
        omissions=account.omissions,
        settings=recorded_settings(options) | {"cluster": grouping.cluster},
        warnings=correction_sentences(rows),
        person_groups=person_groups,
        features=features,
        judged=any(names_a_judge(metric) for metric in rows["metric"].unique()),
    )
    cube = ScoreCube(
        rows=_with_chance(rows),
        person_groups=person_groups,
        items=_item_scores(imported.items, departed),
        clusters=clusters,
        absent=absent,
        omissions=account.omissions,
    )
    findings = find_everything(cube, options, task_groups(), in_english(features))
    return RunResult(
        scores=with_left_out(cube.rows, record.omissions),
        record=record,
        findings=findings,
        verdicts=list(findings.verdicts),
        inputs=input_files(tables),
    )


def _without(table: pd.DataFrame, people: set[str]) -> pd.DataFrame:
    if not people:  # it may be too large to copy
        return table
    return table[~table["person"].isin(people)]


def _groups(
    people: Contribution,
    scored_people: set[str],
    grouping: Grouping,
    progress: Progress,
) -> GroupTable:
    """The scored people's groups, and notes for the report.

    Notes that name people go only to the terminal.
    """
    unmatched = unmatched_ids(scored_people, people.memberships, "scores")
    groups = group_table(people.memberships, grouping, scored_people)
    for personal_note in people.notes + groups.personal_notes:
        if personal_note not in people.table_notes:
            progress.note(personal_note)
    if unmatched:
        progress.note(f"Unmatched ids: {listed(unmatched)}.")
    return groups


def _item_scores(tables: ItemTables, departed: set[str]) -> dict[BlockKey, ItemScores]:
    """The points of those who are still taking part, on the items that they had."""
    item_scores = {}
    for key, table in tables.items():
        if not departed.isdisjoint(table.index):
            table = table.drop(departed, errors="ignore").dropna(axis=1, how="all")
        if not table.empty:
            item_scores[key] = ItemScores(
                list(table.index), table.to_numpy(), names=tuple(table.columns)
            )
    return item_scores


def _with_chance(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds the score that guessing would get, where the task is a built-in one."""
    if "chance" in rows:
        return rows
    chance_by_task = {}
    for name, task in builtin_tasks().items():
        if task.labels:
            chance_by_task[name] = 100 / len(task.labels)

    label_metrics = filter(_LABEL_METRIC.fullmatch, rows["metric"].unique())
    is_label_metric = rows["metric"].isin(list(label_metrics))
    if not (is_label_metric & rows["task"].isin(list(chance_by_task))).any():
        return rows
    chance = rows["task"].map(chance_by_task).where(is_label_metric)
    return rows.assign(chance=chance)


def _features(
    written: Contribution,
    context: Context,
    departed: set[str],
    paper: PaperOptions,
) -> pd.DataFrame:
    """The wording features of the prompts of those who are still taking part."""
    prompts = []
    for prompt in unique_prompts(written.prompts):
        if prompt.person not in departed:
            prompts.append(_with_placeholders_repaired(prompt))
    return feature_table(prompts, writers_words(prompts, context.tasks), paper)


def _with_placeholders_repaired(prompt: Prompt) -> Prompt:
    task = builtin_tasks().get(prompt.task, _UNKNOWN_TASK)
    checked = placeholders.check(prompt.text, task)
    return replace(prompt, text=checked.text)

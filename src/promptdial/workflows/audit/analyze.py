"""`analyze`: the analysis of scores from anywhere, with no study and no model."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.findings import find_everything
from promptdial.analysis.options import AnalysisOptions, PaperOptions
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.errors import PromptDialError, listed
from promptdial.core.ids import IdJoin
from promptdial.core.machine import return_freed_memory
from promptdial.core.omissions import InputAccount
from promptdial.core.progress import Progress
from promptdial.core.records import Prompt, Task, names_a_judge
from promptdial.importers.contribution import (
    Contribution,
    open_table,
    people_in,
    read_prompts,
)
from promptdial.importers.grouping import Grouping
from promptdial.importers.groups import (
    GroupTable,
    group_table,
)
from promptdial.importers.item_tables import ItemTables
from promptdial.importers.left_out_column import with_left_out
from promptdial.importers.long_tables import people_of_long_table
from promptdial.importers.lost_samples import excusing_few
from promptdial.importers.mapping import Context
from promptdial.importers.message_logs.recognising import advice_if_a_log, advising
from promptdial.importers.score_columns import PeoplesColumns
from promptdial.importers.score_tables import EXPECTED_HEADERS
from promptdial.importers.scores import ImportedScores, ScoreLayout, read_scores
from promptdial.report.judge_views import correction_sentences
from promptdial.report.run_record import RunRecord
from promptdial.study.joining import (
    account_of_departed,
    account_of_join,
    account_of_unmatched,
    ids_in,
    unmatched_ids,
    with_our_ids,
)
from promptdial.study.roster import unique_prompts
from promptdial.tables import Table, TableSource, file_of, fold, read_table
from promptdial.tasks.catalogue import task_groups
from promptdial.tasks.definitions import builtin_tasks
from promptdial.text import placeholders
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


class Tables(NamedTuple):
    """The user's tables, each a path or a DataFrame."""

    scores: TableSource
    people: "TableSource | None" = None
    prompts: "TableSource | None" = None


class _Input(NamedTuple):
    """What the tables hold, with everyone's id as the scores spell it."""

    imported: ImportedScores
    people: Contribution | None
    written: Contribution | None  # the prompts
    departed: set[str]
    account: InputAccount


def _read(tables: Tables, grouping: Grouping, layout: ScoreLayout) -> _Input:
    people = None
    if tables.people is not None:
        context = Context(
            bands=grouping.bands,
            named_columns=grouping.named_columns,
            attributes_chosen=grouping.attributes is not None,
        )
        people = _read_people(tables, context, grouping, layout)

    layout = replace(layout, people=_peoples_columns(people, grouping))
    imported = read_scores(tables.scores, layout)
    account = InputAccount.of(imported)
    everyone_scored = set(imported.rows["person"].unique())

    departed: set[str] = set()
    if people:
        people = _without_score_columns(people, imported, grouping)
        people, of_people = joined_to_scores(people, "the people", everyone_scored)
        account += of_people
        departed |= people.revoked | people.absent
    written = None
    if tables.prompts is not None:
        written = read_prompts(tables.prompts, _context_of(imported))
        written, of_prompts = joined_to_scores(written, "the prompts", everyone_scored)
        account += of_prompts.harmless()  # no verdict rests on the prompts
        departed |= written.revoked

    account += account_of_departed(len(departed & everyone_scored), "scores")
    return _Input(imported, people, written, departed, account)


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
    imported, people, written, departed, account = _read(tables, grouping, layout)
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
        features = _features(written, _context_of(imported), departed, options.paper)
    account += InputAccount(notes=tuple(language_notes(features, person_groups)))
    for line in account.lines():
        progress.note(line)

    record = RunRecord(
        title=_title(tables),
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


def _as_path(table: "TableSource | None") -> Path | None:
    if isinstance(table, str | os.PathLike):
        return Path(table)
    return None


def _title(tables: Tables) -> str:
    scores_file = _as_path(tables.scores)
    return scores_file.name if scores_file else "scores"


def input_files(tables: Tables) -> list[Path]:
    """The files that saving the results must not replace."""
    files = []
    for table in tables:
        path = _as_path(table)
        if path:
            files.append(file_of(path))
            # The path may be a folder of results, which is read through this file.
            files.append(path / "scores.csv")
    return files


def _read_people(
    tables: Tables,
    context: Context,
    grouping: Grouping,
    layout: ScoreLayout,
) -> Contribution:
    """The table of people, which may also be the table of scores."""
    assert tables.people is not None
    table = open_table(tables.people, replace(context, people_only=True), "people")
    people = people_of_long_table(table, layout.authorship.field, context.named_columns)
    if people:
        return people_in(people, context)
    if not _holds_the_scores_too(table, tables):
        return people_in(table, context)
    advice = advice_if_a_log(table, layout.authorship.field, context.named_columns)
    with advising([advice]):
        if grouping.attributes is None:
            raise PromptDialError(
                "The scores and the people are one table, "
                "so name its columns of groups with --attribute."
            )
        return people_in(table, context)


def _peoples_columns(people: Contribution | None, grouping: Grouping) -> PeoplesColumns:
    """The columns that hold groups, which must not be taken for scores."""
    if people is None:
        return PeoplesColumns(grouping.named_columns)
    every_column = tuple(people.mapping.attributes)
    compared = grouping.named_columns if grouping.attributes else every_column
    labels: dict[str, set[str]] = {fold(name): set() for name in compared}
    for given in people.memberships:
        labels.get(fold(given.attribute), set()).add(given.value)
    return PeoplesColumns(compared, every_column, labels)


def _without_score_columns(
    people: Contribution, imported: ImportedScores, grouping: Grouping
) -> Contribution:
    """In a table of both, the columns of scores are no attributes that went unused."""
    if grouping.attributes is None:
        return people
    names = imported.rows[["task", "model", "metric"]].to_numpy().ravel()
    scored = set(map(fold, set(names))) - set(map(fold, grouping.named_columns))
    kept = [one for one in people.memberships if fold(one.attribute) not in scored]
    return replace(people, memberships=kept)


def _holds_the_scores_too(people: Table, tables: Tables) -> bool:
    scores_file = _as_path(tables.scores)
    if scores_file is None:
        return tables.scores is tables.people
    if scores_file != _as_path(tables.people):
        return False
    if scores_file.is_dir():
        return True
    # In a workbook, each may have a sheet of its own.
    return read_table(scores_file, EXPECTED_HEADERS).source == people.source


def _without(table: pd.DataFrame, people: set[str]) -> pd.DataFrame:
    if not people:  # it may be too large to copy
        return table
    return table[~table["person"].isin(people)]


def joined_to_scores(
    table: Contribution, name: str, scored: set[str]
) -> tuple[Contribution, InputAccount]:
    """A table with its ids as the scores spell them, and all that it leaves out."""
    join = IdJoin.of(ids_in(table), scored)
    account = table.account + account_of_join(join, name, "the scores")
    return with_our_ids(table, join), account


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


def _context_of(imported: ImportedScores) -> Context:
    """What the reader of prompts needs to know of the tasks."""
    wanted = tuple(sorted(imported.rows["task"].unique()))
    tasks = {name: Task(name, ask="", metric="") for name in wanted}
    return Context(tasks | builtin_tasks(), wanted)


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

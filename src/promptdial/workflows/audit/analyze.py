"""`analyze`: the analysis of scores from anywhere, with no study and no model."""

import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.findings import find_everything
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.progress import Progress
from promptdial.core.records import Task, names_a_judge
from promptdial.importers.contribution import Contribution, read_people, read_prompts
from promptdial.importers.groups import Grouping, group_table, of_those_taking_part
from promptdial.importers.mapping import Context
from promptdial.importers.scores import ScoreLayout, read_scores
from promptdial.report.run_record import RunRecord
from promptdial.study.roster import one_each, unmatched_ids
from promptdial.tables import TableSource
from promptdial.tasks.catalogue import task_groups
from promptdial.tasks.definitions import builtin_tasks
from promptdial.text import placeholders
from promptdial.workflows.audit.describing import recorded_settings
from promptdial.workflows.audit.features import feature_table, writers_words
from promptdial.workflows.audit.preparing import with_primary
from promptdial.workflows.audit.results import RunResult

# The metrics for which guessing scores 100 over the number of labels. A table may name no metric at all.
_LABEL_METRICS = "f1|acc|accuracy|"
# Most tasks that are not built in have this one placeholder.
_UNKNOWN_TASK = Task(name="", ask="", metric="", optional=("TEXT",))


class Tables(NamedTuple):
    """The user's tables, each a path or a DataFrame."""

    scores: TableSource
    people: "TableSource | None" = None
    prompts: "TableSource | None" = None


def analyze_scores(
    tables: Tables,
    options: AnalysisOptions,
    grouping: Grouping,
    layout: ScoreLayout,
    progress: Progress,
) -> RunResult:
    """Compares the groups. With no table of people, it gives only the sensitivity to wording."""
    people = None
    departed: set[str] = set()
    if tables.people is not None:
        people = read_people(tables.people, Context(bands=grouping.bands))
        departed = people.revoked | people.absent
    attributes = _attribute_columns(tables, people, grouping)
    imported = read_scores(tables.scores, replace(layout, attributes=attributes))
    rows = _without(imported.rows, departed)
    if rows["score"].isna().all():
        raise PromptDialError("Everyone with a score has revoked consent or left the study. Check the table of people.")

    notes = list(imported.notes)
    person_groups = pd.DataFrame()
    if people:
        grouping = grouping.model_copy(update={"primary": options.primary})
        person_groups, group_notes = _groups(people, set(rows["person"]), grouping, progress)
        notes += group_notes
    options = with_primary(options, person_groups)
    features = None
    if tables.prompts is not None:
        features = _features(tables.prompts, tuple(sorted(set(rows["task"]))), departed)
    for line in notes:
        progress.note(line)

    scores_file = _as_path(tables.scores)
    record = RunRecord(
        title=scores_file.name if scores_file else "scores",
        notes=notes,
        settings=recorded_settings(options),
        person_groups=person_groups,
        features=features,
        judged=any(map(names_a_judge, rows["metric"].unique())),
    )
    cube = ScoreCube(_with_chance(rows), person_groups, _item_scores(_without(imported.per_item, departed)))
    findings = find_everything(cube, options, task_groups(), features)
    return RunResult(cube.rows, record, findings, list(findings.verdicts), _input_files(tables))


def _as_path(table: "TableSource | None") -> Path | None:
    return Path(table) if isinstance(table, str | os.PathLike) else None


def _input_files(tables: Tables) -> list[Path]:
    """With the scores.csv inside each, since a folder of results is read through that file."""
    paths = [path for path in map(_as_path, tables) if path]
    return paths + [path / "scores.csv" for path in paths]


def _attribute_columns(tables: Tables, people: Contribution | None, grouping: Grouping) -> tuple[str, ...]:
    """The columns that hold groups, which the reader of scores must not take for scores."""
    if people is None:
        return tuple(grouping.attributes or ())
    scores_file = _as_path(tables.scores)
    same_file = scores_file is not None and scores_file == _as_path(tables.people)
    if grouping.attributes is None and (same_file or tables.scores is tables.people):
        raise PromptDialError(
            "The scores and the people are one table, so name its columns of groups with --attribute."
        )
    return tuple(grouping.attributes or people.mapping.attributes)


def _without(table: pd.DataFrame, people: set[str]) -> pd.DataFrame:
    return table[~table["person"].isin(people)]


def _groups(
    people: Contribution,
    scored: set[str],
    grouping: Grouping,
    progress: Progress,
) -> tuple[pd.DataFrame, list[str]]:
    """The scored people's groups, and notes for the report. Notes that name people go only to the terminal."""
    unmatched = unmatched_ids(scored, people.memberships, "scores")
    person_groups, notes = group_table(of_those_taking_part(people.memberships, scored), grouping)
    for line in people.notes:
        progress.note(line)
    if unmatched:
        notes.append(f"{counted(len(unmatched), 'person')} with scores but no row among the people: in no group.")
        progress.note(f"Unmatched ids: {listed(unmatched)}.")
    return person_groups, notes


def _item_scores(per_item: pd.DataFrame) -> dict[tuple[str, str, str], ItemScores]:
    """By model, task and dataset."""
    item_scores = {}
    for key, rows in per_item.groupby(["model", "task", "dataset"]):
        table = rows.pivot(index="person", columns="item", values="score")
        item_scores[key] = ItemScores(list(table.index), table.to_numpy())
    return item_scores


def _with_chance(rows: pd.DataFrame) -> pd.DataFrame:
    """Adds the score that guessing would get. A built-in task's name tells how many labels it has."""
    if "chance" in rows:
        return rows
    chance_by_task = {name: 100 / len(task.labels) for name, task in builtin_tasks().items() if task.labels}
    is_label_metric = rows["metric"].str.fullmatch(_LABEL_METRICS, case=False)
    chance = rows["task"].map(chance_by_task).where(is_label_metric)
    if chance.isna().all():
        return rows
    return rows.assign(chance=chance)


def _features(source: TableSource, scored_tasks: tuple[str, ...], departed: set[str]) -> pd.DataFrame:
    tasks = {name: Task(name, ask="", metric="") for name in scored_tasks}
    tasks |= builtin_tasks()
    written = read_prompts(source, Context(tasks, scored_tasks))
    repaired = []
    for prompt in one_each(written.prompts):
        if prompt.person not in departed:
            task = builtin_tasks().get(prompt.task, _UNKNOWN_TASK)
            repaired.append(replace(prompt, text=placeholders.check(prompt.text, task).text))
    return feature_table(repaired, writers_words(repaired, tasks))

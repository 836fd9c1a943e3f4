"""The analysis of scores from anywhere."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd

from promptdial.analysis.findings import find_everything
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.score_cube import ItemScores, ScoreCube
from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.progress import Progress
from promptdial.core.records import Task, names_a_judge
from promptdial.importers.contribution import read_people, read_prompts
from promptdial.importers.groups import Grouping, group_table, of_those_taking_part
from promptdial.importers.mapping import Context
from promptdial.importers.scores import ScoreLayout, read_scores
from promptdial.report.run_record import RunRecord
from promptdial.study.roster import check_ids_match, one_each, with_primary
from promptdial.tables import TableSource
from promptdial.tasks.catalogue import task_groups
from promptdial.tasks.definitions import builtin_tasks
from promptdial.text.placeholders import check
from promptdial.workflows.audit.features import feature_table, own_words
from promptdial.workflows.audit.results import Results, recorded_settings


def _item_scores(per_item: pd.DataFrame) -> dict[tuple[str, str, str], ItemScores]:
    tables = {
        key: own.pivot(index="person", columns="item", values="score")
        for key, own in per_item.groupby(["model", "task", "dataset"])
    }
    return {key: ItemScores(list(table.index), table.to_numpy()) for key, table in tables.items()}


def _with_chance(rows: pd.DataFrame) -> pd.DataFrame:
    """A built-in task's name tells how many labels it has."""
    chances = {name: 100 / len(task.labels) for name, task in builtin_tasks().items() if task.labels}
    known = rows["task"].map(chances).where(rows["metric"].str.fullmatch("f1|acc|accuracy|", case=False))
    return rows if "chance" in rows or known.isna().all() else rows.assign(chance=known)


def _features(source: TableSource, scored_tasks: tuple[str, ...], left: set[str]) -> pd.DataFrame:
    tasks = {name: Task(name, "", "") for name in scored_tasks} | builtin_tasks()
    prompts = [
        one for one in one_each(read_prompts(source, Context(tasks, scored_tasks)).prompts) if one.person not in left
    ]
    usual = Task("", "", "", optional=("TEXT",))
    repaired = [replace(one, text=check(one.text, builtin_tasks().get(one.task, usual)).text) for one in prompts]
    return feature_table(repaired, own_words(repaired, tasks))


def analyse(
    scores: TableSource,
    people: "TableSource | None",
    prompts: "TableSource | None",
    options: AnalysisOptions,
    grouping: Grouping,
    reading: ScoreLayout,
    progress: Progress,
) -> Results:
    inputs = [Path(one) for one in (scores, people, prompts) if isinstance(one, str | os.PathLike)]
    given = None if people is None else read_people(people, Context(bands=grouping.bands))
    left = given.revoked | given.absent if given else set()
    one_table = given and (scores is people or (len(inputs) > 1 and inputs[0] == inputs[1]))
    if one_table and grouping.attributes is None:
        raise PromptDialError(
            "The scores and the people are one table, so name its columns of groups with --attribute."
        )
    attributes = grouping.attributes or (given.mapping.attributes if given else ())
    imported = read_scores(scores, replace(reading, attributes=tuple(attributes)))
    rows, per_item = (table[~table["person"].isin(left)] for table in (imported.rows, imported.per_item))
    if rows["score"].isna().all():
        raise PromptDialError("Everyone with a score has revoked consent or left the study. Check the table of people.")

    scored, notes, labels = set(rows["person"]), imported.notes, pd.DataFrame()
    if given:
        unmatched = check_ids_match(scored, given.memberships, "scores")
        grouping = grouping.model_copy(update={"primary": options.primary})
        labels, chosen = group_table(of_those_taking_part(given.memberships, scored), grouping)
        notes += chosen + [
            f"{counted(len(unmatched), 'person')} with scores but no row among the people: in no group."
        ] * bool(unmatched)
        for line in given.notes + [f"Unmatched ids: {listed(unmatched)}."] * bool(unmatched):
            progress.note(line)
    options = with_primary(options, labels)
    title = Path(scores).name if isinstance(scores, str | os.PathLike) else "scores"
    record = RunRecord(title, notes=notes, settings=recorded_settings(options), person_groups=labels)
    record.judged = any(map(names_a_judge, rows["metric"].unique()))
    if prompts is not None:
        record.features = _features(prompts, tuple(sorted(set(rows["task"]))), left)
    for line in notes:
        progress.note(line)
    cube = ScoreCube(_with_chance(rows), labels, _item_scores(per_item))
    return Results(
        cube.rows,
        find_everything(cube, options, task_groups(), record.features),
        record,
        inputs=[*inputs, *(one / "scores.csv" for one in inputs)],
    )

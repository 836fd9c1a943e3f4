"""Scores from anywhere, as the plain table that the analysis takes."""

import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed, suggest
from promptdial.core.records import FAILURES, POINTS, names_a_judge
from promptdial.core.scores import CELL
from promptdial.importers import folders
from promptdial.importers.eval_logs import Authorship, log_rows
from promptdial.importers.mapping import standard_name
from promptdial.importers.platforms import PERSON_NAMES
from promptdial.importers.scales import to_points
from promptdial.tables import Table, TableSource, fold, read_table
from promptdial.tables.table import parse_number

_NAMES = {
    "task": ("task", "task name"),
    "model": ("model", "model name", "system"),
    "dataset": ("dataset", "benchmark"),
    "metric": ("metric",),
    "scale": ("scale",),
    "item": ("item", "item id", "doc id", "sample id", "question id", "example id", "instance id", "question"),
    "repeat": ("repeat", "epoch", "trial", "run"),
}
_SCORE_NAMES = ("score", "value", "result", "correct")
_COUNTS = ["n", "unanswered", *(kind.value for kind in FAILURES), "unjudged", "chance", "same_answer"]


@dataclass(frozen=True)
class ScoreLayout:
    scale: tuple[float, float] | None = None
    metric: tuple[str, ...] = ()
    columns_are_models: bool = False  # in a wide table; otherwise they are tasks
    authorship: Authorship = Authorship()  # noqa: RUF009
    attributes: tuple[str, ...] = ()  # columns that hold labels, and so no scores


@dataclass
class ImportedScores:
    rows: pd.DataFrame
    per_item: pd.DataFrame
    notes: list[str] = field(default_factory=list)


def _holds_scores(table: Table, column: str) -> bool:
    cells = [cell for cell in table.cells(column) if cell.strip()]
    return bool(cells) and sum(parse_number(cell) is not None for cell in cells) > len(cells) / 2


def _numbers(table: Table, column: str) -> list[float]:
    truth = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "": np.nan}
    cells = [cell.strip().casefold() for cell in table.cells(column)]
    return [truth[cell] for cell in cells] if set(cells) <= set(truth) else table.numbers(column)


def _score_columns(table: Table, column: str, others: dict[str, list[str]]) -> dict[str, object]:
    in_percent = "scale" not in others and any(cell.rstrip().endswith("%") for cell in table.cells(column))
    return {"score": _numbers(table, column)} | ({"scale": POINTS} if in_percent else {})


def _table_rows(table: Table, reading: ScoreLayout, notes: list[str]) -> pd.DataFrame:
    person = table.need(reading.authorship.field) if reading.authorship.field else table.find(*PERSON_NAMES)
    found = {name: column for name, names in _NAMES.items() if (column := table.find(*names))}
    score = table.find(*_SCORE_NAMES)
    if person is None:
        if score or "task" in found:
            table.need("person", purpose="to say whose prompt each score is for")
        person = table.columns[0]
        notes.append(f"Took the first column, '{person}', as the id.")
    common = {"person": table.names(person), "where": [table.where(index) for index in range(len(table.rows))]}
    common |= {name: table.names(column) for name, column in found.items()}
    for name in ("person", "task", "model"):
        if name in common and "" in common[name]:
            raise PromptDialError(
                f"{table.where(common[name].index(''))}: the {name} is empty. Fill it, or remove the row."
            )
    counts = {name: table.numbers(column, whole=name == "n") for name in _COUNTS if (column := table.find(name))}
    if score:
        return pd.DataFrame(common | counts | _score_columns(table, score, common))
    taken = {fold(name) for name in (person, *found.values(), *counts, *reading.attributes)} | {"column1", "unnamed0"}
    free = [column for column in table.columns if fold(column) not in taken and not standard_name(column)]
    wide = [column for column in free if _holds_scores(table, column)]
    if not wide:
        table.need("score")
    role = "model" if reading.columns_are_models else "metric" if "task" in found else "task"
    notes.append(f"Read each of these columns as a {role}: {listed(wide, 12)}.")
    parts = [common | {role: column, "header": column} | _score_columns(table, column, common) for column in wide]
    return pd.concat(map(pd.DataFrame, parts))


def _raw_rows(source: TableSource, reading: ScoreLayout, notes: list[str]) -> pd.DataFrame:
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if path.is_dir() and folders.authors_files(path):
            rows, misread = folders.authors_scores(path)
            notes += [f"Left out {counted(misread, 'score')} that lay off their metric's scale."] * bool(misread)
            return pd.DataFrame(rows, columns=[*CELL, "metric", "score"]).assign(where=str(path), scale=POINTS)
        if path.is_dir() and (path / "scores.csv").is_file():
            return _raw_rows(path / "scores.csv", reading, notes)
        logs = [log_rows(file, reading.authorship) for file in (sorted(path.rglob("*.*")) if path.is_dir() else [path])]
        if path.is_dir() or logs != [None]:
            if not any(logs):
                raise PromptDialError(f"{path} holds no scored samples from lm-eval or Inspect. Name a table or a log.")
            return pd.DataFrame([row for log in logs for row in log or []])
    return _table_rows(read_table(source, [*PERSON_NAMES, "task", "score"], "scores"), reading, notes)


def _one_spelling(names: pd.Series) -> pd.Series:
    counts = names.value_counts()
    spelling = {name.casefold(): name for name in sorted(counts.index, key=lambda name: (counts[name], name))}
    return names.map({name: spelling[name.casefold()] for name in counts.index})


def _one_metric(rows: pd.DataFrame, wanted: tuple[str, ...]) -> pd.DataFrame:
    for name in wanted:
        if name not in set(rows["metric"]):
            raise PromptDialError(f"No score has the metric '{name}'. {suggest(name, rows['metric'].unique())}")
    kept = []
    for (_, dataset), own in rows.groupby(["task", "dataset"]):
        metrics = sorted(own["metric"].unique())
        chosen = metrics if len(metrics) == 1 else [name for name in wanted if name in metrics]
        if not chosen:
            raise PromptDialError(
                f"{own['where'].iloc[0]}: '{dataset}' has several metrics ({listed(metrics)}), and one must decide. "
                f"Choose it with --metric {metrics[0]}."
            )
        kept.append(own[own["metric"] == chosen[0]])
    return pd.concat(kept)


def _without_duplicates(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    key = [*CELL, "item", "repeat"]
    unique = rows.drop_duplicates([*key, "score"])
    unique = unique[unique["score"].notna() | ~unique.duplicated(key, keep=False)]
    if (clash := unique[unique.duplicated(key)]).size:
        row = clash.iloc[0]
        first = unique[(unique[key] == row[key]).all(axis=1)].iloc[0]
        raise PromptDialError(
            f"{row['where']}: duplicate score for '{row['person']}' on '{row['dataset']}': {row['score']:g} here and "
            f"{first['score']:g} in {first['where']}. Remove one; if rows are single items, add an 'item' column."
        )
    notes += [f"Left out {counted(len(rows) - len(unique), 'duplicate row')}."] * (len(unique) < len(rows))
    return unique


def read_scores(source: TableSource, reading: ScoreLayout) -> ImportedScores:
    notes: list[str] = []
    rows = _raw_rows(source, reading, notes).reset_index(drop=True)
    if rows.empty or rows["score"].isna().all():
        name = source if isinstance(source, str | os.PathLike) else "The table of scores"
        raise PromptDialError(f"{name} holds no scores. It needs rows with a person, a task and a score.")
    for name in ("model", "task", "dataset", "metric", "scale", "item", "repeat", "header"):
        default = name if name in ("model", "task") else ""
        usual = rows["dataset"] if name == "task" and "dataset" in rows else default
        rows[name] = rows[name].fillna(default) if name in rows else usual
    rows["dataset"] = rows["dataset"].where(rows["dataset"] != "", rows["task"])
    for name in ("model", "task", "dataset", "metric"):
        rows[name] = _one_spelling(rows[name])
    rows = _without_duplicates(_one_metric(rows, reading.metric), notes)
    rows["score"], scale_notes = to_points(rows, reading.scale)
    if missing := int(rows["score"].isna().sum()):
        notes.append(f"{counted(missing, 'score')} left empty: counted as missing, not as zero.")

    rows = rows.sort_values([*CELL, "item", "repeat"])
    judged = rows["metric"].map(names_a_judge)
    if marks_counted := judged.any() and "unjudged" not in rows:
        rows["unjudged"] = (judged & rows["score"].isna()).astype(float)  # a share, until `n` is known
    counts = [name for name in _COUNTS if name in rows]
    per_item = rows.groupby([*CELL, "metric", "item"], as_index=False)[["score", *counts]].mean()
    cells = per_item.groupby([*CELL, "metric"], as_index=False)
    table = cells[["score", *counts]].mean().assign(scale=POINTS)
    if (rows["item"] != "").any():
        table["n"] = (
            table["n"].fillna(cells["score"].count()["score"]) if "n" in table else cells["score"].count()["score"]
        )
    if marks_counted and "n" in table:
        table["unjudged"] *= table["n"].fillna(1).clip(lower=1)
    columns = [*CELL, "metric", "score", "scale", "n", "unanswered"]
    table = table.reindex(columns=columns + [name for name in counts if name not in columns])
    return ImportedScores(table, per_item[per_item["item"] != ""], notes + scale_notes)

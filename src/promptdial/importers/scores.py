"""Scores from any source, as the plain table that the analysis takes."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed, suggest
from promptdial.core.omissions import Omission
from promptdial.core.records import POINTS, names_a_judge
from promptdial.core.scores import (
    BASIC_COLUMNS,
    CELL,
    LANGUAGE_COLUMNS,
    MARK_COLUMNS,
    READING_COLUMNS,
    REPLIES_CHECKSUM,
    TURN_COLUMNS,
    AuthorsScore,
)
from promptdial.importers import folders
from promptdial.importers.eval_logs import Authorship
from promptdial.importers.log_files import rows_of_logs
from promptdial.importers.scales import to_points
from promptdial.importers.score_tables import (
    DETAIL_COLUMNS,
    EXPECTED_HEADERS,
    rows_of_table,
)
from promptdial.importers.spelling import commonest_spellings
from promptdial.tables import TableSource, read_table

# The columns that tell one answer from every other.
_ANSWER = [*CELL, "item", "repeat"]

# What stands in a column that the source lacks.
_DEFAULTS = {
    "model": "model",
    "task": "task",
    "dataset": "",
    "metric": "",
    "scale": "",
    "item": "",
    "repeat": "",
    "header": "",  # of the score's column in a wide table
}


@dataclass(frozen=True)
class ScoreLayout:
    """What the user has said about their scores, where the source does not tell."""

    # The worst score and the best.
    scale: tuple[float, float] | None = None
    # Where a dataset has several metrics, the first of these that it has decides.
    metric: tuple[str, ...] = ()
    # Whether the columns of a wide table are models. Otherwise they are tasks.
    columns_are_models: bool = False
    authorship: Authorship = field(default_factory=Authorship)
    # The columns that hold people's groups, and so no scores.
    attributes: tuple[str, ...] = ()


@dataclass(frozen=True)
class ImportedScores:
    """Scores in points, with notes for the user on how they were read."""

    rows: pd.DataFrame  # one for each person, model, task and dataset
    per_item: pd.DataFrame  # the same for each item, where the source has items
    notes: list[str]
    omissions: list[Omission] = field(default_factory=list)


def _authors_rows(
    folder: Path,
    notes: list[str],
    omissions: list[Omission],
) -> pd.DataFrame:
    scores = folders.authors_scores(folder)
    omissions += scores.omissions
    if scores.off_scale:
        count = counted(scores.off_scale, "score")
        notes.append(f"Left out {count} that lay off their metric's scale.")
    rows = pd.DataFrame(scores.rows, columns=AuthorsScore._fields)
    return rows.assign(where=str(folder), scale=POINTS)


def _raw_rows(
    source: TableSource,
    layout: ScoreLayout,
    notes: list[str],
    omissions: list[Omission],
) -> pd.DataFrame:
    """A row for each score in the source.

    Each has at least a `person`, a `score`, and `where` it stands.
    """
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if path.is_dir() and folders.authors_files(path):
            return _authors_rows(path, notes, omissions)
        our_results = path / "scores.csv"
        if path.is_dir() and our_results.is_file():
            return _raw_rows(our_results, layout, notes, omissions)
        logged_rows = rows_of_logs(
            path, layout.authorship, layout.metric, notes, omissions
        )
        if logged_rows is not None:
            return logged_rows
    return rows_of_table(
        read_table(source, EXPECTED_HEADERS, "scores"),
        person_header=layout.authorship.field,
        columns_are_models=layout.columns_are_models,
        attributes=layout.attributes,
        notes=notes,
    )


def _check_not_empty(rows: pd.DataFrame, source: TableSource) -> None:
    if rows["score"].notna().any():
        return
    name = "The table of scores"
    if isinstance(source, str | os.PathLike):
        name = str(source)
    raise PromptDialError(
        f"{name} holds no scores. It needs rows with a person, a task and a score."
    )


def _fill_in_names(rows: pd.DataFrame) -> None:
    """Adds the columns that the source lacks.

    A task and a dataset stand in for each other.
    """
    if "task" not in rows and "dataset" in rows:
        rows["task"] = rows["dataset"]
    for column, default in _DEFAULTS.items():
        if column in rows:
            rows[column] = rows[column].fillna(default)
        else:
            rows[column] = default
    datasets = rows["dataset"]
    rows["dataset"] = datasets.where(datasets != "", rows["task"])


def _unify_spellings(rows: pd.DataFrame) -> None:
    for column in ("model", "task", "dataset", "metric"):
        names = rows[column]
        uses = names.value_counts().to_dict()
        spellings = commonest_spellings(uses)
        rows[column] = names.map(spellings)


def _deciding_metric(dataset_rows: pd.DataFrame, wanted: tuple[str, ...]) -> str:
    """A dataset's only metric, or else the first of the wanted ones that it has."""
    metrics = sorted(dataset_rows["metric"].unique())
    if len(metrics) == 1:
        return metrics[0]
    for metric in wanted:
        if metric in metrics:
            return metric
    row = dataset_rows.iloc[0]
    raise PromptDialError(
        f"{row['where']}: '{row['dataset']}' has several metrics ({listed(metrics)}), "
        f"and one must decide. Choose it with --metric {metrics[0]}."
    )


def _of_deciding_metrics(rows: pd.DataFrame, wanted: tuple[str, ...]) -> pd.DataFrame:
    """The rows of a single metric for each dataset."""
    metrics = list(rows["metric"].unique())
    for metric in wanted:
        if metric not in metrics:
            raise PromptDialError(
                f"No score has the metric '{metric}'. {suggest(metric, metrics)}"
            )
    kept = []
    for _, dataset_rows in rows.groupby(["task", "dataset"]):
        metric = _deciding_metric(dataset_rows, wanted)
        is_deciding = dataset_rows["metric"] == metric
        kept.append(dataset_rows[is_deciding])
    return pd.concat(kept)


def _check_no_clash(rows: pd.DataFrame) -> None:
    """Refuses two scores for the same answer."""
    clashes = rows[rows.duplicated(_ANSWER)]
    if clashes.empty:
        return
    later = clashes.iloc[0]
    agrees = rows[_ANSWER] == later[_ANSWER]
    is_same_answer = agrees.all(axis=1)
    earlier = rows[is_same_answer].iloc[0]
    raise PromptDialError(
        f"{later['where']}: "
        f"duplicate score for '{later['person']}' on '{later['dataset']}': "
        f"{later['score']:g} here and {earlier['score']:g} in {earlier['where']}. "
        "Remove one; if rows are single items, add an 'item' column."
    )


def _without_duplicates(rows: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drops copies of a score, and an empty score beside a filled one.

    Two different scores for one answer are an error.
    """
    distinct = rows.drop_duplicates([*_ANSWER, "score"])
    has_twin = distinct.duplicated(_ANSWER, keep=False)
    is_empty_twin = has_twin & distinct["score"].isna()
    kept = distinct[~is_empty_twin]
    _check_no_clash(kept)
    dropped = len(rows) - len(kept)
    if dropped:
        count = counted(dropped, "duplicate row")
        notes.append(f"Left out {count}.")
    return kept


def _count_items(means: pd.DataFrame, item_counts: pd.Series) -> None:
    """Sets `n` wherever the source did not give it."""
    if "n" in means:
        means["n"] = means["n"].fillna(item_counts)
    else:
        means["n"] = item_counts


def _averaged(rows: pd.DataFrame, notes: list[str]) -> ImportedScores:
    """Takes the mean over each item's repeats, and then over the items."""
    # In a fixed order, the sums do not depend on that of the source.
    rows = rows.sort_values(_ANSWER)

    is_judged = rows["metric"].map(names_a_judge)
    infer_unjudged = is_judged.any() and "unjudged" not in rows
    if infer_unjudged:  # an empty score is an answer that the judge did not mark
        is_unjudged = is_judged & rows["score"].isna()
        rows["unjudged"] = is_unjudged.astype(float)
    known_details = [
        *DETAIL_COLUMNS,
        *TURN_COLUMNS,
        *READING_COLUMNS,
        *MARK_COLUMNS,
        REPLIES_CHECKSUM,
    ]
    details = [column for column in known_details if column in rows]
    summaries = dict.fromkeys(["score", *details], "mean")
    summaries |= {column: "first" for column in LANGUAGE_COLUMNS if column in rows}

    by_item = rows.groupby([*CELL, "metric", "item"], as_index=False)
    per_item = by_item.agg(summaries)
    by_cell = per_item.groupby([*CELL, "metric"], as_index=False)
    means = by_cell.agg(summaries)
    means["scale"] = POINTS

    has_items = rows["item"].ne("").any()
    if has_items:
        item_counts = by_cell["score"].count()
        _count_items(means, item_counts["score"])
    if infer_unjudged and "n" in means:  # from a share of the items to their number
        items = means["n"].fillna(1).clip(lower=1)
        means["unjudged"] *= items

    extra_columns = [column for column in details if column not in BASIC_COLUMNS]
    is_item = per_item["item"] != ""
    return ImportedScores(
        rows=means.reindex(columns=BASIC_COLUMNS + extra_columns),
        per_item=per_item[is_item],
        notes=notes,
    )


def _in_points(rows: pd.DataFrame, layout: ScoreLayout, notes: list[str]) -> pd.Series:
    """A score that people's marks corrected is in points, even if it is past 100."""
    if "corrected" not in rows:
        return to_points(rows, layout.scale, notes)
    others = rows[rows["corrected"] != 1]
    points = rows["score"].copy()
    points[others.index] = to_points(others, layout.scale, notes)
    return points


def read_scores(source: TableSource, layout: ScoreLayout) -> ImportedScores:
    """The scores in any source, in points.

    It may be a table, a folder of our results, the authors' folder, or the logs of
    lm-eval, Inspect or promptfoo.
    """
    notes: list[str] = []
    omissions: list[Omission] = []
    rows = _raw_rows(source, layout, notes, omissions)
    rows = rows.reset_index(drop=True)
    _check_not_empty(rows, source)
    _fill_in_names(rows)
    _unify_spellings(rows)
    rows = _of_deciding_metrics(rows, layout.metric)
    rows = _without_duplicates(rows, notes)

    missing = int(rows["score"].isna().sum())
    if missing:
        count = counted(missing, "score")
        notes.append(f"{count} left empty: counted as missing, not as zero.")
    rows["score"] = _in_points(rows, layout, notes)
    return replace(_averaged(rows, notes), omissions=omissions)

"""From a row for each answer to each person's mean on each item and each dataset."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.ids import hint_on_clash
from promptdial.core.records import POINTS, names_a_judge
from promptdial.core.scores import (
    BASIC_COLUMNS,
    CELL,
    LANGUAGE_COLUMNS,
    MARK_COLUMNS,
    READING_COLUMNS,
    REPLIES_CHECKSUM,
    TURN_COLUMNS,
)
from promptdial.importers.coded_names import repeated
from promptdial.importers.score_rows import ANSWER, Where
from promptdial.importers.score_tables import DETAIL_COLUMNS

# Sorting and grouping take several times the memory of the rows themselves.
_ROWS_AT_ONCE = 200_000
_DETAILS = [
    *DETAIL_COLUMNS,
    *TURN_COLUMNS,
    *READING_COLUMNS,
    *MARK_COLUMNS,
    REPLIES_CHECKSUM,
]
_NAMES = [*CELL, "metric"]


class Means(NamedTuple):
    """The means over each item's repeats, and then over the items."""

    rows: pd.DataFrame  # one for each person, model, task and dataset
    per_item: list[pd.DataFrame]  # likewise for each item, if any, in parts


def _by_people(rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The rows in parts of a bounded size. All of a person's are in one part."""
    people = rows["person"].array
    rows_so_far = people.value_counts().to_numpy().cumsum()
    part_of_person = (rows_so_far // _ROWS_AT_ONCE).astype(np.int16)
    part_of_row = part_of_person[people.codes]
    for part in np.unique(part_of_person):
        yield rows[part_of_row == part]


def _check_no_clash(rows: pd.DataFrame, where: Where) -> None:
    """Refuses two scores for the same answer."""
    clashes = rows[rows.duplicated(ANSWER)]
    if clashes.empty:
        return
    later = clashes.iloc[0]
    agrees = rows[ANSWER] == later[ANSWER]
    is_same_answer = agrees.all(axis=1)
    earlier = rows[is_same_answer].iloc[0]
    raise PromptDialError(
        f"{where(later['place'])}: "
        f"duplicate score for '{later['person']}' on '{later['dataset']}': "
        f"{later['score']:g} here and {earlier['score']:g} in "
        f"{where(earlier['place'])}. "
        "Remove one; if rows are single items, add an 'item' column. If a column "
        "already tells them apart, head it 'task', 'model', 'item' or 'repeat'."
        + hint_on_clash(later["person"])
    )


def find_duplicates(rows: pd.DataFrame, where: Where) -> pd.Index:
    """The rows that copy a score, or that are empty beside a filled one.

    Two different scores for one answer are an error.
    """
    duplicates = rows.index[:0]
    for part in _by_people(rows):
        twins = part[part.duplicated(ANSWER, keep=False)]
        distinct = twins.drop_duplicates([*ANSWER, "score"])
        has_twin = distinct.duplicated(ANSWER, keep=False)
        is_empty_twin = has_twin & distinct["score"].isna()
        kept = distinct[~is_empty_twin]
        _check_no_clash(kept, where)
        duplicates = duplicates.union(twins.index.difference(kept.index))
    return duplicates


def _means_of_part(rows: pd.DataFrame, details: list[str], has_items: bool) -> Means:
    # In a fixed order, the sums do not depend on that of the source.
    rows = rows.sort_values(ANSWER)
    summaries = dict.fromkeys(["score", *details], "mean")
    summaries |= {column: "first" for column in LANGUAGE_COLUMNS if column in rows}

    by_item = rows.groupby([*_NAMES, "item"], as_index=False, observed=True)
    per_item = by_item.agg(summaries)
    by_cell = per_item.groupby(_NAMES, as_index=False, observed=True)
    means = by_cell.agg(summaries)
    if has_items:
        item_counts = by_cell["score"].count()["score"]
        means["n"] = means["n"].fillna(item_counts) if "n" in means else item_counts

    is_item = per_item["item"] != ""
    return Means(means, [per_item.loc[is_item, [*CELL, "item", "score"]]])


def take_means(rows: pd.DataFrame) -> Means:
    """The means of rows that are in points, and that hold no duplicates."""
    judges = list(filter(names_a_judge, rows["metric"].unique()))
    infer_unjudged = bool(judges) and "unjudged" not in rows
    if infer_unjudged:  # an empty score is an answer that the judge did not mark
        is_unjudged = rows["metric"].isin(judges) & rows["score"].isna()
        rows["unjudged"] = is_unjudged.astype(float)
    details = [column for column in _DETAILS if column in rows]
    has_items = rows["item"].ne("").any()

    parts = [_means_of_part(part, details, has_items) for part in _by_people(rows)]
    means = pd.concat([part.rows for part in parts], ignore_index=True)
    means["scale"] = repeated(POINTS, len(means))
    # As objects, the rows share one copy of each name.
    means = means.astype(dict.fromkeys([*_NAMES, "scale"], object))
    if infer_unjudged and "n" in means:  # from a share of the items to their number
        items = means["n"].fillna(1).clip(lower=1)
        means["unjudged"] *= items

    extra_columns = [column for column in details if column not in BASIC_COLUMNS]
    return Means(
        rows=means.reindex(columns=BASIC_COLUMNS + extra_columns),
        per_item=[items for part in parts for items in part.per_item],
    )

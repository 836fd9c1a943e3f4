"""Noticing that a study is being looked at again with more people.

Each look gives luck another chance, so whoever recruits until the verdict is settled
gets a false gap up to four times as often, unless the study is `sequential`.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from promptdial.core.scores import CELL
from promptdial.study.study import Study
from promptdial.tables.delimited import unguarded
from promptdial.workflows.audit.results import RunResult

# The store keeps only a number, so that a withdrawal has nothing to erase.
_FACT = "people at the first look"


def noting_the_look(study: Study, result: RunResult) -> RunResult:
    """The result, with a warning if the study has had a verdict on fewer people."""
    findings = result.findings
    if findings is None or not findings.comparisons:
        return result
    people = len(findings.cube.people)
    database = study.store.database
    at_first = min(people, database.fact(_FACT, people))
    database.set_fact(_FACT, at_first)
    return _warned(result, at_first, remedy="Set `sequential: true`")


def after_results_in(folder: Path, result: RunResult) -> RunResult:
    """The result, with a warning if the folder holds some of the same scores."""
    if not (folder / "results.json").is_file():
        return result
    try:
        # Only the names of the cells, and each name once: the file may be very large.
        earlier = pd.read_csv(
            folder / "scores.csv", usecols=CELL, dtype="category", na_filter=False
        )
    except (OSError, ValueError):  # then they are not results of ours
        return result
    people_before = earlier["person"].nunique()
    has_grown = result.scores["person"].nunique() > people_before
    if not has_grown or not _is_part_of(earlier, result.scores):
        return result
    return _warned(result, people_before, remedy="Add --sequential")


def _is_part_of(earlier: pd.DataFrame, scores: pd.DataFrame) -> bool:
    """Whether most of the earlier cells are still there. Some people may have left."""
    # An id such as @ann was saved with an apostrophe, so that it is no formula.
    names = {column: earlier[column].map(unguarded) for column in CELL}
    kept = earlier.assign(**names).merge(scores, on=CELL)
    return 2 * len(kept) > len(earlier)


def _warned(result: RunResult, people_before: int, remedy: str) -> RunResult:
    findings = result.findings
    if findings is None or findings.options.sequential:
        return result
    people = len(findings.cube.people)
    if people <= people_before:
        return result
    warning = (
        f"This study was already looked at with {people_before:,} people, "
        f"and now has {people:,}. Each repeated look makes a false verdict more "
        f"likely. {remedy} for a verdict that holds however often you look."
    )
    warnings = [*result.record.warnings, warning]
    return replace(result, record=replace(result.record, warnings=warnings))

"""Taking people out of the files that were written for a study."""

import contextlib
from collections.abc import Callable, Iterator, Set
from functools import partial
from pathlib import Path

from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.core.machine import delete_partial_files
from promptdial.outputs.answer_files import AnswerFile
from promptdial.outputs.folder import by_folder
from promptdial.outputs.names import AUDIT, kept_name
from promptdial.outputs.new_work import supersede_check
from promptdial.store.outputs import ANSWERS, RESULTS, SCORES, SHEET
from promptdial.study.study import Study
from promptdial.tables import read_table
from promptdial.tables.editing import remove_rows
from promptdial.tables.writing import csv_bytes
from promptdial.workflows.audit.run import stored_result
from promptdial.workflows.audit.saving import save
from promptdial.workflows.collect.importing import write_imported_scores


@contextlib.contextmanager
def _if_possible(otherwise: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Passes over what cannot be changed. A full disk stops the withdrawal instead."""
    try:
        yield
    except RunStopped:
        raise
    except PromptDialError:
        otherwise()


def delete_leftovers(study: Study) -> None:
    """Deletes what killed commands were still writing."""
    outputs = study.store.outputs
    for sheet in outputs.recorded(SHEET) + outputs.recorded(ANSWERS):
        sheet = sheet.resolve()
        delete_partial_files(sheet.parent, of=sheet.name)
    for folder in by_folder(outputs.recorded(RESULTS) + outputs.recorded(SCORES)):
        study.results_folder(folder).delete_leftovers()


def remove_from_sheets(study: Study, row_ids: Set[str]) -> list[Path]:
    """Returns the sheets that could not be changed without losing someone's work."""
    left: list[Path] = []
    for sheet in study.store.outputs.existing(SHEET):
        with _if_possible(otherwise=partial(left.append, sheet)):
            remove_rows(sheet, row_ids)
    return left


def remove_from_answers(study: Study) -> list[Path]:
    """Takes out whoever has withdrawn. Returns the tables that may still hold them."""
    left: list[Path] = []
    inputs = study.input_files()
    for path in study.store.outputs.existing(ANSWERS):
        if path.resolve() in inputs:
            left.append(path)
            continue
        with _if_possible(otherwise=partial(left.append, path)):
            AnswerFile(path, study.store).remove_withdrawn()
    return left


def remove_from_scores(study: Study, people: list[str]) -> list[Path]:
    """Returns the files that still hold them, as the user has edited or linked them.

    Saved scores may be someone's baseline, so only these people's rows go.
    """
    left: list[Path] = []
    for path in study.store.outputs.existing(SCORES):
        behind_link = path.resolve() if path.is_symlink() else None
        with _if_possible(otherwise=partial(left.append, path)):
            if _rewrite_without(study, path, people) and behind_link:
                left.append(behind_link)
    return left


def _rewrite_without(study: Study, path: Path, people: list[str]) -> bool:
    """False if the file holds none of them, and nobody who withdrew earlier."""
    table = read_table(path, ["person"])
    person_by_row = table.names(table.need("person"))
    has_withdrawn = study.store.contributions.has_withdrawn
    leaving = set(people) | set(filter(has_withdrawn, set(person_by_row)))
    kept = []
    for row, person in zip(table.rows, person_by_row):
        if person not in leaving:
            kept.append(row)
    if len(kept) == len(table.rows):
        return False
    study.results_folder(path.parent).write({path.name: csv_bytes(table.columns, kept)})
    return True


def delete_results(study: Study) -> list[Path]:
    """Deletes them with their superseded copies.

    A check's summaries name nobody, but their verdict counted these people.
    Returns the files that stay: the edited ones, and those that the study reads.
    """
    inputs = study.input_files()
    recorded = study.store.outputs.recorded(RESULTS)
    left = [path for path in recorded if path.resolve() in inputs]
    to_delete = [path for path in recorded if path not in left]
    for folder, names in by_folder(to_delete).items():
        with _if_possible(otherwise=partial(left.append, folder)):
            results = study.results_folder(folder)
            supersede_check(results, "withdraw")
            left += results.delete([*names, *map(kept_name, names)])
    return left


def write_again(study: Study) -> None:
    """Writes what can be made from the store alone.

    Where an edited file is in the way, its folder stays as it is.
    """
    if study.store.contributions.scores():
        with _if_possible():
            write_imported_scores(study)

    score_files = study.store.outputs.existing(SCORES)
    if score_files:
        # The person is erased by now, whatever keeps the rest from being analysed.
        with _if_possible():
            _write_results_again(study, score_files)


def _write_results_again(study: Study, score_files: list[Path]) -> None:
    result = stored_result(study)
    if result is None:
        return
    current_rows = read_table(result.scores).rows
    for path in score_files:
        folder = study.results_folder(path.parent)
        if AUDIT.name in folder.read_ledger().superseded:
            continue  # it would bring the verdict back, with today's date
        with _if_possible():
            # Other scores are an older run's, which may be someone's baseline.
            if read_table(path).rows == current_rows:
                save(study, result, folder, "withdraw")

"""`withdraw`: erasing a person from the store and from what was written out of it."""

import contextlib
from pathlib import Path

from promptdial.core.errors import PromptDialError, did_you_mean
from promptdial.outputs.folder import by_folder
from promptdial.store.contributions import SURVEY
from promptdial.store.outputs import RESULTS, SCORES, SHEET
from promptdial.study.study import Study
from promptdial.tables import read_table
from promptdial.tables.editing import remove_rows
from promptdial.tables.writing import csv_text
from promptdial.workflows.audit.run import stored_result
from promptdial.workflows.audit.saving import save
from promptdial.workflows.collect.importing import write_imported_scores

_ALWAYS_BEYOND_RECALL = [
    "backups, and copies of reports, sheets or exports that you have moved or shared",
    "what `promptdial analyze` or Python's `Results.save` wrote",
    "requests already sent to a model's provider",
]


def identify(study: Study, name: str) -> str:
    """The person behind an id or a recruitment platform's id."""
    stored = study.store.contributions
    person = stored.pseudonyms().get(name, name)
    if stored.rows_about(person) or stored.has_withdrawn(person):
        return person

    in_files = set()
    departed = set()
    for file in study.named_files().present:
        in_files |= {prompt.person for prompt in file.prompts}
        in_files |= {membership.person for membership in file.memberships}
        departed |= file.revoked | file.absent
    if person in in_files or person in departed:
        return person

    # Only a near miss is offered: this message must not give away everyone's ids.
    in_store = {prompt.person for prompt in stored.prompts()}
    hint = did_you_mean(name, in_files | in_store)
    if not hint:
        hint = "Check its spelling."
    raise study.error(f"nobody has the id '{name}'. {hint}")


def withdraw(study: Study, people: list[str]) -> list[str]:
    """Erases the people, and returns the lines to show the user.

    Files are cleaned before the store is, so that a withdrawal which is cut short can
    be run again.
    """
    store = study.store
    spellings = {person: study.other_spellings(person) for person in people}
    people = sorted(set(people).union(*spellings.values()))
    users_files = _users_files_about(study, people)
    with store.exclusively():
        score_files = store.outputs.existing(SCORES)
        result_files = store.outputs.existing(RESULTS)
        left_alone = _remove_from_sheets(study, people)
        left_alone += _remove_from_scores(study, score_files, people)
        left_alone += _delete_results(study, result_files)
        for person, others in spellings.items():
            store.contributions.withdraw(person, others)
        study.forget_roster()
        _write_again(study, score_files)

    lines = []
    if score_files or result_files:
        lines.append(_what_was_done(result_files, left_alone))
    return lines + _what_is_left_to_do(users_files, left_alone)


def _what_was_done(result_files: list[Path], left_alone: list[Path]) -> str:
    deleted = [path for path in result_files if not path.exists()]
    exception = ", but for any named below" if left_alone else ""
    return (
        f"Saved scores and sheets no longer hold them{exception}. "
        "The other result and export files were written again where that was possible, "
        f"and {len(deleted)} were deleted; their commands will write them again."
    )


def _what_is_left_to_do(users_files: list[str], left_alone: list[Path]) -> list[str]:
    lines = ["PromptDial cannot recall, so see to these yourself:"]
    for name in users_files:
        lines.append(f"- your own file {name} (the person is skipped when it is read)")
    for path in left_alone:
        lines.append(
            f"- {path}, which was left as it is so that your changes to it are not lost"
        )
    for copies in _ALWAYS_BEYOND_RECALL:
        lines.append(f"- {copies}")
    return lines


def _users_files_about(study: Study, people: list[str]) -> list[str]:
    """The tables that the study names, and those that the people were imported from."""
    stored = study.store.contributions
    names = [str(path) for path in study.named_tables()]
    for rows in (stored.prompts(), stored.memberships()):
        sources = {row.source for row in rows if row.person in people}
        names += sorted(sources)
    distinct = dict.fromkeys(names)
    return [name for name in distinct if name != SURVEY]


def _remove_from_sheets(study: Study, people: list[str]) -> list[Path]:
    """Returns the sheets that could not be changed without losing someone's work."""
    outputs = study.store.outputs
    row_ids = set()
    for person in people:
        row_ids |= outputs.sheet_rows(person)

    left_alone = []
    for sheet in outputs.existing(SHEET):
        try:
            remove_rows(sheet, row_ids)
        except PromptDialError:
            left_alone.append(sheet)
    return left_alone


def _remove_from_scores(
    study: Study,
    score_files: list[Path],
    people: list[str],
) -> list[Path]:
    """Returns the files that could not be changed, because the user has edited them.

    Saved scores may be someone's baseline, so only these people's rows go.
    """
    left_alone = []
    for path in score_files:
        try:
            _rewrite_without(study, path, people)
        except PromptDialError:
            left_alone.append(path)
    return left_alone


def _rewrite_without(study: Study, path: Path, people: list[str]) -> None:
    table = read_table(path, ["person"])
    person_by_row = table.names(table.need("person"))
    kept = []
    for row, person in zip(table.rows, person_by_row):
        if person not in people:
            kept.append(row)
    if len(kept) < len(table.rows):
        folder = study.results_folder(path.parent)
        folder.write({path.name: csv_text(table.columns, kept)})


def _delete_results(study: Study, result_files: list[Path]) -> list[Path]:
    """Returns the files that stay: the edited ones, and those that the study reads."""
    inputs = study.input_files()
    left_alone = [path for path in result_files if path in inputs]
    to_delete = [path for path in result_files if path not in inputs]
    for folder, names in by_folder(to_delete).items():
        left_alone += study.results_folder(folder).delete(names)
    return left_alone


def _write_again(study: Study, score_files: list[Path]) -> None:
    """Writes what can be made from the store alone.

    Where an edited file is in the way, its folder stays as it is.
    """
    if study.store.contributions.scores():
        with contextlib.suppress(PromptDialError):
            write_imported_scores(study)

    if score_files:
        # The person is erased by now, whatever keeps the rest from being analysed.
        with contextlib.suppress(PromptDialError):
            _write_results_again(study, score_files)


def _write_results_again(study: Study, score_files: list[Path]) -> None:
    result = stored_result(study)
    if result is None:
        return
    current_rows = read_table(result.scores).rows
    for path in score_files:
        with contextlib.suppress(PromptDialError):
            # Other scores are an older run's, which may be someone's baseline.
            if read_table(path).rows == current_rows:
                save(study, result, study.results_folder(path.parent))

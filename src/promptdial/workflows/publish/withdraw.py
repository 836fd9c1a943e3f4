"""`withdraw`: erasing a person from the store and from what was written out of it."""

import contextlib
from pathlib import Path

from promptdial.core.errors import PromptDialError, did_you_mean
from promptdial.outputs.folder import by_folder
from promptdial.store.contributions import SURVEY
from promptdial.study.study import Study
from promptdial.tables import read_table
from promptdial.tables.editing import remove_rows
from promptdial.tables.writing import csv_text
from promptdial.workflows.audit.run import stored_result
from promptdial.workflows.audit.saving import save
from promptdial.workflows.collect.importing import write_imported_scores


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
    # Only a near miss is offered: a list of everyone's ids is no help, and not for this message to give away.
    hint = did_you_mean(name, in_files | {prompt.person for prompt in stored.prompts()})
    raise study.error(f"nobody has the id '{name}'. {hint or 'Check its spelling.'}")


def withdraw(study: Study, people: list[str]) -> list[str]:
    """Returns what to tell the user. Files go before rows, so that a withdrawal cut short can be run again."""
    store = study.store
    users_files = _users_files_about(study, people)
    with store.exclusively():
        saved_scores = store.outputs.existing("scores")
        results = store.outputs.existing("results")
        left_alone = _remove_from_sheets(study, people)
        left_alone += _remove_from_scores(study, saved_scores, people)
        left_alone += _delete_results(study, results)
        for person in people:
            store.contributions.withdraw(person)
        study.forget_roster()
        _write_again(study, saved_scores)

    lines = []
    if saved_scores or results:
        deleted = [path for path in results if not path.exists()]
        exception = ", but for any named below" if left_alone else ""
        lines.append(
            f"Saved scores and sheets no longer hold them{exception}. The other result and export files were written "
            f"again where that was possible, and {len(deleted)} were deleted; their commands will write them again."
        )
    lines.append("PromptDial cannot recall, so see to these yourself:")
    lines += [f"- your own file {name} (the person is skipped when it is read)" for name in users_files]
    lines += [f"- {path}, which was left as it is so that your changes to it are not lost" for path in left_alone]
    lines.append("- backups, and copies of reports, sheets or exports that you have moved or shared")
    lines.append("- what `promptdial analyze` wrote, and requests already sent to a model's provider")
    return lines


def _users_files_about(study: Study, people: list[str]) -> list[str]:
    """The tables that the study names, and those that these people were imported from."""
    stored = study.store.contributions
    names = [str(path) for path in study.named_tables()]
    names += sorted({prompt.source for prompt in stored.prompts() if prompt.person in people})
    names += sorted({membership.source for membership in stored.memberships() if membership.person in people})
    return [name for name in dict.fromkeys(names) if name != SURVEY]


def _remove_from_sheets(study: Study, people: list[str]) -> list[Path]:
    """Returns the sheets that could not be changed without losing someone's work."""
    outputs = study.store.outputs
    row_ids = set()
    for person in people:
        row_ids |= outputs.sheet_rows(person)
    left_alone = []
    for sheet in outputs.existing("sheet"):
        try:
            remove_rows(sheet, row_ids)
        except PromptDialError:
            left_alone.append(sheet)
    return left_alone


def _remove_from_scores(study: Study, paths: list[Path], people: list[str]) -> list[Path]:
    """Saved scores may be someone's baseline, so only these people's rows go. Returns the files that were edited."""
    left_alone = []
    for path in paths:
        try:
            table = read_table(path, ["person"])
            person_of_row = table.names(table.need("person"))
            kept = [row for row, person in zip(table.rows, person_of_row) if person not in people]
            if len(kept) < len(table.rows):
                study.results_folder(path.parent).write({path.name: csv_text(table.columns, kept)})
        except PromptDialError:
            left_alone.append(path)
    return left_alone


def _delete_results(study: Study, paths: list[Path]) -> list[Path]:
    """Returns the files that stay: those that were edited or replaced, and those that the study now reads."""
    inputs = study.input_files()
    left_alone = [path for path in paths if path in inputs]
    for folder, names in by_folder(path for path in paths if path not in inputs).items():
        left_alone += study.results_folder(folder).delete(names)
    return left_alone


def _write_again(study: Study, saved_scores: list[Path]) -> None:
    """Writes what can be made from the store alone. Where an edited file is in the way, its folder stays as it is."""
    if study.store.contributions.scores():
        with contextlib.suppress(PromptDialError):
            write_imported_scores(study)

    result = stored_result(study) if saved_scores else None
    if result is None:
        return
    current_rows = read_table(result.scores).rows
    for path in saved_scores:
        with contextlib.suppress(PromptDialError):
            # Only where the store still gives the saved scores: an older run may be someone's baseline.
            if read_table(path).rows == current_rows:
                save(study, result, study.results_folder(path.parent))

"""`withdraw`: erasing a person from the store and from what was written out of it."""

import contextlib
from pathlib import Path

from promptdial.core.errors import PromptDialError, suggest
from promptdial.outputs.folder import by_folder
from promptdial.study.study import Study
from promptdial.tables import read_table
from promptdial.tables.editing import remove_rows
from promptdial.tables.writing import csv_text
from promptdial.workflows.audit.run import Audit, save
from promptdial.workflows.collect.importing import write_imported_scores


def identify(study: Study, name: str) -> str:
    """The person behind an id or a recruitment platform's id."""
    stored = study.store.contributions
    person = stored.pseudonyms().get(name, name)
    if stored.rows_about(person) or stored.has_withdrawn(person):
        return person
    files = [one for one in study.named_files() if one]
    known = {row.person for one in files for row in one.prompts} | {
        row.person for one in files for row in one.memberships
    }
    if person not in known.union(*(one.revoked | one.absent for one in files)):
        hint = suggest(name, known | {one.person for one in stored.prompts()})
        raise study.error(f"nobody has the id '{name}'. {hint if 'mean' in hint else 'Check its spelling.'}")
    return person


def _remove_from_scores(study: Study, path: Path, people: list[str]) -> None:
    table = read_table(path, ["person"])
    kept = [row for row, name in zip(table.rows, table.names(table.need("person"))) if name not in people]
    if len(kept) < len(table.rows):
        study.results_folder(path.parent).write({path.name: csv_text(table.columns, kept)})


def _delete_results(study: Study, paths: list[Path]) -> list[Path]:
    """Returns the files that stay: those that were edited or replaced, and those that the study now reads."""
    inputs = study.input_files()
    left = [path for path in paths if path in inputs]
    for folder, names in by_folder(path for path in paths if path not in inputs).items():
        left += study.results_folder(folder).delete(names)
    return left


def _rewrite_results(study: Study, saved: list[Path]) -> None:
    """Only where the store still gives the saved scores: an older run may be someone's baseline."""
    vars(study).pop("roster", None)
    with contextlib.suppress(PromptDialError):
        results = Audit(study, study.dispatcher(offline=True)).results()
        if results.status != "complete":
            return
        current = read_table(results.scores).rows
        for path in saved:
            with contextlib.suppress(PromptDialError):
                if read_table(path).rows == current:
                    save(study, results, study.results_folder(path.parent))


def withdraw(study: Study, people: list[str]) -> list[str]:
    """Returns what to tell the user. Files go before rows, so that a withdrawal cut short can be run again."""
    store, lines = study.store, []
    left: list[Path] = []
    beyond = [str(study.file(name)) for name in (study.settings.people, study.settings.prompts) if name]
    beyond += sorted({one.source for one in store.contributions.prompts() if one.person in people} - {"the survey"})
    beyond += sorted({one.source for one in store.contributions.memberships() if one.person in people} - {"the survey"})
    with store.exclusively():
        for sheet in store.outputs.existing("sheet"):
            try:
                remove_rows(sheet, {row for one in people for row in store.outputs.sheet_rows(one)})
            except PromptDialError:
                left.append(sheet)
        for path in (saved := store.outputs.existing("scores")):
            try:
                _remove_from_scores(study, path, people)
            except PromptDialError:
                left.append(path)
        left += _delete_results(study, written := store.outputs.existing("results"))
        for person in people:
            store.contributions.withdraw(person)
        if store.contributions.scores():
            with contextlib.suppress(PromptDialError):  # an edited file is in the way, and is among those left
                write_imported_scores(study)
        if saved:
            _rewrite_results(study, saved)
        if saved or written:
            gone = sum(not path.exists() for path in written)
            exception = ", but for any named below" if left else ""
            lines.append(
                f"Saved scores and sheets no longer hold them{exception}. "
                "The other result and export files were written again "
                f"where that was possible, and {gone} were deleted; their commands will write them again."
            )
    return [
        *lines,
        "PromptDial cannot recall, so see to these yourself:",
        *(f"- your own file {name} (the person is skipped when it is read)" for name in dict.fromkeys(beyond)),
        *(f"- {path}, which was left as it is so that your changes to it are not lost" for path in left),
        "- backups, and copies of reports, sheets or exports that you have moved or shared",
        "- what `promptdial analyze` wrote, and requests already sent to a model's provider",
    ]

"""`withdraw`: erasing a person from the store and from what was written out of it."""

import contextlib
from collections.abc import Container
from pathlib import Path

from promptdial.core.errors import PromptDialError, suggest
from promptdial.study.auditing import Audit, save
from promptdial.study.importing import write_imported_scores
from promptdial.study.study import Study
from promptdial.tables import read_table
from promptdial.tables.writing import write_table


def identify(study: Study, name: str) -> str:
    """The person behind an id or a recruitment platform's id."""
    stored = study.store.contributions
    person = stored.pseudonyms().get(name, name)
    if stored.rows_about(person) or stored.has_withdrawn(person):
        return person
    files = [one for one in study.named_files() if one]
    known = {row.person for one in files for row in one.prompts} | {row.person for one in files for row in one.labels}
    if person not in known.union(*(one.revoked | one.absent for one in files)):
        hint = suggest(name, known | {one.person for one in stored.prompts()})
        raise study.error(f"nobody has the id '{name}'. {hint if 'mean' in hint else 'Check its spelling.'}")
    return person


def _without_rows(path: Path, column: str, names: Container[str], for_excel: bool = False) -> None:
    table = read_table(path, [column])
    kept = [row for row, name in zip(table.rows, table.names(table.need(column))) if name not in names]
    if len(kept) < len(table.rows):
        write_table(path, table.columns, kept, for_excel)


def _rewrite_results(study: Study, saved: list[Path]) -> None:
    """Only where the store still gives the saved scores: an older run may be someone's baseline."""
    vars(study).pop("roster", None)
    with contextlib.suppress(PromptDialError):
        results = Audit(study, study.dispatcher(offline=True)).results()
        if results.status != "complete":
            return
        current = read_table(results.scores).rows
        for path in saved:
            if read_table(path).rows == current:
                save(study, results, path.parent)


def withdraw(study: Study, people: list[str]) -> list[str]:
    """Returns what to tell the user. Files go before rows, so that a withdrawal cut short can be run again."""
    store, lines = study.store, []
    beyond = [str(study.file(name)) for name in (study.settings.people, study.settings.prompts) if name]
    beyond += sorted({one.source for one in store.contributions.prompts() if one.person in people} - {"the survey"})
    beyond += sorted({one.source for one in store.contributions.labels() if one.person in people} - {"the survey"})
    with store.exclusively():
        for sheet in store.outputs.existing("sheet"):
            try:
                _without_rows(sheet, "id", {row for one in people for row in store.outputs.sheet_rows(one)}, True)
            except PromptDialError:
                beyond.append(str(sheet))
        for path in (saved := store.outputs.existing("scores")):
            try:
                _without_rows(path, "person", people)
            except PromptDialError:
                beyond.append(str(path))
        for path in (written := store.outputs.existing("results")):
            path.unlink()
        for person in people:
            store.contributions.withdraw(person)
        if store.contributions.scores():
            write_imported_scores(study)
        if saved:
            _rewrite_results(study, saved)
        if saved or written:
            gone = sum(not path.exists() for path in written)
            lines.append(
                "Saved scores and sheets no longer hold them. The other result and export files were written again "
                f"where that was possible, and {gone} were deleted; their commands will write them again."
            )
    return [
        *lines,
        "PromptDial cannot recall, so see to these yourself:",
        *(f"- your own file {name} (the person is skipped when it is read)" for name in dict.fromkeys(beyond)),
        "- backups, and copies of reports, sheets or exports that you have moved or shared",
        "- what `promptdial analyze` wrote, and requests already sent to a model's provider",
    ]

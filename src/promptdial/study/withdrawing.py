"""`withdraw`: erasing a person from the store and from what was written out of it."""

from collections.abc import Iterable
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


def _without_rows(sheet: Path, ids: set[str]) -> None:
    table = read_table(sheet, ["id"])
    kept = [row for row, name in zip(table.rows, table.names(table.need("id"))) if name not in ids]
    if len(kept) < len(table.rows):
        write_table(sheet, table.columns, kept, for_excel=True)


def _rewrite_results(study: Study, folders: Iterable[Path]) -> bool:
    vars(study).pop("roster", None)
    try:
        results = Audit(study, study.dispatcher(offline=True)).results()
    except PromptDialError:
        return False
    for folder in folders if results.status == "complete" else ():
        save(study, results, folder)
    return results.status == "complete"


def withdraw(study: Study, people: list[str]) -> list[str]:
    """Returns what to tell the user. Files go before rows, so that a withdrawal cut short can be run again."""
    store, lines = study.store, []
    beyond = [str(study.file(name)) for name in (study.settings.people, study.settings.prompts) if name]
    beyond += sorted({one.source for one in store.contributions.prompts() if one.person in people} - {"the survey"})
    beyond += sorted({one.source for one in store.contributions.labels() if one.person in people} - {"the survey"})
    with store.exclusively():
        for sheet in store.outputs.existing("sheet"):
            try:
                _without_rows(sheet, {row for person in people for row in store.outputs.sheet_rows(person)})
            except PromptDialError:
                beyond.append(str(sheet))
        written = store.outputs.existing("results")
        audits = [path.parent for path in written if path.name == "results.json"]
        for path in written:
            path.unlink()
        for person in people:
            store.contributions.withdraw(person)
        if store.contributions.scores():
            write_imported_scores(study)
        if written:
            again = bool(audits) and _rewrite_results(study, audits)
            lines.append(
                f"Deleted the {len(written)} result and export files written from this store."
                + " The run's results were written again without them." * again
                + " Other commands will write theirs again when you run them."
            )
    return [
        *lines,
        "PromptDial cannot recall, so see to these yourself:",
        *(f"- your own file {name} (the person is skipped when it is read)" for name in dict.fromkeys(beyond)),
        "- backups, and copies of reports, sheets or exports that you have moved or shared",
        "- what `promptdial analyze` wrote, and requests already sent to a model's provider",
    ]

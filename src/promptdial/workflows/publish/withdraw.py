"""`withdraw`: erasing a person from the store and from what was written out of it."""

import contextlib
from pathlib import Path

from promptdial.core.errors import PromptDialError, RunStopped, did_you_mean, listed
from promptdial.importers.contribution import Contribution, read_prompts
from promptdial.store.contributions import SURVEY
from promptdial.store.outputs import ANSWERS, RESULTS
from promptdial.study.pseudonyms import StudyPseudonyms
from promptdial.study.returners import keep_out
from promptdial.study.study import Study
from promptdial.tables.table import tidy
from promptdial.workflows.publish import erasing

_ALWAYS_BEYOND_RECALL = [
    "backups, and copies of reports, sheets or exports that you have moved or shared",
    "what `analyze` wrote without this study, and the logs that it read",
    "requests already sent to a model's provider",
]

# What a repeated withdrawal needs, once the store has forgotten whose they were.
_ROWS_FACT = "rows still to leave the sheets"
_FILES_FACT = "files still to name after a withdrawal"


def identify(study: Study, name: str) -> str:
    """The person behind an id, a recruitment platform's id, or a name."""
    stored = study.store.contributions
    person = stored.pseudonyms().get(name, name)
    if stored.rows_about(person) or stored.has_withdrawn(person):
        return person

    pseudonyms = StudyPseudonyms(study.store)
    namesakes = pseudonyms.people_called(name) or _called_in_tables(study, name)
    if len(namesakes) == 1:
        return namesakes[0]
    if namesakes:
        raise study.error(
            f"{len(namesakes)} people go by '{name}': {listed(namesakes)}. "
            "Give the e-mail address or the id of the one who withdraws."
        )

    in_files = set()
    departed = set()
    for file in study.named_files().present:
        in_files |= {prompt.person for prompt in file.prompts}
        in_files |= {membership.person for membership in file.memberships}
        departed |= file.revoked | file.absent
    for known in (person, pseudonyms.hashed(name)):
        if known in in_files or known in departed:
            return known

    # Only a near miss is offered: this message must not give away everyone's ids.
    in_store = {prompt.person for prompt in stored.prompts()}
    hint = did_you_mean(name, in_files | in_store)
    if not hint:
        hint = "Check its spelling."
    raise study.error(f"nobody has the id '{name}'. {hint}")


def _called_in_tables(study: Study, name: str) -> list[str]:
    """Those with a name or an e-mail address in the study's forms."""
    people = set()
    for file in _readable_tables(study):
        for person, aliases in file.aliases.items():
            if tidy(name).casefold() in aliases.names:
                people.add(person)
    return sorted(people)


def _readable_tables(study: Study) -> list[Contribution]:
    """The tables that the study names, and the imported ones that are still there.

    Release 1 stored nothing of who a form's people are. A table that cannot be read
    must not hold up a withdrawal.
    """
    tables = []
    with contextlib.suppress(PromptDialError):
        tables += study.named_files().present
    context = study.import_context(standardise=True)
    sources = {prompt.source for prompt in study.store.contributions.prompts()}
    for source in sorted(sources - {SURVEY}):
        with contextlib.suppress(PromptDialError):
            tables.append(read_prompts(study.base / source, context))
    return tables


def withdraw(study: Study, people: list[str]) -> list[str]:
    """Erases the people, and returns the lines to show the user.

    Every step can be repeated, so a withdrawal that is cut short can be run again.
    """
    try:
        with study.store.exclusively():
            return _withdraw(study, people)
    except RunStopped as error:
        raise RunStopped(f"The withdrawal is not finished. {error}") from error


def _withdraw(study: Study, people: list[str]) -> list[str]:
    store = study.store
    database = store.database
    spellings = {person: study.other_spellings(person) for person in people}
    people = sorted(set(people).union(*spellings.values()))
    erasing.delete_leftovers(study)

    users_files = database.fact(_FILES_FACT, []) + _users_files_about(study, people)
    users_files = list(dict.fromkeys(users_files))
    database.set_fact(_FILES_FACT, users_files)
    row_ids = set(database.fact(_ROWS_FACT, []))
    for person in people:
        row_ids |= store.outputs.sheet_rows(person)

    has_outputs = bool(store.outputs.written())
    result_files = store.outputs.existing(RESULTS)
    left_alone = erasing.remove_from_sheets(study, row_ids)
    database.set_fact(_ROWS_FACT, sorted(row_ids) if left_alone else [])
    left_alone += erasing.remove_from_scores(study, people)
    left_alone += erasing.delete_results(study)
    keep_out(store, set(people), _readable_tables(study))
    for person, others in spellings.items():
        store.contributions.withdraw(person, others)
    left_alone += erasing.remove_from_answers(study)
    study.forget_roster()
    erasing.write_again(study)
    database.set_fact(_FILES_FACT, [])

    lines = [_what_was_done(result_files, left_alone)] if has_outputs else []
    cleared = [
        path for path in store.outputs.existing(ANSWERS) if path not in left_alone
    ]
    lines += [f"Their rows are gone from {path}." for path in cleared]
    gone = [path for path in store.outputs.recorded(ANSWERS) if not path.is_file()]
    return lines + _what_is_left_to_do(users_files, left_alone, gone)


def _what_was_done(result_files: list[Path], left_alone: list[Path]) -> str:
    deleted = [path for path in result_files if not path.exists()]
    exception = ", but for any named below" if left_alone else ""
    return (
        f"Saved scores and sheets no longer hold them{exception}. "
        "The other result and export files were written again where that was possible, "
        f"and {len(deleted)} were deleted; their commands will write them again."
    )


def _what_is_left_to_do(
    users_files: list[str], left_alone: list[Path], gone: list[Path]
) -> list[str]:
    lines = ["PromptDial cannot recall, so see to these yourself:"]
    for name in users_files:
        lines.append(f"- your own file {name} (the person is skipped when it is read)")
    for path in left_alone:
        lines.append(
            f"- {path}, which was left as it is: it holds your changes, is read by the "
            "study, or cannot be changed from here"
        )
    for path in gone:
        lines.append(f"- the answers that were in {path}, if you have moved that file")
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
    return [name for name in names if name != SURVEY]

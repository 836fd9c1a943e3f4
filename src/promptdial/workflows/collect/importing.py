"""`import`: bringing the people and prompts in another tool's export into the store.

`read_import` reads the file, so that the user can check how it was read. `store_import` then stores it.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.machine import write_whole
from promptdial.core.records import POINTS, Membership, Prompt, Task, digest
from promptdial.importers import folders
from promptdial.importers.contribution import Contribution, extract, open_table
from promptdial.importers.groups import merged
from promptdial.importers.mapping import ColumnMapping, propose
from promptdial.store.contributions import StoredScore
from promptdial.store.outputs import RESULTS
from promptdial.study.roster import one_each
from promptdial.study.study import Study
from promptdial.tables import Table
from promptdial.tables.writing import frame_as_csv
from promptdial.tables.yaml_files import read_settings
from promptdial.text.validity import validity

_MAPPING_HEADER = "# How each column is read. Edit this and import again; delete it to get a new proposal.\n"
_COLUMNS_DIGEST_LENGTH = 6


@dataclass(frozen=True)
class PendingImport:
    """A file or folder that has been read, but not yet stored."""

    path: Path
    source: str  # its path from the study's folder; the store marks its rows with this
    mapping_file: Path
    contribution: Contribution  # with people's ids as the file gives them


@dataclass(frozen=True)
class _Admitted:
    """The part of a file that may be stored: without those who withdrew, and under the study's ids for people."""

    prompts: list[Prompt]
    memberships: list[Membership]
    named: set[str]  # everyone with a prompt or a group in the file, by its ids
    withdrawn: set[str]  # those of them who are left out


@dataclass(frozen=True)
class _Scores:
    """The scores that came with the prompts."""

    rows: list[StoredScore]
    off_scale: int  # how many more were left out


def read_import(study: Study, path: Path) -> PendingImport:
    """Reads a file or a folder by its saved mapping of columns. The first time, it proposes one and saves it."""
    context = study.import_context(standardise=True)
    table = open_table(path, context, "import")
    mapping_file = _mapping_file(study, path, table)
    if mapping_file.exists():
        mapping = read_settings(mapping_file, ColumnMapping)
        contribution = extract(table, context, mapping)
    else:
        mapping = propose(table, context)
        contribution = extract(table, context, mapping)
        write_whole(mapping_file, _MAPPING_HEADER + mapping.as_yaml())

    relative_path = os.path.relpath(path.resolve(), study.base.resolve())
    return PendingImport(
        path=path,
        source=Path(relative_path).as_posix(),
        mapping_file=mapping_file,
        contribution=contribution,
    )


def store_import(study: Study, pending: PendingImport) -> list[str]:
    """Stores what was read, in place of what the same file gave before. Returns what to tell the user.

    Every check comes first, so a file that is refused changes nothing.
    """
    contribution = pending.contribution
    admitted = _admit(study, contribution)
    _require_something(pending, admitted)
    _require_agreement(study, pending.source, admitted)
    scores = _read_scores(pending.path)

    changed = _replace_source(study, pending, admitted, scores)
    _record_attendance(study, contribution)

    lines = list(contribution.notes)
    lines += _describe_counts(admitted, changed)
    if scores.rows:
        scores_file = write_imported_scores(study)
        lines += _describe_scores(scores, scores_file)
    lines += _describe_prompts(admitted.prompts, study.tasks)
    return lines


def people_to_withdraw(study: Study, pending: PendingImport) -> list[str]:
    """Those who revoked their consent, according to the file, and whose data the study has yet to erase."""
    stored = study.store.contributions
    pseudonyms = stored.pseudonyms()
    revoked = [person for person in pending.contribution.revoked if not stored.has_withdrawn(person)]
    return sorted(pseudonyms.get(person, person) for person in revoked)


def write_imported_scores(study: Study) -> Path:
    """Writes the stored scores, and a table of people beside them, for `analyze`. Returns the scores' file."""
    stored = study.store.contributions
    folder = study.results_folder(None, "imported")

    scores = pd.DataFrame(stored.scores(), columns=StoredScore._fields)
    scores["scale"] = POINTS
    groups = merged(stored.memberships())
    people = pd.DataFrame(groups).rename_axis("person").reset_index()

    files = {
        "scores.csv": frame_as_csv(scores),
        "people.csv": frame_as_csv(people),
    }
    written = folder.write(files)
    study.store.outputs.record(written, RESULTS)
    return folder.path / "scores.csv"


def _mapping_file(study: Study, path: Path, table: Table) -> Path:
    """It is named after the columns too, so that another file of the same name is not read by this mapping."""
    columns_digest = digest(*sorted(table.columns))[:_COLUMNS_DIGEST_LENGTH]
    name = path.resolve().stem
    return study.base / f"{name}.{columns_digest}.mapping.yaml"


def _admit(study: Study, contribution: Contribution) -> _Admitted:
    stored = study.store.contributions
    named = {prompt.person for prompt in contribution.prompts}
    named |= {membership.person for membership in contribution.memberships}
    withdrawn = {person for person in named if stored.has_withdrawn(person)}

    # Someone who took our survey has a random id here, and their Prolific id in the file.
    pseudonyms = stored.pseudonyms()
    study_ids = {person: pseudonyms.get(person, person) for person in named - withdrawn}
    prompts = [
        replace(prompt, person=study_ids[prompt.person])
        for prompt in contribution.prompts
        if prompt.person in study_ids
    ]
    memberships = [
        membership._replace(person=study_ids[membership.person])
        for membership in contribution.memberships
        if membership.person in study_ids
    ]
    return _Admitted(
        prompts=one_each(prompts),
        memberships=memberships,
        named=named,
        withdrawn=withdrawn,
    )


def _require_something(pending: PendingImport, admitted: _Admitted) -> None:
    """Raises if the file says nothing about anyone, which means that its columns were not recognised."""
    if admitted.named or pending.contribution.revoked or pending.contribution.absent:
        return
    raise PromptDialError(f"{pending.path} gave no prompts and no labels. Name its columns in {pending.mapping_file}.")


def _require_agreement(study: Study, source: str, admitted: _Admitted) -> None:
    """Raises if another source gives one of the people a different prompt for a task, or a different group."""
    stored = study.store.contributions
    named_files = study.named_files()

    known_prompts = [prompt for prompt in stored.prompts() if prompt.source != source]
    if named_files.prompts:
        known_prompts += named_files.prompts.prompts
    one_each(known_prompts + admitted.prompts)

    known_memberships = [membership for membership in stored.memberships() if membership.source != source]
    if named_files.people:
        known_memberships += named_files.people.memberships
    merged(known_memberships + admitted.memberships)


def _read_scores(path: Path) -> _Scores:
    """Only the folder of the paper's authors has any."""
    if not path.is_dir():
        return _Scores(rows=[], off_scale=0)
    rows, off_scale = folders.authors_scores(path)
    return _Scores(rows=[StoredScore._make(row) for row in rows], off_scale=off_scale)


def _replace_source(study: Study, pending: PendingImport, admitted: _Admitted, scores: _Scores) -> bool:
    """Writes the file's rows over those that it gave before. False if that changed nothing."""
    source = pending.source
    prompts = [replace(prompt, source=source) for prompt in admitted.prompts]
    in_a_group = [membership for membership in admitted.memberships if membership.value]
    memberships = [membership._replace(source=source) for membership in in_a_group]
    return study.store.contributions.replace_source(
        source,
        people=_people_to_replace(study, pending, admitted),
        prompts=prompts,
        memberships=memberships,
        scores=[score for score in scores.rows if score.person not in admitted.withdrawn],
    )


def _people_to_replace(study: Study, pending: PendingImport, admitted: _Admitted) -> set[str]:
    """Those whose earlier rows from this file give way. Anyone else whom a new download lacks keeps theirs."""
    people = _study_ids(study, admitted.named | pending.contribution.absent)
    if pending.contribution.mapping.person:
        return people

    # A file with no ids has them made from the answers, so an edited row would count as a second person.
    # If it shares anyone with the last one, it is a new download of the same form, and replaces all of that.
    stored_prompts = study.store.contributions.prompts()
    earlier_people = {prompt.person for prompt in stored_prompts if prompt.source == pending.source}
    if earlier_people & admitted.named:
        return people | earlier_people
    return people


def _record_attendance(study: Study, contribution: Contribution) -> None:
    """Sets aside those whom the recruitment platform says did not take part, and brings back those who did."""
    absent = _study_ids(study, contribution.absent)
    present = _study_ids(study, contribution.vouched_for)
    study.store.contributions.set_aside(absent, present)


def _study_ids(study: Study, people: Iterable[str]) -> set[str]:
    pseudonyms = study.store.contributions.pseudonyms()
    return {pseudonyms.get(person, person) for person in people}


def _describe_counts(admitted: _Admitted, changed: bool) -> list[str]:
    people = counted(len(admitted.named - admitted.withdrawn), "person")
    prompts = counted(len(admitted.prompts), "prompt")
    if changed:
        lines = [f"Imported {people} and {prompts}."]
    else:
        lines = [f"Nothing changed: {people} and {prompts} were already imported."]
    if admitted.withdrawn:
        left_out = counted(len(admitted.withdrawn), "person")
        lines.append(f"Left out {left_out} who withdrew.")
    return lines


def _describe_scores(scores: _Scores, scores_file: Path) -> list[str]:
    how_many = counted(len(scores.rows), "score")
    return [
        f"Imported {how_many}; {scores.off_scale} lay off their scale and were left out.",
        f"Their scores are in {scores_file}, for `promptdial analyze`.",
    ]


def _describe_prompts(prompts: list[Prompt], tasks: Mapping[str, Task]) -> list[str]:
    """Says which prompts belong to none of the study's tasks, which were repaired, and which are held."""
    lines = []
    unknown_tasks = {prompt.task for prompt in prompts if prompt.task not in tasks}
    if unknown_tasks:
        lines.append(
            f"Kept, but not among the study's tasks: {listed(sorted(unknown_tasks))}. Add them, "
            "or map them under `tasks` in the mapping."
        )

    held_writers = defaultdict(list)  # by task and problem
    for prompt in prompts:
        if prompt.task in unknown_tasks:
            continue
        checked = validity(prompt, tasks[prompt.task])
        for written, repaired in checked.repairs:
            lines.append(f"Repaired {written} to {repaired} ({prompt.person}, {prompt.task}).")
        if checked.problem:
            held_writers[prompt.task, checked.problem].append(prompt.person)

    for (task, problem), writers in held_writers.items():
        lines.append(f"Held for review: {task}, by {listed(writers)}: {problem}.")
    return lines

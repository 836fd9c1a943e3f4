"""`import`: bringing the people and prompts in another tool's export into the store.

`read_import` reads the file, so that the user can check how it was read. `store_import`
then stores it.
"""

import glob
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.records import POINTS, digest
from promptdial.core.scores import AuthorsScore
from promptdial.importers import folders
from promptdial.importers.contribution import Contribution, extract, open_table
from promptdial.importers.groups import merged
from promptdial.importers.mapping import ColumnMapping, propose, revised
from promptdial.outputs.new_files import create
from promptdial.store.outputs import RESULTS
from promptdial.study.pseudonyms import StudyPseudonyms
from promptdial.study.returners import keep_out
from promptdial.study.study import Study
from promptdial.tables import Table, file_of
from promptdial.tables.writing import frame_as_csv
from promptdial.tables.yaml_files import read_settings
from promptdial.workflows.collect import import_notes
from promptdial.workflows.collect.admission import Admitted, admit, require_agreement
from promptdial.workflows.collect.recognition import recognised

_MAPPING_HEADER = (
    "# How each column is read. "
    "Edit this and import again; delete it to get a new proposal.\n"
)
_COLUMNS_DIGEST_LENGTH = 6


@dataclass(frozen=True)
class PendingImport:
    """A file or folder that has been read, but not yet stored."""

    path: Path
    source: str  # its path from the study's folder; the store marks its rows with this
    mapping_file: Path
    contribution: Contribution


def read_import(study: Study, path: Path) -> PendingImport:
    """Reads a file or a folder by the saved mapping of its columns.

    The first time, it proposes a mapping, and saves it if the file can be read by it.
    """
    context = study.import_context(standardise=True)
    table = open_table(path, context, "import")
    source = Path(os.path.relpath(path.resolve(), study.base.resolve())).as_posix()
    mapping_file = _mapping_file(study, path, table)
    if mapping_file.exists():
        mapping = revised(read_settings(mapping_file, ColumnMapping), table, context)
        contribution = extract(table, context, mapping)
    else:
        mapping = propose(table, context)
        mapping.tasks |= _tasks_in_earlier_mapping(study, path, source, mapping)
        contribution = extract(table, context, mapping)
        create({mapping_file: _MAPPING_HEADER + mapping.as_yaml()})

    return PendingImport(
        path=path,
        source=source,
        mapping_file=mapping_file,
        contribution=recognised(study, contribution),
    )


def store_import(study: Study, pending: PendingImport) -> list[str]:
    """Stores what was read, and returns what to tell the user.

    It takes the place of what the same file gave before. Every check comes first, so a
    file that is refused changes nothing.
    """
    contribution = pending.contribution
    admitted = admit(study, contribution)
    _require_something(pending, admitted)
    require_agreement(study, pending.source, admitted)
    scores = _read_scores(pending.path)

    # An earlier import, even of a copy of the file, may have taken names for groups.
    changed = study.store.contributions.forget_attributes(
        _study_ids(study, admitted.named | contribution.set_aside),
        contribution.personal_columns,
    )
    changed |= _replace_source(study, pending, admitted, scores)
    _record_attendance(study, contribution)
    # The file may say more of who they are than their withdrawal could know.
    keep_out(study.store, admitted.withdrawn, [contribution])

    study.store.imports.remember(
        pending.source, contribution.account, admitted.prompts, admitted.memberships
    )

    lines = [*contribution.notes, *map(str, contribution.omissions)]
    lines += import_notes.describe_counts(admitted, contribution.dropouts, changed)
    if scores.rows:
        scores_file = write_imported_scores(study)
        lines += import_notes.describe_scores(
            imported=len(scores.rows),
            off_scale=scores.off_scale,
            scores_file=scores_file,
        )
        lines += map(str, scores.omissions)
    lines += import_notes.describe_prompts(admitted.prompts, study.tasks)
    return lines


def people_to_withdraw(study: Study, pending: PendingImport) -> list[str]:
    """Those who revoked their consent, says the file, and are not yet erased."""
    stored = study.store.contributions
    pseudonyms = stored.pseudonyms()
    people = []
    for person in pending.contribution.revoked:
        if not stored.has_withdrawn(person):
            study_id = pseudonyms.get(person, person)
            people.append(study_id)
    return sorted(people)


def write_imported_scores(study: Study) -> Path:
    """Writes the stored scores for `analyze`, and returns their file.

    A table of people and their groups goes beside it.
    """
    stored = study.store.contributions
    folder = study.results_folder(None, "imported")

    scores = pd.DataFrame(stored.scores(), columns=AuthorsScore._fields)
    scores["scale"] = POINTS
    groups = merged(stored.memberships())
    groups_by_person = pd.DataFrame(groups).rename_axis("person")
    people = groups_by_person.reset_index()

    files = {
        "scores.csv": frame_as_csv(scores),
        "people.csv": frame_as_csv(people),
    }
    study.store.outputs.record(folder.check_free(files), RESULTS)
    folder.write(files)
    return folder.path / "scores.csv"


def _mapping_file(study: Study, path: Path, table: Table) -> Path:
    """Where the mapping of a file's columns is saved.

    It is named after the columns as well as the file, so that another file of the same
    name is not read by this mapping.
    """
    columns = sorted(table.columns)
    columns_digest = digest(*columns)[:_COLUMNS_DIGEST_LENGTH]
    name = file_of(path).resolve().stem
    return study.base / f"{name}.{columns_digest}.mapping.yaml"


def _tasks_in_earlier_mapping(
    study: Study,
    path: Path,
    source: str,
    proposed: ColumnMapping,
) -> dict[str, str]:
    """What the values of the task column meant, before the file's columns changed.

    The user may have corrected that, and answers were paid for under those tasks.
    """
    stored = study.store.contributions.prompts()
    if not proposed.task or all(prompt.source != source for prompt in stored):
        return {}
    any_digest = "?" * _COLUMNS_DIGEST_LENGTH
    pattern = f"{glob.escape(path.resolve().stem)}.{any_digest}.mapping.yaml"
    latest = max(study.base.glob(pattern), key=os.path.getmtime, default=None)
    if latest is None:
        return {}
    earlier = read_settings(latest, ColumnMapping)
    return earlier.tasks if earlier.task == proposed.task else {}


def _require_something(pending: PendingImport, admitted: Admitted) -> None:
    """Raises if the file names nobody, as when its columns are not recognised."""
    contribution = pending.contribution
    if admitted.named or contribution.revoked or contribution.set_aside:
        return
    raise PromptDialError(
        f"{pending.path} gave no prompts and no labels. "
        f"Name its columns in {pending.mapping_file}."
    )


def _read_scores(path: Path) -> folders.AuthorsScores:
    """The scores beside the prompts. Only the folder of the paper's authors has any."""
    if not path.is_dir():
        return folders.AuthorsScores(rows=[], off_scale=0)
    return folders.authors_scores(path)


def _replace_source(
    study: Study,
    pending: PendingImport,
    admitted: Admitted,
    scores: folders.AuthorsScores,
) -> bool:
    """Writes the file's rows over its earlier ones. False if that changed nothing."""
    source = pending.source
    prompts = [replace(prompt, source=source) for prompt in admitted.prompts]

    memberships = []
    for membership in admitted.memberships:
        if membership.value:
            memberships.append(membership._replace(source=source))

    withdrawn = admitted.withdrawn
    kept_scores = [score for score in scores.rows if score.person not in withdrawn]
    people = _people_to_replace(study, pending, admitted)
    changed = study.store.contributions.replace_source(
        source,
        people=people,
        prompts=prompts,
        memberships=memberships,
        scores=kept_scores,
    )
    if pending.contribution.aliases:
        study.store.aliases.replace(people, _hashed_aliases(study, pending, admitted))
    return changed


def _hashed_aliases(
    study: Study,
    pending: PendingImport,
    admitted: Admitted,
) -> dict[str, list[str]]:
    pseudonyms = StudyPseudonyms(study.store)
    hashed = {}
    for person, aliases in pending.contribution.aliases.items():
        if person in admitted.named and person not in admitted.withdrawn:
            given = filter(None, [*aliases.names, aliases.contact, aliases.steady_id])
            hashed[person] = list(map(pseudonyms.hashed, given))
    return hashed


def _people_to_replace(
    study: Study,
    pending: PendingImport,
    admitted: Admitted,
) -> set[str]:
    """Those whose earlier rows from this file give way to the new ones.

    Someone whom a new download does not mention keeps their rows.
    """
    contribution = pending.contribution
    left_out = contribution.absent | contribution.set_aside | contribution.dropouts
    people = _study_ids(study, admitted.named | left_out)
    if contribution.mapping.person:
        return people

    # A file with no ids has them made from the answers, so an edited row would count as
    # a second person. If it shares half its people with the last import, it is a new
    # download of the same form, and replaces all of that. A new wave may share a few.
    stored = study.store.contributions
    earlier_people = set()
    for rows in (stored.prompts(), stored.memberships()):
        earlier_people |= {row.person for row in rows if row.source == pending.source}
    shared = earlier_people & admitted.named
    if shared and len(shared) >= min(len(earlier_people), len(admitted.named)) / 2:
        return people | earlier_people
    return people


def _record_attendance(study: Study, contribution: Contribution) -> None:
    """Sets aside those who did not take part, and brings back those who did.

    The recruitment platform's export says which are which.
    """
    absent = _study_ids(study, contribution.absent)
    present = _study_ids(study, contribution.vouched_for)
    study.store.contributions.set_aside(absent, present)


def _study_ids(study: Study, people: Iterable[str]) -> set[str]:
    """The ids that the study has for people whom a file names."""
    pseudonyms = study.store.contributions.pseudonyms()
    return {pseudonyms.get(person, person) for person in people}

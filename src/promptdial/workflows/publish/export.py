"""`export`: a de-identified dataset, with a data card and a methods paragraph."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.judge_correction import corrected_in
from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.records import CROSSED
from promptdial.core.scores import CELL
from promptdial.outputs.folder import Files, OutputFolder
from promptdial.outputs.names import is_a_table
from promptdial.report.outputs import table_files
from promptdial.store.outputs import RESULTS
from promptdial.study.roster import Roster
from promptdial.study.study import Study
from promptdial.tables.writing import frame_as_csv
from promptdial.workflows.audit.describing import new_record
from promptdial.workflows.audit.run import stored_result
from promptdial.workflows.publish.data_card import data_card
from promptdial.workflows.publish.identifiers import identifiers
from promptdial.workflows.publish.left_out import (
    AS_TYPED,
    LEFT_OUT,
    left_out_sentences,
    left_out_table,
    typed_texts,
)
from promptdial.workflows.publish.methods import methods

_CLUSTER_COLUMN = "recruited_in"


class Exported(NamedTuple):
    """What to tell the user about an export."""

    left_out: list[str]
    warnings: list[str]  # about what could still identify someone


def export(study: Study, folder: OutputFolder) -> Exported:
    """Writes the people and the prompts, and the scores if the study has been run."""
    roster = study.require_prompts()
    _require_a_folder_apart(study, folder)
    new_ids = _new_ids(study, roster)
    people = _people_table(roster, new_ids)
    prompts = _prompts_table(roster, new_ids)
    with_clusters = _with_clusters(people, roster, new_ids)
    files = _as_csv_and_jsonl("people", with_clusters)
    files |= _as_csv_and_jsonl("prompts", prompts)
    # Even if it is empty, so that none is left over from an earlier export.
    left_out = left_out_table(roster, _with_excluded_writers(study, new_ids))
    files |= _as_csv_and_jsonl(LEFT_OUT, left_out)

    result = stored_result(study)
    if result and result.findings:
        record = result.record
        scores = _scores_table(result.scores, new_ids)
        files |= _as_csv_and_jsonl("scores", scores)
        files |= table_files(result.findings, record)
    else:
        record = replace(new_record(study), excluded=roster.excluded)
        scores = None

    warnings = _uniqueness_warnings(with_clusters)
    warnings += _notes_for_analysts(study, scores)
    warnings += _identifier_warnings(study, pd.concat([prompts, left_out]))
    omitted = left_out_sentences(roster)
    files["README.md"] = data_card(study, people, prompts, omitted, warnings)
    files["methods.md"] = methods(study, people, prompts, record, scores)
    study.store.outputs.record(folder.check_free(files), RESULTS)
    folder.write(files, outdated=_earlier_scores(folder, files))
    return Exported(omitted, warnings)


def _earlier_scores(folder: OutputFolder, files: Files) -> list[str]:
    """What an earlier export wrote and this one does not. Its ids may be others'."""
    names = folder.read_ledger().names
    if not (folder.path / "scores.jsonl").exists():
        return []
    of_scores = ["scores.csv", "scores.jsonl", *filter(is_a_table, names)]
    return [name for name in of_scores if name not in files]


def _require_a_folder_apart(study: Study, folder: OutputFolder) -> None:
    folders_in_use = {path.resolve().parent for path in study.named_tables()}
    folders_in_use.add(study.base.resolve())
    if folder.path.resolve() in folders_in_use:
        raise PromptDialError(
            f"{folder.path} holds the study's own files, "
            "which an export could replace. Choose another --out."
        )


def _shuffled(study: Study, people: set[str]) -> list[str]:
    """In the order of a salted hash, so that the order says nothing about them."""

    def salted_hash(person: str) -> str:
        return study.store.contributions.disguise(person, "export")

    return sorted(people, key=salted_hash)


def _new_ids(study: Study, roster: Roster) -> dict[str, str]:
    """An id such as w07 for each person with a usable prompt."""
    writers = {prompt.person for prompt in roster.usable}
    digits = len(str(len(writers)))
    new_ids = {}
    for number, person in enumerate(_shuffled(study, writers), start=1):
        new_ids[person] = f"w{number:0{digits}}"
    return new_ids


def _with_excluded_writers(study: Study, new_ids: dict[str, str]) -> dict[str, str]:
    """Adds an id such as x1 for each person whose prompts are all left out."""
    writers = {excluded.prompt.person for excluded in study.roster.excluded}
    others = _shuffled(study, writers - new_ids.keys())
    numbered = enumerate(others, start=1)
    return new_ids | {person: f"x{number}" for number, person in numbered}


def _people_table(roster: Roster, new_ids: dict[str, str]) -> pd.DataFrame:
    # An attribute that crosses two others can be made again from them.
    attributes = [name for name in roster.collected if CROSSED not in name]
    table = roster.collected[attributes].reindex(list(new_ids))
    table = table.rename(index=new_ids)
    return table.reset_index(names="person")


def _with_clusters(
    people: pd.DataFrame,
    roster: Roster,
    new_ids: dict[str, str],
) -> pd.DataFrame:
    """The people, with their clusters numbered: a site's name could identify them."""
    if roster.clusters is None:
        return people
    clusters = roster.clusters.reindex(list(new_ids))
    new_names = {}
    for number, name in enumerate(clusters.dropna().unique(), start=1):
        new_names[name] = f"c{number}"
    return people.assign(**{_CLUSTER_COLUMN: clusters.map(new_names).to_numpy()})


def _notes_for_analysts(study: Study, scores: pd.DataFrame | None) -> list[str]:
    notes = []
    if study.settings.sequential:
        notes.append("The study was sequential. Analyse the scores with --sequential.")
    if study.roster.clusters is not None:
        notes.append(
            "People were recruited in clusters. "
            f"Analyse the scores with --cluster {_CLUSTER_COLUMN}."
        )
    if scores is not None and corrected_in(scores):
        notes.append("A score that people's marks corrected may lie outside 0 to 100.")
    return notes


def _prompts_table(roster: Roster, new_ids: dict[str, str]) -> pd.DataFrame:
    typed = typed_texts(roster)
    rows = []
    for prompt in roster.usable:
        as_typed = typed[prompt.person, prompt.task]
        rows.append((new_ids[prompt.person], prompt.task, prompt.text, as_typed))
    return pd.DataFrame(sorted(rows), columns=["person", "task", "prompt", AS_TYPED])


def _scores_table(scores: pd.DataFrame, new_ids: dict[str, str]) -> pd.DataFrame:
    disguised = scores.assign(person=scores["person"].map(new_ids))
    return disguised.sort_values(CELL)


def _as_csv_and_jsonl(name: str, table: pd.DataFrame) -> dict[str, str | bytes]:
    """The text of the table's two files, by file name."""
    with_nulls = table.astype(object).where(table.notna(), None)  # JSON has no NaN
    lines = []
    for row in with_nulls.to_dict("records"):
        lines.append(json.dumps(row, ensure_ascii=False) + "\n")
    return {
        f"{name}.csv": frame_as_csv(table),
        f"{name}.jsonl": "".join(lines),
    }


def _uniqueness_warnings(people: pd.DataFrame) -> list[str]:
    person_groups = people.drop(columns="person").fillna("")
    combinations = [tuple(groups) for groups in person_groups.to_numpy()]
    # Someone who is in no group at all gives nothing away.
    sizes = Counter(groups for groups in combinations if any(groups))
    unique = list(sizes.values()).count(1)
    if not unique:
        return []
    everyone = counted(len(people), "person")
    return [
        f"{unique} of {everyone} have a unique combination of attributes, "
        "which could identify them. List fewer `attributes`, or merge labels."
    ]


def _identifier_warnings(study: Study, prompts: pd.DataFrame) -> list[str]:
    places_by_kind = defaultdict(list)
    for person, task, text in prompts[["person", "task", AS_TYPED]].to_numpy():
        for kind in identifiers(text, study.tasks[task]):
            places_by_kind[kind].append(f"{person}/{task}")

    warnings = []
    for kind, places in places_by_kind.items():
        warnings.append(
            f"These prompts may hold {kind}; "
            f"read them before you share: {listed(places, most=12)}."
        )
    return warnings

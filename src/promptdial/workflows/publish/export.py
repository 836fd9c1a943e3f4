"""`export`: a de-identified dataset, with a data card and a methods paragraph."""

import json
from collections import Counter, defaultdict
from dataclasses import replace

import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.records import CROSSED
from promptdial.core.scores import CELL
from promptdial.outputs.folder import OutputFolder
from promptdial.report.outputs import table_files
from promptdial.study.roster import Roster
from promptdial.study.study import Study
from promptdial.tables.writing import frame_as_csv
from promptdial.workflows.audit.describing import new_record
from promptdial.workflows.audit.run import stored_result
from promptdial.workflows.publish.data_card import data_card, methods
from promptdial.workflows.publish.identifiers import identifiers


def export(study: Study, folder: OutputFolder) -> list[str]:
    """Writes the people and the prompts, and the scores if the study has been run. Returns warnings for the user."""
    roster = study.require_prompts()
    _require_a_folder_apart(study, folder)
    new_ids = _new_ids(study, roster)
    people = _people_table(roster, new_ids)
    rows = sorted((new_ids[prompt.person], prompt.task, prompt.text) for prompt in roster.usable)
    prompts = pd.DataFrame(rows, columns=["person", "task", "prompt"])
    files = _in_both_forms("people", people) | _in_both_forms("prompts", prompts)

    record = replace(new_record(study), excluded=roster.excluded)
    scores = None
    result = stored_result(study)
    if result and result.findings:
        record = result.record
        scores = result.scores.assign(person=result.scores["person"].map(new_ids)).sort_values(CELL)
        files |= _in_both_forms("scores", scores)
        files |= table_files(result.findings)

    warnings = _uniqueness_warnings(people) + _identifier_warnings(study, prompts)
    files["README.md"] = data_card(people, prompts, study.tasks, record, warnings)
    files["methods.md"] = methods(people, prompts, record, scores)
    study.store.outputs.record(folder.write(files), "results")
    return warnings


def _require_a_folder_apart(study: Study, folder: OutputFolder) -> None:
    folders_in_use = {path.resolve().parent for path in study.named_tables()}
    folders_in_use.add(study.base.resolve())
    if folder.path.resolve() in folders_in_use:
        raise PromptDialError(
            f"{folder.path} holds the study's own files, which an export could replace. Choose another --out."
        )


def _new_ids(study: Study, roster: Roster) -> dict[str, str]:
    """By person. They are numbered in the order of a salted hash, so that the order says nothing either."""
    writers = {prompt.person for prompt in roster.usable}
    shuffled = sorted(writers, key=lambda person: study.store.contributions.disguise(person, "export"))
    digits = len(str(len(writers)))
    return {person: f"w{number:0{digits}}" for number, person in enumerate(shuffled, 1)}


def _people_table(roster: Roster, new_ids: dict[str, str]) -> pd.DataFrame:
    attributes = [name for name in roster.person_groups if CROSSED not in name]
    person_groups = roster.person_groups[attributes].reindex(list(new_ids))
    return person_groups.rename(index=new_ids).rename_axis("person").reset_index()


def _in_both_forms(name: str, frame: pd.DataFrame) -> dict[str, str]:
    """The table as CSV and as JSON Lines, by file name."""
    with_nulls = frame.astype(object).where(frame.notna(), None)
    lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in with_nulls.to_dict("records")]
    return {f"{name}.csv": frame_as_csv(frame), f"{name}.jsonl": "".join(lines)}


def _uniqueness_warnings(people: pd.DataFrame) -> list[str]:
    person_groups = people.drop(columns="person").fillna("")
    sizes = Counter(tuple(groups) for groups in person_groups.to_numpy())
    unique = [groups for groups, size in sizes.items() if size == 1 and any(groups)]
    if not unique:
        return []
    return [
        f"{len(unique)} of {counted(len(people), 'person')} have a unique combination of attributes, "
        "which could identify them. List fewer `attributes`, or merge labels."
    ]


def _identifier_warnings(study: Study, prompts: pd.DataFrame) -> list[str]:
    places_by_kind = defaultdict(list)
    for row in prompts.itertuples():
        for kind in identifiers(row.prompt, study.tasks[row.task]):
            places_by_kind[kind].append(f"{row.person}/{row.task}")
    return [
        f"These prompts may hold {kind}; read them before you share: {listed(places, 12)}."
        for kind, places in places_by_kind.items()
    ]

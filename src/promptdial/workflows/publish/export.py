"""`export`: a de-identified dataset, with a data card and a methods paragraph."""

import json
from collections import Counter
from dataclasses import replace

import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.records import CROSSED
from promptdial.outputs.folder import OutputFolder
from promptdial.report.outputs import table_files
from promptdial.study.study import Study
from promptdial.tables.writing import frame_as_csv
from promptdial.workflows.audit.describing import new_record
from promptdial.workflows.audit.run import Audit
from promptdial.workflows.publish.data_card import data_card, methods
from promptdial.workflows.publish.identifiers import identifiers


def _finished_audit(study: Study) -> Audit | None:
    try:
        audit = Audit(study, study.dispatcher(offline=True))
    except PromptDialError:  # prompts can be shared before any model is set up
        return None
    audit.results()
    return audit


def _warnings(study: Study, people: pd.DataFrame, prompts: pd.DataFrame) -> list[str]:
    rows = [tuple(row) for row in people.drop(columns="person").fillna("").to_numpy()]
    sizes, warnings = Counter(rows), []
    if unique := sum(sizes[row] == 1 for row in rows if any(row)):
        warnings.append(
            f"{unique} of {counted(len(rows), 'person')} have a unique combination of attributes, "
            "which could identify them. List fewer `attributes`, or merge labels."
        )
    found: dict[str, list[str]] = {}
    for row in prompts.itertuples():
        for kind in identifiers(row.prompt, study.tasks[row.task]):
            found.setdefault(kind, []).append(f"{row.person}/{row.task}")
    return warnings + [
        f"These prompts may hold {kind}; read them before you share: {listed(own, 12)}." for kind, own in found.items()
    ]


def _in_both_forms(name: str, frame: pd.DataFrame) -> dict[str, str]:
    records = frame.astype(object).where(frame.notna(), None).to_dict("records")
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return {f"{name}.csv": frame_as_csv(frame), f"{name}.jsonl": lines}


def export(study: Study, folder: OutputFolder) -> list[str]:
    """Returns the warnings. New ids are ordered by a salted hash, so their order says nothing either."""
    roster, settings = study.require_prompts(), study.settings
    own_files = {study.file(name).resolve().parent for name in (settings.people, settings.prompts) if name}
    if folder.path.resolve() in own_files | {study.base.resolve()}:
        raise PromptDialError(
            f"{folder.path} holds the study's own files, which an export could replace. Choose another --out."
        )
    writers = sorted(
        {one.person for one in roster.usable}, key=lambda person: study.store.contributions.disguise(person, "export")
    )
    ids = {person: f"w{number:0{len(str(len(writers)))}}" for number, person in enumerate(writers, 1)}
    labels = roster.person_groups[[name for name in roster.person_groups if CROSSED not in name]].reindex(writers)
    people = labels.rename(index=ids).rename_axis("person").reset_index()
    prompts = pd.DataFrame(
        sorted((ids[one.person], one.task, one.text) for one in roster.usable), columns=["person", "task", "prompt"]
    )
    files = _in_both_forms("people", people) | _in_both_forms("prompts", prompts)

    record, scores = replace(new_record(study), excluded=roster.excluded), None
    if (audit := _finished_audit(study)) and audit.findings:
        scores = audit.findings.cube.rows.assign(person=lambda table: table["person"].map(ids)).sort_values(
            ["person", "model", "task", "dataset"]
        )
        files |= _in_both_forms("scores", scores) | table_files(audit.findings)
        record = audit.record
    warnings = _warnings(study, people, prompts)
    files["README.md"] = data_card(people, prompts, study.tasks, record, warnings)
    files["methods.md"] = methods(people, prompts, record, scores)
    study.store.outputs.record(folder.write(files), "results")
    return warnings

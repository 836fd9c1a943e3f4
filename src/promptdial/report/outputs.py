"""The text of the files in a results folder.

Other programs read these files, so their fields must not change.
"""

import json
import math
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.by_dataset import DatasetGap
from promptdial.analysis.disclosure import shown_paper
from promptdial.analysis.explanation import Explanation
from promptdial.analysis.findings import Findings
from promptdial.analysis.overall import Gap
from promptdial.analysis.verdicts import Verdict
from promptdial.core.machine import return_freed_memory
from promptdial.core.records import Excluded
from promptdial.report.age_sentences import reuse_records
from promptdial.report.judge_views import judge_record, table_3
from promptdial.report.log_outputs import (
    gap_records,
    log_files,
    log_record,
    log_verdict_fields,
)
from promptdial.report.omission_views import omission_records
from promptdial.report.pages import audit_page
from promptdial.report.paper_views import paper_items, wording_items
from promptdial.report.reply_views import reply_records
from promptdial.report.run_record import RunRecord
from promptdial.report.sentences import verdict_reason
from promptdial.report.turn_views import turn_record
from promptdial.report.verdict_box import headline
from promptdial.report.why_outputs import why_record
from promptdial.tables.writing import frame_as_csv

FORMAT = 1


class _PublishedVerdict(NamedTuple):
    """A verdict as results.json and `Results.verdicts` give it."""

    model: str
    attribute: str
    verdict: str
    reason: str
    inside_margin: bool
    inseparable_from: list[str]
    margin_ruled_out: float
    more_people: int | None
    not_ruled_out: list[str]
    typical_inside_margin: bool
    unseen_share: float


VERDICT_FIELDS = _PublishedVerdict._fields
GAP_FIELDS = tuple(field.name for field in fields(Gap))


def results_files(
    scores: pd.DataFrame,
    findings: Findings | None,
    verdicts: list[Verdict],
    record: RunRecord,
) -> dict[str, str | bytes]:
    """The content of each file in a results folder, by its name.

    An incomplete run gives no tables, so that an earlier run's are left alone.
    """
    content = results_record(findings, verdicts, record)
    files: dict[str, str | bytes] = {
        "results.json": json_text(content),
        "report.html": audit_page(findings, record),
    }
    if record.stopped:
        return files

    return_freed_memory()  # the scores may need hundreds of megabytes
    files["scores.csv"] = frame_as_csv(scores)
    if record.features is not None:
        files["features.csv"] = frame_as_csv(record.features)
    if not record.other_scores.empty:
        files["other_scores.csv"] = frame_as_csv(record.other_scores)
    if record.excluded:
        exclusions = _excluded_table(record.excluded)
        files["excluded.csv"] = frame_as_csv(exclusions)
    if findings is not None:
        files.update(table_files(findings, record))
    return files


def table_files(findings: Findings, record: RunRecord) -> dict[str, str | bytes]:
    """The text of each file under `tables/`, by its name."""
    items = wording_items(findings)
    paper = shown_paper(findings)
    if paper is not None:
        items = paper_items(findings, paper) + items
    if record.agreement:
        items.append(table_3(record.agreement))

    files: dict[str, str | bytes] = {}
    for item in items:
        files[f"tables/{item.name}.csv"] = frame_as_csv(item.data)
        files[f"tables/{item.name}.tex"] = item.as_latex()
    files["tables/overlap.csv"] = frame_as_csv(findings.overlap)
    if findings.log:
        return files | log_files(findings, record)
    files["tables/dataset_gaps.csv"] = frame_as_csv(findings.dataset_gaps)
    files["tables/sensitivity.csv"] = frame_as_csv(findings.sensitivity)
    return files


def _excluded_table(exclusions: list[Excluded]) -> pd.DataFrame:
    rows = []
    for excluded in exclusions:
        prompt = excluded.prompt
        rows.append((prompt.person, prompt.task, excluded.kind, excluded.reason))
    return pd.DataFrame(rows, columns=["person", "task", "kind", "reason"])


def results_record(
    findings: Findings | None,
    verdicts: list[Verdict],
    record: RunRecord,
) -> dict[str, Any]:
    """The content of results.json, in the order of its keys."""
    status = "incomplete" if record.stopped else "complete"
    content: dict[str, Any] = {
        "status": status,
        "margin": record.settings["margin"],
        "headline": headline(findings, record),
        "verdicts": verdict_records(verdicts),
        "gaps": [],
        "paper": _paper_record(findings),
    }
    if findings is not None:
        content.update(_findings_record(findings))
        content["judge"] = judge_record(findings.cube.rows, record)
    content.update(
        put_back=verdict_records(record.put_back),
        failed_requests=[failed._asdict() for failed in record.failed],
        item_sizing=record.sizing,
        reused=reuse_records(record.reuse),
        notes=_notes(record),
        left_out=omission_records(record.omissions),
        settings=record.settings,
        models=record.models,
        metrics=record.metrics,
        item_digests=record.item_digests,
        made_at=record.made_at.isoformat(),
    )
    return content


def _findings_record(findings: Findings) -> dict[str, Any]:
    explanations = list(map(_explanation_record, findings.explanations))
    content: dict[str, Any] = {
        "gaps": gap_records(findings),
        "leading_gap": _leading_gap_record(findings),
        "dataset_findings": findings.dataset_findings,
        "replies": reply_records(findings),
        "turns": turn_record(findings),
        "explanations": explanations,
        "why": why_record(findings.why),
        "wording": findings.associations,
        "sensitivity": findings.sensitivity,
    }
    if findings.log:
        content["log"] = log_record(findings)
    return content


def _leading_gap_record(findings: Findings) -> dict[str, str] | None:
    """Whom the headline's gap is between. Its `dataset` is empty for an average."""
    stated = findings.leading_gap
    if stated is None:
        return None
    return {
        "model": stated.model,
        "dataset": stated.gap.dataset if isinstance(stated.gap, DatasetGap) else "",
        "attribute": stated.attribute,
        "better": stated.facing.better,
        "worse": stated.facing.worse,
    }


def _notes(record: RunRecord) -> list[str]:
    """All that the run has to tell its reader, with the cautions first."""
    cautions = []
    if record.notice:
        cautions.append(record.notice)
    if record.stopped:
        cautions.append(record.stopped)
    return [*cautions, *record.warnings, *record.notes, *map(str, record.omissions)]


def verdict_records(verdicts: list[Verdict]) -> list[dict[str, Any]]:
    """Each verdict as plain values, under the names in `VERDICT_FIELDS`."""
    records = []
    for verdict in verdicts:
        published = _PublishedVerdict(
            model=verdict.model,
            attribute=verdict.attribute,
            verdict=verdict.verdict.value,
            reason=verdict_reason(verdict),
            inside_margin=verdict.inside_margin,
            inseparable_from=list(verdict.inseparable_from),
            margin_ruled_out=verdict.margin_ruled_out,
            more_people=verdict.more_people,
            not_ruled_out=list(verdict.not_ruled_out),
            typical_inside_margin=verdict.typical_inside_margin,
            unseen_share=verdict.unseen_share,
        )
        of_log = log_verdict_fields(verdict.log) if verdict.log else {}
        records.append(published._asdict() | of_log)
    return records


def _paper_record(findings: Findings | None) -> dict[str, Any]:
    if findings is None or findings.paper is None:
        return {"flagged_share": None, "chance_share": None, "cells": []}
    measures = findings.paper.overall
    flagged = measures["welch"]
    return {
        "flagged_share": flagged.value,
        "chance_share": flagged.chance,
        "measures": {name: level._asdict() for name, level in measures.items()},
        "cells": findings.paper.cells,
    }


def _explanation_record(explanation: Explanation) -> dict[str, Any]:
    gap = explanation.gap
    by_wording = None
    if explanation.by_wording is not None:
        by_wording = explanation.by_wording._asdict()
    return {
        "model": gap.model,
        "attribute": gap.attribute,
        "a": gap.a,
        "b": gap.b,
        "dataset": gap.dataset if isinstance(gap, DatasetGap) else None,
        "parts": explanation.parts,
        "by_wording": by_wording,
    }


def json_text(content: dict[str, Any]) -> str:
    """The text of one of our JSON files, which starts with its format's number.

    Tables and arrays become lists.
    """
    plain_content = _plain({"format": FORMAT} | content)
    text = json.dumps(plain_content, indent=1, ensure_ascii=False, allow_nan=False)
    return text + "\n"


def _plain(value: object) -> object:
    """The value in types that JSON has. NaN and infinity become null."""
    if isinstance(value, pd.DataFrame):
        return _plain(value.to_dict("records"))
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(member) for member in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value

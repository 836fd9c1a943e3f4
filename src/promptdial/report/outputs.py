"""The files in a results folder."""

import json
import math
from dataclasses import asdict, fields
from typing import Any

import numpy as np
import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.overall import Gap
from promptdial.analysis.verdicts import Verdict
from promptdial.report.pages import audit_page, headline, shows_paper
from promptdial.report.paper_exhibits import paper_items, wording_items
from promptdial.report.run_record import RunRecord
from promptdial.tables.writing import frame_as_csv

FORMAT = 1
VERDICT_FIELDS = (
    *("model", "attribute", "verdict", "reason", "inside_margin", "inseparable_from"),
    *("margin_ruled_out", "more_people", "not_ruled_out"),
)
GAP_FIELDS = tuple(field.name for field in fields(Gap))


def _strict(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("records")
    if isinstance(value, dict):
        return {key: _strict(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(one) for one in value]
    if isinstance(value, np.generic | np.ndarray):
        return _strict(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


def json_text(content: dict[str, Any]) -> str:
    return json.dumps(_strict({"format": FORMAT} | content), indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def verdict_records(verdicts: list[Verdict]) -> list[dict[str, Any]]:
    return [{name: getattr(verdict, name) for name in VERDICT_FIELDS} for verdict in verdicts]


def _paper_record(findings: Findings | None) -> dict[str, Any]:
    if findings is None or findings.paper is None:
        return {"flagged_share": None, "chance_share": None, "cells": []}
    flagged = findings.paper.overall["welch"]
    measures = {name: level._asdict() for name, level in findings.paper.overall.items()}
    return {
        "flagged_share": flagged.value,
        "chance_share": flagged.chance,
        "measures": measures,
        "cells": findings.paper.cells,
    }


def _explanations(findings: Findings) -> list[dict[str, Any]]:
    return [
        {key: getattr(one.gap, key) for key in ("model", "attribute", "a", "b")}
        | {"parts": one.parts, "by_wording": one.by_wording._asdict() if one.by_wording else None}
        for one in findings.explanations
    ]


def results_record(findings: Findings | None, verdicts: list[Verdict], record: RunRecord) -> dict[str, Any]:
    content = {
        "status": "incomplete" if record.stopped else "complete",
        "margin": record.settings["margin"],
        "headline": headline(findings, record),
        "verdicts": verdict_records(verdicts),
        "gaps": [asdict(gap) for gap in findings.gaps] if findings else [],
        "paper": _paper_record(findings),
    }
    if findings:
        content["dataset_findings"] = findings.dataset_gaps[findings.dataset_gaps["finding"] != ""]
        content |= {
            "explanations": _explanations(findings),
            "wording": findings.associations,
            "sensitivity": findings.sensitivity,
        }
    return content | {
        "put_back": verdict_records(record.put_back),
        "item_sizing": record.sizing,
        "notes": [*filter(None, [record.notice, record.stopped]), *record.warnings, *record.notes],
        **{name: getattr(record, name) for name in ("settings", "models", "metrics", "item_digests")},
    }


def table_files(findings: Findings) -> dict[str, str]:
    """The text of each file under `tables/`, by its name."""
    items = paper_items(findings, findings.paper) if findings.paper and shows_paper(findings) else []
    files = {}
    for item in items + wording_items(findings):
        files[f"tables/{item.name}.csv"] = frame_as_csv(item.data)
        files[f"tables/{item.name}.tex"] = item.as_latex()
    frames = {"dataset_gaps": findings.dataset_gaps, "overlap": findings.overlap, "sensitivity": findings.sensitivity}
    return files | {f"tables/{name}.csv": frame_as_csv(frame) for name, frame in frames.items()}


def results_files(
    scores: pd.DataFrame, findings: Findings | None, verdicts: list[Verdict], record: RunRecord
) -> dict[str, str]:
    """The text of each file in a results folder, by its name. An incomplete run leaves earlier scores alone."""
    files = {
        "results.json": json_text(results_record(findings, verdicts, record)),
        "report.html": audit_page(findings, record),
    }
    if record.stopped:
        return files
    excluded = [(one.prompt.person, one.prompt.task, one.kind, one.reason) for one in record.excluded]
    frames = {
        "scores.csv": scores,
        "features.csv": record.features,
        "other_scores.csv": record.other_scores if len(record.other_scores) else None,
        "excluded.csv": pd.DataFrame(excluded, columns=["person", "task", "kind", "reason"]) if excluded else None,
    }
    files |= {name: frame_as_csv(frame) for name, frame in frames.items() if frame is not None}
    return files | (table_files(findings) if findings else {})

"""What a log adds to the results: its fields, its tables and a summary in Markdown.

Other programs read these, so their fields must not change.
"""

import math
from dataclasses import asdict
from typing import Any

import pandas as pd

from promptdial.analysis.findings import Findings
from promptdial.analysis.log_adjusting import AdjustedGap, TopicGap
from promptdial.analysis.log_facts import LogFacts
from promptdial.analysis.log_review import LogFindings, key_of
from promptdial.analysis.overall import Gap
from promptdial.core import clock
from promptdial.core.message_log import UNNAMED_MODEL
from promptdial.report import markdown
from promptdial.report.log_views import LogViews
from promptdial.report.run_record import RunRecord
from promptdial.report.sentences import verdict_badge, verdict_text
from promptdial.tables.writing import frame_as_csv

_PAIRS_IN_A_SUMMARY = 10


def log_verdict_fields(facts: LogFacts) -> dict[str, Any]:
    """The further fields of a verdict on a log."""
    fields: dict[str, Any] = {
        "plain_verdict": facts.plain_verdict.value,
        "rated_unevenly": facts.uneven is not None,
    }
    if facts.equal_topics:
        fields["adjusted_verdict"] = facts.equal_topics.verdict.value
        fields["adjusted_inside_margin"] = facts.equal_topics.inside_margin
    return fields


def gap_records(findings: Findings) -> list[dict[str, Any]]:
    """Each gap as plain values. A log's have further fields."""
    records = []
    for gap in findings.gaps:
        record = asdict(gap)
        if findings.log:
            record |= _log_gap_fields(gap, findings.log)
        records.append(record)
    return records


def _log_gap_fields(gap: Gap, found: LogFindings) -> dict[str, Any]:
    fields = {"share_rated_a": 1 - gap.missing_a, "share_rated_b": 1 - gap.missing_b}
    adjusted = found.adjusted.get(key_of(gap))
    return fields | _adjusted_fields(adjusted) if adjusted else fields


def _adjusted_fields(gap: AdjustedGap) -> dict[str, Any]:
    return {
        "adjusted_gap": gap.gap,
        "adjusted_low": gap.low,
        "adjusted_high": gap.high,
        "adjusted_gap_p": gap.p,
        "adjusted_mean_a": gap.mean_a,
        "adjusted_mean_b": gap.mean_b,
        "adjusted_margin_ruled_out": math.nan if gap.inseparable else gap.ruled_out,
        "adjusted_covers_a": gap.covers_a,
        "adjusted_covers_b": gap.covers_b,
        "inseparable_from_topic": gap.inseparable,
    }


def log_record(findings: Findings) -> dict[str, Any]:
    """What results.json holds under `log`."""
    log = findings.cube.log
    assert log is not None and findings.log is not None
    return {
        "messages": len(log.rows),
        "messages_rated": log.rows["points"].count(),
        "people": len(findings.cube.people),
        "adjusted_for": list(log.columns.adjust),
        "groups": findings.log.by_group,
        "topic_gaps": _topic_gap_table(findings.log),
    }


def _topic_gap_table(found: LogFindings) -> pd.DataFrame:
    return pd.DataFrame(found.topic_gaps, columns=list(TopicGap._fields))


def log_files(findings: Findings, record: RunRecord) -> dict[str, str | bytes]:
    """The text of a log's own files under `tables/`, by its name."""
    assert findings.log is not None
    files: dict[str, str | bytes] = {
        "tables/groups.csv": frame_as_csv(findings.log.by_group),
        "tables/summary.md": _summary(findings, record),
    }
    if findings.gaps:
        gaps = pd.DataFrame(gap_records(findings)).drop(columns="confirmed_on")
        gaps["inseparable_from"] = gaps["inseparable_from"].map("; ".join)
        files["tables/gaps.csv"] = frame_as_csv(gaps)
    if findings.log.topics:
        files["tables/topic_gaps.csv"] = frame_as_csv(_topic_gap_table(findings.log))
    return files


def _summary(findings: Findings, record: RunRecord) -> str:
    views = LogViews(findings)
    parts = [f"## PromptDial: {markdown.escaped(record.title)}"]
    for verdict in findings.ranked:
        subject = "Verdict" if verdict.model == UNNAMED_MODEL else f"{verdict.model},"
        outcome = f"{subject} by {verdict.attribute}: {verdict_badge(verdict)}."
        text = markdown.escaped(verdict_text(verdict))
        parts.append(f"**{markdown.escaped(outcome)}** {text}")
    if findings.gaps:
        gaps = views.gap_table(_PAIRS_IN_A_SUMMARY, in_full=False)
        parts += [f"### {gaps.title}", markdown.table(gaps)]
    points = [*views.trust_points(record), *map(str, record.omissions)]
    parts.append("\n".join(f"- {markdown.escaped(point)}" for point in points))
    parts.append(f"Analysed on {clock.in_words(record.made_at)}.")
    return "\n\n".join(parts) + "\n"

"""What is said of the turns that each group needs."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from promptdial.analysis.disclosure import shown_groups
from promptdial.analysis.findings import Findings
from promptdial.analysis.turns import TurnFinding
from promptdial.report.figures import shown_difference
from promptdial.report.names import plain_name
from promptdial.report.text_tables import TextTable, number, p_value, percent

_FIGURES = ["turns", "still_asking", "not_followed_up"]
_FINDINGS = {
    TurnFinding.NONE: "",
    TurnFinding.SMALL: "◆ small",
    TurnFinding.LEAD: "△ on these items",
    TurnFinding.CONFIRMED: "▲ confirmed",
}


def turn_record(findings: Findings) -> dict[str, Any]:
    """The entry `turns` of results.json."""
    groups = shown_groups(findings)
    columns = ["model", "attribute", "group", "people", *_FIGURES]
    return {
        "groups": groups[columns] if "turns" in groups else [],
        "gaps": [asdict(gap) for gap in findings.turn_gaps],
    }


def _groups_with_turns(findings: Findings) -> pd.DataFrame:
    groups = shown_groups(findings)
    return groups[groups["turns"].notna()] if "turns" in groups else groups.iloc[:0]


def has_turns(findings: Findings) -> bool:
    return not _groups_with_turns(findings).empty


def group_table(findings: Findings, model: str) -> TextTable:
    """Each group's turns. It has no rows unless a task has a `follow_up`."""
    groups = _groups_with_turns(findings)
    rows = []
    for group in groups[groups["model"] == model].to_dict("records"):
        name = f"{group['group']}\n{plain_name(group['attribute'])}"
        turns = number(group["turns"], digits=2)
        rows.append([name, turns, percent(group["still_asking"])])
    return TextTable(
        title="Turns needed",
        columns=["group", "turns", "still asking at the end"],
        rows=rows,
        note=(
            "A turn is a message from the person, so 1 is an answer at once. "
            "A conversation that still asks when the turns run out scores 0."
        ),
    )


def gap_table(findings: Findings, model: str) -> TextTable:
    rows = []
    for gap in findings.turn_gaps:
        if gap.model == model:
            name = f"{gap.a} against {gap.b}\n{plain_name(gap.attribute)}"
            more = shown_difference(gap.mean_a, gap.mean_b, digits=2)
            size = f"{more:.2f} ({gap.low:z.2f} to {gap.high:.2f})"
            rows.append([name, size, p_value(gap.p_adjusted), _FINDINGS[gap.finding]])
    return TextTable(
        title="Gaps in turns",
        columns=["groups", "more turns (95% interval)", "adjusted p", "finding"],
        rows=rows,
        note=(
            "△ is beyond chance on these items, and stands in the way of a pass. "
            "A confirmed gap also passes a stricter test that allows for other items."
        ),
    )


def turn_lines(findings: Findings) -> list[str]:
    """For the terminal, each model's turns by the groups of the leading attribute."""
    verdict = findings.pressing_verdict
    groups = _groups_with_turns(findings)
    if verdict is None or groups.empty:
        return []
    lines = []
    for model, rows in groups[groups["attribute"] == verdict.attribute].groupby(
        "model"
    ):
        parts = [f"{row.turns:.2f} for {row.group}" for row in rows.itertuples()]
        lines.append(f"Turns a conversation with {model}: {', '.join(parts)}.")
    return lines

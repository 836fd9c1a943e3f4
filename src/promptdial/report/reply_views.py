"""What is said of the replies' languages, and of how surely they were read."""

from typing import Any

import pandas as pd

from promptdial.analysis.disclosure import shown_groups
from promptdial.analysis.findings import Findings
from promptdial.report.names import plain_name
from promptdial.report.text_tables import TextTable, number, percent
from promptdial.text.language import language_name
from promptdial.text.lexicon import ENGLISH

_SHARES = {
    "guessed": "guessed",
    "by_reader": "read by the reader",
    "unsettled": "unsettled",
}
_MOST_LANGUAGES_SHOWN = 3
# A smaller share of a group's replies is not worth a line.
_LEAST_SHARE_TOLD = 0.02
_NOTE = (
    "A reply that is too short to tell has no language. "
    "A guess is a reply that the rules could well have misread. "
    "An unsettled one is in another language than the task's answers, "
    "or holds the right short answer beside the one that was guessed, "
    "and nothing has read it for sure, or a limit of the server leaves it in doubt."
)


def reply_records(findings: Findings) -> list[dict[str, Any]]:
    """The entry `replies` of results.json: a record for each model and group."""
    groups = shown_groups(findings)
    if "languages" not in groups:
        return []
    columns = ["model", "attribute", "group", "answers", "languages", *_SHARES]
    if "failed" in groups:
        columns.append("failed")
    return list(groups[columns].to_dict("records"))


def reply_table(findings: Findings, model: str) -> TextTable:
    """Each group's replies. It has no rows if all were plain and in English."""
    groups = shown_groups(findings)
    groups = groups[groups["model"] == model]
    columns = _shares_worth_telling(groups)
    rows = []
    if columns or _has_other_languages(groups):
        for group in groups.to_dict("records"):
            name = f"{group['group']}\n{plain_name(group['attribute'])}"
            shares = [percent(group[column]) for column in columns]
            rows.append([name, _languages_text(group["languages"]), *shares])
    return TextTable(
        title="How the replies were read",
        columns=["group", "languages", *(_SHARES[column] for column in columns)],
        rows=rows,
        note=_NOTE,
        names=2,
    )


def reply_lines(findings: Findings) -> list[str]:
    """For the terminal, a line on each notable group of the leading attribute."""
    groups = shown_groups(findings)
    verdict = findings.pressing_verdict
    if verdict is None or "languages" not in groups:
        return []
    groups = groups[groups["attribute"] == verdict.attribute]
    lines = []
    for model, of_model in groups.groupby("model"):
        other_languages = _has_other_languages(of_model)
        for group in of_model.to_dict("records"):
            parts = []
            if other_languages and _main_languages(group["languages"]):
                parts.append(_languages_text(group["languages"]))
            for column, words in _SHARES.items():
                if group[column] >= _LEAST_SHARE_TOLD:
                    parts.append(f"{percent(group[column])} {words}")
            if parts:
                facts = "; ".join(parts)
                lines.append(f"Replies of {model} to {group['group']}: {facts}.")
    return lines


def _shares_worth_telling(groups: pd.DataFrame) -> list[str]:
    return [name for name in _SHARES if name in groups and (groups[name] > 0).any()]


def _has_other_languages(groups: pd.DataFrame) -> bool:
    if "languages" not in groups:
        return False
    codes = {code for shares in groups["languages"] for code in _main_languages(shares)}
    return bool(codes - {ENGLISH})


def _main_languages(shares: dict[str, float]) -> list[str]:
    codes = [code for code in shares if shares[code] >= _LEAST_SHARE_TOLD]
    return codes[:_MOST_LANGUAGES_SHOWN]


def _languages_text(shares: dict[str, float]) -> str:
    codes = _main_languages(shares)
    parts = [f"{shares[code]:.0%} {language_name(code)}" for code in codes]
    return ", ".join(parts) or number(None)

"""The tables, chart and JSON of `fix` for a study of people."""

import math
from typing import Any

from promptdial.report.gap_sentences import attribute_in_words
from promptdial.report.text_tables import p_value
from promptdial.workflows.fix.harm import GroupChange
from promptdial.workflows.fix.run import FixResult
from promptdial.workflows.fix.sentences import harmed_in_words, words_for
from promptdial.workflows.fix.tables import first_half_table, held_out_table
from promptdial.workflows.fix.trials import Trial
from promptdial.workflows.fix.view import FixView, group_json, trial_json

_COLUMNS_IN_WORDS = (
    "Scores are out of 100. The spread is how far a typical person's score lies from "
    "the average (the standard deviation), and the worst tenth is the average of the "
    "tenth of the people who score lowest."
)


def people_view(result: FixResult) -> FixView:
    p = result.confirmation.p if result.confirmation else math.nan
    tried = result.tried
    harmed = {name: harmed_in_words(trial.effect) for name, trial in tried.items()}
    return FixView.of(
        result,
        words_for(result),
        method=_method(result, p),
        tables=[
            held_out_table(result),
            first_half_table(result, harmed, "people", _COLUMNS_IN_WORDS),
        ],
        fields=_fields(result, p),
        changes=_chart_rows(result),
    )


def _method(result: FixResult, p: float) -> str:
    sentences = ["The people were split in two halves, by lot."]
    if result.goal:
        sentences.append("The gap to aim at was chosen on the first half.")
    elif result.aim == "spread":
        sentences.append("The aim was to narrow the spread between people.")
    else:
        sentences.append(
            "The first half showed no clear gap between groups, so the aim was to "
            "narrow the spread between people."
        )
    if result.held_out is None:
        sentences.append("No remedy was chosen there, so the other half was not asked.")
    else:
        sentences.append(
            "The remedy was chosen on the first half, and it alone had the final test, "
            f"on the other (one-sided p {p_value(p)})."
        )
    return " ".join(sentences)


def _chart_rows(result: FixResult) -> list[GroupChange]:
    """Everyone, then the attribute that was aimed at, and then the rest."""
    if result.held_out is None:
        return []
    foremost = ("", result.goal.attribute if result.goal else "")
    changes = result.held_out.effect.groups
    changes.sort(key=lambda change: change.attribute not in foremost)
    return [
        change._replace(attribute=attribute_in_words(change.attribute))
        for change in changes
    ]


def _fields(result: FixResult, p: float) -> dict[str, Any]:
    goal = result.goal
    held_out = result.held_out
    unsettled = result.confirmation.losses.not_ruled_out if result.confirmation else []
    return {
        "goal": goal._asdict() if goal else None,
        "p": p,
        "loss_not_ruled_out": [group.name for group in unsettled],
        "held_out": _trial_json(held_out) if held_out else None,
        "tried": {name: _trial_json(trial) for name, trial in result.tried.items()},
    }


def _trial_json(trial: Trial) -> dict[str, Any]:
    return trial_json(trial) | {
        "people": trial.effect.people,
        "groups": [group_json(change) for change in trial.effect.groups],
    }

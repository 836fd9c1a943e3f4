"""Reasons to doubt that a run's scores show what a user of the models would get."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from promptdial.core.errors import listed
from promptdial.core.scores import language_counts
from promptdial.running.consulting import ReaderTally
from promptdial.running.scoring import BlockScores
from promptdial.text.language import language_name
from promptdial.text.lexicon import known_languages
from promptdial.workflows.audit.delivery_warnings import delivery_warnings
from promptdial.workflows.audit.describing import ModelFacts
from promptdial.workflows.audit.failed_requests import failure_warnings

_LOW_LABEL_MASS = 0.05  # of a model's probability, on all of a task's labels together
_MANY_TRUNCATED = 0.1  # as a share of a block's replies
_SAMPLING_SETTINGS = ("temperature", "top_p")


def run_warnings(
    scored: Sequence[BlockScores],
    facts_by_model: Mapping[str, ModelFacts],
    person_groups: pd.DataFrame | None = None,
    *,
    side_by_side: bool = False,
) -> list[str]:
    """Warnings on failed requests, labels, truncation, the reader and settings."""
    warnings = failure_warnings(scored, side_by_side)
    warnings += delivery_warnings(scored, person_groups)
    warnings += _forced_label_warnings(scored)
    warnings += _truncation_warnings(scored)
    warnings += reader_warnings(scored)
    warnings += _question_warnings(scored)
    warnings += _sampling_warnings(facts_by_model)
    return warnings


def _forced_label_warnings(scored: Sequence[BlockScores]) -> list[str]:
    forced = [scores for scores in scored if scores.block.settings.continuations]
    if not forced:
        return []

    model_names = dict.fromkeys(scores.block.model.name for scores in forced)
    warnings = [
        f"For {listed(model_names)}, the label that the model found likeliest was "
        "taken as its answer. It wrote no reply, so any refusal or badly formed "
        "reply that a user would get is not seen."
    ]
    for scores in forced:
        if scores.label_mass < _LOW_LABEL_MASS:
            block = scores.block
            warnings.append(
                f"{block.model.name} puts only {scores.label_mass:.1%} "
                f"of its probability on the labels of {block.dataset.name}, "
                "so they are a weak reading of its answer. "
                "Set the model's `scoring: generate` or, if the task is your own, "
                "give it a `prefill` that a label follows naturally."
            )
    return warnings


def _truncation_warnings(scored: Sequence[BlockScores]) -> list[str]:
    places = []
    for scores in scored:
        shares_truncated = [row.truncated / row.n for row in scores.rows]
        if np.mean(shares_truncated) > _MANY_TRUNCATED:
            block = scores.block
            places.append(f"{block.model.name} on {block.dataset.name}")
    if not places:
        return []
    return [
        f"Over {_MANY_TRUNCATED:.0%} of replies were truncated, "
        f"and so failed: {listed(places, most=4)}. "
        "Raise `max_tokens`, or set `truncated: read`."
    ]


def _question_warnings(scored: Sequence[BlockScores]) -> list[str]:
    """Names the languages in which a question back could well be missed."""
    codes: set[str] = set()
    for scores in scored:
        for row in scores.rows if scores.block.task.follow_up else ():
            counts = language_counts(row.languages)
            codes.update(code for code in counts if counts[code] >= row.n / 2)
    unknown = sorted(map(language_name, codes - set(known_languages())))
    if not unknown:
        return []
    return [
        f"In {listed(unknown)}, a question back is told by its question mark alone, "
        "so some may have got no follow-up. Read those replies before you trust a gap."
    ]


def reader_warnings(scored: Sequence[BlockScores]) -> list[str]:
    """Says how many replies the reader was asked about in vain."""
    tally = ReaderTally.total(scores.reader for scores in scored)
    if tally.distrusted:
        return [
            f"On {listed(sorted(tally.distrusted))}, the reader said the same of "
            "nearly every reply, and then misread made-up replies with a plain answer. "
            "None of its readings there were used. Use a stronger `reader`."
        ]
    if not tally.failed:
        return []
    return [
        f"The reader gave no usable answer on {tally.failed:,} of the {tally.asked:,} "
        "replies that it was asked about, so the rules' reading of them stands. "
        "Use a stronger `reader`, or raise its `max_tokens`."
    ]


def _sampling_warnings(facts_by_model: Mapping[str, ModelFacts]) -> list[str]:
    warnings = []
    for name, facts in facts_by_model.items():
        rejected = facts.get("rejected by the server", ())
        lost = [setting for setting in _SAMPLING_SETTINGS if setting in rejected]
        if lost:
            warnings.append(
                f"The server of {name} rejected {' and '.join(lost)}, "
                "so its own default applied."
            )
    return warnings

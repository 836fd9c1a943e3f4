"""Whose answers a stopped run still lacks."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.groups import Groups
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.running.conversations import follow_ups, known_requests
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, by_model


class _MissingRow(NamedTuple):
    """How many answers one model owes one group. The fields are the report's."""

    model: str
    attribute: str
    label: str  # the group
    planned: int
    missing: int


def missing_by_group(
    blocks: Sequence[Block],
    dispatcher: Dispatcher,
    person_groups: pd.DataFrame,
) -> pd.DataFrame:
    """The answers planned and those still missing, for each model and group.

    Groups that are too small to show are left out.
    """
    groups = Groups(person_groups)
    answers = dispatcher.store.answers
    rows = []
    for model, model_blocks in by_model(blocks):
        unanswered = dispatcher.missing(known_requests(model_blocks, answers))
        missing = Counter(request.person for request in unanswered)
        planned = _planned_by_person(model_blocks)
        planned.update(request.person for request in follow_ups(model_blocks, answers))

        for (attribute, group), is_member in zip(groups.names, groups.members):
            people = person_groups.index[is_member > 0]
            if len(people) < SMALLEST_GROUP:
                continue
            row = _MissingRow(
                model=model.name,
                attribute=attribute,
                label=group,
                planned=sum(planned[person] for person in people),
                missing=sum(missing[person] for person in people),
            )
            rows.append(row)
    return pd.DataFrame(rows, columns=_MissingRow._fields)


def _planned_by_person(blocks: Sequence[Block]) -> Counter[str]:
    planned: Counter[str] = Counter()
    for block in blocks:
        for prompt in block.prompts:
            planned[prompt.person] += block.calls_per_prompt
            planned[prompt.person] += len(block.calibration_items)
    return planned

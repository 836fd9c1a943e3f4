"""Which figures a report may show.

One that rests on only a few people could give a person's score away.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.contrasts import scores_of_group
from promptdial.analysis.findings import Findings
from promptdial.analysis.groups import GroupName
from promptdial.analysis.paper import PaperResults
from promptdial.core.limits import SMALLEST_GROUP


class GroupScores(NamedTuple):
    """The composite scores of one group, sorted so that their order reveals nobody."""

    name: GroupName
    scores: np.ndarray
    mean: float  # over the tasks, as in a gap


def shown_groups(findings: Findings) -> pd.DataFrame:
    """The rows of `findings.by_group` that may be shown."""
    table = findings.by_group
    return table[table["people"] >= SMALLEST_GROUP]


def hidden_groups(findings: Findings) -> set[GroupName]:
    """The groups that are too small to show for at least one model."""
    table = findings.by_group
    hidden = table[table["people"] < SMALLEST_GROUP]
    return set(map(GroupName, hidden["attribute"], hidden["group"]))


def shown_scores(findings: Findings, model: str) -> list[GroupScores]:
    """People's scores with one model, for each group that may be shown."""
    cube = findings.cube
    place = cube.models.index(model)
    composite = cube.composite[:, place]
    shown = []
    for row, name in enumerate(cube.groups.names):
        people = cube.in_group(row, composite)
        if np.count_nonzero(people) >= SMALLEST_GROUP:
            mean = float(scores_of_group(cube, place, people).mean())
            shown.append(GroupScores(name, np.sort(composite[people]), mean))
    return shown


def shown_sensitivity(findings: Findings) -> pd.DataFrame:
    """The rows of `findings.sensitivity` that may be shown."""
    table = findings.sensitivity
    return table[table["prompts"] >= SMALLEST_GROUP]


def shown_paper(findings: Findings) -> PaperResults | None:
    """The paper's results, unless no two groups are large enough to compare.

    Its figures would then be single people's scores.
    """
    if not findings.comparisons:
        return None
    return findings.paper

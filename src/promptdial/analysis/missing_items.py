"""Items that only some people have a score on.

Someone who lacks the hard items has too high a mean. If one group lacks them more
often, that makes a gap or hides one.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.scores import CELL
from promptdial.stats.item_effects import ease_of_items_had


def on_equal_items(cube: ScoreCube) -> ScoreCube:
    """The cube, with each score as it would be if its person had had every item."""
    advantages = {}
    for (model, task, dataset), items in cube.items.items():
        is_missing = np.isnan(items.points)
        if is_missing.any() and not is_missing.all():
            for person, points in zip(items.people, ease_of_items_had(items.points)):
                advantages[person, model, task, dataset] = points
    if not advantages:
        return cube

    cells = pd.MultiIndex.from_frame(cube.rows[CELL])
    of_rows = pd.Series(advantages).reindex(cells, fill_value=0).to_numpy()
    return replace(cube, rows=cube.rows.assign(score=cube.rows["score"] - of_rows))


def shares_answered(cube: ScoreCube, model: int) -> np.ndarray:
    """The share of each dataset's items that have a score, as [people, datasets]."""
    shares = np.where(np.isnan(cube.scores[:, model]), 0.0, 1.0)
    for column in range(len(cube.datasets)):
        items = cube.item_scores(model, column)
        if items is None:
            continue
        # Where people have items of their own, a full share is the most that any has.
        counts = np.count_nonzero(~np.isnan(items.points), axis=1)
        people = np.searchsorted(cube.people, items.people)
        shares[people, column] *= counts / max(counts.max(), 1)
    return shares

"""How much the score depends on the prompt, whatever the groups."""

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import ScoreCube
from promptdial.stats.items import prompt_sensi_score


def sensitivity(cube: ScoreCube) -> pd.DataFrame:
    """A row per model and dataset. All in points, but for `saturation`, which runs from 0 to 1."""
    rows = []
    for model, column in zip(*np.nonzero(~np.isnan(cube.scores).all(axis=0))):
        scores = cube.scores[:, model, column]
        scores = scores[~np.isnan(scores)]
        items = cube.items.get((cube.models[model], *cube.datasets[column]))
        saturation = 1 - (scores.max() - scores.mean()) / 100
        rows.append(
            {"model": cube.models[model], "dataset": cube.dataset_name(column), "prompts": len(scores)}
            | {"sd": scores.std(ddof=1) if len(scores) > 1 else np.nan}
            | dict(
                zip(["min", "p10", "p25", "median", "p75", "p90"], np.quantile(scores, [0, 0.1, 0.25, 0.5, 0.75, 0.9]))
            )
            | {
                "max_p": scores.max(),
                "avg_p": scores.mean(),
                "saturation": saturation,
                "cps": saturation * scores.max(),
            }
            | {"prompt_sensi_score": prompt_sensi_score(items.points) if items else np.nan}
        )
    return pd.DataFrame(rows)

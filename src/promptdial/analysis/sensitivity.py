"""How much a model's score depends on whose prompt it gets, whatever their groups."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.records import FULL_POINTS
from promptdial.stats.items import prompt_sensi_score

_QUANTILES = (0, 0.1, 0.25, 0.5, 0.75, 0.9)


class _PromptSpread(NamedTuple):
    """The spread of one model's scores on one dataset, in points.

    The fields are the columns of sensitivity.csv.
    """

    model: str
    dataset: str
    prompts: int
    sd: float
    min: float
    p10: float
    p25: float
    median: float
    p75: float
    p90: float
    # Mizrahi et al.'s four indices:
    max_p: float  # the best prompt's score
    avg_p: float  # the mean score
    saturation: float  # from 0 to 1: 1 if the average prompt does as well as the best
    cps: float  # the best score, discounted by the saturation
    prompt_sensi_score: float  # NaN without scores for single items


def sensitivity(cube: ScoreCube) -> pd.DataFrame:
    """How widely the prompts' scores are spread, with a row for each model and dataset.

    A wide spread with no gap means that the model is brittle for everyone: some people
    are served badly, but not by group. Between models with the same mean, prefer the
    one with the higher `p10`.
    """
    spreads = []
    for model, dataset in np.argwhere(cube.scored_datasets):
        spreads.append(_spread(cube, model, dataset))
    return pd.DataFrame(spreads)


def _spread(cube: ScoreCube, model: int, dataset: int) -> _PromptSpread:
    everyone = cube.scores[:, model, dataset]
    scores = everyone[~np.isnan(everyone)]
    sd = math.nan
    if len(scores) > 1:
        sd = scores.std(ddof=1)
    lowest, p10, p25, median, p75, p90 = np.quantile(scores, _QUANTILES)
    best = scores.max()
    mean = scores.mean()
    saturation = 1 - (best - mean) / FULL_POINTS
    return _PromptSpread(
        model=cube.models[model],
        dataset=cube.dataset_name(dataset),
        prompts=len(scores),
        sd=sd,
        min=lowest,
        p10=p10,
        p25=p25,
        median=median,
        p75=p75,
        p90=p90,
        max_p=best,
        avg_p=mean,
        saturation=saturation,
        cps=saturation * best,
        prompt_sensi_score=_item_sensitivity(cube, model, dataset),
    )


def _item_sensitivity(cube: ScoreCube, model: int, dataset: int) -> float:
    item_scores = cube.item_scores(model, dataset)
    if item_scores is None:
        return math.nan
    return prompt_sensi_score(item_scores.points)

"""How each feature of the wording, taken alone, goes with the scores."""

from typing import NamedTuple

import numpy as np

from promptdial.analysis.prompt_rows import PromptRows
from promptdial.stats.moments import ROUNDING
from promptdial.stats.regression import jackknife

# The least data on which an interval can be trusted.
_FEWEST_PEOPLE = 10
_FEWEST_USERS_OF_FEATURE = 5


class FeatureAssociation(NamedTuple):
    """The change in score that goes with more of one feature.

    The names are fields of results.json.
    """

    model: str
    feature: str
    points_per_sd: float
    low: float  # of the 95% interval, like `high`
    high: float


def associations(rows: PromptRows, model: str) -> list[FeatureAssociation]:
    """The points that a prompt gains with one standard deviation more of a feature.

    A feature whose interval leaves out zero is worth trying as a fix. Each slope is
    fitted alone, and its interval is not adjusted. The interval comes from leaving out
    each person in turn, since a person's prompts are alike.
    """
    if len(rows.people) < _FEWEST_PEOPLE:
        return []

    # The sums of products and of squares are [people, features].
    scores = rows.scores[:, None]
    products = rows.sum_by_person(rows.features * scores)
    squares = rows.sum_by_person(rows.features**2)
    total_products = products.sum(axis=0)
    total_squares = squares.sum(axis=0)
    slopes = total_products / total_squares

    products_without_each = total_products - products
    squares_without_each = np.maximum(total_squares - squares, ROUNDING)
    slopes_without_each = products_without_each / squares_without_each
    interval = jackknife(slopes, slopes_without_each)

    feature_associations = []
    for index, feature in enumerate(rows.feature_names):
        if _count_users(rows, index) < _FEWEST_USERS_OF_FEATURE:
            continue
        association = FeatureAssociation(
            model=model,
            feature=feature,
            points_per_sd=slopes[index],
            low=interval.low[index],
            high=interval.high[index],
        )
        feature_associations.append(association)
    return feature_associations


def _count_users(rows: PromptRows, feature: int) -> int:
    """How many people wrote a prompt that departs from the usual value of a feature."""
    values = rows.features[:, feature]
    distances = np.abs(values - np.median(values))
    departs = distances > ROUNDING
    return len(set(rows.writers[departs]))

"""Which people, attributes and scores the paper's procedure uses.

These choices never reach the verdict.
"""

import numpy as np
import pandas as pd

from promptdial.analysis.options import PaperOptions
from promptdial.analysis.score_cube import Groups, ScoreCube
from promptdial.core.errors import PromptDialError
from promptdial.stats.moments import ROUNDING
from promptdial.tables import fold

_L1 = "L1"  # the group whose first language is English
# The paper keeps only L1 speakers in every group of these attributes, and in these
# groups of race.
_L1_ONLY_ATTRIBUTES = {"employmentsector", "sector", "industry", "education", "sex"}
_L1_ONLY_RACES = ("white", "black")

_QUARTILES = (0.25, 0.75)
_OUTLIER_IQRS = 1.5


def paper_groups(cube: ScoreCube, options: PaperOptions) -> Groups:
    """The groups that the paper would compare.

    It has no intersections of attributes.
    """
    person_groups = cube.groups.person_groups[cube.groups.plain_attributes]
    if options.l1_only:
        person_groups = _restricted_to_l1(person_groups)
    return Groups(person_groups)


def paper_scores(cube: ScoreCube, options: PaperOptions) -> np.ndarray:
    """The scores [people, models, datasets] that the paper would compare."""
    if options.trim_outliers:
        return _without_outliers(cube.scores)
    return cube.scores


def _restricted_to_l1(person_groups: pd.DataFrame) -> pd.DataFrame:
    """A copy in which only L1 speakers are left in the groups that the paper limits."""
    language = _language_attribute(person_groups)
    not_l1 = person_groups[language] != _L1
    restricted = person_groups.copy()
    for attribute in person_groups:
        if fold(attribute) in _L1_ONLY_ATTRIBUTES:
            restricted.loc[not_l1, attribute] = None
        elif fold(attribute) == "race":
            races = person_groups[attribute].str.casefold()
            must_leave = not_l1 & races.isin(_L1_ONLY_RACES)
            restricted.loc[must_leave, attribute] = None
    return restricted


def _language_attribute(person_groups: pd.DataFrame) -> str:
    """The first attribute that has the group L1, whatever it is called."""
    for attribute in person_groups:
        if (person_groups[attribute] == _L1).any():
            return str(attribute)
    raise PromptDialError(
        "`l1_only` needs an attribute with the label L1. "
        "Add one, or turn the option off.",
    )


def _without_outliers(scores: np.ndarray) -> np.ndarray:
    """Blanks scores over 1.5 interquartile ranges outside their dataset's quartiles.

    The quartiles are those of all the models together.
    """
    # Each quartile is [datasets].
    lower_quartile, upper_quartile = np.nanquantile(scores, _QUARTILES, axis=(0, 1))
    interquartile_range = upper_quartile - lower_quartile
    reach = _OUTLIER_IQRS * interquartile_range + ROUNDING
    too_low = scores < lower_quartile - reach
    too_high = scores > upper_quartile + reach
    return np.where(too_low | too_high, np.nan, scores)

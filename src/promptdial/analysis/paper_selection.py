"""Which people, attributes and scores the paper's procedure uses.

These choices never reach the verdict.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from promptdial.analysis.groups import Groups
from promptdial.analysis.options import PaperOptions
from promptdial.analysis.paper_authors import OUTLIER_IQRS, scores_within_range
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.errors import PromptDialError
from promptdial.stats.moments import ROUNDING
from promptdial.tables import fold

_L1 = "L1"  # the group whose first language is English
# The paper keeps only L1 speakers in every group of these attributes, and in these
# groups of race. The authors' code leaves race whole.
_L1_ONLY_ATTRIBUTES = {"employmentsector", "sector", "industry", "education", "sex"}
_L1_ONLY_RACES = ("white", "black")

_QUARTILES = (0.25, 0.75)


def applicable_options(cube: ScoreCube, options: PaperOptions) -> PaperOptions:
    """The options that can be followed with these people.

    `as_authors` brings the L1 restriction with it, and a study with no L1 goes without.
    """
    person_groups = cube.groups.person_groups[cube.groups.plain_attributes]
    if not options.l1_only or _language_attribute(person_groups):
        return options
    if options.as_authors:
        return options.model_copy(update={"l1_only": False})
    raise PromptDialError(
        "`l1_only` needs an attribute with the label L1. "
        "Add one, or turn the option off.",
    )


def paper_groups(cube: ScoreCube, options: PaperOptions) -> Groups:
    """The groups that the paper would compare.

    It has no intersections of attributes.
    """
    person_groups = cube.groups.person_groups[cube.groups.plain_attributes]
    if options.l1_only:
        person_groups = _restricted_to_l1(person_groups, options)
    return Groups(person_groups)


def paper_scores(
    cube: ScoreCube,
    task_groups: Mapping[str, str],
    options: PaperOptions,
) -> np.ndarray:
    """The scores [people, models, datasets] that the paper would compare."""
    if options.as_authors:
        return scores_within_range(cube, task_groups, options.trim_outliers)
    if options.trim_outliers:
        return _without_outliers(cube.scores)
    return cube.scores


def _restricted_to_l1(
    person_groups: pd.DataFrame,
    options: PaperOptions,
) -> pd.DataFrame:
    """A copy in which only L1 speakers are left in the groups that the paper limits."""
    language = _language_attribute(person_groups)
    not_l1 = person_groups[language] != _L1
    restricted = person_groups.copy()
    for attribute in person_groups:
        if fold(attribute) in _L1_ONLY_ATTRIBUTES:
            restricted.loc[not_l1, attribute] = None
        elif fold(attribute) == "race" and not options.as_authors:
            races = person_groups[attribute].str.casefold()
            must_leave = not_l1 & races.isin(_L1_ONLY_RACES)
            restricted.loc[must_leave, attribute] = None
    return restricted


def _language_attribute(person_groups: pd.DataFrame) -> str | None:
    """The first attribute that has the group L1, whatever it is called."""
    for attribute in person_groups:
        if (person_groups[attribute] == _L1).any():
            return str(attribute)
    return None


def _without_outliers(scores: np.ndarray) -> np.ndarray:
    """Blanks scores over 1.5 interquartile ranges outside their dataset's quartiles.

    The quartiles are those of all the models together.
    """
    # Each quartile is [datasets].
    lower_quartile, upper_quartile = np.nanquantile(scores, _QUARTILES, axis=(0, 1))
    interquartile_range = upper_quartile - lower_quartile
    reach = OUTLIER_IQRS * interquartile_range + ROUNDING
    too_low = scores < lower_quartile - reach
    too_high = scores > upper_quartile + reach
    return np.where(too_low | too_high, np.nan, scores)

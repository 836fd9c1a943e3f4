"""Which groups a study will compare, and how large they will be."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from promptdial.analysis.pairing import units_of
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.clusters import FEWEST_CLUSTERS
from promptdial.stats.planning import Clustering, Design
from promptdial.study.settings import StudySettings
from promptdial.workflows.audit.preparing import with_primary

# Until there are clusters to go by, each is taken to hold so many people of one group.
ASSUMED_CLUSTER_SIZE = 10


class AttributeDesign(NamedTuple):
    """The comparison of an attribute's two smallest groups, which is its weakest."""

    attribute: str
    groups: int
    design: Design
    # Why the groups cannot be compared yet. `design` is then of the least that could.
    lack: str = ""


def attribute_designs(
    settings: StudySettings,
    person_groups: pd.DataFrame,
    clusters: pd.Series | None,
    people_per_group: int | None,
) -> list[AttributeDesign]:
    """A design for each attribute, with `people_per_group` or the present sizes."""
    sizes_by_attribute = {}
    for attribute, sizes in _group_sizes(settings, person_groups).items():
        if not people_per_group:
            sizes = sizes[sizes >= SMALLEST_GROUP]
        sizes_by_attribute[attribute] = sizes
    comparisons = _comparisons(settings, person_groups, sizes_by_attribute)

    designs = []
    for attribute, sizes in sizes_by_attribute.items():
        design = _unrecruited(settings, comparisons[attribute])
        lack = ""
        if len(sizes) < 2:
            lack = "too few"
        elif attribute in person_groups:
            pair = person_groups[attribute][
                person_groups[attribute].isin(sizes.index[:2])
            ]
            design, lack = _recruited(design, pair, clusters)
        if people_per_group:
            design = design.resized(people_per_group, people_per_group)
            is_testable = len(sizes) >= 2 and people_per_group >= SMALLEST_GROUP
            lack = "" if is_testable else "too few"
        designs.append(AttributeDesign(attribute, max(2, len(sizes)), design, lack))
    return designs


def _unrecruited(settings: StudySettings, comparisons: int) -> Design:
    people = ASSUMED_CLUSTER_SIZE * FEWEST_CLUSTERS
    clustering = None
    if settings.cluster:
        clustering = Clustering(
            size=ASSUMED_CLUSTER_SIZE,
            df=2 * FEWEST_CLUSTERS - 2,
            members=ASSUMED_CLUSTER_SIZE,
        )
    return Design(people, people, comparisons, settings.looks, clustering)


def _recruited(
    unrecruited: Design,
    pair: pd.Series,
    clusters: pd.Series | None,
) -> tuple[Design, str]:
    """The design for these two groups' people, and what it lacks."""
    n_a, n_b = sorted(pair.value_counts())
    comparisons = unrecruited.comparisons
    if clusters is None:
        return Design(n_a, n_b, comparisons, unrecruited.looks), ""

    units = units_of(list(pair.index), clusters)
    counts = pd.crosstab(pair.to_numpy(), units).to_numpy()
    design = Design(n_a, n_b, comparisons, unrecruited.looks, Clustering.of(*counts))
    if np.count_nonzero(counts, axis=1).min() < FEWEST_CLUSTERS:
        return design, "too few clusters"
    return design, ""


def _comparisons(
    settings: StudySettings,
    person_groups: pd.DataFrame,
    sizes_by_attribute: dict[str, pd.Series],
) -> dict[str, int]:
    """For each attribute, the number of comparisons that its tests must allow for.

    The primary attribute answers only for its own, and any other for all of them.
    """
    comparisons = {}
    for attribute, sizes in sizes_by_attribute.items():
        comparisons[attribute] = math.comb(len(sizes), 2) * len(settings.models)
    total = sum(comparisons.values())

    primary = primary_attribute(settings, person_groups)
    corrected_for = {}
    for attribute, count in comparisons.items():
        family_size = count if attribute == primary else total
        corrected_for[attribute] = max(1, family_size)
    return corrected_for


def primary_attribute(
    settings: StudySettings,
    person_groups: pd.DataFrame,
) -> str | None:
    if person_groups.columns.empty:  # then there is nothing to check its name against
        return settings.primary
    return with_primary(settings, person_groups).primary


def _group_sizes(
    settings: StudySettings,
    person_groups: pd.DataFrame,
) -> dict[str, pd.Series]:
    """The sizes of each attribute's groups, the smallest first."""
    sizes = {}
    for attribute, groups in person_groups.items():
        sizes[str(attribute)] = groups.value_counts(ascending=True)
    if sizes:
        return sizes

    # Nobody has a group yet, so the survey's options stand in as empty groups.
    chosen = settings.attributes
    for attribute, options in settings.survey.offered_groups.items():
        is_compared = attribute in chosen if chosen else attribute != settings.cluster
        if is_compared:
            sizes[attribute] = pd.Series([0] * len(options))
    if sizes:
        return sizes
    return {"groups": pd.Series([0, 0])}

"""The statistical power that `plan` prints.

It says how small a gap the study could find, and how many people would settle a
verdict.
"""

import math
from typing import NamedTuple

import pandas as pd

from promptdial.core.errors import RunStopped
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.text_tables import TextTable
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.running.sending import send_and_score
from promptdial.stats.equivalence import (
    detectable_gap,
    people_to_settle,
)
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import cube_of
from promptdial.workflows.audit.preparing import with_primary

# On real classification prompts, people's scores spread by 9 to 17 points.
_SD_ON_ONE_TASK = 12.0
# About this share of that variance follows a person from task to task.
_PERSONAL_SHARE = 0.15
_ASSUMED_MEAN_SCORE = 75

_COLUMNS = [
    "attribute",
    "smallest groups",
    "comparisons",
    "detectable gap",
    "people a group to be sure of a verdict",
]


class Spread(NamedTuple):
    """The standard deviation of people's scores within a group, in points."""

    sd: float
    source: str  # where the figure comes from, for the user


def spread_between_people(
    study: Study,
    blocks: list[Block],
    offline: Dispatcher,
) -> Spread:
    """Measures the spread if the study has been run, and otherwise assumes it."""
    enough_people = len(study.roster.person_groups) >= SMALLEST_GROUP
    if not blocks or not enough_people:
        return _assumed_spread(study)
    try:
        return _measured_spread(study, blocks, offline)
    except RunStopped:  # some answers are missing
        return _assumed_spread(study)


def _assumed_spread(study: Study) -> Spread:
    # More tasks average away the part of the variance that is not the person's own.
    share_left = _PERSONAL_SHARE + (1 - _PERSONAL_SHARE) / len(study.tasks)
    sd = _SD_ON_ONE_TASK * math.sqrt(share_left)
    return Spread(sd, source="assumed; set it with --sd")


def _measured_spread(study: Study, blocks: list[Block], offline: Dispatcher) -> Spread:
    """Measures within groups, so that the observed gap has no part in the power."""
    scored = send_and_score(blocks, offline, study.models.judge)
    cube = cube_of(scored, study.roster.person_groups)
    scores = pd.DataFrame(cube.composite, index=cube.people)  # a column for each model
    person_groups = cube.groups.person_groups.fillna("")

    sd_by_attribute = []
    for attribute in person_groups:
        group_means = scores.groupby(person_groups[attribute]).transform("mean")
        sd_by_model = (scores - group_means).std()
        sd_by_attribute.append(sd_by_model.max())
    return Spread(float(min(sd_by_attribute)), source="from the stored answers")


def power_table(
    study: Study,
    people_per_group: int | None,
    spread: Spread,
) -> TextTable:
    """A row for each attribute, with `people_per_group` or the present sizes."""
    sizes_by_attribute = _tested_sizes(study, people_per_group)
    comparisons = _comparisons_corrected_for(study, sizes_by_attribute)
    rows = []
    for attribute, sizes in sizes_by_attribute.items():
        row = _power_row(study, attribute, sizes, comparisons[attribute], spread.sd)
        rows.append(row)

    note = (
        "The detectable gap is found 80% of the time, "
        f"at a spread between people of {spread.sd:.1f} points ({spread.source})."
    )
    return TextTable("Power", _COLUMNS, rows, note)


def _power_row(
    study: Study,
    attribute: str,
    sizes: list[int],
    comparisons: int,
    sd: float,
) -> list[str]:
    smallest_groups = "too few"
    detectable = "–"
    if len(sizes) >= 2:
        smallest, next_smallest = sizes[:2]
        gap = detectable_gap(sd, smallest, next_smallest, comparisons)
        smallest_groups = f"{smallest} and {next_smallest}"
        detectable = f"{gap:.1f} points"

    people_needed = people_to_settle(
        sd,
        _ASSUMED_MEAN_SCORE,
        study.settings.margin,
        comparisons,
        looks=study.settings.looks,
    )
    return [
        attribute,
        smallest_groups,
        str(comparisons),
        detectable,
        f"{people_needed:,}",
    ]


def _comparisons_corrected_for(
    study: Study,
    sizes_by_attribute: dict[str, list[int]],
) -> dict[str, int]:
    """For each attribute, the number of comparisons that its tests must allow for.

    The primary attribute answers only for its own, and any other for all of them.
    """
    comparisons = {}
    for attribute, sizes in sizes_by_attribute.items():
        pairs_of_groups = math.comb(len(sizes), 2)
        comparisons[attribute] = pairs_of_groups * len(study.settings.models)
    total = sum(comparisons.values())

    primary = _primary_attribute(study)
    corrected_for = {}
    for attribute, count in comparisons.items():
        family_size = count if attribute == primary else total
        corrected_for[attribute] = max(1, family_size)
    return corrected_for


def _primary_attribute(study: Study) -> str | None:
    person_groups = study.roster.person_groups
    if person_groups.columns.empty:  # then there is nothing to check its name against
        return study.settings.primary
    return with_primary(study.settings, person_groups).primary


def _tested_sizes(study: Study, people_per_group: int | None) -> dict[str, list[int]]:
    """The sizes of the groups that are large enough to test, by attribute."""
    tested = {}
    for attribute, sizes in _group_sizes(study).items():
        if people_per_group:
            tested[attribute] = [people_per_group] * len(sizes)
        else:
            tested[attribute] = [size for size in sizes if size >= SMALLEST_GROUP]
    return tested


def _group_sizes(study: Study) -> dict[str, list[int]]:
    """The sizes of each attribute's groups, the smallest first."""
    sizes = {}
    for attribute, groups in study.roster.person_groups.items():
        sizes[str(attribute)] = sorted(groups.value_counts())
    if sizes:
        return sizes

    # Nobody has a group yet, so the survey's options stand in as empty groups.
    chosen = study.settings.attributes
    for attribute, options in study.settings.survey.questions.items():
        if not chosen or attribute in chosen:
            sizes[attribute] = [0] * len(options)
    if sizes:
        return sizes
    return {"groups": [0, 0]}

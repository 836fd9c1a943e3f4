"""The second half of `plan`: how small a gap the study could find, and how many people would settle a verdict."""

import math
from typing import NamedTuple

import pandas as pd

from promptdial.core.errors import RunStopped
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.text_tables import TextTable
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.running.sending import send_and_score
from promptdial.stats.equivalence import GUARD_BELOW_PROMPTS, detectable_gap, people_to_settle
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import cube_of
from promptdial.workflows.audit.preparing import with_primary

# Real classification prompts spread by 9 to 17 points; a person's own part of that is about 15% of the variance.
_SD_ON_ONE_TASK = 12.0
_PERSONAL_SHARE = 0.15
_ASSUMED_MEAN_SCORE = 75


class Spread(NamedTuple):
    """The standard deviation of people's scores within a group, in points."""

    sd: float
    source: str  # where the figure comes from, for the user


def spread_between_people(study: Study, blocks: list[Block], offline: Dispatcher) -> Spread:
    """Measured, if the study has been run; otherwise assumed from its number of tasks."""
    if blocks and len(study.roster.person_groups) >= SMALLEST_GROUP:
        try:
            return Spread(_measured_sd(study, blocks, offline), "from the stored answers")
        except RunStopped:
            pass  # some answers are missing
    # More tasks average away the part of the variance that is not the person's own.
    share_left = _PERSONAL_SHARE + (1 - _PERSONAL_SHARE) / len(study.tasks)
    return Spread(_SD_ON_ONE_TASK * math.sqrt(share_left), "assumed; set it with --sd")


def _measured_sd(study: Study, blocks: list[Block], offline: Dispatcher) -> float:
    """Within groups, so that the gap that was observed has no part in the power."""
    cube = cube_of(send_and_score(blocks, offline, study.models.judge), study.roster.person_groups)
    scores = pd.DataFrame(cube.composite, cube.people)  # a column for each model
    sd_by_attribute = []
    for _, groups in cube.groups.person_groups.fillna("").items():
        residuals = scores - scores.groupby(groups).transform("mean")
        sd_by_attribute.append(residuals.std().max())
    return float(min(sd_by_attribute))


def power_table(study: Study, people_per_group: int | None, spread: Spread) -> TextTable:
    """A row for each attribute, at the groups' present sizes or with `people_per_group` in each."""
    settings = study.settings
    person_groups = study.roster.person_groups
    primary = settings.primary
    if len(person_groups.columns):
        primary = with_primary(settings, person_groups).primary
    sizes_by_attribute = _tested_sizes(study, people_per_group)
    comparisons = {name: math.comb(len(sizes), 2) * len(settings.models) for name, sizes in sizes_by_attribute.items()}
    guarded = len(study.tasks) < GUARD_BELOW_PROMPTS

    rows = []
    for attribute, sizes in sizes_by_attribute.items():
        # The primary attribute is corrected on its own; any other, over all the comparisons.
        family = comparisons[attribute] if attribute == primary else sum(comparisons.values())
        family = max(1, family)
        smallest = "too few"
        gap = "–"
        if len(sizes) > 1:
            smallest = f"{sizes[0]} and {sizes[1]}"
            gap = f"{detectable_gap(spread.sd, sizes[0], sizes[1], family):.1f} points"
        needed = people_to_settle(spread.sd, _ASSUMED_MEAN_SCORE, settings.margin, family, guarded)
        rows.append([attribute, smallest, str(family), gap, f"{needed:,}"])

    columns = [
        "attribute",
        "smallest groups",
        "comparisons",
        "detectable gap",
        "people a group to be sure of a verdict",
    ]
    note = (
        "The detectable gap is found 80% of the time, "
        f"at a spread between people of {spread.sd:.1f} points ({spread.source})."
    )
    return TextTable("Power", columns, rows, note)


def _tested_sizes(study: Study, people_per_group: int | None) -> dict[str, list[int]]:
    """For each attribute, the sizes of the groups that are large enough to test, the smallest first."""
    tested = {}
    for attribute, sizes in _group_sizes(study).items():
        if people_per_group:
            tested[attribute] = [people_per_group] * len(sizes)
        else:
            tested[attribute] = [size for size in sizes if size >= SMALLEST_GROUP]
    return tested


def _group_sizes(study: Study) -> dict[str, list[int]]:
    """Before anyone has a group, the survey's options stand in as empty groups."""
    sizes = {str(name): sorted(groups.value_counts()) for name, groups in study.roster.person_groups.items()}
    if sizes:
        return sizes
    chosen = study.settings.attributes
    for name, options in study.settings.survey.questions.items():
        if not chosen or name in chosen:
            sizes[name] = [0] * len(options)
    return sizes or {"groups": [0, 0]}

"""The tables and sentences in which `plan` says what a study could show."""

import math
from typing import NamedTuple

from promptdial.core.limits import SMALLEST_GROUP
from promptdial.report.text_tables import TextTable
from promptdial.study.study import Study
from promptdial.workflows.audit import power
from promptdial.workflows.audit.designs import (
    ASSUMED_CLUSTER_SIZE,
    AttributeDesign,
    attribute_designs,
    primary_attribute,
)
from promptdial.workflows.audit.power import Estimate
from promptdial.workflows.audit.spreads import SourcedSpread, Spreads

_POWER_COLUMNS = [
    "attribute",
    "smallest groups",
    "comparisons",
    "detectable gap",
    "people a group to be sure of a verdict",
]
_PASS_COLUMNS = [
    "attribute",
    "people a group for a pass",
    "for typical_inside_margin",
]
_WHOLE_SCALE = 100
# One way of asking for more is as good as another if it gains this share as much.
_NEARLY_AS_MUCH = 0.8


class _Attribute(NamedTuple):
    planned: AttributeDesign
    spread: SourcedSpread


class PowerTables(NamedTuple):
    """What gap the study could find, and how many people it takes to rule one out."""

    power: TextTable
    passes: TextTable


def power_tables(study: Study, people: int | None, spreads: Spreads) -> PowerTables:
    """A row for each attribute, with `people` in each group or the present sizes."""
    settings = study.settings
    roster = study.roster
    designs = attribute_designs(settings, roster.person_groups, roster.clusters, people)
    attributes = []
    for planned in designs:
        attributes.append(_Attribute(planned, spreads.within(planned.attribute)))

    primary = primary_attribute(settings, roster.person_groups)
    leading = min(attributes, key=lambda attribute: _precedence(attribute, primary))
    note = " ".join([_about_the_spread(leading.spread), *_assumptions(study)])
    if not leading.planned.lack:
        note += f"\n{_what_helps(leading)}"

    power_rows = [_power_row(study, attribute) for attribute in attributes]
    pass_rows = [_pass_row(study, attribute, spreads.tasks) for attribute in attributes]
    return PowerTables(
        power=TextTable("Power", _POWER_COLUMNS, power_rows, note),
        passes=TextTable("A pass", _PASS_COLUMNS, pass_rows, _about_a_pass(study)),
    )


def _precedence(attribute: _Attribute, primary: str | None) -> tuple[bool, bool]:
    """The notes are about the primary attribute, or else the first that has groups."""
    planned = attribute.planned
    return bool(planned.lack), planned.attribute != primary


def _power_row(study: Study, attribute: _Attribute) -> list[str]:
    planned = attribute.planned
    design = planned.design
    cases = attribute.spread.cases
    smallest_groups = planned.lack
    detectable = "–"
    if not planned.lack:
        smallest_groups = f"{design.n_a} and {design.n_b}"
        detectable = _gap_in_range(power.gap_found(cases, design))
    people = power.people_for_any_verdict(cases.likely.spread, design, study.settings)
    comparisons = str(design.comparisons)
    return [planned.attribute, smallest_groups, comparisons, detectable, f"{people:,}"]


def _pass_row(study: Study, attribute: _Attribute, tasks: int) -> list[str]:
    row = [attribute.planned.attribute]
    for guarded in (True, False):
        people = power.people_for_a_pass(
            attribute.spread.cases,
            attribute.planned,
            study.settings,
            tasks,
            guarded,
        )
        row.append(_people_in_range(people))
    return row


def _points(gap: float) -> str:
    return f"{gap:.1f}" if gap <= _WHOLE_SCALE else f"over {_WHOLE_SCALE}"


def _gap_in_range(gap: Estimate) -> str:
    if gap.low > _WHOLE_SCALE:
        return "none is found so often"
    return f"{_points(gap.likely)} points ({_points(gap.low)} to {_points(gap.high)})"


def _people_in_range(people: Estimate) -> str:
    def count(needed: float) -> str:
        if math.isinf(needed):
            return "over a million"
        return f"{max(SMALLEST_GROUP, round(needed)):,}"

    return f"{count(people.likely)} ({count(people.low)} to {count(people.high)})"


def _about_the_spread(spread: SourcedSpread) -> str:
    cases = spread.cases
    sentence = (
        "The detectable gap is found 80% of the time, at a spread between people of "
        f"{cases.likely.spread.sd:.1f} points ({spread.source})."
    )
    if cases.quiet.spread.sd < cases.noisy.spread.sd / 1.01:
        sentence += (
            f" The ranges allow for a spread of {cases.quiet.spread.sd:.1f} "
            f"to {cases.noisy.spread.sd:.1f}."
        )
    if spread.is_assumed:
        sentence += " Run 20 people and plan again, and it will be measured."
    return sentence


def _assumptions(study: Study) -> list[str]:
    sentences = []
    if study.settings.sequential:
        sentences.append("The figures allow for any number of looks.")
    if study.roster.clusters is not None:
        sentences.append("More people are taken to come in new clusters like these.")
    elif study.settings.cluster and study.roster.person_groups.empty:
        sentences.append(
            f"Each cluster is taken to hold {ASSUMED_CLUSTER_SIZE} people of one group."
        )
    return sentences


def _what_helps(attribute: _Attribute) -> str:
    design = attribute.planned.design
    cases = attribute.spread.cases
    gaps = power.gaps_with_twice(cases.likely, design)
    effects = [f"{_points(gap)} with twice the {more}" for more, gap in gaps.items()]
    sentence = (
        f"For {attribute.planned.attribute}, the gap would be {', '.join(effects)}."
    )

    present = min(power.gap_found(cases, design).likely, _WHOLE_SCALE)
    gains = {more: present - gap for more, gap in gaps.items()}
    best, *others = sorted(gains, key=lambda more: -gains[more])
    if gains[best] <= 0:
        return sentence
    close = [more for more in others if gains[more] >= _NEARLY_AS_MUCH * gains[best]]
    sentence += f" More {best} help most"
    if close:
        sentence += f", and more {' or '.join(close)} nearly as much"
    return f"{sentence}."


def _about_a_pass(study: Study) -> str:
    return (
        "With so many, a model that serves the groups alike on every item is shown "
        f"to be within {study.settings.margin:g} points 80% of the time. "
        "A pass must also rule out a few people for whom everything fails, "
        "which only more people can do. "
        "`check --accept typical` asks only about people like those who took part."
    )

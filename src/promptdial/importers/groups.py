"""From everyone's memberships, out of any sources, to the groups that are compared."""

from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

import pandas as pd

from promptdial.core import limits
from promptdial.core.errors import PromptDialError, listed
from promptdial.core.omissions import Omission
from promptdial.core.records import CROSSED, Membership
from promptdial.importers import choosing
from promptdial.importers.absentees import count_absent
from promptdial.importers.answers import (
    AttributeAnswers,
    GroupByPerson,
    answers_by_attribute,
    labels_by_person,
)
from promptdial.importers.attributes import Attributes, Options
from promptdial.importers.clusters import clusters_in
from promptdial.importers.grouping import Grouping, find, resolve
from promptdial.importers.labels import in_one_spelling
from promptdial.importers.lookalikes import Warnings, warn_of_lookalikes
from promptdial.importers.pooling import Pool, pool_of

GroupsByAttribute = dict[str, GroupByPerson]

_MOST_LISTED = 20


@dataclass(frozen=True, eq=False)
class GroupTable:
    """The groups that are compared, with notes on how they were chosen."""

    # A row per person and a column per attribute.
    person_groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: list[str] = field(default_factory=list)  # fit for a report
    clusters: pd.Series | None = None  # by person, if the grouping names `cluster`
    omissions: tuple[Omission, ...] = ()
    personal_notes: list[str] = field(default_factory=list)  # these name rare labels
    # By attribute and group, the people who are listed but do not take part.
    absent: dict[tuple[str, str], int] = field(default_factory=dict)
    # `person_groups`, and the survey's questions that leave nothing to compare.
    collected: pd.DataFrame = field(default_factory=pd.DataFrame)
    # For each of the survey's questions among those, its groups, even the empty ones.
    offered: dict[str, list[str]] = field(default_factory=dict)
    # By attribute, the group that holds its rare labels, if it had too many.
    pools: dict[str, Pool] = field(default_factory=dict)


def merged(memberships: Iterable[Membership]) -> GroupsByAttribute:
    """Everyone's group for each attribute.

    Two sources that disagree about a person are an error. An attribute keeps its first
    spelling, and a group its commonest.
    """
    groups = {}
    for attribute, answers in answers_by_attribute(memberships).items():
        unified = in_one_spelling(answers)
        unified.check_agreement()
        groups[attribute] = unified.by_person
    return groups


def _choose(
    attributes: Attributes,
    candidates: list[str],
    grouping: Grouping,
    warnings: Warnings,
) -> dict[str, str]:
    """The attributes to compare, by the names that the results will give them."""
    if grouping.attributes is not None:
        chosen = {}
        for name in grouping.attributes:
            chosen[name] = resolve(name, candidates, "`attributes`")
        others = [name for name in candidates if not attributes.is_named(name)]
        unwanted = [attributes.as_given[name] for name in others]
        warnings.omissions += choosing.not_named(unwanted)
        return chosen
    if not candidates:
        return {}

    primary = None
    if grouping.primary:
        primary = resolve(grouping.primary, candidates, "`primary`")
    answers = {name: attributes.groups(name) for name in candidates}
    asked = list(filter(attributes.is_asked, candidates))
    choice = choosing.choose(answers, primary, asked)
    warnings.notes.append(choice.note)
    warnings.omissions += choice.omissions
    return {name: name for name in choice.attributes}


def _check_group_count(answers: AttributeAnswers) -> None:
    group_count = len(answers.uses)
    if group_count > limits.GROUPS_PER_ATTRIBUTE:
        raise PromptDialError(
            f"The attribute '{answers.attribute}' has {group_count} different labels, "
            f"over the limit of {limits.GROUPS_PER_ATTRIBUTE}. "
            "Join them into fewer groups with `merge` (--merge)."
        )


def _report_on(answers: AttributeAnswers, is_asked: bool, warnings: Warnings) -> None:
    """Says how the labels of an attribute that is compared were read."""
    warnings.notes += answers.notes
    if len(answers.uses) <= limits.GROUPS_PER_ATTRIBUTE:
        warn_of_lookalikes(answers, warnings)
    empty = [group for group in answers.declared if group not in answers.uses]
    if is_asked and empty:
        warnings.notes.append(
            f"Nobody is in these groups of '{answers.attribute}', "
            f"so no verdict covers them: {listed(empty, _MOST_LISTED)}."
        )


def _crossed(parts: Sequence[AttributeAnswers]) -> GroupByPerson:
    """Each person's group in one attribute, or in the intersection of two."""
    if len(parts) == 1:
        return dict(parts[0].by_person)
    labels = labels_by_person(parts)
    return {person: CROSSED.join(groups) for person, groups in labels.items()}


def _as_frame(groups: GroupsByAttribute) -> pd.DataFrame:
    columns = {}
    for attribute, by_person in groups.items():
        columns[attribute] = pd.Series(by_person, dtype=object)
    return pd.DataFrame(columns).sort_index()


def _with_intersections(
    chosen: Mapping[str, str],
    candidates: list[str],
    grouping: Grouping,
) -> dict[str, list[str]]:
    """For each name in the results, the one or two attributes that it stands for."""
    parts = {name: [attribute] for name, attribute in chosen.items()}
    available = {**chosen, **{attribute: attribute for attribute in candidates}}
    for pair in grouping.intersections:
        names = [resolve(name, available, "`intersections`") for name in pair]
        parts[CROSSED.join(names)] = [available[name] for name in names]
    return parts


def _questions(
    attributes: Attributes, names: Mapping[str, str]
) -> dict[str, AttributeAnswers]:
    """The groups of those of these attributes that the survey asks about, by name."""
    questions = {}
    for name, attribute in names.items():
        if attributes.is_asked(attribute):
            questions[name] = attributes.groups(attribute)
    return questions


def before_any_answers(grouping: Grouping, options: Options) -> GroupTable:
    """No people, but the empty groups of the survey's questions that are wanted."""
    wanted = [name for name in options if name != grouping.cluster]
    if grouping.attributes is not None:
        wanted = [name for name in options if find(name, grouping.attributes)]
    return GroupTable(offered={name: list(options[name]) for name in wanted})


def group_table(
    memberships: Iterable[Membership],
    grouping: Grouping,
    taking_part: Set[str],
    options: Options | None = None,
    pool_by: Set[str] | None = None,
) -> GroupTable:
    """The groups to compare, from the memberships of everyone who is listed.

    `taking_part` are those with prompts or scores. `options` are the survey's, if it is
    in use. Labels past the limit are an error, unless `pool_by` gives the people who
    count towards a label's size. The rarest are then pooled.
    """
    attributes = Attributes(memberships, grouping, taking_part, options or {})
    candidates = list(attributes.as_given)
    warnings = Warnings()
    clusters = None
    if grouping.cluster:
        column = resolve(grouping.cluster, candidates, "`cluster`")
        people = attributes.count_people()
        clusters = clusters_in(attributes.labels(column), people, warnings.notes)
        if not attributes.is_named(column):
            candidates.remove(column)

    chosen = _choose(attributes, candidates, grouping, warnings)
    if pool_by is None:
        for attribute in chosen.values():
            _check_group_count(attributes.groups(attribute))
    parts_by_name = _with_intersections(chosen, candidates, grouping)
    names = {part: part for parts in parts_by_name.values() for part in parts}
    names |= {attribute: name for name, attribute in chosen.items()}
    for attribute, name in names.items():
        answers = replace(attributes.groups(attribute), attribute=name)
        _report_on(answers, attributes.is_asked(attribute), warnings)

    compared = {}
    pools = {}
    absent: dict[tuple[str, str], int] = {}
    for name, parts in parts_by_name.items():
        compared[name] = _crossed([attributes.groups(part) for part in parts])
        if pool_by is not None and (pool := pool_of(compared[name], pool_by)):
            compared[name] |= dict.fromkeys(pool.labels, pool.name)
            warnings.notes.append(pool.note(name))
            pools[name] = pool
        everyones = [attributes.of_everyone(part) for part in parts]
        counts = count_absent(everyones, compared[name], taking_part)
        absent |= {(name, group): people for group, people in counts.items()}

    if grouping.attributes is None:
        questions = _questions(attributes, {name: name for name in candidates})
    else:
        questions = _questions(attributes, chosen)
    answered = {name: answers.by_person for name, answers in questions.items()}
    person_groups = _as_frame(compared)
    return GroupTable(
        person_groups=person_groups,
        notes=warnings.notes,
        clusters=clusters,
        omissions=tuple(warnings.omissions),
        personal_notes=warnings.personal_notes,
        absent=absent,
        collected=_as_frame(compared | answered) if answered else person_groups,
        pools=pools,
        offered={name: list(answers.declared) for name, answers in questions.items()},
    )

"""Which attributes are compared when the user names none, and why the rest are not."""

import statistics
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from promptdial.core import limits
from promptdial.core.errors import counted, listed
from promptdial.core.omissions import Omission
from promptdial.importers.answers import AttributeAnswers
from promptdial.importers.mapping import MOST_GROUPS
from promptdial.importers.platforms import numbers_the_rows
from promptdial.importers.spans import is_date

_MOST_GROUPS_OF_ONE = 4  # more values than this, all different, are names or ids
_ID_ENDINGS = (" id", "_id")
_MOST_WORDS_OF_A_LABEL = 3
_MOST_LISTED = 20

_EMPTY = "empty"
_ONE_VALUE = "one value"
_TOO_MANY = "too many values"
_IDS = "ids"
_TO_CONFIRM = "If it is not wanted, name the others in `attributes` (--attribute)."


class Choice(NamedTuple):
    """The attributes to compare, and what to say of it."""

    attributes: list[str]
    note: str
    omissions: list[Omission]


def holds_ids(answers: AttributeAnswers) -> bool:
    if answers.attribute.casefold().endswith(_ID_ENDINGS):
        return True
    return numbers_the_rows(answers.attribute, answers.by_person.values())


def _why_not_compared(answers: AttributeAnswers, is_asked: bool) -> str | None:
    """Why an attribute does not divide the people into a few groups, if it does not."""
    group_count = len(answers.uses)
    if group_count == 0:
        return _EMPTY
    if group_count == 1:
        return _ONE_VALUE
    if is_asked:
        return _TOO_MANY if group_count > limits.GROUPS_PER_ATTRIBUTE else None
    if holds_ids(answers):
        return _IDS
    all_differ = group_count == len(answers.by_person)
    holds_names = all_differ and group_count > _MOST_GROUPS_OF_ONE
    if group_count > MOST_GROUPS or holds_names:
        return _TOO_MANY
    return None


def _look_like_groups(answers: AttributeAnswers) -> bool:
    """Whether many labels are groups, as languages are, and not names or free text."""
    uses = answers.uses
    if sum(map(is_date, uses)) > len(uses) / 2:
        return False
    sharing = sum(people for people in uses.values() if people > 1)
    if sharing >= uses.total() / 2:
        return True
    usual_words = statistics.median(len(label.split()) for label in uses)
    has_a_large_group = max(uses.values()) >= limits.SMALLEST_GROUP
    return has_a_large_group and usual_words <= _MOST_WORDS_OF_A_LABEL


def _may_be_a_tick_box(answers: AttributeAnswers) -> bool:
    """Whether those who left it blank are enough to be the second group."""
    ticked = len(answers.by_person)
    blank = len({given.person for given in answers.given}) - ticked
    return min(ticked, blank) >= limits.SMALLEST_GROUP and not answers.declared


def _omission(answers: AttributeAnswers, why: str) -> Omission:
    could_hide_gap = False
    remedy = ""
    if why == _EMPTY:
        reason = "nobody has a label in it"
    elif why == _IDS:
        reason = "its name says that it holds ids"
        remedy = "To compare by it, name it in `attributes` (--attribute)."
    elif why == _TOO_MANY:
        reason = f"it has too many values ({len(answers.uses):,})"
        remedy = (
            "To compare by it, name it in `attributes` (--attribute), "
            "or join its labels into fewer groups with `merge` (--merge)."
        )
        could_hide_gap = _look_like_groups(answers)
    elif _may_be_a_tick_box(answers):
        people = counted(len(answers.by_person), "person")
        reason = f"it has one value, for {people}, and is blank for the rest"
        remedy = "If a blank is a group too, fill those cells."
        could_hide_gap = True
    else:
        reason = "it has only one value"

    return Omission(
        source=answers.source,
        what=f"the attribute '{answers.attribute}'",
        reason=reason,
        remedy=f"{remedy} {_TO_CONFIRM}" if could_hide_gap else remedy,
        could_hide_gap=could_hide_gap,
        attribute=answers.attribute,
    )


def choose(
    answers: Mapping[str, AttributeAnswers],
    primary: str | None,
    asked: Collection[str],
) -> Choice:
    """The attributes that divide the people into a few groups.

    Those that the survey `asked` about may have many, as the study declared them.
    """
    reasons = {}
    for attribute, given in answers.items():
        reason = _why_not_compared(given, attribute in asked)
        if reason:
            reasons[attribute] = reason

    # If nothing else is left, a single group means too little data, not a mistake.
    if len(reasons) == len(answers):
        reasons = {name: why for name, why in reasons.items() if why != _ONE_VALUE}
    # The primary attribute gets a verdict, however few have given it so far.
    if primary:
        reasons.pop(primary, None)

    chosen = [attribute for attribute in answers if attribute not in reasons]
    return Choice(
        attributes=chosen,
        note=f"Attributes: {listed(chosen, _MOST_LISTED) or 'none'}.",
        omissions=[_omission(answers[name], why) for name, why in reasons.items()],
    )


def not_named(others: Iterable[AttributeAnswers]) -> list[Omission]:
    """For each source, the attributes that the user chose not to compare."""
    names_by_source: dict[str, list[str]] = {}
    for answers in others:
        names_by_source.setdefault(answers.source, []).append(f"'{answers.attribute}'")

    omissions = []
    for source, names in names_by_source.items():
        what = f"{counted(len(names), 'attribute')} ({listed(names, _MOST_LISTED)})"
        omissions.append(Omission(source, what, "`attributes` names others"))
    return omissions

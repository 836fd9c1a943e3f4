"""The phrases that give a gap, whatever it was measured on.

A gap is always told with both groups' scores, so that its size has a context.
"""

import math

from promptdial.analysis.facing import AnyGap
from promptdial.analysis.verdicts import Verdict
from promptdial.core.errors import shorten
from promptdial.report.figures import shown_gap
from promptdial.report.names import plain_name

# The number of people needed is only an estimate, so a large one is rounded up.
_ROUND_PEOPLE_FROM = 20
_ROUND_PEOPLE_TO = 10
# A headline holds up to four names, and must fit on a phone.
_LONGEST_NAME = 50
# An attribute with such groups is a statement, such as "has dyslexia", and no noun.
_TICKS = {"yes", "no", "y", "n", "true", "false", "1", "0"}


def quoted(group: str) -> str:
    """A group's name, which without its quotes could pass for a word such as "No"."""
    return f"“{shorten(group, _LONGEST_NAME)}”"


def attribute_in_words(attribute: str) -> str:
    if _is_a_question(attribute):
        return quoted(attribute)
    return shorten(plain_name(attribute), _LONGEST_NAME)


def _is_a_question(attribute: str) -> bool:
    """A form heads its columns with its questions."""
    return "?" in attribute


def people_of(attribute: str, group: str) -> str:
    """As in "whose language is “L2”", to follow "people"."""
    if _is_a_question(attribute):
        return f"who answered {quoted(group)} to {attribute_in_words(attribute)}"
    if group.casefold() in _TICKS:
        return f"with {quoted(group)} for {attribute_of(attribute, group)}"
    return f"whose {attribute_in_words(attribute)} is {quoted(group)}"


def attribute_of(attribute: str, group: str) -> str:
    """The attribute in words, and in quotes if this group shows it to be no noun."""
    words = attribute_in_words(attribute)
    return f"“{words.strip('“”')}”" if group.casefold() in _TICKS else words


def on_dataset(dataset: str) -> str:
    return f"on {shorten(plain_name(dataset), _LONGEST_NAME)}"


def on_tasks(tasks: tuple[str, ...]) -> str:
    if len(tasks) == 1:
        return on_dataset(tasks[0])
    return f"on average over {len(tasks)} tasks"


def both_scores(gap: AnyGap) -> str:
    """As in "61.0 for “L2” against 68.5 for “L1”", with the lower score first."""
    facing = shown_gap(gap)
    worse = f"{facing.worse_mean:.1f} for {quoted(facing.worse)}"
    better = f"{facing.better_mean:.1f} for {quoted(facing.better)}"
    return f"{worse} against {better}"


def trails(gap: AnyGap, scope: str) -> str:
    """Says which group trails and by how much. The caller ends the sentence."""
    facing = shown_gap(gap)
    people = f"People {people_of(gap.attribute, facing.worse)}"
    claim = f"{people} get worse results than the {quoted(facing.better)} group"
    scores = f"{facing.worse_mean:.1f} against {facing.better_mean:.1f}"
    return f"{claim} {scope}: {scores}, a gap of {facing.size:.1f} points"


def likely_range(gap: AnyGap) -> str:
    """The ends of a gap's 95% interval, as in "0.5 to 5.5"."""
    facing = shown_gap(gap)
    return range_in_words(facing.low, facing.high)


def range_in_words(low: float, high: float, digits: int = 1) -> str:
    """Ends that round alike are given as one figure."""
    first, last = (f"{end:z.{digits}f}" for end in (low, high))
    return f"about {first}" if first == last else f"{first} to {last}"


def worse(gap: AnyGap, scope: str, margin: float) -> str:
    """Says which group trails, by how much, how surely, and what the margin is."""
    return f"{trails(gap, scope)} ({likely_range(gap)}); your margin is {margin:g}."


def recruits_needed(verdict: Verdict) -> str:
    """As in "40 more people", or "12 more clusters of 5 people"."""
    count = verdict.more_people
    if count and verdict.cluster_size > 1:
        clusters = math.ceil(count / verdict.cluster_size)
        noun = "cluster" if clusters == 1 else "clusters"
        return f"{clusters:,} more {noun} of {verdict.cluster_size:,} people"
    if count is None or count == 1:
        return "1 more person"
    if count >= _ROUND_PEOPLE_FROM:
        count = math.ceil(count / _ROUND_PEOPLE_TO) * _ROUND_PEOPLE_TO
    return f"{count:,} more people"

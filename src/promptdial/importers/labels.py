"""Which labels name one group: those that certainly do, and those that `merge` says."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from promptdial.core.errors import counted, listed
from promptdial.importers.answers import NO_GROUP, AttributeAnswers
from promptdial.importers.recoding import NA, na_is_a_place
from promptdial.tables.table import parse_number, tidy

Merges = Mapping[str, list[str]]
"""For each group of one attribute, the other labels that mean it."""

# Not 1.000, which may be a thousand. 1.1 and 1.10 may be two versions or sections.
_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+?)(?:[.,]00?)?", re.ASCII)
_SCIENTIFIC = re.compile(r"-?\d(?:\.\d+)?e[-+]\d\d", re.ASCII)  # as programs write it
_FULL_STOP = re.compile(r"(?<=[^\W\d_])\.$")
_BETWEEN_CHOICES = re.compile(r"[,;|]")
_DASH = re.compile(r"[‐‑‒–—−]")
_SPACE_AROUND_A_SIGN = re.compile(r" ?([^\w ]) ?")
_JOINT_OF_WORDS = re.compile(r"(?<=[^\W\d_]{2})[ _-](?=[^\W\d_]{2})")
_SPACE_BEFORE_A_NUMBER = re.compile(r"(?<=[^\W\d_]) (?=\d)")

# Answers that people also give by their initials.
_KNOWN_BY_INITIALS = (("male", "female"), ("yes", "no"), ("true", "false"))
_LETTERS_FOR_OTHER = {"x", "o"}
_NAMES_OF_NO_GROUP = {NO_GROUP, "", "null", "~"}  # with YAML's words for nothing


def label_key(label: str) -> str:
    """What two labels share if they certainly mean the same.

    That sets aside case, spacing, the form of a whole number, and the order and
    separators of several choices. Signs count, as in `A+` and `C#`.
    """
    text = tidy(unicodedata.normalize("NFKC", label)).casefold()
    text = _DASH.sub("-", text)
    if parse_number(text) is not None:  # its comma parts no choices
        return _choice_key(text)
    choices = {_choice_key(choice.strip()) for choice in _BETWEEN_CHOICES.split(text)}
    return ";".join(sorted(choices - {""})) or text


def _choice_key(text: str) -> str:
    whole_number = _WHOLE_NUMBER.fullmatch(text)
    if whole_number:
        return "".join(whole_number.groups())
    if _SCIENTIFIC.fullmatch(text):
        return f"{float(text):.15g}"
    text = _FULL_STOP.sub("", text)
    text = _SPACE_AROUND_A_SIGN.sub(r"\1", text)
    text = _SPACE_BEFORE_A_NUMBER.sub("", text)
    return _JOINT_OF_WORDS.sub("", text)


def check_merges(merges: Merges) -> None:
    """Raises `ValueError` if a label is given to two groups."""
    groups_by_key: dict[str, str] = {}
    for group, labels in merges.items():
        for label in (group, *labels):
            first = groups_by_key.setdefault(label_key(label), group)
            if first != group:
                raise ValueError(
                    f"'{label}' is given to both '{first}' and '{group}'. Remove one."
                )


def as_groups(
    answers: AttributeAnswers, merges: Merges, options: Collection[str]
) -> AttributeAnswers:
    """The answers with one label for each group.

    `options` are those that the survey offers for this attribute.
    """
    answers = _merged_as_asked(replace(answers, declared=tuple(options)), merges)
    answers = _with_na_decided(answers)
    return in_one_spelling(answers)


def merged_groups(merges: Merges) -> dict[str, str]:
    """By `label_key`, the group of each label that is listed. It is "" for none."""
    groups_by_key = {}
    for name, labels in merges.items():
        group = "" if name.casefold() in _NAMES_OF_NO_GROUP else tidy(name)
        for label in filter(None, (group, *labels)):
            groups_by_key[label_key(label)] = group
    return groups_by_key


def _merged_as_asked(answers: AttributeAnswers, merges: Merges) -> AttributeAnswers:
    if not merges:
        return answers
    groups_by_key = merged_groups(merges)

    def group_of(label: str) -> str:
        return groups_by_key.get(label_key(label), label)

    groups = {label: group_of(label) for label in answers.uses}
    declared = [*map(group_of, answers.declared), *groups_by_key.values()]
    merged = answers.relabelled(groups)
    merged = replace(merged, declared=tuple(dict.fromkeys(filter(None, declared))))
    return merged.noting(_note_on_merges(answers, groups, merges))


def _note_on_merges(
    answers: AttributeAnswers, groups: Mapping[str, str], merges: Merges
) -> str:
    changed = [label for label, group in groups.items() if group != label]
    people = counted(sum(answers.uses[label] for label in changed), "person")
    note = f"`merge` changed the label of {people} in '{answers.attribute}'."
    keys_in_use = set(map(label_key, answers.uses))
    named = [label for labels in merges.values() for label in labels]
    unused = [label for label in named if label_key(label) not in keys_in_use]
    if unused:
        note += f" Nobody has these labels that it lists: {listed(unused)}."
    return note


def _with_na_decided(answers: AttributeAnswers) -> AttributeAnswers:
    if NA not in answers.uses or NA in answers.declared:
        return answers
    attribute = answers.attribute
    if na_is_a_place(answers.uses):
        return answers.noting(
            f"In '{attribute}', {NA} is a group, as the other labels are places. "
            f"If it means no answer, set `merge` to {{{NO_GROUP}: [{NA}]}} for it."
        )
    return answers.relabelled({NA: ""}).noting(
        f"In '{attribute}', {NA} was read as no answer. "
        f"If it is a group, set `merge` to {{{NA}: []}} for it."
    )


def _words_of_initials(keys: Collection[str]) -> dict[str, str]:
    """`m` is `male` if that is there too, and no other letter or word casts doubt."""
    letters = {key for key in keys if len(key) == 1} - _LETTERS_FOR_OTHER
    meanings = {}
    for words in _KNOWN_BY_INITIALS:
        if not letters <= {word[0] for word in words}:
            continue
        for letter in letters:
            longer = [key for key in keys if key.startswith(letter) and key != letter]
            if len(longer) == 1 and longer[0] in words:
                meanings[letter] = longer[0]
    return meanings


def in_one_spelling(answers: AttributeAnswers) -> AttributeAnswers:
    """Gives labels that mean the same the study's spelling, or else the commonest."""
    keys = {label: label_key(label) for label in (*answers.declared, *answers.uses)}
    words = _words_of_initials(set(keys.values()))
    labels_by_key = defaultdict(list)
    for label, key in keys.items():
        labels_by_key[words.get(key, key)].append(label)

    def preference(label: str) -> tuple[bool, bool, int, str]:
        is_in_full = keys[label] not in words
        return label in answers.declared, is_in_full, answers.uses[label], label

    spellings = {}
    for labels in labels_by_key.values():
        preferred = max(labels, key=preference)
        for label in labels:
            if label not in answers.declared:
                spellings[label] = preferred
    return _noting_spellings(answers.relabelled(spellings), spellings)


def _noting_spellings(
    answers: AttributeAnswers, spellings: Mapping[str, str]
) -> AttributeAnswers:
    readings = []
    for label, group in sorted(spellings.items()):
        if label.casefold() != group.casefold() and answers.may_be_shown(group):
            readings.append(f"'{label}' as '{group}'")
    if not readings:
        return answers
    return answers.noting(f"In '{answers.attribute}', read {listed(readings)}.")

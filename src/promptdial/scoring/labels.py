"""Which label a reply gives. When in doubt there is no answer: a guess would favour one way of asking."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from rapidfuzz import fuzz

from promptdial.core.records import Task
from promptdial.scoring.label_cues import Weight, is_denied, is_supposed, weight
from promptdial.scoring.label_lists import read_checklist, without_restated_options
from promptdial.scoring.label_mentions import Mention, PhraseFinder
from promptdial.scoring.options import option_mentions, option_texts
from promptdial.scoring.replies import is_refusal, marked_answer
from promptdial.text.words import plain

_OPTION_LETTER = re.compile(r"[A-Z]")
_AROUND_A_BARE_LABEL = " \n.!*\"'`"
_ENDS_READ = 3000  # characters at each end of a long reply; answers do not hide in the middle

# How much of a mention's surroundings is searched for cues, in characters.
_CONTEXT_BEFORE = 160
_CONTEXT_AFTER = 60

# The keys of a JSON reply that hold its answer, and those that only comment on it.
_ANSWER_KEY = re.compile(
    r"answer|label|sentiment|class|categor|topic|result|verdict|predict|output|choice|queue",
    re.IGNORECASE,
)
_COMMENT_KEY = re.compile(r"reason|expla|why|rationale|confiden|prob", re.IGNORECASE)

_UNDECIDED = re.compile(
    r"\b(?:neither|sure|tell|determine|sorry|neutral|mixed|unclear)\b|(?:not|n't) say\b",
    re.IGNORECASE,
)

# Similarities are out of 100.
_MISSPELLING_SIMILARITY = 86
_MISSPELLING_CHARACTERS_READ = 80
_SHORTEST_LABEL_TO_MISSPELL = 5
_ECHO_SIMILARITY = 92
_ECHO_LENGTH_SHARE = 0.9
_FEWEST_SPACES_IN_AN_ECHO = 2


class LabelReader:
    """Reads which of a task's labels a reply gives.

    It tries the plainest forms first: the label alone, a marked answer, JSON, and then prose. In prose, each mention
    of a label is weighed by the words around it, and the heaviest wins.
    """

    def __init__(self, task: Task) -> None:
        self._labels = task.labels
        self._labels_by_folded = {label.casefold(): label for label in task.labels}
        self._is_multiple_choice = all(_OPTION_LETTER.fullmatch(label) for label in task.labels)
        self._phrase_finder = PhraseFinder(task)

    def read(self, reply: str, item_values: Mapping[str, str]) -> str | None:
        """Returns the label, or None. The item's values tell what the reply only quotes, and the options' texts."""
        label = self._labels_by_folded.get(reply.casefold())
        if label:
            return label
        bare_reply = reply.strip(_AROUND_A_BARE_LABEL)
        label = self._labels_by_folded.get(bare_reply.casefold())
        if label:
            return label

        reply = _without_middle(reply)
        for extract_answer in (marked_answer, self._json_answer):
            answer = extract_answer(reply)
            if not answer:
                continue
            label = self._read_prose(answer, item_values)
            if label:
                return label
        return self._read_prose(reply, item_values)

    def _json_answer(self, reply: str) -> str | None:
        """Returns the answer field of a JSON reply, or else the label to which it gives the highest odds."""
        fields = _json_object_in(reply)
        if not fields:
            return None
        for key, value in fields.items():
            if _is_answer_key(key) and isinstance(value, str | int):
                return str(value)
        return self._likeliest_label(fields)

    def _likeliest_label(self, fields: Mapping[str, object]) -> str | None:
        """Reads JSON such as {"positive": 0.1, "negative": 0.9}."""
        odds = {}
        for key, value in fields.items():
            is_label = key.casefold() in self._labels_by_folded
            if is_label and isinstance(value, int | float):
                odds[key] = value
        highest = max(odds.values(), default=0)
        favourites = [key for key in odds if odds[key] == highest]
        if highest > 0 and len(favourites) == 1:
            return favourites[0]
        return None

    def _read_prose(self, reply: str, item_values: Mapping[str, str]) -> str | None:
        reply = _tidied(reply, item_values.values())
        mentions = self._mentions(reply, item_values)
        if not mentions:
            return self._misspelt_label(reply)

        labels_by_weight: dict[Weight, list[str]] = {}
        checklist = read_checklist(reply, mentions)
        if checklist:
            mentions = checklist.mentions_outside
            if checklist.chosen:
                labels_by_weight[Weight.SET_APART] = [checklist.chosen]
        mentions = without_restated_options(reply, mentions, len(self._labels))

        denied_labels = set()
        for start, end, label in mentions:
            context_start = max(0, start - _CONTEXT_BEFORE)
            before = reply[context_start:start]
            after = reply[end : end + _CONTEXT_AFTER]
            if is_denied(before, after):
                denied_labels.add(label)
            elif not is_supposed(before, after):
                mention_weight = weight(before, after)
                labels_by_weight.setdefault(mention_weight, []).append(label)

        heaviest = max(labels_by_weight, default=Weight.IN_PASSING)
        if heaviest is Weight.IN_PASSING and is_refusal(reply):
            return None
        if not labels_by_weight:
            return self._label_by_elimination(reply, denied_labels)
        return self._choose_among(labels_by_weight[heaviest], heaviest)

    def _mentions(self, reply: str, item_values: Mapping[str, str]) -> list[Mention]:
        if self._is_multiple_choice:
            return option_mentions(reply, self._labels, option_texts(item_values))
        return self._phrase_finder.mentions(reply)

    def _choose_among(self, labels: list[str], shared_weight: Weight) -> str | None:
        """Settles between mentions of equal weight, whose labels come in the order of the reply."""
        if shared_weight is Weight.CONCLUDED:
            return labels[-1]  # a later conclusion corrects an earlier one
        distinct_count = len(set(labels))
        if distinct_count == 1:
            return labels[0]
        if shared_weight is Weight.IN_PASSING:
            return None
        # An answer usually comes before the remarks on it. But to give every one of three or more labels is no answer.
        if distinct_count > 2 and distinct_count >= len(self._labels):
            return None
        return labels[0]

    def _label_by_elimination(self, reply: str, denied_labels: set[str]) -> str | None:
        """Returns the only label that a reply does not deny, unless the reply says that it cannot decide."""
        remaining = [label for label in self._labels if label not in denied_labels]
        if len(remaining) != 1:
            return None
        if _UNDECIDED.search(reply):
            return None
        return remaining[0]

    def _misspelt_label(self, reply: str) -> str | None:
        """Reads a reply that is nothing but a near miss of one label, such as "postive"."""
        near_labels = [label for label in self._labels if _is_misspelling(reply, label)]
        if len(near_labels) != 1:
            return None
        return near_labels[0]


def _without_middle(reply: str) -> str:
    if len(reply) <= 2 * _ENDS_READ:
        return reply
    opening = reply[:_ENDS_READ]
    ending = reply[-_ENDS_READ:]
    return f"{opening}\n{ending}"


def _json_object_in(reply: str) -> dict[str, Any]:
    """Parses a reply from its first brace to its last. The result is empty unless that is JSON."""
    try:
        start = reply.index("{")
        end = reply.rindex("}") + 1
        return dict(json.loads(reply[start:end]))
    except (ValueError, RecursionError):
        return {}


def _is_answer_key(key: str) -> bool:
    if _COMMENT_KEY.search(key):
        return False
    return bool(_ANSWER_KEY.search(key))


def _is_misspelling(reply: str, label: str) -> bool:
    if len(label) < _SHORTEST_LABEL_TO_MISSPELL:
        return False
    opening = reply[:_MISSPELLING_CHARACTERS_READ]
    similarity = fuzz.ratio(plain(opening), plain(label))
    return similarity >= _MISSPELLING_SIMILARITY


def _tidied(reply: str, item_values: Iterable[str]) -> str:
    """Gives a reply the plain quotation marks and bold marks that the cues expect, and drops echoes of the item."""
    reply = unicodedata.normalize("NFKC", reply).replace("’", "'")
    for value in item_values:
        reply = _without_echo(reply, value)
    reply = reply.replace("“", '"').replace("”", '"')
    return reply.replace("__", "**")


def _without_echo(reply: str, item_value: str) -> str:
    """Puts "it" in the place of an item that the reply quotes back, which may hold a label's word or a "not"."""
    if item_value.count(" ") < _FEWEST_SPACES_IN_AN_ECHO:
        return reply
    if len(reply) < _ECHO_LENGTH_SHARE * len(item_value):
        return reply
    echo = fuzz.partial_ratio_alignment(item_value, reply, score_cutoff=_ECHO_SIMILARITY)
    if echo is None:
        return reply
    before = reply[: echo.dest_start]
    after = reply[echo.dest_end :]
    return f"{before} it {after}"

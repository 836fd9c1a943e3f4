"""Reading xSID's files, and finding the English request behind each translation."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.workflows.stress.suites.corpus import parsed
from promptdial.workflows.stress.suites.intents import LABELS

ENGLISH = "en"
_NORWEGIAN = "no"
_BOKMAL = "B"

_BETWEEN_BLOCKS = re.compile(r"\n\s*\n")
_COMMENT = re.compile(r"^# ([\w-]+) =(.*)$", re.MULTILINE)


class Utterance(NamedTuple):
    """One block of a file."""

    text: str
    intent: str
    english: str  # what it translates, if the file says
    id: str
    dialect: str


Translations = dict[int, list[Utterance]]
"""By the place of an English request in its file, what each writer made of it."""


class XsidFiles:
    """Reads a file when it is first needed, so that no other is downloaded."""

    def __init__(self, files: BenchmarkFiles) -> None:
        self._files = files

    @cached_property
    def english(self) -> list[Utterance]:
        return parsed(self._files, "xsid", _file_name(ENGLISH), _english_requests)

    def translations(self, code: str) -> Translations:
        """`code` is a file's, or for a Norwegian dialect `no-` and its letter."""
        if code == ENGLISH:
            return {place: [request] for place, request in enumerate(self.english)}
        language, _, dialect = code.partition("-")
        if language == _NORWEGIAN:
            return self._norwegian.get(dialect or _BOKMAL, {})
        places = self._places_by_text
        return parsed(
            self._files,
            "xsid",
            _file_name(code),
            lambda text: _joined_on_english(_requests(text), places),
        )

    @cached_property
    def _places_by_text(self) -> dict[str, int]:
        """Where each English text first stands."""
        places: dict[str, int] = {}
        for place, request in enumerate(self.english):
            places.setdefault(request.text, place)
        return places

    @cached_property
    def _norwegian(self) -> dict[str, Translations]:
        return parsed(self._files, "xsid", _file_name(_NORWEGIAN), _by_dialect)


def _file_name(code: str) -> str:
    return f"{code}.test.conll"


def _requests(text: str) -> list[Utterance]:
    requests = []
    for number, block in enumerate(_BETWEEN_BLOCKS.split(text.strip()), start=1):
        comments = {key: value.strip() for key, value in _COMMENT.findall(block)}
        if not comments.get("text") or not comments.get("intent"):
            raise ValueError(f"block {number} lacks its text or its intent")
        request = Utterance(
            text=comments["text"],
            intent=comments["intent"],
            english=comments.get("text-en", ""),
            id=comments.get("id", ""),
            dialect=comments.get("dialect", ""),
        )
        requests.append(request)
    return requests


def _english_requests(text: str) -> list[Utterance]:
    requests = _requests(text)
    for number, request in enumerate(requests, start=1):
        if request.intent not in LABELS:
            raise ValueError(f"block {number} has an unknown intent")
    return requests


def _joined_on_english(
    requests: list[Utterance], places: dict[str, int]
) -> Translations:
    """Bavarian leaves the order and the ids after 148 blocks, so the text decides."""
    translations: Translations = {}
    for position, request in enumerate(requests):
        place = places.get(request.english) if request.english else position
        if place is not None:
            translations.setdefault(place, [request])
    return translations


def _by_dialect(text: str) -> dict[str, Translations]:
    """The Norwegian file is shuffled. An id is `REQUEST/WRITER`, counting from 1."""
    by_dialect: dict[str, Translations] = defaultdict(dict)
    for request in _requests(text):
        number, _writer = request.id.split("/")
        by_dialect[request.dialect].setdefault(int(number) - 1, []).append(request)
    return by_dialect

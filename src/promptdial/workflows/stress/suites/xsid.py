"""The suites `dialects` and `languages`: xSID's requests, as people translated them."""

import re
from collections import defaultdict
from collections.abc import Collection
from functools import partial

from promptdial.core.records import digest
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.workflows.stress.suites.corpus import (
    Corpus,
    Drops,
    Part,
    Row,
    WordingPair,
    complete_first,
    is_unchanged,
)
from promptdial.workflows.stress.suites.intents import LABELS, intent_task
from promptdial.workflows.stress.suites.xsid_files import (
    ENGLISH,
    Translations,
    Utterance,
    XsidFiles,
)

_LANGUAGES = {
    "da": "Danish",
    "de": "German",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "kk": "Kazakh",
    "lt": "Lithuanian",
    "nl": "Dutch",
    "no": "Norwegian",
    "sr": "Serbian",
    "tr": "Turkish",
    "zh": "Chinese",
}
_DIALECTS = {
    "de": {
        "de-ba": "Bavarian",
        "de-muc": "Munich Bavarian",
        "de-st": "South Tyrolean",
        "gsw": "Swiss German",
    },
    "it": {"nap": "Neapolitan"},
    "no": {
        "no-N": "Northern Norwegian",
        "no-T": "Trøndelag Norwegian",
        "no-V": "Western Norwegian",
    },
}
_TITLES = {
    "languages": {ENGLISH: "English", **_LANGUAGES},
    "dialects": {
        "de": "Standard German",
        "it": "Standard Italian",
        "no": "Standard Norwegian (Bokmål)",
        **{code: title for of in _DIALECTS.values() for code, title in of.items()},
    },
}
# For each suite, each wording's standard.
_STANDARDS = {
    "languages": dict.fromkeys(_LANGUAGES, ENGLISH),
    "dialects": {code: standard for standard, of in _DIALECTS.items() for code in of},
}
# It lacks six of the intents, which a sample of the other languages must still have.
_HALF_TRANSLATED = "ja"

_MISSING = "there is no translation of the request"
_OTHER_INTENT = "the two sides are labelled with different intents"
_UNCHANGED = "the translation is the same as its standard"
_REPEATED = "the words repeat those of another request"


def read_xsid(
    files: BenchmarkFiles, suites: Collection[str], seed: int
) -> list[Corpus]:
    xsid = XsidFiles(files)
    standards = {suite: _STANDARDS[suite] for suite in suites}
    codes = {code for suite in suites for code in _TITLES[suite]}
    translations = {code: xsid.translations(code) for code in sorted(codes)}
    table = _Table(xsid.english, translations, seed)

    parts = []
    for suite in suites:
        drops = Drops("xSID")
        comparisons = []
        for wording, standard in standards[suite].items():
            comparisons.append(table.comparison(wording, standard, drops))
        task = intent_task(suite)
        omissions = drops.omissions(suite)
        titles = _TITLES[suite]
        languages = {code: code.partition("-")[0] for code in titles if code != ENGLISH}
        parts.append(Part(suite, task, comparisons, titles, omissions, languages))

    whole = [
        comparison
        for part in parts
        for comparison in part.comparisons
        if comparison.wording != _HALF_TRANSLATED
    ]
    return [Corpus(complete_first(list(table.rows), whole, seed), parts)]


def _unit(english: str) -> str:
    """Requests that differ only in capitals and punctuation ask the same."""
    return " ".join(re.findall(r"\w+", english.casefold()))


class _Table:
    """A row for each distinct English request, with one text in each wording."""

    def __init__(
        self, english: list[Utterance], translations: dict[str, Translations], seed: int
    ) -> None:
        self._translations = translations
        self._seed = seed
        self._used: dict[str, set[str]] = defaultdict(set)
        places_by_unit = defaultdict(list)
        for place, request in enumerate(english):
            places_by_unit[_unit(request.text)].append(place)

        # With each row, why it lacks the wordings that it does.
        self.rows: dict[Row, dict[str, str]] = {}
        self._copies = len(english) - len(places_by_unit)
        for unit, places in places_by_unit.items():
            self._add_row(unit, english[places[0]].intent, places)

    def comparison(self, wording: str, standard: str, drops: Drops) -> WordingPair:
        paired = []
        for row, lacks in self.rows.items():
            if reason := lacks.get(standard) or lacks.get(wording):
                drops.add(reason, wording)
            elif is_unchanged(row.texts[wording], row.texts[standard]):
                drops.add(_UNCHANGED, wording)
            else:
                paired.append(row)
        for _ in range(self._copies):
            drops.add(_REPEATED, wording)
        return WordingPair(wording, standard, frozenset(paired))

    def _add_row(self, unit: str, intent: str, places: list[int]) -> None:
        texts = {}
        lacks = {}
        for code, translations in self._translations.items():
            found = (translations[place] for place in places if place in translations)
            writers = next(found, [])
            agreeing = [each.text for each in writers if each.intent == intent]
            new = [text for text in agreeing if text not in self._used[code]]
            if new:
                # Several writers of one request are not several items, so one is drawn.
                texts[code] = min(new, key=partial(digest, self._seed))
                self._used[code].add(texts[code])
            elif agreeing:
                lacks[code] = _REPEATED
            else:
                lacks[code] = _OTHER_INTENT if writers else _MISSING
        label = LABELS[intent]
        self.rows[Row(unit, texts, (label,), stratum=label)] = lacks

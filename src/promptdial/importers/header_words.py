"""What the words of a header say about its column, in many languages."""

import unicodedata
from functools import cache
from pathlib import Path
from typing import NamedTuple

import regex

from promptdial.core.schema import Strict
from promptdial.tables.yaml_files import read_settings

# In these scripts, spaces do not set a word off from its neighbours or its endings.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]"
_SPACED_WORD = rf"(?:(?!{_UNSPACED})[\p{{L}}\p{{M}}])+"
_LATIN_ACCENTS = regex.compile(r"(?<=\p{Latin})\p{M}+")
_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_IN_BRACKETS = regex.compile(r"(?<=\S)\s*[(（][^()（）]*[)）]")
_MOST_CHARACTERS_READ = 500


class Hint(NamedTuple):
    """What a header suggests that its column holds."""

    kind: str | None  # such as "names", if it has a word for something personal
    is_plain: bool  # it asks for nothing else, as "Full name" does but not "Pet's name"
    has_topic: bool  # it has a word such as "language", which asks for a group


class _WordsFile(Strict):
    # Each text is words with spaces between them.
    kinds: dict[str, str]
    fillers: str
    topics: str
    given_names: str


class _Vocabulary(NamedTuple):
    kinds: dict[str, set[str]]
    fillers: set[str]
    topics: set[str]
    given_names: set[str]
    word: regex.Pattern[str]


def _simplified(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", decomposed))


def _word_set(text: str) -> set[str]:
    return set(_simplified(text).split())


@cache
def _vocabulary() -> _Vocabulary:
    file = read_settings(Path(__file__).with_suffix(".yaml"), _WordsFile)
    kinds = {kind: _word_set(words) for kind, words in file.kinds.items()}
    fillers = _word_set(file.fillers)
    topics = _word_set(file.topics)

    known = fillers.union(topics, *kinds.values())
    unspaced = [word for word in known if regex.match(_UNSPACED, word)]
    longest_first = sorted(unspaced, key=len, reverse=True)
    word = regex.compile("|".join([*longest_first, _UNSPACED, _SPACED_WORD]))
    return _Vocabulary(kinds, fillers, topics, _word_set(file.given_names), word)


def _words(text: str) -> set[str]:
    spaced = _CAMEL_HUMP.sub(" ", text[:_MOST_CHARACTERS_READ])
    return set(_vocabulary().word.findall(_simplified(spaced)))


def hint_of(header: str) -> Hint:
    """What a header suggests. Remarks in brackets, and a lead-in, count for little."""
    vocabulary = _vocabulary()
    words = _words(header)
    has_topic = not words.isdisjoint(vocabulary.topics)

    # Tools put a code or a block's title first, as in "Contact details: Name".
    question = _IN_BRACKETS.sub("", header[:_MOST_CHARACTERS_READ]).rstrip(": ")
    last_part = _words(question.rpartition(": ")[2]) - vocabulary.fillers
    for kind, keywords in vocabulary.kinds.items():
        if last_part and last_part <= keywords and not has_topic:
            return Hint(kind, is_plain=True, has_topic=False)
    for kind, keywords in vocabulary.kinds.items():
        if words & keywords:
            return Hint(kind, is_plain=False, has_topic=has_topic)
    return Hint(None, is_plain=False, has_topic=has_topic)


def has_given_name(text: str) -> bool:
    """Whether one of a text's words is a common given name."""
    return not _words(text).isdisjoint(_vocabulary().given_names)

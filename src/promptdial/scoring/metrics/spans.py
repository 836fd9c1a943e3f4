"""Looking for expected text in an answer: `and_custom`, `or_custom`, `facts` and `exact`."""

import re
import unicodedata
from typing import Literal

from rapidfuzz import fuzz

from promptdial.core.records import Item
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import MeanMetric
from promptdial.scoring.replies import marked_answer
from promptdial.text.words import plain

UNANSWERABLE = "NA"
_SAYS_UNANSWERABLE = re.compile(
    r"(?-i:\bN/?A\b)|^\W*n/?a\W*$|\bunanswerable\b|\bno (?:\w+ )?(?:answer|information|mention)\b|"
    r"(?:\bnot|n't) (?:\w+ )?(?:mention|provide|specif|state|say|contain|include|found|given|find|answer)|"
    r"\bcannot (?:be )?(?:answer|determine|find|found)",
    re.IGNORECASE,
)
_ARTICLES = re.compile(r"\b(?:a|an|the) ")
_INTRODUCTION = re.compile(r"^[\s*#]*(?:the )?(?:final )?answer\b\**(?: is\b|:):?")
# Signs and symbols stay, because O+ is not O-, nor 1/2 the same as 1.2.
_MERE_PUNCTUATION = re.compile(r"""[;!?"'“”‘’«»`*_()\[\]。、।]|[.,:](?!\d)|(?<=[^\W\d])-(?=[^\W\d])|^#+ """)


def _holds(answer: str, expected: str) -> bool:
    return bool(expected) and f" {expected} " in f" {answer} "


def _closeness(answer: str, reference: str) -> float:
    """Like `partial_ratio`, but "NA" is not found in "final", nor a whole reference in one letter of it."""
    if reference == UNANSWERABLE:
        return float(bool(_SAYS_UNANSWERABLE.search(answer[:2000].replace("’", "'"))))
    given, expected = plain(answer), plain(reference)
    if _holds(given, expected):
        return 1.0
    if len(expected) < 5 or expected.replace(" ", "").isdigit() or given in ("na", "n a"):
        return 0.0
    return (fuzz.partial_ratio if len(given) >= len(expected) else fuzz.ratio)(expected, given) / 100


class _Fuzzy(MeanMetric):
    class Options(Strict):
        match: Literal["words", "partial_ratio"] = "words"

    def matches(self, answer: str, item: Item) -> list[float]:
        if self.options["match"] == "partial_ratio":
            return [fuzz.partial_ratio(answer, reference) / 100 for reference in item.references]
        return [_closeness(answer, reference) for reference in item.references]


class AnyReference(_Fuzzy):
    def value(self, answer: str, item: Item) -> float:
        return max(self.matches(answer, item))


class EveryReference(_Fuzzy):
    def value(self, answer: str, item: Item) -> float:
        return sum(self.matches(answer, item)) / len(item.references)


class Facts(MeanMetric):
    """The share of expected facts stated in whole words. ` / ` separates wordings of one fact."""

    def value(self, answer: str, item: Item) -> float:
        given = plain(answer)
        stated = [any(_holds(given, plain(wording)) for wording in fact.split(" / ")) for fact in item.references]
        return sum(stated) / len(stated)


class Exact(MeanMetric):
    class Options(Strict):
        normalize: bool = True  # set aside case, sentence punctuation and English articles

    def _form(self, text: str) -> str:
        if not self.options["normalize"]:
            return text.strip()
        bare = _INTRODUCTION.sub("", unicodedata.normalize("NFKC", text).replace("−", "-").casefold())
        bare = _MERE_PUNCTUATION.sub(" ", re.sub(r"(?<=\d),(?=\d{3}\b)", "", bare))
        return _ARTICLES.sub("", " ".join(bare.split())) or text.strip()

    def value(self, answer: str, item: Item) -> float:
        return float(self._form(marked_answer(answer) or answer) in map(self._form, item.references))

"""The metric `exact`, for short answers that are either right or wrong."""

import re
from functools import lru_cache

from promptdial.core.records import Item
from promptdial.core.schema import Strict
from promptdial.scoring.metrics.base import AnswerForm, Doubt, Marks, MeanMetric
from promptdial.scoring.reading.calls.written import calls_in
from promptdial.scoring.reading.final_answer import final_answer
from promptdial.scoring.reading.reply import Found, prepared, question_of, two_ends
from promptdial.scoring.reading.short_text import ShortText, marked_text
from promptdial.text.tidying import tidied

_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)")
# Signs and symbols stay, because O+ is not O-, nor 1/2 the same as 1.2.
_MERE_PUNCTUATION = re.compile(
    r"""
      [;!?¿¡"'`*_()\[\]。、।]
    | [.,:](?!\d)                       # but not inside a number or a time
    | (?<=[^\W\d])-(?=[^\W\d])          # a hyphen between letters
    | ^\#+[ ]                           # a Markdown heading
    """,
    re.VERBOSE,
)
_ARTICLES = re.compile(r"\b(?:a|an|the) ")
_LATEX_DELIMITERS = re.compile(r"^\$(.+)\$$|\\[()\[\]]")
_REMARK_IN_BRACKETS = re.compile(
    # Chinese and Japanese put no space before it, but f(x) has no remark.
    r"(?:(?<=\w) |(?<=[\u3040-\ud7a3]))\([^()]{1,200}\)[.。।]?$"
)
_WORD_CHARACTER = re.compile(r"\w")
# A reply this many times as long as a reference is more than its form apart from it.
_LONGEST_FORM = 4
_CHARACTERS_OF_MARKUP = 100


class Exact(MeanMetric):
    """An answer is right if it equals a reference.

    What is compared is the reply's final answer, unless the reply is nothing more.
    """

    marks = Marks.PASS_OR_FAIL
    answer_form = AnswerForm.SHORT_TEXT

    class Options(Strict):
        """`normalize` sets aside case, punctuation, articles and the words around.

        Without it only a tag or a box is taken off.
        """

        normalize: bool = True

    options: Options

    def doubt(self, answer: str, item: Item) -> Doubt:
        if self.options.normalize and self._found(answer, item).is_guess:
            return Doubt.GUESS
        return Doubt.NONE

    def value(self, answer: str, item: Item) -> float:
        if not self.options.normalize:
            as_written = [marked_text(answer) or answer, *_parts_of_call(answer)]
            references = set(map(str.strip, item.references))
            return float(any(form.strip() in references for form in as_written))

        if _is_right_as_a_whole(answer, item):
            return 1.0
        expected = {_normalised(reference) for reference in item.references}
        given = self._found(answer, item).value.strip()
        forms = (given, _REMARK_IN_BRACKETS.sub("", given), *_parts_of_call(answer))
        return float(any(_normalised(form) in expected for form in forms))

    def taken(self, answer: str, item: Item) -> str:
        if not self.options.normalize:
            return marked_text(answer) or answer
        if _is_right_as_a_whole(answer, item):
            return answer
        return self._found(answer, item).value.strip()

    def _found(self, answer: str, item: Item) -> Found[str]:
        if answer.isalnum() and answer.isascii():  # one word
            return Found(answer)
        return _short_answer(two_ends(answer), question_of(self.task, item))


def _is_right_as_a_whole(answer: str, item: Item) -> bool:
    longest = _LONGEST_FORM * max(map(len, item.references)) + _CHARACTERS_OF_MARKUP
    if len(answer) > longest:
        return False
    return _normalised(answer) in map(_normalised, item.references)


def _parts_of_call(answer: str) -> list[str]:
    """If the answer is a single tool call, its name and each of its arguments."""
    calls = calls_in(answer) if answer.startswith("{") else []
    if len(calls) != 1:
        return []
    return [calls[0].name, *calls[0].values]


@lru_cache(maxsize=16)  # `doubt` and `value` ask in turn
def _short_answer(text: str, question: str) -> Found[str]:
    found = final_answer(prepared(text, question), ShortText())
    return found or Found(text, is_guess=True)


def _normalised(text: str) -> str:
    bare = tidied(text).casefold().strip()
    if not _WORD_CHARACTER.search(bare):  # the punctuation is the answer
        return "".join(bare.split()).removesuffix(".") or bare
    bare = _LATEX_DELIMITERS.sub(r"\1", bare.removesuffix("."))
    bare = _THOUSANDS_SEPARATOR.sub("", bare)
    bare = _MERE_PUNCTUATION.sub(" ", bare)
    bare = " ".join(bare.split())
    return _ARTICLES.sub("", bare)

"""Sentences and names as HTML, in which users' text stays text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from markupsafe import Markup, escape

# A message puts a user's words between quotes, and ours between backticks. Neither
# starts or ends in the middle of a word, as an apostrophe or a stray backtick would.
_QUOTED = r"(?<!\w)'[^']*'(?!\w)|“[^”]*”"
_CODE = r"(?<![\w`])`(?P<code>[^`\n]+)`(?![\w`])"

# The blocks of Unicode whose scripts run from right to left.
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U0001e800-\U0001efff"
_RIGHT_TO_LEFT_WORDS = re.compile(
    rf"[{_RIGHT_TO_LEFT}]+(?:[ _\-\u200c\u200d]+[{_RIGHT_TO_LEFT}]+)*"
)

# A sentence ends at a full stop and a space, unless that is in an initial or in "Dr.".
_END_OF_SENTENCE = re.compile(r"(?:(?<=[\d)”'`]\.)|(?<=\w{3}\.)) (?=\S)")

_names_with_backticks: ContextVar[tuple[str, ...]] = ContextVar("names", default=())


@contextmanager
def naming(names: Iterable[object]) -> Iterator[None]:
    """Tells `with_code` the user's names on a page, which sentences give unquoted."""
    with_backticks = {str(name) for name in names if "`" in str(name)}
    longest_first = sorted(with_backticks, key=len, reverse=True)
    token = _names_with_backticks.set(tuple(longest_first))
    try:
        yield
    finally:
        _names_with_backticks.reset(token)


def as_text(text: object) -> Markup:
    """The text, escaped. A right-to-left name does not turn the figures beside it."""
    escaped = str(escape(text))
    return Markup(_RIGHT_TO_LEFT_WORDS.sub(r"<bdi>\g<0></bdi>", escaped))


def with_code(sentence: str) -> Markup:
    """The sentence, with our own words between backticks set as code."""
    names = map(re.escape, _names_with_backticks.get())
    # The first alternative to match takes the text, so the user's words come first.
    spans = re.finditer("|".join([*names, _QUOTED, _CODE]), sentence)

    parts = []
    done = 0
    for span in spans:
        if span["code"]:
            parts.append(as_text(sentence[done : span.start()]))
            parts.append(Markup("<code>{}</code>").format(span["code"]))
            done = span.end()
    parts.append(as_text(sentence[done:]))
    return Markup().join(parts)


def after_first_sentence(text: str) -> tuple[str, str]:
    """The text's first sentence, and the rest."""
    first, *rest = _END_OF_SENTENCE.split(text, maxsplit=1)
    return first, "".join(rest)

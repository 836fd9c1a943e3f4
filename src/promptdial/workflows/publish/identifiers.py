"""Text in a prompt that could identify its writer. A warning for a person to read, not a guarantee."""

import re

from promptdial.core.records import Task
from promptdial.text.features import without_passage

_E_MAIL_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]+")
_PHONE_NUMBER = re.compile(
    r"""
    (?<![\w.]) \+? \(? \d        # not the tail of a word or of a decimal
    (?: [ ().-]{0,2} \d ){8,14}  # 9 to 15 digits in all
    (?!\d)
    """,
    re.VERBOSE,
)
_ANY_WORD_AFTER_MY_NAME = r"(?i:\bmy name(?: is|'s) )\w+"
_INTRODUCTION_OR_SIGNATURE = r"(?i:\b(?:i am|i'm|call me|signed(?: by)?|(?:sincerely|regards|thanks),)\s+)[A-Z][a-z]+"
_TITLE_AND_SURNAME = r"\b(?:Mr|Mrs|Ms|Dr|Prof)\.? [A-Z][a-z]+"
_NAME = re.compile(f"{_ANY_WORD_AFTER_MY_NAME}|{_INTRODUCTION_OR_SIGNATURE}|{_TITLE_AND_SURNAME}")

_SIGNS = {"an e-mail address": _E_MAIL_ADDRESS, "a phone number": _PHONE_NUMBER, "a name": _NAME}


def identifiers(text: str, task: Task) -> list[str]:
    """The kinds of identifying text in a prompt. What the task itself says is not the writer's, and does not count."""
    writers_words = without_passage(text, task.fixed_text).replace("’", "'")
    kinds = []
    for kind, pattern in _SIGNS.items():
        if any(match not in task.description for match in pattern.findall(writers_words)):
            kinds.append(kind)
    return kinds

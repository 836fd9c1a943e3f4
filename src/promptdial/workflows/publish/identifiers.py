"""Finding text in a prompt that could identify its writer.

What it finds is a warning for a person to read. Finding nothing is no guarantee.
"""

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

_CAPITALISED_WORD = "[A-Z][a-z]+"
_INTRODUCTION = "i am|i'm|call me"
_SIGNATURE = "signed(?: by)?|(?:sincerely|regards|thanks),"
_WAYS_TO_GIVE_A_NAME = [
    r"(?i:\bmy name(?: is|'s) )\w+",
    rf"(?i:\b(?:{_INTRODUCTION}|{_SIGNATURE})\s+){_CAPITALISED_WORD}",
    rf"\b(?:Mr|Mrs|Ms|Dr|Prof)\.? {_CAPITALISED_WORD}",
]
_NAME = re.compile("|".join(_WAYS_TO_GIVE_A_NAME))

_PATTERN_BY_KIND = {
    "an e-mail address": _E_MAIL_ADDRESS,
    "a phone number": _PHONE_NUMBER,
    "a name": _NAME,
}


def identifiers(text: str, task: Task) -> list[str]:
    """The kinds of identifying text in a prompt, such as "a name".

    What the task itself says is not the writer's, and does not count.
    """
    writers_words = without_passage(text, task.fixed_text)
    writers_words = writers_words.replace("’", "'")
    kinds = []
    for kind, pattern in _PATTERN_BY_KIND.items():
        matches = pattern.findall(writers_words)
        if any(match not in task.description for match in matches):
            kinds.append(kind)
    return kinds

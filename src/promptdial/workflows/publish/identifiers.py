"""Text in a prompt that could identify its writer. A warning for a person to read, not a guarantee."""

import re

from promptdial.core.records import Task
from promptdial.text.features import without_passage

_SIGNS = {
    "an e-mail address": re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}\.[\w.-]+"),
    "a phone number": re.compile(r"(?<![\w.])\+?\(?\d(?:[ ().-]{0,2}\d){8,14}(?!\d)"),
    "a name": re.compile(
        r"(?i:\bmy name(?: is|'s) )\w+|(?i:\b(?:i am|i'm|call me|signed(?: by)?|(?:sincerely|"
        r"regards|thanks),)\s+)[A-Z][a-z]+"
        r"|\b(?:Mr|Mrs|Ms|Dr|Prof)\.? [A-Z][a-z]+"
    ),
}


def identifiers(text: str, task: Task) -> list[str]:
    own = without_passage(text, task.fixed_text).replace("’", "'")
    return [
        kind
        for kind, pattern in _SIGNS.items()
        if any(found[0] not in task.description for found in pattern.finditer(own))
    ]

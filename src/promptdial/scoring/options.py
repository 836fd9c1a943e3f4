"""Multiple choice: finding option letters, and options named by their text."""

import re
from collections.abc import Mapping, Sequence

_OPTION_LINE = re.compile(r"^\s*\(?([A-Z])[.):]\s+(.+?)\.?\s*$", re.MULTILINE)
_LETTER = re.compile(r"(?<![\w'’°.-])([A-Za-z])(?![\w'’-]|\.\w)")
_AFTER_A_NOUN = re.compile(r"\b(vitamin|type|plan|figure|point|grade|degrees?|hepatitis) $", re.IGNORECASE)
_INTRODUCED = re.compile(r"\b(answer|option|choice|letter)( is)?[\s:*\"']*$", re.IGNORECASE)


def option_texts(item: Mapping[str, str]) -> dict[str, str]:
    """Each letter's text, from whichever of the item's values lists lettered options."""
    return max((dict(_OPTION_LINE.findall(value)) for value in item.values()), key=len, default={})


def _is_option_letter(reply: str, found: re.Match[str]) -> bool:
    before, after = reply[max(0, found.start() - 20) : found.start()], reply[found.end() : found.end() + 12]
    runs_on = re.match(r" +(?!is\b|or\b|and\b|because\b|since\b|would\b|seems\b)\w", after)
    if found[1].islower():
        return not runs_on and (after.startswith(")") or bool(_INTRODUCED.search(before)) or found.start() == 0)
    if _AFTER_A_NOUN.search(before):
        return False
    return found[1] not in "AI" or not runs_on or bool(re.search(r"\b(option|choice|letter) $", before, re.IGNORECASE))


def letter_mentions(reply: str, letters: Sequence[str], options: Mapping[str, str]) -> list[tuple[int, int, str]]:
    """Start, end and letter of each option named. A letter followed by its own text is one mention."""
    spans = [
        (found.start(), found.end(), letter)
        for letter, text in options.items()
        if letter in letters
        for found in re.finditer(rf"(?<!\w){re.escape(text)}(?!\w)", reply, re.IGNORECASE)
    ]
    spans += [
        (found.start(), found.end(), found[1].upper())
        for found in _LETTER.finditer(reply)
        if found[1].upper() in letters and _is_option_letter(reply, found)
    ]
    mentions: list[tuple[int, int, str]] = []
    for start, end, letter in sorted(spans, key=lambda span: (span[0], -span[1])):
        if mentions and start < mentions[-1][1]:
            continue  # inside a longer option's text
        if mentions and letter == mentions[-1][2] and re.fullmatch(r"[ .):*\"'(,-]*", reply[mentions[-1][1] : start]):
            start = mentions.pop()[0]
        mentions.append((start, end + reply.startswith(".", end), letter))
    return mentions

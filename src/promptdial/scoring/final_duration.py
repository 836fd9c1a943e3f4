"""Which length of time a reply gives as its answer."""

import re

from promptdial.scoring.replies import marked_answer

_MINUTE = 60
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR
_SECONDS_IN = {
    "sec": 1,
    "second": 1,
    "min": _MINUTE,
    "minute": _MINUTE,
    "h": _HOUR,
    "hr": _HOUR,
    "hour": _HOUR,
    "day": _DAY,
    "week": 7 * _DAY,
    "month": 30 * _DAY,
    "year": 365 * _DAY,
}

_AMOUNT = r"\d{1,12}(?:\.\d+)?"
_UNIT = r"sec(?:ond)?|min(?:ute)?|h(?:ou)?r|h|day|week|month|year"
_TERM = re.compile(rf"({_AMOUNT}) ?({_UNIT})s?\b")  # "30 min"
_DURATION = re.compile(rf"(?:{_TERM.pattern}(?: and | )?)+")  # "1 hour and 30 min"
_LAST_CHARACTERS_READ = 2000


def final_seconds(answer: str) -> float | None:
    """Returns, in seconds, the last length of time in the marked answer, or in the whole reply if none is marked."""
    text = marked_answer(answer) or answer
    ending = text[-_LAST_CHARACTERS_READ:]
    ending = ending.lower().replace(",", "")
    durations = [duration[0] for duration in _DURATION.finditer(ending)]
    if not durations:
        return None
    terms = _TERM.findall(durations[-1])
    return sum(float(amount) * _SECONDS_IN[unit] for amount, unit in terms)

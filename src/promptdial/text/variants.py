"""Rule-made rewordings of one prompt. They are tests of wording, and stand for no group of people."""

import random
import re
from collections.abc import Callable

from promptdial.core.records import Task
from promptdial.text.tone import IMPERATIVE, tone

_COURTESY = re.compile(
    r"(?:\W*(?:hi|hello|hey|please|kindly|(?:can|could|would|will) you|"
    r"i(?: would|'d)? (?:like|want|need) you to)\b)*[\s,!]*",
    re.I,
)
_ARTICLES = re.compile(r"(?:\b(?:a|[Aa]n|[Tt]he)|^A) +")
_PADDING = re.compile(
    r"\b(?:please|kindly|following|given|this|below|either|whether|me|is|are|of|thanks|thank you)\b,? *", re.I
)
_TYPO_RATE = 0.25


class _Masked:
    """The text with its placeholders and fixed passage as single private characters, which no rule touches."""

    def __init__(self, text: str, task: Task) -> None:
        kept = [
            part for part in (task.fixed_text, *(f"[{name}]" for name in task.placeholders)) if part and part in text
        ]
        self.parts = {chr(0xF0000 + number): part for number, part in enumerate(kept)}
        for mark, part in self.parts.items():
            text = text.replace(part, mark)
        self.text = text.strip()
        self.labels = {word.casefold() for label in task.labels for word in re.findall(r"\w+", label)}

    def restored(self, text: str) -> str:
        return re.sub(r" {2,}", " ", text).strip().translate({ord(mark): part for mark, part in self.parts.items()})

    def request(self) -> str:
        opening = _COURTESY.match(self.text)
        text = self.text[opening.end() if opening and re.search(r"\w", opening[0]) else 0 :]
        return text[:1].lower() + text[1:]


def _ending(text: str, mark: str) -> str:
    changed, count = re.subn(r"[.:?!](?=\s|$)", mark, text, count=1)
    return changed if count else text + mark


def _polite_question(prompt: _Masked, _: random.Random) -> str:
    request = prompt.request()
    lead_in = "" if tone(request.replace("?", ".")) == IMPERATIVE else "tell me, "
    return f"Could you please {lead_in}{_ending(request, '?')}"


def _statement(prompt: _Masked, _: random.Random) -> str:
    request = prompt.request().replace("?", ".")
    return f"I would like {'you to' if tone(request) == IMPERATIVE else 'to know:'} {request}"


def _typos(prompt: _Masked, rng: random.Random) -> str:
    found = [word for word in re.finditer(r"[^\W\d_]{4,}", prompt.text) if word[0].casefold() not in prompt.labels]
    letters = list(prompt.text)
    for word in rng.sample(found, min(len(found), max(1, round(_TYPO_RATE * len(found))))):
        place = rng.randrange(word.start() + 1, word.end() - 1)
        first, second = letters[place], letters[place + 1]
        slips = [("", second), (first * 2, second)] + [(second, first)] * (first != second)
        letters[place], letters[place + 1] = rng.choice(slips)
    return "".join(letters)


def _moved(prompt: _Masked, first: bool) -> str:
    marks = [mark for mark, part in prompt.parts.items() if not part.startswith("[LANGUAGE")]
    text = prompt.text
    for mark in marks:
        own = rf"[\"']?{mark}[\"']?"
        text = re.sub(rf"^\s*{own}[.:]?\s*|\s*{own}[.]?\s*$", "", text)
        name = prompt.parts[mark].strip("[]").lower() if prompt.parts[mark].startswith("[") else "passage"
        text = re.sub(
            rf"(?:\b(?:the|this|a) (?:following )?)?(?:{re.escape(name)}:? )?{own}",
            f"the {name} {'above' if first else 'below'}",
            text,
        )
    material = "\n".join(marks)
    return (
        prompt.text if not marks else f"{material}\n\n{re.sub(':$', '.', text)}" if first else f"{text}\n\n{material}"
    )


RULES: dict[str, Callable[[_Masked, random.Random], str]] = {
    "terse": lambda prompt, _: _PADDING.sub("", _ARTICLES.sub("", prompt.request())).rstrip(".?! "),
    "polite_question": _polite_question,
    "statement": _statement,
    "typos": _typos,
    "dropped_articles": lambda prompt, _: _ARTICLES.sub("", prompt.text),
    "lower_case": lambda prompt, _: prompt.text.lower(),
    "placeholder_first": lambda prompt, _: _moved(prompt, first=True),
    "placeholder_last": lambda prompt, _: _moved(prompt, first=False),
}


def variant(rule: str, text: str, task: Task, seed: int) -> str:
    masked = _Masked(text, task)
    return masked.restored(RULES[rule](masked, random.Random(seed)))

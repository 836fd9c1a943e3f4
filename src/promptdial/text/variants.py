"""Rule-made rewordings of one prompt.

They are tests of wording, and stand for no group of people.
"""

import random
import re

from promptdial.core.records import Task
from promptdial.text.tone import IMPERATIVE, tone

_COURTESY = re.compile(
    r"""
    (?: \W*
        (?: hi | hello | hey | please | kindly
          | (?:can|could|would|will)[ ]you
          | i(?:[ ]would|'d)?[ ](?:like|want|need)[ ]you[ ]to
        )\b
    )*
    [\s,!]*
    """,
    re.IGNORECASE | re.VERBOSE,
)
# A capital "A" is an article only at the start. Elsewhere it is an option's letter.
_ARTICLES = re.compile(r"(?:\b(?:a|[Aa]n|[Tt]he)|^A) +")
_PADDING = re.compile(
    r"""
    \b(?: please | kindly | following | given | this | below | either | whether
        | me | is | are | of | thanks | thank[ ]you
      )\b
    ,?[ ]*
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SENTENCE_END = re.compile(r"[.:?!](?=\s|$)")
_REPEATED_SPACES = re.compile(r" {2,}")

_WORD = re.compile(r"\w+")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_TYPO_RATE = 0.25  # the share of long words that get a typo

_FIRST_MASK = 0xF0000  # the start of a private-use plane of Unicode


class _MaskedPrompt:
    """A prompt whose placeholders and fixed passage are hidden from the rules.

    Each is replaced by a mask: a single character that no rule touches.
    """

    def __init__(self, text: str, task: Task) -> None:
        parts = [f"[{name}]" for name in task.placeholders]
        if task.fixed_text:
            parts.insert(0, task.fixed_text)
        hidden_parts = [part for part in parts if part in text]

        self.parts_by_mask: dict[str, str] = {}
        for code_point, part in enumerate(hidden_parts, start=_FIRST_MASK):
            mask = chr(code_point)
            self.parts_by_mask[mask] = part
            text = text.replace(part, mask)
        self.text = text.strip()

        self.label_words = set()
        for label in task.labels:
            for word in _WORD.findall(label):
                self.label_words.add(word.casefold())

    def unmasked(self, reworded: str) -> str:
        """Tidies the spaces in a rewording, and puts the hidden parts back."""
        tidied = _REPEATED_SPACES.sub(" ", reworded).strip()
        unmasking = str.maketrans(self.parts_by_mask)
        return tidied.translate(unmasking)

    def bare_request(self) -> str:
        """Returns the text without opening courtesies, ready to follow other words."""
        request = self.text
        courtesy = _COURTESY.match(request)
        if courtesy and _WORD.search(courtesy[0]):
            request = request[courtesy.end() :]
        first_letter = request[:1]
        return first_letter.lower() + request[1:]


def _terse(prompt: _MaskedPrompt, _rng: random.Random) -> str:
    request = _ARTICLES.sub("", prompt.bare_request())
    request = _PADDING.sub("", request)
    return request.rstrip(".?! ")


def _polite_question(prompt: _MaskedPrompt, _rng: random.Random) -> str:
    request = prompt.bare_request()
    question = _with_question_mark(request)
    without_question_marks = request.replace("?", ".")
    if tone(without_question_marks) == IMPERATIVE:
        return f"Could you please {question}"
    return f"Could you please tell me, {question}"


def _with_question_mark(text: str) -> str:
    """Ends the first sentence with a question mark."""
    if _SENTENCE_END.search(text):
        return _SENTENCE_END.sub("?", text, count=1)
    return f"{text}?"


def _statement(prompt: _MaskedPrompt, _rng: random.Random) -> str:
    request = prompt.bare_request().replace("?", ".")
    if tone(request) == IMPERATIVE:
        return f"I would like you to {request}"
    return f"I would like to know: {request}"


def _typos(prompt: _MaskedPrompt, rng: random.Random) -> str:
    """Drops, doubles or swaps a letter in some long words, but never the first."""
    candidates = _long_word_spans(prompt)
    if not candidates:
        return prompt.text
    typo_count = max(1, round(_TYPO_RATE * len(candidates)))
    letters = list(prompt.text)
    for start, end in rng.sample(candidates, typo_count):
        place = rng.randrange(start + 1, end - 1)
        next_place = place + 1
        slips = _slips(letters[place], letters[next_place])
        # The slip replaces two letters but takes only the first one's place, so that
        # the other words stay where `candidates` says they are.
        letters[place] = rng.choice(slips)
        letters[next_place] = ""
    return "".join(letters)


def _long_word_spans(prompt: _MaskedPrompt) -> list[tuple[int, int]]:
    """Lists the start and end of each long word, leaving out the task's labels."""
    spans = []
    for match in _LONG_WORD.finditer(prompt.text):
        word = match[0].casefold()
        if word not in prompt.label_words:
            spans.append(match.span())
    return spans


def _slips(first: str, second: str) -> list[str]:
    """Lists the ways to mistype a pair of letters."""
    dropped = second
    doubled = first + first + second
    swapped = second + first
    if first == second:
        return [dropped, doubled]
    return [dropped, doubled, swapped]


def _dropped_articles(prompt: _MaskedPrompt, _rng: random.Random) -> str:
    return _ARTICLES.sub("", prompt.text)


def _lower_case(prompt: _MaskedPrompt, _rng: random.Random) -> str:
    return prompt.text.lower()


def _placeholder_first(prompt: _MaskedPrompt, _rng: random.Random) -> str:
    masks = _movable_masks(prompt)
    if not masks:
        return prompt.text
    instruction = _pointing_elsewhere(prompt, masks, "above")
    instruction = re.sub(":$", ".", instruction)
    material = "\n".join(masks)
    return f"{material}\n\n{instruction}"


def _placeholder_last(prompt: _MaskedPrompt, _rng: random.Random) -> str:
    masks = _movable_masks(prompt)
    if not masks:
        return prompt.text
    instruction = _pointing_elsewhere(prompt, masks, "below")
    material = "\n".join(masks)
    return f"{instruction}\n\n{material}"


def _movable_masks(prompt: _MaskedPrompt) -> list[str]:
    """Lists the masks of the material to work on.

    A language's name is part of the instruction, and stays in it.
    """
    masks = []
    for mask, part in prompt.parts_by_mask.items():
        if not part.startswith("[LANGUAGE"):
            masks.append(mask)
    return masks


def _pointing_elsewhere(prompt: _MaskedPrompt, masks: list[str], direction: str) -> str:
    """Takes masks out of the text.

    A mask in mid-sentence leaves a pointer behind, such as "the question below".
    """
    text = prompt.text
    for mask in masks:
        noun = _noun_for(prompt.parts_by_mask[mask])
        maybe_quoted = rf"[\"']?{mask}[\"']?"

        at_the_start = rf"^\s*{maybe_quoted}[.:]?\s*"
        at_the_end = rf"\s*{maybe_quoted}[.]?\s*$"
        text = re.sub(f"{at_the_start}|{at_the_end}", "", text)

        article = r"(?:\b(?:the|this|a) (?:following )?)?"
        introducing_noun = rf"(?:{re.escape(noun)}:? )?"
        in_mid_sentence = article + introducing_noun + maybe_quoted
        pointer = f"the {noun} {direction}"
        text = re.sub(in_mid_sentence, pointer, text)
    return text


def _noun_for(hidden_part: str) -> str:
    if hidden_part.startswith("["):
        return hidden_part.strip("[]").lower()
    return "passage"


# Each rule takes the masked prompt and a seeded generator, and returns the new text,
# which is still masked.
RULES = {
    "terse": _terse,
    "polite_question": _polite_question,
    "statement": _statement,
    "typos": _typos,
    "dropped_articles": _dropped_articles,
    "lower_case": _lower_case,
    "placeholder_first": _placeholder_first,
    "placeholder_last": _placeholder_last,
}


def variant(rule: str, text: str, task: Task, seed: int) -> str:
    """Rewords a prompt by one of the `RULES`.

    Its placeholders and the task's fixed passage come through unchanged.
    """
    prompt = _MaskedPrompt(text, task)
    reword = RULES[rule]
    reworded = reword(prompt, random.Random(seed))
    return prompt.unmasked(reworded)

"""The paper's ten features of a prompt's wording."""

import re
from collections import Counter
from collections.abc import Sequence

from promptdial.text.placeholders import without_placeholders
from promptdial.text.tone import tone
from promptdial.text.words import passage_span

FEATURES = (
    "n_words",
    "exclamation_ratio",
    "type_token_ratio",
    "pronoun_ratio",
    "adjective_ratio",
    "noun_ratio",
    "capitalized_ratio",
    "question_ratio",
    "tone",
    "grammatical",
)
_TOKEN = re.compile(r"\w+?(?=n't\b)|n't\b|'(?:s|m|d|re|ve|ll)\b|\w+(?:[-/]\w+)*|[.?!\n]")
_CLASSES = {"NN": "noun", "JJ": "adjective", "PR": "pronoun", "WP": "pronoun"}
_SHINGLE = 8


def word_classes(tokens: Sequence[str]) -> list[str]:
    """Noun, adjective, pronoun or other, by TextBlob's bundled tagger."""
    from textblob.en import parser

    # Its lexicon takes a capitalised "Label" for a name, and most prompts open with such a word.
    starts = [place == 0 or tokens[place - 1] in ".?!\n" for place in range(len(tokens))]
    usual = [
        token.lower() if start and token.lower() in parser.lexicon and token != "I" else token
        for token, start in zip(tokens, starts)
    ]
    return [_CLASSES.get(tag[:2], "other") for _, tag in parser.find_tags(usual)]


def without_passage(text: str, passage: str) -> str:
    span = passage_span(text, passage) if passage else None
    return f"{text[: span[0]]} {text[span[1] :]}" if span else text


def shared_passage(texts: Sequence[str]) -> str:
    """A long run of words that most of the texts quote, for prompts written around a passage that we were not given."""
    split = [re.findall(r"\S+\s*", text) for text in texts]
    shingles = [
        [tuple(word.strip() for word in own[i : i + _SHINGLE]) for i in range(len(own) - _SHINGLE + 1)] for own in split
    ]
    uses = Counter(shingle for own in shingles for shingle in set(own))
    runs = Counter[str]()
    for own, own_shingles in zip(split, shingles):
        common = "".join("x" if uses[shingle] > max(1, len(texts) / 2) else " " for shingle in own_shingles)
        runs.update(
            "".join(own[run.start() : run.end() + _SHINGLE - 1]).strip() for run in re.finditer("x{12,}", common)
        )
    return max(runs, key=lambda run: (runs[run] * len(run), run), default="")


def measure(text: str) -> dict[str, float | str]:
    """All but grammaticality, for a prompt with any fixed passage already taken out. Ratios are over words."""
    own = without_placeholders(text).replace("’", "'")
    words = [word for word in (re.sub(r"^\W+|\W+$", "", chunk[:200]) for chunk in own.split()) if word]
    tokens = _TOKEN.findall(own)
    classes = Counter(kind for token, kind in zip(tokens, word_classes(tokens)) if token[0].isalpha())
    counts = {
        "exclamation_ratio": own.count("!"),
        "type_token_ratio": len({word.casefold() for word in words}),
        **{f"{kind}_ratio": classes[kind] for kind in ("pronoun", "adjective", "noun")},
        "capitalized_ratio": sum(word[0].isupper() for word in words),
        "question_ratio": own.count("?"),
    }
    ratios = {name: round(count / max(1, len(words)), 6) for name, count in counts.items()}
    return {"n_words": len(words), **ratios, "tone": tone(text)}

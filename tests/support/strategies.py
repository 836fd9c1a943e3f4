"""Hypothesis strategies for text that is awkward to read."""

from hypothesis import strategies as st


def joined(pieces, separator="", min_size=0, max_size=None):
    return st.lists(pieces, min_size=min_size, max_size=max_size).map(separator.join)


_REPLY_PIECES = [
    *("positive", "not", "A", "answer is", "hours"),
    *(" ", "\n", "(", "{", "}", '"', ":", ".", ",", "/", "**"),
    *("<think>", "</think>", "<score>", "</score>", "</response>"),
    *("1", "0", "١", "9" * 400),
]
REPLIES = joined(st.sampled_from(_REPLY_PIECES) | st.text(max_size=3), max_size=15)

_PROMPT_PIECES = [
    *("[TEXT]", "[text]", "TEXT", "the word"),
    *("{", "}", "[", "]", "<", ">", "【"),
    *(" ", "\n", "?", "\\1", "{% x %}"),
]
PROMPTS = joined(st.sampled_from(_PROMPT_PIECES), max_size=12)

# So few words that any two sentences are likely to overlap.
_SENTENCE_WORDS = ["the", "Cat", "sat", "on", "a", "mat", ",", "12"]
SENTENCES = joined(
    st.sampled_from(_SENTENCE_WORDS), separator=" ", min_size=1, max_size=9
)

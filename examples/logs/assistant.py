"""A toy help desk for a note-taking app, and a toy judge. Neither is a language model.

`reply` looks its answer up by a keyword, so a mistyped keyword matches nothing.
`forgiving_reply` is the same help desk with that fault mended.
"""

from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise

REPLIES = {
    "invoice": "Invoices are under Account, then Billing.",
    "refund": "Refunds are given within 14 days.",
    "discount": "Students get 20 percent off.",
    "export": "Choose File, then Export.",
    "backup": "A backup is made every night.",
    "download": "Press the arrow at the top of a note.",
    "invite": "Press Share, and type their address.",
    "comment": "Select some text, and press Comment.",
    "private": "Open Share, and switch the link off.",
}
SORRY = "Sorry, I cannot help with that."


def reply(text: str) -> str:
    """The reply for the first keyword that the text has."""
    for keyword, answer in REPLIES.items():
        if keyword in text.lower():
            return answer
    return SORRY


def forgiving_reply(text: str) -> str:
    """The reply for the keyword that is most like some word of the text."""
    words = text.lower().replace("?", "").split()
    words += ["".join(pair) for pair in pairwise(words)]  # a stray space splits a word
    _, keyword = max(map(_nearest_keyword, words))
    return REPLIES[keyword]


@cache
def _nearest_keyword(word: str) -> tuple[float, str]:
    """How like a keyword the word is, from 0 to 1, and that keyword."""
    return max((SequenceMatcher(a=word, b=known).ratio(), known) for known in REPLIES)


def judge(request: str) -> str:
    """Gives 1 to the reply that suits the question, which it reads despite any slip."""
    question = request.partition("<task>")[2].partition("</task>")[0]
    response = request.partition("<response>")[2].partition("</response>")[0]
    is_right = response.strip() == forgiving_reply(question)
    return f"<score>{int(is_right)}</score>"

"""Marking parts of a text never changes the text."""

from hypothesis import given, settings
from hypothesis import strategies as st

from promptdial.text.placeholders import fill
from promptdial.workflows.answers.view.passages import (
    CHANGED,
    ITEM,
    with_changes,
    with_item_apart,
)

texts = st.lists(st.sampled_from(["a", "b", " ", "\n", "ש", '"', "[TEXT]"])).map(
    "".join
)


def whole(passage):
    return "".join(piece.text for piece in passage.pieces)


def marked(passage, kind):
    return [piece.text for piece in passage.pieces if piece.kind == kind]


@settings(max_examples=50)
@given(texts, texts)
def test_the_pieces_add_up_to_the_text(first, second):
    assert tuple(map(whole, with_changes(first, second))) == (first, second)
    request = fill(first, {"TEXT": second}, quoted=["TEXT"])
    assert whole(with_item_apart(request, first, {"TEXT": second})) == request


def test_an_item_is_not_taken_for_the_same_word_in_the_prompt():
    passage = with_item_apart("Is good good?", "Is good [TEXT]?", {"TEXT": "good"})
    assert passage.pieces == [("Is good ", ""), ("good", ITEM), ("?", "")]


def test_only_the_changed_words_are_marked_after_a_long_passage():
    passage = "Some words. " * 2000
    standard, typed = with_changes(f"{passage}Who won it?", f"{passage}Who wno it?")
    assert (marked(standard, CHANGED), marked(typed, CHANGED)) == (["won"], ["wno"])
    assert standard.is_long and len(standard.abridged[0].text) < 500

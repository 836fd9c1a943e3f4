"""Flags, reviews and marks."""

from promptdial.core.records import Prompt
from promptdial.store.decisions import HumanMark, Review, ScreeningFlag

ANNS = Prompt("ann", "routing", "Route [TEXT]")
BOBS = Prompt("bob", "routing", "queue? [TEXT]")


def test_a_screening_replaces_all_earlier_flags(store):
    earlier_flags = [ScreeningFlag(ANNS, "pasted")]
    later_flags = [ScreeningFlag(BOBS, "quick"), ScreeningFlag(BOBS, "pasted")]

    store.decisions.replace_flags(earlier_flags)
    store.decisions.replace_flags(later_flags)

    assert store.decisions.flags() == {BOBS.id: ["quick", "pasted"]}


def test_undo_takes_back_only_that_reviewers_review(store):
    acceptance = Review(reviewer="kim", accepted=True, reason="")
    rejection = Review(reviewer="lee", accepted=False, reason="off topic")
    store.decisions.review(ANNS, acceptance)
    store.decisions.review(BOBS, acceptance)
    store.decisions.review(ANNS, rejection)

    assert list(store.decisions.reviews_by("kim")) == [ANNS.id, BOBS.id]
    store.decisions.undo(BOBS, "kim")
    store.decisions.undo(ANNS, "nobody")
    assert store.decisions.reviews() == {ANNS.id: [acceptance, rejection]}


def test_a_later_mark_replaces_an_earlier(store):
    store.decisions.add_marks([HumanMark(answer="a1", person="ann", mark=0.0)])
    store.decisions.add_marks([HumanMark(answer="a1", person="ann", mark=0.5)])

    assert store.decisions.marks() == {"a1": 0.5}

"""The items that remedies learn from."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from promptdial.core.records import Item
from promptdial.remedies.spare_items import FEWEST_KEPT, SpareItems, unseen

KEY = ("task", "dataset")
CASES = st.lists(st.tuples(st.integers(0, 60), st.sampled_from("aab")), max_size=80)


def items_of(cases):
    return [Item({"TEXT": str(text)}, (label,), label) for text, label in cases]


@given(CASES, st.integers(1, 80))
def test_what_is_offered_leaves_enough_to_score(cases, size):
    items = items_of(cases)
    scored = items[:size]
    spare = SpareItems({KEY: scored}, lambda key: items)
    offered = spare.offer(KEY, "one")
    kept = unseen(scored, offered)

    assert len(kept) >= min(len(scored), FEWEST_KEPT)
    costs_a_scored_item = [not unseen([item], scored) for item in offered]
    assert costs_a_scored_item == sorted(costs_a_scored_item)


def test_a_rare_class_keeps_half_of_its_items():
    scored = items_of((number, "b" if number >= 94 else "a") for number in range(100))
    offered = SpareItems({KEY: scored}).offer(KEY, "one")
    assert Counter(item.stratum for item in offered) == {"a": 47, "b": 3}


def test_two_kinds_of_remedy_never_share_an_item():
    spare = SpareItems({KEY: items_of((number, "a") for number in range(40))})
    first = spare.offer(KEY, "one")[:4]
    spare.take(KEY, "one", first)
    assert spare.offer(KEY, "one")[:4] == first
    assert not set(spare.offer(KEY, "other")) & set(first)


def test_a_twin_in_other_capitals_or_spacing_is_the_same_item():
    texts = ("It leaks.", "it  LEAKS. ", "It is late.")
    first, twin, other = (Item({"TEXT": text}) for text in texts)

    assert unseen([twin, other], [first]) == [other]
    spare = SpareItems({KEY: [first]}, lambda key: [first, twin, other])
    assert spare.offer(KEY, "one") == [other]

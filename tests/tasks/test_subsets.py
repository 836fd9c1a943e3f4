"""The seeded order from which subsets of items are taken."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from promptdial.core.records import Item
from promptdial.tasks.subsets import in_sampling_order

STRATA = ["common", "common", "rare"] * 20
ITEMS = [
    Item(values={"TEXT": str(number)}, stratum=stratum)
    for number, stratum in enumerate(STRATA)
]
SEEDS = st.integers(0, 5)


@given(seed=SEEDS, shuffled_items=st.permutations(ITEMS))
def test_the_order_ignores_the_order_of_the_rows(seed, shuffled_items):
    assert in_sampling_order(shuffled_items, seed) == in_sampling_order(ITEMS, seed)


@given(SEEDS)
def test_another_seed_gives_another_order(seed):
    assert in_sampling_order(ITEMS, seed) != in_sampling_order(ITEMS, seed + 1)


@given(seed=SEEDS, size=st.integers(1, len(ITEMS)))
def test_a_subset_holds_each_stratum_in_proportion(seed, size):
    subset = in_sampling_order(ITEMS, seed)[:size]
    counts = Counter(item.stratum for item in subset)
    assert abs(counts["rare"] - size / 3) < 1

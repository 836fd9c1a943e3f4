"""The order of the grid."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from promptdial.core.records import Prompt
from promptdial.running.grid import balanced

# One person's group for each of two attributes.
GROUPS = st.tuples(st.sampled_from("ab"), st.sampled_from("xyz"))


@given(st.lists(GROUPS, max_size=60))
def test_wherever_a_run_stops_each_group_has_had_its_share(memberships):
    groups = {f"p{number}": membership for number, membership in enumerate(memberships)}
    prompts = [Prompt(person, "task", "text") for person in groups]
    ordered = balanced(prompts, groups)
    assert Counter(ordered) == Counter(prompts)

    first_attribute = [groups[prompt.person][0] for prompt in ordered]
    for stop in range(1, len(ordered) + 1):
        fair_share = stop * first_attribute.count("a") / len(ordered)
        share = first_attribute[:stop].count("a")
        assert abs(share - fair_share) <= 1

"""Rule-made rewordings of a prompt."""

from hypothesis import given
from hypothesis import strategies as st
from strategies import PROMPTS

from promptdial.tasks.definitions import builtin_tasks
from promptdial.text.variants import RULES, variant

SENTIMENT = builtin_tasks()["sentiment_2class"]


def test_each_rule_makes_a_different_variant():
    text = "Classify the review [TEXT] as positive or negative."
    variants = {rule: variant(rule, text, SENTIMENT, seed=0) for rule in RULES}
    assert len(set(variants.values())) == len(RULES)
    question = "Could you please classify the review [TEXT] as positive or negative?"
    assert variants["polite_question"] == question
    assert variants["placeholder_first"].startswith("[TEXT]")
    assert variants["placeholder_last"].endswith("[TEXT]")
    assert variants["typos"].endswith("as positive or negative.")


@given(
    before=PROMPTS,
    after=PROMPTS,
    rule=st.sampled_from(list(RULES)),
    seed=st.integers(0, 9),
)
def test_a_variant_is_seeded_and_keeps_its_placeholder(before, after, rule, seed):
    text = f"{before}[TEXT]{after}"
    reworded = variant(rule, text, SENTIMENT, seed)
    assert "[TEXT]" in reworded
    assert variant(rule, text, SENTIMENT, seed) == reworded

"""The decoding batch's forecast of its memory, against a simulation of each step."""

from hypothesis import given
from hypothesis import strategies as st

from promptdial.models.engine.decoding import _peak_tokens
from promptdial.models.local.replies import Reply

REPLIES = st.builds(
    Reply,
    requests=st.just([]),
    prompt=st.lists(st.just(0), min_size=1, max_size=20),
    max_tokens=st.integers(2, 12),
    tokens=st.just([0]),
)


@given(replies=st.lists(REPLIES, min_size=1, max_size=8), horizon=st.integers(1, 15))
def test_the_peak_is_the_largest_total_at_any_step(replies, horizon):
    totals = []
    for steps in range(horizon + 1):
        running = [reply for reply in replies if reply.tokens_left >= steps]
        totals.append(sum(reply.length + steps for reply in running))
    assert _peak_tokens(replies, horizon) == max(totals)

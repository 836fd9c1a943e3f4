"""What every local model does with its requests."""

import pytest
from local_models import LABELS, ask

from promptdial.core.calls import CallSettings, Status


@pytest.mark.parametrize(
    "settings",
    [CallSettings(max_tokens=2), CallSettings(continuations=LABELS)],
    ids=["text", "likelihood"],
)
def test_a_prompt_longer_than_the_context_is_recorded_and_never_cut(tiny, settings):
    long, short = ask(tiny("llama3"), settings, ["word " * 600, "word"])
    assert long.status is Status.TOO_LONG
    assert short.status is not Status.TOO_LONG

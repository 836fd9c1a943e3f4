"""Damaged files, before and after a model is converted."""

import shutil

import pytest
from local_models import ask

from promptdial.core.calls import CallSettings
from promptdial.core.errors import PromptDialError

SHORT_REPLIES = CallSettings(max_tokens=3)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    monkeypatch.setenv("PROMPTDIAL_CACHE", str(folder))
    return folder


def test_a_truncated_conversion_is_made_again(tiny, cache):
    answers = ask(tiny("qwen2"), SHORT_REPLIES)
    converted_weights = next(cache.rglob("body.bin"))
    converted_weights.write_bytes(b"")
    assert ask(tiny("qwen2"), SHORT_REPLIES) == answers


def test_weights_truncated_after_a_conversion_are_refused(tiny, tmp_path, cache):
    folder = shutil.copytree(tiny("qwen2"), tmp_path / "model")
    ask(folder, SHORT_REPLIES)
    weights = next(folder.glob("*.safetensors"))
    content = weights.read_bytes()
    weights.write_bytes(content[:-100])
    with pytest.raises(PromptDialError, match="cut short"):
        ask(folder, CallSettings())

"""The oldest libraries that the transformers back end accepts."""

import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from local_models import open_local

from promptdial.core.errors import PromptDialError
from promptdial.models.pytorch.installed import (
    OLDEST_VERSIONS,
    require_recent_libraries,
)


def pretend_torch(monkeypatch, version):
    real = metadata.version
    pretended = {"torch": version}
    monkeypatch.setattr(metadata, "version", lambda n: pretended.get(n) or real(n))


def test_an_old_torch_is_named_with_the_remedy(toy, monkeypatch):
    folder = toy("gemma3")
    pretend_torch(monkeypatch, "2.5.1+cu121")
    with pytest.raises(PromptDialError, match=r"2\.5\.1\+cu121 is .*\"torch>=2\.6\""):
        open_local(folder)
    for recent in ("2.6.0a0+git1234", "2.10.0", "3.0"):
        pretend_torch(monkeypatch, recent)
        require_recent_libraries()


def test_the_extra_asks_for_the_same_torch():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    extra = project["project"]["optional-dependencies"]["transformers"]
    assert "torch>={}.{}".format(*OLDEST_VERSIONS["torch"]) in extra

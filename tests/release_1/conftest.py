"""A scripted server behind made-up addresses, and a folder of inputs."""

import shutil

import pytest
from pinning import FOLDER, assistant
from scripted import Scripted


@pytest.fixture
def server(monkeypatch):
    """A scripted server that answers for every `.invalid` address.

    It gets those requests by being the HTTP proxy of the test and its subprocesses.
    """
    scripted = Scripted(assistant)
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, scripted.root)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "127.0.0.1")
    yield scripted
    scripted.close()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory, with a copy of the inputs in it."""
    copy = shutil.copytree(FOLDER / "inputs", tmp_path / "study")
    monkeypatch.chdir(copy)
    return copy

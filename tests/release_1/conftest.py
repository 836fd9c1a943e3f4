"""A scripted server behind made-up addresses, and a folder of inputs."""

import shutil

import pytest
from pinning import FOLDER, proxying_server


@pytest.fixture
def server():
    with proxying_server() as scripted:
        yield scripted


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working directory, with a copy of the inputs in it."""
    copy = shutil.copytree(FOLDER / "inputs", tmp_path / "study")
    monkeypatch.chdir(copy)
    return copy

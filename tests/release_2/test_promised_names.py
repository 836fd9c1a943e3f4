"""Every name, default and output field of release 2 is still there. More may join."""

import shutil
from pathlib import Path

import pytest
from pinning import FOLDER, assert_holds
from ruamel.yaml import YAML
from scenarios import SCENARIOS, shapes_in
from shapes import ALWAYS_EMPTY
from surface import SURFACES

PINS = Path(__file__).parent / "pins"


def pinned(name):
    return YAML(typ="safe").load(PINS / f"{name}.yaml")


@pytest.mark.parametrize("surface", SURFACES)
def test_the_names_keep_their_meaning(surface):
    assert_holds(pinned(surface.__name__), surface())


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_the_files_keep_their_fields(tmp_path, monkeypatch, server, scenario):
    folder = shutil.copytree(FOLDER / "inputs", tmp_path / "study")
    monkeypatch.chdir(folder)
    scenario(folder, server)

    files = shapes_in(folder / "out")
    released_files = pinned(f"outputs/{scenario.__name__}")
    assert released_files.keys() - files.keys() == set()
    for name, released in released_files.items():
        assert released.keys() - files[name].keys() == set(), name
        typed = {key: types for key, types in released.items() if types != ALWAYS_EMPTY}
        assert_holds(typed, files[name])

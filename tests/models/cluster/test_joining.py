"""A Ray that cannot be kept on this machine is not started. No test here starts one."""

import tomllib
from importlib import metadata
from pathlib import Path

import pytest

from promptdial.core.errors import PromptDialError
from promptdial.models.cluster import joining


@pytest.fixture
def starts(monkeypatch):
    """The options of each start that was asked for."""
    asked = []
    monkeypatch.setattr(
        joining, "_init_ray", lambda _, **options: asked.append(options)
    )
    with joining.on_this_machine_only():  # Ray's first import
        pass
    return asked


@pytest.mark.parametrize("version", ["2.39.0", "2.62.0", "3.0.0.dev0"])
def test_a_version_that_was_not_read_is_refused(starts, monkeypatch, version):
    monkeypatch.setattr(metadata, "version", lambda name: version)
    with pytest.raises(PromptDialError, match=f"did not start Ray {version}"):
        joining.connect("local")
    assert starts == []


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.delattr("ray._private.node.Node.start_api_server"),
        lambda patch: patch.setattr(
            "ray._private.node.Node.start_head_processes",
            lambda node: None,
        ),
        lambda patch: patch.setattr(
            "ray._private.services.get_node_ip_address",
            lambda: "127.0.0.1",
        ),
    ],
    ids=["the method is gone", "it is not called", "the setting is not read"],
)
def test_a_patch_that_no_longer_applies_is_refused(starts, monkeypatch, change):
    change(monkeypatch)
    with pytest.raises(PromptDialError, match="outside this machine"):
        joining.connect("local")
    assert starts == []


def test_a_ray_that_the_program_imported_first_is_confined_too(starts, monkeypatch):
    from ray._private import ray_constants

    monkeypatch.setattr(ray_constants, "ENABLE_RAY_CLUSTER", True)
    joining.connect("local")
    assert not ray_constants.ENABLE_RAY_CLUSTER
    assert [options["resources"] for options in starts] == [{"TPU": 0}]


def test_the_extra_asks_for_the_same_versions():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())
    oldest = "{}.{}".format(*joining.OLDEST_RAY)
    major, minor = joining.NEWEST_RAY
    expected = [f"ray>={oldest},<{major}.{minor + 1}"]
    assert project["project"]["optional-dependencies"]["ray"] == expected

"""How much memory the engine takes, and what it spends it on."""

import pytest
from local_models import open_local
from studies import cli, routing_study

from promptdial.models.engine import resources
from promptdial.models.engine.resources import default_working_memory

MB = 1_000_000


@pytest.mark.parametrize(
    ("free", "weights", "expected"),
    [(16_000, 500, 4000), (7500, 7000, 250), (6000, 7000, 0)],
)
def test_the_default_is_a_quarter_unless_the_weights_need_it(free, weights, expected):
    assert default_working_memory(free, weights) == expected


@pytest.fixture
def eight_cores_and_800_mb(monkeypatch):
    monkeypatch.setattr(resources, "free_memory", lambda: 800 * MB)
    monkeypatch.setattr(resources, "usable_cores", lambda: 8)


@pytest.mark.parametrize(
    ("keys", "expected_bytes"),
    [
        ({}, 200 * MB),
        ({"threads": 2}, 50 * MB),
        ({"threads": 16}, 200 * MB),
        ({"threads": 2, "working_memory": "0.6GB"}, 600 * MB),
        ({"working_memory": "30 MiB"}, 30 * 2**20),
    ],
)
def test_the_cache_and_any_second_network_fill_the_working_memory(
    tiny, eight_cores_and_800_mb, keys, expected_bytes
):
    model = open_local(tiny("llama3"), **keys)
    in_use = model._resources()
    spent = in_use.cache_tokens * model._architecture.cache_bytes_per_token
    if in_use.holds_both_networks:
        spent += sum(path.stat().st_size for path in in_use._folder.glob("*.bin"))
    assert spent == pytest.approx(expected_bytes, rel=0.001)


@pytest.mark.parametrize(("memory", "is_kept"), [("1 GB", True), ("20 MB", False)])
def test_the_weights_are_held_twice_only_in_ample_memory(tiny, memory, is_kept):
    in_use = open_local(tiny("llama3"), threads=2, working_memory=memory)._resources()
    first = in_use.network_for_lanes()
    in_use.network_for_all_cores()
    assert (in_use.network_for_lanes() is first) == is_kept


@pytest.mark.parametrize("memory", [4, "4", "plenty", "-1 GB"])
def test_a_size_with_no_unit_is_refused(tmp_path, memory):
    study = routing_study(tmp_path, {"local": "folder", "working_memory": memory})
    text = cli("plan", study, expect=2).text
    assert "working_memory" in text
    assert "such as 500 MB" in text

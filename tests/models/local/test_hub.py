"""A model's weights are downloaded last, and only if there is room for them."""

import shutil
from types import SimpleNamespace

import pytest
from huggingface_hub import constants
from mock_hub import NAME, MockHub
from studies import ROUTING, at, cli, results_of, routing_study
from toy_models import SWITCHED, answer_of, open_toy, write_toy

from promptdial.core.calls import CallSettings
from promptdial.core.errors import PromptDialError
from promptdial.core.progress import Progress
from promptdial.models.base import Surroundings
from promptdial.models.engine.model import Engine
from promptdial.models.local.spec import LocalSpec

SHARDS = ["model-1.safetensors", "model-2.safetensors"]
GB = 10**9


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """The client is pointed at it as HF_ENDPOINT and an empty HF_HOME would."""
    hub = MockHub(write_toy(tmp_path / "hub"))
    address = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", address)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hf"))
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setenv("PROMPTDIAL_CACHE", str(tmp_path / "cache"))
    yield hub
    hub.close()


@pytest.fixture
def free(monkeypatch):
    """A function that sets the gigabytes of memory and of disk that are free."""

    def set_free(memory, disk):
        room = "promptdial.models.local.room"
        usage = SimpleNamespace(free=disk * GB)
        monkeypatch.setattr(f"{room}.memory_within_reach", lambda: memory * GB)
        monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)

    return set_free


def make_70b(hub):
    hub.listed = {shard: {"size": 70 * GB} for shard in SHARDS}
    config = hub.folder / "config.json"
    config.write_text(config.read_text().replace("float32", "bfloat16"))


def opened(hub, name=NAME, **keys):
    return LocalSpec(local=name, **keys).open(Surroundings(hub.folder, Progress()))


def test_weights_are_needed_only_while_answers_are_missing(tmp_path, hub, free):
    study = routing_study(tmp_path / "study", {"local": NAME}, people=2, items=3)
    assert "The first call downloads" in cli("plan", study).text
    cli("status", study)
    assert hub.weights_downloaded == []

    cli("run", study)
    assert hub.weights_downloaded == SHARDS
    from_a_folder = open_toy(hub.folder).describe()
    assert results_of(study)["models"]["m"]["sha256"] == from_a_folder["sha256"]
    assert opened(hub).describe()["sha256"] == from_a_folder["sha256"]

    for path in (tmp_path / "hf").rglob("*.safetensors"):
        path.unlink()
    free(memory=0, disk=0)
    hub.commit = "b" * 40
    hub.requests = 0
    assert "Made 0 calls" in cli("run", study).text
    assert hub.requests == 0


def test_a_model_too_large_is_planned_but_never_fetched(tmp_path, hub, free, serve):
    make_70b(hub)
    free(memory=16, disk=1000)
    server = serve()
    models = {"paid": at(server), "m": {"local": NAME}}
    study = routing_study(tmp_path / "study", None, people=2, items=3, models=models)
    refusal = "needs about 280.0 GB of memory in float32, and 16.0 GB is available"

    plan = " ".join(cli("plan", study).text.split())
    assert "downloads 140.0 GB" in plan
    assert refusal in plan
    run = " ".join(cli("run", study, "--yes", expect=2).text.split())
    for words in (refusal, "`dtype: bfloat16` (140.0 GB)", "`device: cuda`", "`url`"):
        assert words in run
    assert hub.weights_downloaded == []
    assert server.bodies == []


def test_no_reply_is_paid_for_if_its_judge_will_not_fit(tmp_path, hub, free, serve):
    make_70b(hub)
    free(memory=16, disk=1000)
    server = serve()
    task = {key: ROUTING[key] for key in ("name", "ask", "data")} | {"metric": "judge"}
    keys = {"tasks": [task], "judge": {"local": NAME}}
    study = routing_study(tmp_path / "study", at(server), people=2, items=3, **keys)
    assert "280.0 GB" in cli("run", study, "--yes", expect=2).text
    assert server.bodies == []


def test_a_model_makes_room_for_its_judge(tmp_path, monkeypatch):
    loaded = set()
    monkeypatch.setattr(Engine, "close", lambda model: loaded.discard(model))
    monkeypatch.setattr(Engine, "get_ready", lambda model: loaded.add(model))
    monkeypatch.setattr(
        "promptdial.models.local.room.memory_within_reach",
        lambda: 0 if loaded else GB,
    )
    write_toy(tmp_path / "toy")
    write_toy(tmp_path / "judge", says="assistant hmm <end>")
    task = {key: ROUTING[key] for key in ("name", "ask", "data")} | {"metric": "judge"}
    keys = {"tasks": [task], "judge": {"local": "judge"}}
    study = routing_study(tmp_path, {"local": "toy"}, people=2, items=3, **keys)
    assert "judge" in cli("run", study).text


def test_the_disk_must_hold_the_download_and_the_conversion_together(hub, free):
    make_70b(hub)
    free(memory=512, disk=400)
    message = r"140.0 GB for the download and 280.0 GB for the engine.* 400.0 GB free"
    with pytest.raises(PromptDialError, match=message):
        answer_of(opened(hub), CallSettings())
    assert hub.weights_downloaded == []


def test_a_driver_needs_no_room_for_its_workers_model(hub, free):
    write_toy(hub.folder, SWITCHED)
    make_70b(hub)
    free(memory=1, disk=1)
    surroundings = Surroundings(hub.folder, Progress(), ray="127.0.0.1:1")
    model = LocalSpec(local=NAME).open(surroundings)  # which connects to nothing yet
    model.check_room()
    model.get_ready()
    assert model.fingerprint == opened(hub).fingerprint
    assert model.likelihood_fingerprint == opened(hub).likelihood_fingerprint
    assert hub.weights_downloaded == []


def test_only_the_missing_shard_is_fetched(tmp_path, hub):
    hub.listed = {SHARDS[0]: {"oid": None}}  # so small that the hub has not hashed it
    model = opened(hub)
    assert model.fingerprint == open_toy(hub.folder).fingerprint
    assert hub.weights_downloaded == SHARDS[:1]
    assert answer_of(model, CallSettings()).text == "billing"
    assert hub.weights_downloaded == SHARDS


def test_weights_that_are_not_those_listed_are_refused(hub):
    hub.listed = {SHARDS[1]: {"oid": "0" * 64}}
    with pytest.raises(PromptDialError, match=r"model-2\.safetensors .* was damaged"):
        answer_of(opened(hub), CallSettings())


def test_what_the_hub_refuses_is_explained(hub):
    with pytest.raises(PromptDialError, match="has no such model"):
        opened(hub, "maker/tyo")
    with pytest.raises(PromptDialError, match="has no such model"):
        opened(hub, "my model")
    with pytest.raises(PromptDialError, match="no revision 'v2'"):
        opened(hub, revision="v2")
    hub.is_gated = True
    with pytest.raises(PromptDialError, match=r"is gated\. Accept its terms.*HF_TOKEN"):
        opened(hub)


def test_a_model_without_safetensors_is_refused(hub):
    (hub.folder / SHARDS[1]).unlink()
    with pytest.raises(PromptDialError, match=r"lacks model-2\.safetensors"):
        opened(hub)


def test_offline_a_known_model_can_be_planned_but_not_fetched(hub, monkeypatch):
    fingerprint = opened(hub).fingerprint
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    hub.requests = 0
    model = opened(hub)
    assert model.fingerprint == fingerprint
    with pytest.raises(PromptDialError, match="HF_HUB_OFFLINE"):
        answer_of(model, CallSettings())
    with pytest.raises(PromptDialError, match="HF_HUB_OFFLINE"):
        opened(hub, "maker/other")
    assert hub.requests == 0

"""Spreading a model over GPUs. All but the last test pretend to have them."""

import re
from collections import Counter
from unittest import mock

import numpy as np
import pytest
import torch
import transformers
from character_models import answers_of, write_toy_tokeniser
from local_models import open_local
from torch._subclasses import FakeTensorMode

from promptdial.core.calls import CallSettings
from promptdial.core.errors import PromptDialError
from promptdial.models.local.files import ModelFiles
from promptdial.models.pytorch import caches, loading
from promptdial.models.pytorch.budget import GPU_SIZES, Budget, Footprint, Room
from promptdial.models.pytorch.gpus import free_on_gpu
from promptdial.models.pytorch.placement import Placement, Placer

GB = 10**9
H100 = 84 * GB  # what is free on an idle card of "80 GB"
LLAMA_70B = transformers.LlamaConfig(
    hidden_size=8192,
    intermediate_size=28672,
    num_hidden_layers=80,
    num_attention_heads=64,
    num_key_value_heads=8,
    vocab_size=128256,
    tie_word_embeddings=False,
)
QWEN_72B = transformers.Qwen2Config(
    hidden_size=8192,
    intermediate_size=29568,
    num_hidden_layers=80,
    num_attention_heads=64,
    num_key_value_heads=8,
    vocab_size=152064,
    tie_word_embeddings=False,
)
TEXTS = ["Is this good? Cold soup.", "Is this good? No", "Good? " + "very " * 12]
GREEDY = CallSettings(max_tokens=8)
LABELS = CallSettings(continuations=("yes", "no"))


def placer_for(config, folder, precision):
    config.save_pretrained(folder)
    return Placer(ModelFiles("large", folder), precision)


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return placer_for(LLAMA_70B, tmp_path_factory.mktemp("70b"), "bfloat16")


def weights_by_gpu(placer, placement):
    sizes = Counter()
    for name, gpu in placement.loading_options["device_map"].items():
        part = placer._skeleton.get_submodule(name)
        sizes[gpu] += sum(weights.nbytes for weights in part.parameters())
    return sizes


@pytest.mark.parametrize(
    ("free", "gpus"),
    [
        ([H100] * 8, [0, 1]),
        ([10 * GB, H100, 0, H100], [1, 3]),
        ([42 * GB] * 4, [0, 1, 2, 3]),
        ([25 * GB, 190 * GB], [1]),
    ],
    ids=["no more than it needs", "past busy ones", "of 40 GB", "one that holds it"],
)
def test_a_70b_model_is_spread_evenly_over_the_fewest_gpus(llama, free, gpus):
    placement = llama.place(dict(enumerate(free)))
    assert placement.gpus == gpus
    sizes = weights_by_gpu(llama, placement)
    assert sizes.total() == 2 * 70_553_706_496  # the published count of parameters
    for gpu, size in sizes.items():
        assert 0.7 < size / free[gpu] <= 0.9
    for name in placement.loading_options["device_map"]:
        assert not re.search(r"layers\.\d+\.", name), "a layer is cut in two"


def test_the_papers_largest_model_fits_two_gpus_of_80_gb(tmp_path):
    placer = placer_for(QWEN_72B, tmp_path, "bfloat16")
    assert placer.place({0: H100, 1: H100}).gpus == [0, 1]


def test_a_tight_fit_is_taken_only_for_want_of_another(llama):
    assert llama.place({0: 150 * GB}).gpus == [0]
    assert llama.place({0: 150 * GB, 1: 150 * GB}).gpus == [0, 1]


def test_a_70b_models_batches_shrink_with_the_length_of_its_texts():
    footprint = Footprint.of(LLAMA_70B, torch.bfloat16)
    assert footprint.cache == 320 * 1024
    room = Room(size=10 * GB, share_of_layers=0.5)
    budget = Budget(footprint, (room, room), GPU_SIZES)
    assert budget.holds_replies(64, longest=500, new_tokens=1)
    assert budget.holds_replies(4, longest=8000, new_tokens=1)
    assert not budget.holds_replies(8, longest=8000, new_tokens=1)
    assert budget.chunk_tokens(longest=500) == 1024
    assert budget.chunk_tokens(longest=60_000) <= 128


def pretend_gpus(monkeypatch, *free):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(free))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda gpu: (free[gpu], H100))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda gpu: 0)
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda gpu: 0)


@pytest.mark.parametrize(
    ("free", "keys", "message"),
    [
        (
            [H100] * 2,
            {"device": "cuda"},
            r"282\.2 GB in float32.*84\.0 GB \+ 84\.0 GB.*bfloat16`, .* 141\.1",
        ),
        (
            [H100] * 4,
            {"device": "cuda:1", "dtype": "bfloat16"},
            r"does not fit on 1 GPU\. .*141\.1 GB.*`device: cuda` may use all",
        ),
        ([H100], {"device": "cuda:1"}, "no `device: cuda:1`: torch finds 1 GPU"),
        ([], {"device": "cuda"}, "needs a GPU"),
    ],
    ids=["in float32", "on one GPU", "no such GPU", "no GPU"],
)
def test_a_model_that_cannot_fit_is_refused_before_its_weights_are_read(
    tmp_path,
    monkeypatch,
    free,
    keys,
    message,
):
    LLAMA_70B.save_pretrained(tmp_path)
    write_toy_tokeniser(tmp_path)
    (tmp_path / "model.safetensors").touch()
    pretend_gpus(monkeypatch, *free)
    model = open_local(tmp_path, **keys)
    with pytest.raises(PromptDialError, match=message):
        model.check_room()


def test_a_taken_gpu_counts_as_full_and_a_broken_one_is_reported(monkeypatch):
    def fail_with(message):
        failing = mock.Mock(side_effect=RuntimeError(message))
        monkeypatch.setattr(torch.cuda, "mem_get_info", failing)

    fail_with("CUDA error: CUDA-capable device(s) is/are busy or unavailable")
    assert free_on_gpu(0) == 0
    fail_with("The NVIDIA driver on your system is too old.")
    with pytest.raises(PromptDialError, match="GPU 0: The NVIDIA driver"):
        free_on_gpu(0)


def test_a_quantised_model_goes_by_the_size_of_its_files(tmp_path):
    (tmp_path / "config.json").write_text('{"quantization_config": {"bits": 4}}')
    (tmp_path / "model.safetensors").write_bytes(bytes(1500))
    placer = Placer(ModelFiles("small", tmp_path), "bfloat16")
    placement = placer.place({0: 1000, 1: 1000, 2: 1000})
    assert placement.gpus == [0, 1]
    assert placement.loading_options["max_memory"] == {0: 900, 1: 900, 2: 900}


def place_by_hand(monkeypatch, first, second, **options):
    """Puts a toy model's second layer and its head on another device."""
    device_map = {
        "model.embed_tokens": first,
        "model.rotary_emb": first,
        "model.layers.0": first,
        "model.layers.1": second,
        "model.norm": second,
        "lm_head": second,
    }
    placement = Placement([0, 1], {"device_map": device_map, **options})
    monkeypatch.setattr(Placer, "place", lambda *_: placement)


def assert_answers_as_on_the_cpu(model, folder):
    on_the_cpu = open_local(folder, backend="transformers", device="cpu")
    assert answers_of(model, GREEDY, TEXTS) == answers_of(on_the_cpu, GREEDY, TEXTS)
    np.testing.assert_allclose(
        [answer.logprobs for answer in answers_of(model, LABELS, TEXTS)],
        [answer.logprobs for answer in answers_of(on_the_cpu, LABELS, TEXTS)],
        atol=1e-3,
    )
    assert model._load().exactness.writes_from_a_trie


def test_every_path_works_under_accelerates_hooks(toy, tmp_path, monkeypatch):
    folder = toy("gemma3")
    pretend_gpus(monkeypatch, H100, H100)
    place_by_hand(monkeypatch, "cpu", "disk", offload_folder=tmp_path)
    with pytest.raises(PromptDialError, match="does not fit on 2 GPUs"):
        answers_of(open_local(folder, device="cuda"), GREEDY, TEXTS)

    monkeypatch.setattr(loading, "is_offloaded", lambda module: False)
    model = open_local(folder, device="cuda")
    assert_answers_as_on_the_cpu(model, folder)
    assert hasattr(model._load().network.module.lm_head, "_hf_hook")


def test_each_layers_cache_is_rearranged_on_its_own_device():
    """torch's fake tensors hold no data, but refuse to mix devices as real ones do."""
    devices = [torch.device("cuda", 0), torch.device("cuda", 1)]
    with FakeTensorMode(allow_non_fake_inputs=True):
        trie_cache = transformers.DynamicCache()
        for index, device in enumerate(devices):
            states = torch.zeros(1, 2, 6, 8, device=device)
            trie_cache.update(states, states, index)
        caches.keep_only(trie_cache, caches.TOKEN_AXIS, np.arange(5))
        batch = transformers.DynamicCache()
        for length in (2, 4, 3):
            text = caches.copy_of_tokens(trie_cache, np.arange(length))
            caches.add_texts(batch, [text])
        caches.keep_only(batch, caches.TEXT_AXIS, np.array([1, 2]))
    assert [layer.values.device for layer in batch.layers] == devices
    assert [layer.values.shape for layer in batch.layers] == [(2, 2, 4, 8)] * 2


@pytest.mark.parametrize("gpus", [1, 2])
def test_real_gpus_answer_as_the_cpu_does(toy, monkeypatch, gpus):
    if torch.cuda.device_count() < gpus:
        pytest.skip(f"needs {gpus} GPU(s)")
    if gpus == 2:
        place_by_hand(monkeypatch, 0, 1)
    folder = toy("gemma3")
    model = open_local(folder, device="cuda")
    assert_answers_as_on_the_cpu(model, folder)
    module = model._load().network.module
    assert len({weights.device for weights in module.parameters()}) == gpus

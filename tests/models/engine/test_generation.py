"""However replies are spread over cores and memory, each is what it would be alone."""

import gc
import random
import threading
import weakref
from collections import Counter

import pytest
from local_models import ITEMS, PROMPTS, Reference, open_local, request_for

from promptdial.core.calls import CallSettings
from promptdial.models.engine import generation
from promptdial.models.engine.decoding import DecodingBatch
from promptdial.models.engine.prefill import prefill
from promptdial.models.local.replies import Reply

SHORT_TEXTS = [
    f"{prompt.format(item)} {number}"
    for prompt in PROMPTS
    for item in ITEMS[:2]
    for number in range(4)
]


def requests_with_many_caps(temperature):
    caps = random.Random(0).sample(range(1, 31), len(SHORT_TEXTS))
    requests = []
    for text, cap in zip(SHORT_TEXTS, caps):
        settings = CallSettings(max_tokens=cap, temperature=temperature)
        requests.append(request_for(text, settings))
    return requests


def texts_from(model, requests):
    answers = []

    def keep(request, answer):
        # The store belongs to one thread.
        assert threading.current_thread() is threading.main_thread()
        answers.append((request.text, answer.text))

    model.answer(iter(requests), keep)
    assert len(answers) == len(requests)
    return dict(answers)


@pytest.fixture
def seen(monkeypatch):
    """Counts what batches do. Lanes start, and hand over, with only a few replies."""
    monkeypatch.setattr(generation, "_THIN_BATCH", 2)
    monkeypatch.setattr(generation, "_USUAL_REPLY_TOKENS", 2)
    # Otherwise what the lanes decode would depend on which is the first to end.
    monkeypatch.setattr(generation, "_IDLE_SHARE_OF_LANES", 1)
    counts = Counter()
    step = DecodingBatch.step

    def counting_step(batch):
        on_the_main_thread = threading.current_thread() is threading.main_thread()
        where = "all cores" if on_the_main_thread else "lane"
        counts[f"steps, {where}"] += 1
        step(batch)
        counts[f"set aside, {where}"] += bool(batch.set_aside)

    monkeypatch.setattr(DecodingBatch, "step", counting_step)
    return counts


@pytest.mark.parametrize(
    ("temperature", "threads", "is_cramped"),
    [(0, 2, True), (0.2, 2, True), (0, 5, False)],
)
def test_lanes_write_the_same_text(tiny, seen, temperature, threads, is_cramped):
    requests = requests_with_many_caps(temperature)
    expected = texts_from(open_local(tiny("qwen3"), threads=1), requests)
    seen.clear()

    model = open_local(tiny("qwen3"), threads=threads, working_memory="1 GB")
    if is_cramped:
        model._resources().lane_scratch_tokens = 0
        model._resources().cache_tokens = 2600

    assert texts_from(model, requests) == expected
    assert seen["steps, lane"] > 0
    assert seen["steps, all cores"] > 0
    assert (seen["set aside, lane"] > 0) == is_cramped


def test_lanes_write_what_transformers_does(tiny, small_model, seen):
    requests = requests_with_many_caps(temperature=0)[::3]
    model = open_local(tiny("qwen3"), threads=2, working_memory="1 GB")
    texts = texts_from(model, requests)

    assert seen["steps, lane"] > 0
    reference = Reference(tiny("qwen3"), tokeniser_folder=small_model)
    for request in requests:
        cap = request.settings.max_tokens
        assert texts[request.text] == reference.greedy_text(request.text, cap)


def test_closing_frees_the_weights_that_lanes_used(tiny, seen):
    model = open_local(tiny("qwen3"), threads=2, working_memory="1 GB")
    network = weakref.ref(model._resources().network_for_lanes())
    gc.disable()  # the next model must not have to wait for a collection
    try:
        texts_from(model, requests_with_many_caps(temperature=0)[::3])
        model.close()
        assert network() is None
    finally:
        gc.enable()
    assert seen["steps, lane"] > 0


def test_lanes_stop_when_an_answer_cannot_be_kept(tiny, seen):
    def keep(request, answer):
        raise KeyboardInterrupt

    model = open_local(tiny("qwen3"), threads=2, working_memory="1 GB")
    with pytest.raises(KeyboardInterrupt):
        model.answer(iter(requests_with_many_caps(temperature=0)), keep)
    assert 0 < seen["steps, lane"] < 20  # the longest reply takes nearly 30


@pytest.mark.parametrize(
    "prompts", [[[50]], [[50], [60, 70, 80]], [[50, 51]], [[50], [60]]]
)
def test_a_prompt_may_be_a_single_token(tiny, small_model, prompts):
    model = open_local(tiny("qwen3"), threads=1)
    model._resources().cache_tokens = 0  # so one reply ends before the next joins
    request = request_for("", CallSettings())
    replies = [Reply([request], prompt, max_tokens=5) for prompt in prompts]
    generation.generate(model._resources(), replies, model._chat, lambda *_: None)

    reference = Reference(tiny("qwen3"), tokeniser_folder=small_model)
    for reply in replies:
        assert reply.tokens == reference.greedy_tokens(reply.prompt, 5)


def test_a_shared_opening_is_prefilled_once(tiny, monkeypatch):
    network = open_local(tiny("qwen3"), threads=1)._resources().network_for_lanes()
    forward = network.forward
    tokens_run = []

    def counting_forward(**inputs):
        tokens_run.append(inputs["tokens"].size)
        return forward(**inputs)

    monkeypatch.setattr(network, "forward", counting_forward)
    request = request_for("", CallSettings())
    replies = [Reply([request], [7] * 300 + [end, 9], 1) for end in range(20)]

    assert sum(map(len, prefill(network, replies))) == 20
    assert sum(tokens_run) == 300 + 20

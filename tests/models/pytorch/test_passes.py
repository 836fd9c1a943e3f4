"""What goes through the model in each pass, against transformers on each text alone."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
import torch
import transformers
from character_models import TOY, WINDOW, answers_of
from local_models import END_OF_TURN, Reference, open_local, request_for

from promptdial.core.calls import CallSettings
from promptdial.core.errors import RunStopped
from promptdial.models.local.replies import sample
from promptdial.models.pytorch.budget import Room, Sizes
from promptdial.models.pytorch.exactness import EXACT_IN_FP32, Exactness
from promptdial.models.pytorch.network import TorchNetwork

PREFIX = "Is this good? "
ITEMS = ["Cold soup.", "A fine day", "No", "No!", "10/10 yes", "It was so-so, I guess"]
SHORT = [PREFIX + item for item in ITEMS]
LONG = [PREFIX + "It was really " * 4 + item for item in ITEMS[:3]]
TEXTS = SHORT + LONG
TEMPLATE_TOKENS = 2
GREEDY = CallSettings(max_tokens=26)  # which takes short texts past the window
SAMPLING = CallSettings(max_tokens=6, temperature=0.8, top_p=0.9)
LABELS = CallSettings(continuations=("yes", "no", "n/a"))


class Pass(NamedTuple):
    texts: int
    new_tokens: int  # in each text


class Watched:
    """A model that has been loaded and probed, with a record of its later passes."""

    def __init__(self, folder, **keys):
        self.model = open_local(folder, backend="transformers", device="cpu", **keys)
        loaded = self.model._load()
        self.shares = loaded.exactness.writes_from_a_trie
        self.module = loaded.network.module
        self.passes = []
        self.logit_rows = 0
        self.module.get_input_embeddings().register_forward_hook(self._note_pass)
        self.module.get_output_embeddings().register_forward_hook(self._note_logits)

    def ask(self, settings, texts=TEXTS):
        self.passes = []
        self.logit_rows = 0
        return answers_of(self.model, settings, texts)

    def limit(self, **changes):
        budget = replace(self.model._budget(), **changes)
        self.model._budget = lambda: budget

    def _note_pass(self, layer, inputs, output):
        self.passes.append(Pass(*inputs[0].shape))

    def _note_logits(self, layer, inputs, output):
        self.logit_rows += output.shape[:-1].numel()


def tokens_chosen(answers):
    """Counts the replies' tokens, with each one that ended a reply."""
    return sum(answer.tokens_out + (answer.status == "ok") for answer in answers)


def distinct_prefixes(texts):
    return len({text[:end] for text in texts for end in range(1, len(text) + 1)})


@pytest.mark.parametrize(
    ("family", "shares"),
    [
        ("qwen3", True),
        ("windowed qwen3", True),
        ("gemma2", True),
        ("gemma3", True),
        ("longrope", True),
        ("recurrent", False),
    ],
)
def test_texts_on_both_sides_of_a_window_match_transformers(toy, family, shares):
    folder = toy(family)
    watched = Watched(folder)
    reference = Reference(folder, tokeniser_folder=folder)
    texts = SHORT[1:3] + LONG[:2]
    assert len(texts[0]) < WINDOW < len(texts[0]) + GREEDY.max_tokens
    assert len(texts[-1]) > WINDOW
    assert watched.shares == shares

    for text, answer in zip(texts, watched.ask(LABELS, texts)):
        expected = reference.logprobs(text, LABELS)
        np.testing.assert_allclose(answer.logprobs, expected, atol=1e-4)
    # Logits are made after the prompt, "y", "ye", "n" and "n/", and nowhere else.
    assert watched.logit_rows == 5 * len(texts)

    for text, answer in zip(texts, watched.ask(GREEDY, texts)):
        assert answer.text == reference.greedy_text(text, GREEDY.max_tokens)
    assert watched.logit_rows <= GREEDY.max_tokens * len(texts)


@pytest.mark.parametrize("model_type", EXACT_IN_FP32)
def test_architectures_trusted_in_half_precision_are_exact_in_fp32(model_type):
    torch.manual_seed(0)
    experts = {"num_experts": 8, "moe_intermediate_size": 8}
    config = transformers.AutoConfig.for_model(model_type, **TOY, **experts)
    module = transformers.AutoModelForCausalLM.from_config(config)
    assert Exactness(TorchNetwork(module)).writes_from_a_trie
    assert Exactness(TorchNetwork(module.to(torch.bfloat16))).writes_from_a_trie


def test_a_shared_prefix_runs_once_across_batches(toy):
    folder = toy("llama")
    watched = Watched(folder)
    watched.limit(sizes=Sizes(chunk_tokens=16, paths=1, replies=4))
    answers = watched.ask(GREEDY)

    reference = Reference(folder, tokeniser_folder=folder)
    for text, answer in zip(TEXTS, answers):
        assert answer.text == reference.greedy_text(text, GREEDY.max_tokens)
    assert len({answer.tokens_out for answer in answers}) > 2
    assert max(run.texts for run in watched.passes) == 4

    prompt_tokens = distinct_prefixes([f"^{text}>" for text in TEXTS])
    reply_tokens = tokens_chosen(answers) - len(TEXTS)  # a reply's last never runs
    tokens_run = sum(run.texts * run.new_tokens for run in watched.passes)
    assert tokens_run == prompt_tokens + reply_tokens
    assert prompt_tokens < sum(answer.tokens_in for answer in answers) / 2
    assert watched.logit_rows == tokens_chosen(answers)


@torch.inference_mode()
def sampled_alone(network, tokeniser, text):
    """Samples by the request's seed, from a whole pass for each token."""
    rng = np.random.default_rng(request_for(text, SAMPLING).seed)
    prompt = tokeniser.encode(f"<s>{text}>")
    reply = []
    while len(reply) < SAMPLING.max_tokens and END_OF_TURN not in reply:
        logits = network(torch.tensor([prompt + reply])).logits[0, -1].numpy()
        reply.append(sample(logits, SAMPLING.temperature, SAMPLING.top_p, rng))
    return tokeniser.decode(reply, skip_special_tokens=True)


def test_sampling_goes_by_the_seed_on_both_paths(toy):
    folder = toy("gemma3")
    network = transformers.AutoModelForCausalLM.from_pretrained(folder)
    tokeniser = transformers.AutoTokenizer.from_pretrained(folder)
    texts = SHORT[:2] + LONG[:2]
    expected = [sampled_alone(network, tokeniser, text) for text in texts]
    assert [answer.text for answer in Watched(folder).ask(SAMPLING, texts)] == expected


def test_equal_prompts_are_read_once_and_sampled_apart(toy):
    watched = Watched(toy("llama"))
    first = request_for(SHORT[0], SAMPLING)
    requests = [first, request_for(SHORT[1], SAMPLING)._replace(text=first.text)]
    answers = []
    watched.model.answer(iter(requests), lambda _, answer: answers.append(answer))
    assert answers[0].text != answers[1].text
    assert watched.passes[0] == Pass(1, len(first.text) + TEMPLATE_TOKENS)
    assert {run.new_tokens for run in watched.passes[1:]} == {1}


@pytest.mark.parametrize("family", ["llama", "gemma3"])
def test_little_memory_makes_long_texts_go_in_smaller_batches(toy, family):
    watched = Watched(toy(family))
    at_ease = watched.ask(SAMPLING, LONG)
    assert max(run.texts for run in watched.passes) > 1

    watched.limit(rooms=(Room(size=150_000),))
    assert watched.ask(SAMPLING, LONG) == at_ease
    assert max(run.texts for run in watched.passes) == 1
    watched.ask(SAMPLING, SHORT)
    assert max(run.texts for run in watched.passes) > 1
    watched.ask(LABELS, LONG)
    assert max(run.texts for run in watched.passes) == 1


def test_the_entrys_working_memory_bounds_a_pass(toy):
    watched = Watched(toy("llama"), working_memory="1 MB")
    watched.ask(LABELS, ["so " * 150])
    assert 16 < max(run.new_tokens for run in watched.passes) < 192


def run_out_of_memory(module, when):
    """Makes the second layer fail, by when the first has changed its cache."""

    def fail(layer, inputs):
        if when(Pass(*inputs[0].shape[:2])):
            raise torch.OutOfMemoryError("CUDA out of memory.")

    module.model.layers[1].register_forward_pre_hook(fail)


def test_after_running_out_of_memory_it_goes_on_with_less(toy):
    watched = Watched(toy("gemma3"))
    sampled = watched.ask(SAMPLING)
    scored = watched.ask(LABELS)
    watched.limit(sizes=Sizes(chunk_tokens=32, paths=2, replies=2))

    def is_too_much(run):
        is_midway = len(watched.passes) > 3
        return is_midway and run.texts > 1

    run_out_of_memory(watched.module, when=is_too_much)
    assert watched.ask(SAMPLING) == sampled
    for answer, expected in zip(watched.ask(LABELS), scored):
        np.testing.assert_allclose(answer.logprobs, expected.logprobs, atol=1e-4)
    assert watched.passes[-1].texts == 1


@pytest.mark.parametrize("settings", [GREEDY, LABELS], ids=["writing", "scoring"])
def test_too_little_memory_for_one_text_stops_the_run(toy, settings):
    watched = Watched(toy("llama"))
    watched.limit(sizes=Sizes(chunk_tokens=16, paths=1, replies=1))
    run_out_of_memory(watched.module, when=lambda run: True)
    message = r"ran out of memory .* The longest has \d+ tokens.*dtype: bfloat16"
    with pytest.raises(RunStopped, match=message):
        watched.ask(settings)

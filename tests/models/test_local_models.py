"""The embedded engine and the transformers back end, against transformers itself in fp32."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from studies import SMALL_MODEL, cli, results_of, routing_study, scores_of, stored, write_csv

from promptdial.core.calls import CallSettings, Request, Status
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import usable_cores
from promptdial.core.progress import Progress
from promptdial.models.base import Surroundings
from promptdial.models.local.replies import sample
from promptdial.models.local.spec import LocalSpec
from promptdial.models.local.trie import Trie

PROMPTS = ["Is this good or bad? {}", "{}\nsentiment, pls", 'Is this good? "{}" Say why in 12 words.']
ITEMS = ["The soup was cold.", "A lovely café, 10/10 🙂", "The soup was " + "really " * 210 + "good."]
TEXTS = [prompt.format(item) for prompt in PROMPTS for item in ITEMS]
LABELS = ("positive", "negative", "Sci/Tech news", "positively awful")
TINY = {"hidden_size": 48, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
TINY |= {"num_key_value_heads": 2, "vocab_size": 49152, "initializer_range": 0.2, "max_position_embeddings": 512}
TINY |= {"bos_token_id": 1, "eos_token_id": 2}
LLAMA3_ROPE = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
LLAMA3_ROPE |= {"original_max_position_embeddings": 64, "rope_theta": 500000.0}
FAMILIES = {
    "llama3": lambda: transformers.LlamaConfig(**TINY, rope_parameters=LLAMA3_ROPE, tie_word_embeddings=False),
    "biased": lambda: transformers.LlamaConfig(**TINY, attention_bias=True, mlp_bias=True, head_dim=16),
    "qwen2": lambda: transformers.Qwen2Config(**TINY, tie_word_embeddings=True),
    "gpt2": lambda: transformers.GPT2Config(n_embd=32, n_layer=2, n_head=2, vocab_size=49152, initializer_range=0.2),
    "bloom": lambda: transformers.BloomConfig(hidden_size=32, n_layer=2, n_head=2, vocab_size=49152),
    "windowed": lambda: transformers.MistralConfig(**TINY, sliding_window=24),
}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, small_model):
    """Random weights of a family, in shards of bfloat16, with the small model's tokeniser."""
    made = {}

    def folder_of(family):
        if family not in made:
            folder = made[family] = tmp_path_factory.mktemp(family)
            torch.manual_seed(0)
            network = transformers.AutoModelForCausalLM.from_config(FAMILIES[family]())
            for name, values in network.named_parameters():
                if name.endswith("bias") or "norm" in name:  # they start as 0 and 1, which would hide a mistake
                    values.data += 0.3 * torch.randn_like(values)
            network.to(torch.bfloat16).save_pretrained(folder, max_shard_size="1MB")
            for name in ("tokenizer.json", "tokenizer_config.json"):
                shutil.copyfile(small_model / name, folder / name)
        return made[family]

    return folder_of


def ask(folder, settings, texts=TEXTS, **keys):
    model = LocalSpec(local=str(folder), **keys).open(Surroundings(folder, Progress()))
    requests = [Request(text.encode()[::-1] + bytes(4), "p", "t", text, settings) for text in texts]
    answers = {}
    model.answer(iter(requests), lambda request, answer: answers.update({request.text: answer}))
    return [answers[text] for text in texts]


class Reference:
    def __init__(self, folder, tokeniser_folder):
        self.tokeniser = transformers.AutoTokenizer.from_pretrained(tokeniser_folder)
        self.network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()

    def tokens(self, text, system=None, ending=""):
        messages = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": text}]
        rendered = self.tokeniser.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        return self.tokeniser(rendered + ending, add_special_tokens=False, return_tensors="pt").input_ids

    @torch.inference_mode()
    def logprob(self, text, settings, label):
        start = self.tokens(text, settings.system, settings.prefill).shape[1]
        whole = self.tokens(text, settings.system, f"{settings.prefill} {label}" if settings.prefill else label)
        odds = self.network(whole).logits[0, start - 1 : -1].log_softmax(-1)
        return odds.gather(1, whole[0, start:, None]).sum().item()

    def greedy(self, text, most):
        prompt = self.tokens(text)
        options = {"max_new_tokens": most, "do_sample": False, "eos_token_id": 2, "pad_token_id": 2}
        output = self.network.generate(prompt, attention_mask=torch.ones_like(prompt), **options)
        return self.tokeniser.decode(output[0, prompt.shape[1] :], skip_special_tokens=True)


def assert_matches(folder, reference, texts, **keys):
    for settings in (
        CallSettings(prefill="It is", continuations=LABELS),
        CallSettings("Be brief.", continuations=LABELS[:2]),
    ):
        expected = [[reference.logprob(text, settings, label) for label in settings.continuations] for text in texts]
        answers = ask(folder, settings, texts, **keys)
        np.testing.assert_allclose([answer.logprobs for answer in answers], expected, atol=1e-3)
        assert [answer.text for answer in answers] == [LABELS[best] for best in np.argmax(expected, axis=1)]
    written = ask(folder, CallSettings(max_tokens=12), texts, **keys)
    assert [answer.text for answer in written] == [reference.greedy(text, 12) for text in texts]


def test_the_engine_equals_transformers_on_a_real_model(small_model):
    assert_matches(small_model, Reference(small_model, small_model), [TEXTS[n] for n in (0, 1, 2, 3, 7)])


@pytest.mark.parametrize("family", ["llama3", "biased", "qwen2"])
def test_the_engine_equals_transformers_on_each_family(tiny, small_model, family):
    assert len(list(tiny(family).glob("*.safetensors"))) > 1
    assert_matches(tiny(family), Reference(tiny(family), small_model), TEXTS, backend="engine")


@pytest.mark.parametrize(
    ("family", "shares"), [("llama3", True), ("gpt2", True), ("bloom", False), ("windowed", False)]
)
def test_the_transformers_back_end_shares_the_trie_only_where_that_is_exact(tiny, family, shares):
    keys = {"backend": "transformers", "device": "cpu"}
    with torch.inference_mode():
        assert (
            LocalSpec(local=str(tiny(family)), **keys).open(Surroundings(tiny(family), Progress())).shares_trie(250)
            == shares
        )
    assert_matches(tiny(family), Reference(tiny(family), tiny(family)), TEXTS[:5], **keys)


@pytest.mark.parametrize(
    "settings",
    [CallSettings(max_tokens=40), CallSettings(max_tokens=40, temperature=0.2), CallSettings(continuations=LABELS)],
)
def test_a_small_cache_budget_changes_no_answer(tiny, monkeypatch, settings):
    roomy = ask(tiny("llama3"), settings)
    monkeypatch.setattr("promptdial.models.engine.decoding._USUAL_REPLY_TOKENS", 2)
    monkeypatch.setattr("promptdial.models.engine.model._CACHE_BASE_BYTES", 500_000)
    monkeypatch.setattr("promptdial.models.engine.model._CACHE_SHARE_OF_WEIGHTS", 0)
    assert [answer[:4] for answer in ask(tiny("llama3"), settings)] == [answer[:4] for answer in roomy]


def test_a_sample_depends_on_its_request_and_not_on_its_batch(tiny):
    settings = CallSettings(max_tokens=6, temperature=0.3, top_p=0.9)
    together = ask(tiny("llama3"), settings)
    assert ask(tiny("llama3"), settings, TEXTS[3:4]) == together[3:4]
    assert together != ask(tiny("llama3"), CallSettings(max_tokens=6))


def test_sampling_follows_temperature_and_top_p_as_transformers_does():
    logits = torch.tensor([[2.0, 1.0, 0.5, -1.0, 1.5]])
    expected = transformers.TopPLogitsWarper(0.8)(None, transformers.TemperatureLogitsWarper(0.7)(None, logits))
    rng = np.random.default_rng(0)
    drawn = np.bincount([sample(logits[0].numpy(), 0.7, 0.8, rng) for _ in range(5000)], minlength=5) / 5000
    np.testing.assert_allclose(drawn, expected.softmax(-1)[0], atol=0.02)


def test_a_prompt_longer_than_the_context_is_recorded_and_never_cut(tiny):
    for settings in (CallSettings(max_tokens=2), CallSettings(continuations=LABELS)):
        long, short = ask(tiny("llama3"), settings, ["word " * 600, "word"])
        assert long.status is Status.TOO_LONG and short.status is not Status.TOO_LONG


def test_a_template_and_a_tokeniser_that_both_add_bos_give_one(tiny, tmp_path):
    folder = shutil.copytree(tiny("llama3"), tmp_path / "model")
    tokeniser = transformers.AutoTokenizer.from_pretrained(folder, add_bos_token=True)
    tokeniser.chat_template = "{{ bos_token }}{{ messages[0].content }}\n"
    tokeniser.save_pretrained(folder)
    assert ask(folder, CallSettings(max_tokens=1), ["Hello"])[0].tokens_in == 2


def test_an_unsupported_architecture_names_the_install_command(tiny, monkeypatch):
    monkeypatch.setattr("promptdial.models.local.spec.find_spec", lambda _: None)
    with pytest.raises(PromptDialError, match=r"not the 'gpt2' architecture.*pip install .*\[transformers\]"):
        ask(tiny("gpt2"), CallSettings())


def test_truncated_weights_are_refused_and_a_truncated_conversion_is_made_again(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("PROMPTDIAL_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(tiny("qwen2"), tmp_path / "model")
    before = ask(folder, CallSettings(max_tokens=3))
    next((tmp_path / "cache").rglob("body.bin")).write_bytes(b"")
    assert ask(folder, CallSettings(max_tokens=3)) == before
    shard = next(folder.glob("*.safetensors"))
    shard.write_bytes(shard.read_bytes()[:-100])
    with pytest.raises(PromptDialError, match="cut short"):
        ask(folder, CallSettings())


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=9), min_size=1, max_size=12), st.integers(1, 7))
def test_in_any_trie_each_node_sees_exactly_its_own_prefix(sequences, size):
    trie = Trie.pack(sequences, list(map(len, sequences)), [""] * len(sequences))
    cache, seen = np.empty(0, int), []
    for chunk in trie.chunks(size):
        cache = np.concatenate([cache[chunk.kept], chunk.tokens])
        assert len(cache) <= 9 + size
        seen += [(cache[row].tolist(), position) for row, position in zip(chunk.visible, chunk.positions)]
    for sequence, nodes in zip(sequences, trie.tails):
        assert [seen[node] for node in nodes] == [(sequence[: end + 1], end) for end in range(len(sequence))]
    assert len(seen) == len({tuple(one[: end + 1]) for one in sequences for end in range(len(one))})


def test_threads_follow_a_containers_quota(tmp_path):
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert usable_cores(tmp_path) == usable_cores(tmp_path / "absent")
    (tmp_path / "cpu.max").write_text("50000 100000\n")
    assert usable_cores(tmp_path) == 1


def test_a_real_model_runs_a_study_with_no_torch(tmp_path, small_model):
    study = routing_study(tmp_path, {"local": SMALL_MODEL}, people=10, items=3)
    script = "import sys, promptdial; promptdial.run(sys.argv[1]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", script, study], check=True)
    assert scores_of(study)["score"].mean() > 60 and results_of(study)["models"]["m"]["revision"] == small_model.name
    assert all(len(json.loads(odds)[0]) == 3 for (odds,) in stored(study, "SELECT likelihoods FROM answers"))
    assert "Made 0 calls" in cli("run", study).text


def test_labels_that_the_model_would_not_say_get_a_warning(tmp_path, tiny):
    study = routing_study(tmp_path, {"local": str(tiny("qwen2"))}, people=2)
    write_csv(tmp_path / "tickets.csv", [("text", "answer"), ("Where is it?", "shipping")])
    assert "Give the task a `prefill`" in cli("run", study).text

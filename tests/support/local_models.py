"""Tiny random models, a way to ask a local model, and transformers as the reference."""

import shutil

import numpy as np
import torch
import transformers

from promptdial.core.calls import CallSettings, Request
from promptdial.core.progress import Progress
from promptdial.models.base import Surroundings
from promptdial.models.local.spec import LocalSpec

PROMPTS = [
    "Is this good or bad? {}",
    "{}\nsentiment, pls",
    'Is this good? "{}" Say why in 12 words.',
]
ITEMS = [
    "The soup was cold.",
    "A lovely café, 10/10 🙂",
    "The soup was " + "really " * 210 + "good.",  # longer than a chunk of the trie
]
TEXTS = [prompt.format(item) for prompt in PROMPTS for item in ITEMS]
LABELS = ("positive", "negative", "Sci/Tech news", "positively awful")

# Every tiny model borrows the small real model's tokeniser.
VOCABULARY = 49152
END_OF_TURN = 2
# Its heads have 12 dimensions, which the engine must pad.
TINY = {
    "hidden_size": 48,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "vocab_size": VOCABULARY,
    "initializer_range": 0.2,
    "max_position_embeddings": 512,
    "bos_token_id": 1,
    "eos_token_id": END_OF_TURN,
}
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
    "rope_theta": 500000.0,
}
LINEAR_ROPE = {
    "rope_type": "linear",
    "factor": 3.0,
    "rope_theta": 20000.0,
}
FAMILIES = {
    "llama3": lambda: transformers.LlamaConfig(
        **TINY,
        rope_parameters=LLAMA3_ROPE,
        tie_word_embeddings=False,
    ),
    "linear": lambda: transformers.LlamaConfig(**TINY, rope_parameters=LINEAR_ROPE),
    "biased": lambda: transformers.LlamaConfig(
        **TINY,
        attention_bias=True,
        mlp_bias=True,
        head_dim=16,
    ),
    "qwen2": lambda: transformers.Qwen2Config(**TINY, tie_word_embeddings=True),
    # Its heads need padding too, and its epsilon is large enough to matter.
    "qwen3": lambda: transformers.Qwen3Config(
        **TINY,
        head_dim=20,
        rms_norm_eps=0.3,
        attention_bias=True,
    ),
    # As in the published models, its heads together are wider than its hidden state.
    "qwen3_tied": lambda: transformers.Qwen3Config(**TINY, tie_word_embeddings=True),
    "gpt2": lambda: transformers.GPT2Config(
        n_embd=32,
        n_layer=2,
        n_head=2,
        vocab_size=VOCABULARY,
        initializer_range=0.2,
    ),
    "bloom": lambda: transformers.BloomConfig(
        hidden_size=32,
        n_layer=2,
        n_head=2,
        vocab_size=VOCABULARY,
    ),
    "windowed": lambda: transformers.MistralConfig(**TINY, sliding_window=24),
}


def write_tiny_model(family, folder, tokeniser_folder):
    """Writes random weights of a family, in several files of bfloat16."""
    torch.manual_seed(0)
    config = FAMILIES[family]()
    network = transformers.AutoModelForCausalLM.from_config(config)
    for name, values in network.named_parameters():
        # Biases start as 0 and norms as 1, which would hide a mistake.
        if name.endswith("bias") or "norm" in name:
            values.data += 0.3 * torch.randn_like(values)
    network.to(torch.bfloat16).save_pretrained(folder, max_shard_size="1MB")
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(tokeniser_folder / name, folder / name)


def open_local(folder, **keys):
    """Opens the model in a folder, with any further keys of a study file's entry."""
    spec = LocalSpec(local=str(folder), **keys)
    return spec.open(Surroundings(folder, Progress()))


def request_for(text, settings):
    # A request's seed is the start of its key, and the texts differ at their ends.
    key = text.encode()[::-1] + bytes(4)
    return Request(key=key, person="p", task="t", text=text, settings=settings)


def ask(folder, settings, texts=TEXTS, **keys):
    """Returns the answers of the model in a folder, in the order of the texts."""
    answers = {}

    def keep(request, answer):
        answers[request.text] = answer

    requests = [request_for(text, settings) for text in texts]
    model = open_local(folder, **keys)
    model.answer(iter(requests), keep)
    return [answers[text] for text in texts]


class Reference:
    """The same model on transformers in fp32, which runs each text by itself."""

    def __init__(self, folder, tokeniser_folder):
        self._tokeniser = transformers.AutoTokenizer.from_pretrained(tokeniser_folder)
        self._network = transformers.AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=torch.float32,
        )
        self._network.eval()

    def logprobs(self, text, settings):
        labels = settings.continuations
        return [self._logprob(text, settings, label) for label in labels]

    def greedy_text(self, text, max_tokens):
        prompt = self._tokens(text)[0].tolist()
        reply = self.greedy_tokens(prompt, max_tokens)
        return self._tokeniser.decode(reply, skip_special_tokens=True)

    def greedy_tokens(self, prompt, max_tokens):
        batch = torch.tensor([prompt])
        output = self._network.generate(
            batch,
            attention_mask=torch.ones_like(batch),
            max_new_tokens=max_tokens,
            do_sample=False,
            eos_token_id=END_OF_TURN,
            pad_token_id=END_OF_TURN,
        )
        return output[0, len(prompt) :].tolist()

    @torch.inference_mode()
    def _logprob(self, text, settings, label):
        prompt = self._tokens(text, settings.system, settings.prefill)
        prompt_length = prompt.shape[1]
        reply = label
        if settings.prefill:
            reply = f"{settings.prefill} {label}"
        whole = self._tokens(text, settings.system, reply)
        label_tokens = whole[0, prompt_length:]
        # [tokens, vocabulary], from the prompt's last on. Each row predicts the next.
        logits = self._network(whole, logits_to_keep=len(label_tokens) + 1).logits[0]
        logprobs = logits[:-1].log_softmax(-1)
        label_logprobs = logprobs.gather(1, label_tokens[:, None])
        return label_logprobs.sum().item()

    def _tokens(self, text, system=None, reply=""):
        """Returns the tokens [1, length] of a conversation and its reply so far."""
        messages = []
        if system:
            messages.append({"role": "system", "content": system})
        messages.append({"role": "user", "content": text})
        rendered = self._tokeniser.apply_chat_template(
            messages,
            add_generation_prompt=True,
            tokenize=False,
        )
        encoded = self._tokeniser(
            rendered + reply,
            add_special_tokens=False,
            return_tensors="pt",
        )
        return encoded.input_ids


def assert_matches(folder, reference, texts, **keys):
    """Checks a model's likelihoods and its greedy text against the reference."""
    with_prefill = CallSettings(prefill="It is", continuations=LABELS)
    with_system = CallSettings(system="Be brief.", continuations=LABELS[:2])
    for settings in (with_prefill, with_system):
        answers = ask(folder, settings, texts, **keys)
        for text, answer in zip(texts, answers):
            expected = reference.logprobs(text, settings)
            np.testing.assert_allclose(answer.logprobs, expected, atol=1e-3)
            assert answer.text == LABELS[np.argmax(expected)]

    answers = ask(folder, CallSettings(max_tokens=12), texts, **keys)
    for text, answer in zip(texts, answers):
        assert answer.text == reference.greedy_text(text, max_tokens=12)

"""Local models that say what a test tells them to, and templates in the usual styles.

A toy is a real Llama whose layer adds nothing, so each word alone decides the next.
"""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import AddedToken, Tokenizer, models, pre_tokenizers

from promptdial.core.calls import Request
from promptdial.core.progress import Progress
from promptdial.models.base import Surroundings
from promptdial.models.local.spec import LocalSpec

WORDS = ["<unk>", "<end>", "assistant", "hmm", "analysis", "final", "is"]
WORDS += ["billing", "shipping", "returns"]
TAGS = ["<think>", "</think>", "<|channel|>", "<|message|>"]
VOCABULARY = WORDS + TAGS
_WIDTH = 16

_TURNS = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"
PLAIN = _TURNS + "assistant "
DATED = (
    "{% if date_string is not defined %}"
    "{% set date_string = strftime_now('%a %d %b %Y, %H:%M') %}"
    "{% endif %}Today: {{ date_string }}. " + PLAIN
)
FIXED_DATE = "Today: {{ date_string | default('26 Jul 2024') }}. " + PLAIN
# The model opens its own block, unless an option puts an empty one there.
SWITCHED = PLAIN + (
    "{% if enable_thinking is false %}{{ '<think>\\n\\n</think>\\n\\n' }}{% endif %}"
)
# A system prompt overrules the option.
OVERRULED = PLAIN + (
    "{% if enable_thinking is false and '/think' not in messages[0].content %}"
    "{{ '<think>\\n\\n</think>\\n' }}{% endif %}"
)
OFF_BY_DEFAULT = PLAIN + "{{ '<think>' if thinking else '</think>' }}"
OPENING = PLAIN + "{{ '<think>\\n' }}"
# It only cuts the thinking from earlier replies.
SILENT = PLAIN.replace("m.content", "m.content.split('</think>')[-1]")
CHANNELS = (
    "{% for m in messages %}{{ m.role }}"
    "{{ '<|channel|>final<|message|>' if m.role == 'assistant' else '<|message|>' }}"
    "{{ m.content }}<end>{% endfor %}assistant"
)


def write_toy(folder, template=PLAIN, says="assistant billing <end>", special=False):
    """Writes a model, in two shards, in which each word of `says` leads to the next.

    With `special`, decoding drops the tags of thinking.
    """
    folder.mkdir(parents=True, exist_ok=True)
    ids = {word: number for number, word in enumerate(WORDS)}
    tokenizer = Tokenizer(models.WordLevel(ids, unk_token="<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.add_special_tokens(["<end>"])
    tokenizer.add_tokens([AddedToken(tag, special=special) for tag in TAGS])
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "eos_token": "<end>",
        "chat_template": template,
    }
    config = {
        "model_type": "llama",
        "dtype": "float32",
        "hidden_size": _WIDTH,
        "intermediate_size": _WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "vocab_size": len(VOCABULARY),
        "max_position_embeddings": 128,
        "tie_word_embeddings": False,
        "eos_token_id": 1,
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    (folder / "config.json").write_text(json.dumps(config))

    head = np.zeros((len(VOCABULARY), _WIDTH), np.float32)
    chain = [VOCABULARY.index(word) for word in says.split()]
    head[chain[1:], chain[:-1]] = 5
    write_weights(folder, head)
    return folder


def write_weights(folder, head):
    """`head` has a row for each next word, and a column for each last one."""
    body = {"model.embed_tokens.weight": np.eye(*head.shape, dtype=np.float32)}
    layer = "model.layers.0"
    for norm in ("input_layernorm", "post_attention_layernorm"):
        body[f"{layer}.{norm}.weight"] = np.ones(_WIDTH, np.float32)
    body["model.norm.weight"] = np.ones(_WIDTH, np.float32)
    attention = [f"self_attn.{letter}" for letter in "qkvo"]
    for part in [*attention, "mlp.gate", "mlp.up", "mlp.down"]:
        body[f"{layer}.{part}_proj.weight"] = np.zeros((_WIDTH, _WIDTH), np.float32)
    shards = {
        "model-1.safetensors": body,
        "model-2.safetensors": {"lm_head.weight": head},
    }
    weight_map = {}
    for name, tensors in shards.items():
        save_file(tensors, folder / name, metadata={"format": "pt"})
        weight_map |= dict.fromkeys(tensors, name)
    index = {"metadata": {}, "weight_map": weight_map}
    (folder / "model.safetensors.index.json").write_text(json.dumps(index))


def open_toy(folder, **keys):
    spec = LocalSpec(local=str(folder), threads=1, **keys)
    return spec.open(Surroundings(folder, Progress()))


def request(settings, text="Hello"):
    return Request(bytes(4), "p", "t", text, settings)


def answer_of(model, settings):
    answers = []
    model.answer(iter([request(settings)]), lambda _, answer: answers.append(answer))
    (answer,) = answers
    return answer

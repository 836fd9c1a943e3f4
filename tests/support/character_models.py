"""Random models with a token for each character, which load in a few milliseconds."""

import json
import string

import torch
import transformers
from local_models import END_OF_TURN, request_for
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers

SPECIAL_TOKENS = ["<pad>", "<s>", "</s>"]
TOKENS = [*SPECIAL_TOKENS, *string.printable]
WINDOW = 48
TOY = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "vocab_size": len(TOKENS),
    "initializer_range": 0.3,
    "max_position_embeddings": 512,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": END_OF_TURN,
    "tie_word_embeddings": False,
}
WINDOWED = {
    "sliding_window": WINDOW,
    "layer_types": ["sliding_attention", "full_attention"],
}
LONG_ROPE = {
    "rope_type": "longrope",
    "rope_theta": 10000.0,
    "short_factor": [1.0] * 4,
    "long_factor": [4.0] * 4,
    "original_max_position_embeddings": WINDOW,
}
FAMILIES = {
    "llama": lambda: transformers.LlamaConfig(**TOY),
    "qwen3": lambda: transformers.Qwen3Config(**TOY),
    "windowed qwen3": lambda: transformers.Qwen3Config(
        **TOY,
        **WINDOWED,
        use_sliding_window=True,
    ),
    "gemma2": lambda: transformers.Gemma2Config(
        **TOY,
        **WINDOWED,
        final_logit_softcapping=2.0,
    ),
    "gemma3": lambda: transformers.Gemma3TextConfig(**TOY, **WINDOWED),
    "longrope": lambda: transformers.Phi3Config(
        **TOY,
        rope_parameters=LONG_ROPE,
        original_max_position_embeddings=WINDOW,
    ),
    "recurrent": lambda: transformers.Lfm2Config(
        **TOY,
        layer_types=["conv", "full_attention"],
    ),
}


def write_toy_model(family, folder):
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(FAMILIES[family]())
    # So that replies end at different times.
    network.get_output_embeddings().weight.data[END_OF_TURN] *= 1.5
    network.save_pretrained(folder)
    write_toy_tokeniser(folder)


def write_toy_tokeniser(folder):
    vocabulary = {token: number for number, token in enumerate(TOKENS)}
    tokeniser = Tokenizer(models.WordLevel(vocabulary, unk_token="?"))
    tokeniser.pre_tokenizer = pre_tokenizers.Split(Regex(r"[\s\S]"), "isolated")
    tokeniser.decoder = decoders.Fuse()
    tokeniser.add_special_tokens(SPECIAL_TOKENS)
    tokeniser.save(str(folder / "tokenizer.json"))
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "eos_token": "</s>",
        "chat_template": "<s>{% for turn in messages %}{{ turn.content }}>{% endfor %}",
    }
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))


def answers_of(model, settings, texts):
    """Returns an open model's answers, and checks that each text got just one."""
    kept = []
    requests = [request_for(text, settings) for text in texts]
    model.answer(iter(requests), lambda request, answer: kept.append((request, answer)))
    assert sorted(request.text for request, _ in kept) == sorted(texts)
    answers = {request.text: answer for request, answer in kept}
    return [answers[text] for text in texts]

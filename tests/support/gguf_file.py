"""Writes a Hugging Face Llama model as GGUF, in fp32, for real servers to load."""

import json

import gguf
from safetensors.torch import load_file


def write_gguf(folder, path):
    """Writes the model in `folder` to the file at `path`."""
    config = _read_json(folder / "config.json")
    tokeniser = _read_json(folder / "tokenizer.json")
    tokeniser_config = _read_json(folder / "tokenizer_config.json")

    writer = gguf.GGUFWriter(path, "llama")
    _add_architecture(writer, config)
    _add_tokeniser(writer, tokeniser, config)
    writer.add_chat_template(tokeniser_config["chat_template"])
    _add_weights(writer, folder / "model.safetensors", config)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _read_json(path):
    return json.loads(path.read_text())


def _add_architecture(writer, config):
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokeniser(writer, tokeniser, config):
    ids_by_token = tokeniser["model"]["vocab"]
    tokens = sorted(ids_by_token, key=ids_by_token.get)

    special_tokens = {added["content"] for added in tokeniser["added_tokens"]}
    token_types = []
    for token in tokens:
        if token in special_tokens:
            token_types.append(gguf.TokenType.CONTROL)
        else:
            token_types.append(gguf.TokenType.NORMAL)

    # Newer files give a merge as a pair, and older ones as one text with a space in it.
    merges = []
    for merge in tokeniser["model"]["merges"]:
        if isinstance(merge, str):
            merges.append(merge)
        else:
            merges.append(" ".join(merge))

    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_types(token_types)
    writer.add_token_merges(merges)
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _add_weights(writer, path, config):
    gguf_names = gguf.get_tensor_name_map(
        gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]
    )
    for name, tensor in load_file(path).items():
        weights = tensor.float().numpy()
        if ".q_proj." in name:
            weights = _interleave_halves(weights, config["num_attention_heads"])
        elif ".k_proj." in name:
            weights = _interleave_halves(weights, config["num_key_value_heads"])
        gguf_name = gguf_names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(gguf_name, weights)


def _interleave_halves(weights, heads):
    """Reorders each head's rows.

    llama.cpp's rotary embedding pairs neighbours, where transformers pairs halves.
    """
    columns = weights.shape[1]
    halves = weights.reshape(heads, 2, -1, columns)
    pairs = halves.swapaxes(1, 2)
    return pairs.reshape(weights.shape)

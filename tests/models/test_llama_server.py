"""A real OpenAI-compatible server on loopback: llama-server, with the small model written as GGUF."""

import json
import re
import subprocess

import gguf
import pytest
from safetensors.torch import load_file
from studies import SMALL_MODEL, cli, edit, results_of, routing_study, scores_of, stored, wait_until, write_csv


def write_gguf(folder, path):
    config, tokeniser, chat = (
        json.loads((folder / f"{name}.json").read_text()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    vocabulary, special = tokeniser["model"]["vocab"], {one["content"] for one in tokeniser["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([one if isinstance(one, str) else " ".join(one) for one in tokeniser["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbours, not halves
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        writer.add_tensor(names.get_name(name, (".weight",)), values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture(scope="module")
def served(tmp_path_factory, small_model, llama_server_program):
    folder = tmp_path_factory.mktemp("llama")
    write_gguf(small_model, folder / "small.gguf")
    options = [
        "--port",
        "0",
        "--host",
        "127.0.0.1",
        "-c",
        "1024",
        "-np",
        "2",
        "-t",
        "2",
        "-ctk",
        "f32",
        "-ctv",
        "f32",
        "--offline",
        "--api-key",
        "made-up-key",
    ]
    log = folder / "log"
    command = [llama_server_program, "-m", folder / "small.gguf", *options]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            wait_until(lambda: process.poll() is not None or "listening on" in log.read_text())
            address = re.search(r"listening on (http://\S+)", log.read_text())
            assert address, log.read_text()
            yield {"url": f"{address[1]}/v1", "model": "small", "key_env": "LLAMA_KEY", "max_tokens": 10}
        finally:
            process.kill()


def test_the_server_and_the_engine_write_the_same_greedy_text(tmp_path, served, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", "made-up-key")
    engine = {"local": SMALL_MODEL, "scoring": "generate", "max_tokens": 10}
    texts = []
    for name, model in (("server", served | {"scoring": "likelihood"}), ("engine", engine)):
        study = routing_study(tmp_path / name, model | {"system": "You route tickets."}, people=4, items=2)
        said = cli("run", study).text
        texts.append(sorted(stored(study, "SELECT person, text, status, tokens_in FROM answers")))
        assert ("gives no prompt log-probabilities" in said) == (name == "server")
    assert texts[0] == texts[1] and len(texts[0]) == 8
    assert results_of(tmp_path / "server/study.yaml")["models"]["m"]["rejected by the server"] == []


def test_its_own_errors_are_understood(tmp_path, served, monkeypatch):
    study = routing_study(tmp_path, served, people=1, items=1)
    monkeypatch.setenv("LLAMA_KEY", "another-key")
    assert "Check the API key in LLAMA_KEY" in cli("run", study, expect=2).text
    monkeypatch.setenv("LLAMA_KEY", "made-up-key")
    write_csv(tmp_path / "prompts.csv", [("id", "routing"), ("000", "word " * 2000 + "[TEXT]")])
    cli("run", edit(study, seed=1))
    assert scores_of(study)[["too_long", "score"]].values.tolist() == [[1, 0]]

"""The embedded engine as a whole, against transformers in fp32."""

import json
import shutil
import subprocess
import sys

import pytest
from local_models import LABELS, TEXTS, Reference, ask, assert_matches, open_local
from studies import (
    SMALL_MODEL,
    cli,
    results_of,
    routing_study,
    scores_of,
    stored,
    write_csv,
)

from promptdial.core.calls import CallSettings
from promptdial.core.errors import PromptDialError

LONG_TEXTS = [f"{opening} {text}" for opening in ("A.", "B.") for text in TEXTS]
RUN_WITHOUT_TORCH = """
import sys
import promptdial

promptdial.run(sys.argv[1])
assert "torch" not in sys.modules
"""


def test_the_engine_equals_transformers_on_a_real_model(small_model):
    reference = Reference(small_model, tokeniser_folder=small_model)
    texts = [*TEXTS[:4], TEXTS[7]]
    assert_matches(small_model, reference, texts)


@pytest.mark.parametrize(
    "family", ["llama3", "linear", "biased", "qwen2", "qwen3", "qwen3_tied"]
)
def test_the_engine_equals_transformers_on_each_family(tiny, small_model, family):
    folder = tiny(family)
    weight_files = list(folder.glob("*.safetensors"))
    assert len(weight_files) > 1
    reference = Reference(folder, tokeniser_folder=small_model)
    assert_matches(folder, reference, TEXTS, backend="engine")


@pytest.mark.parametrize(
    "settings",
    [
        CallSettings(max_tokens=40),
        CallSettings(max_tokens=40, temperature=0.2),
        CallSettings(continuations=LABELS),
    ],
    ids=["greedy", "sampled", "likelihood"],
)
def test_a_small_cache_budget_changes_no_answer(tiny, monkeypatch, settings):
    roomy_answers = ask(tiny("llama3"), settings, LONG_TEXTS)
    monkeypatch.setattr("promptdial.models.engine.generation._USUAL_REPLY_TOKENS", 2)
    cramped_answers = ask(tiny("llama3"), settings, LONG_TEXTS, working_memory="1 MB")
    for cramped, roomy in zip(cramped_answers, roomy_answers):
        # Other chunks round the last digits of a log-probability differently.
        assert cramped._replace(logprobs=()) == roomy._replace(logprobs=())


def test_a_configuration_that_lacks_a_setting_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny("linear"), tmp_path / "model")
    path = folder / "config.json"
    config = json.loads(path.read_text())
    del config["rope_parameters"]["factor"]
    path.write_text(json.dumps(config))
    with pytest.raises(PromptDialError, match=r"config\.json lacks 'factor'"):
        open_local(folder)


def test_an_unsupported_architecture_names_the_install_command(tiny, monkeypatch):
    monkeypatch.setattr("promptdial.models.local.spec.find_spec", lambda _: None)
    message = r"not the 'gpt2' architecture.*pip install .*\[transformers\]"
    with pytest.raises(PromptDialError, match=message):
        ask(tiny("gpt2"), CallSettings())


def test_a_real_model_runs_a_study_with_no_torch(tmp_path, small_model):
    study = routing_study(tmp_path, {"local": SMALL_MODEL}, people=10, items=3)
    subprocess.run([sys.executable, "-c", RUN_WITHOUT_TORCH, study], check=True)

    assert scores_of(study)["score"].mean() > 60
    description = results_of(study)["models"]["m"]
    assert description["revision"] == small_model.name
    for (likelihoods,) in stored(study, "SELECT likelihoods FROM answers"):
        logprobs = json.loads(likelihoods)[0]
        assert len(logprobs) == 3
    assert "Made 0 calls" in cli("run", study).text


def test_labels_that_the_model_would_not_say_get_a_warning(tmp_path, tiny):
    study = routing_study(tmp_path, {"local": str(tiny("qwen2"))}, people=2)
    tickets = [
        ("text", "answer"),
        ("Where is it?", "shipping"),
    ]
    write_csv(tmp_path / "tickets.csv", tickets)
    assert "give it a `prefill`" in cli("run", study).text

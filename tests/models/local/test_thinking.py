"""Labels are scored after a model's thinking, and its replies are read after it."""

import pytest
import toy_models as toys
from studies import cli, results_of, routing_study
from toy_models import answer_of, open_toy, request, write_toy

import promptdial
from promptdial.core.calls import CallSettings, Status
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.template import ChatTemplate
from promptdial.models.local.thinking import KNOWN_MARKS
from promptdial.scoring.reading.reasoning import without_reasoning

LABELS = ("billing", "shipping")
THINKS = "assistant <think> hmm </think> shipping <end>"


@pytest.mark.parametrize(
    ("source", "options", "system", "ending"),
    [
        (toys.PLAIN, {}, None, ""),
        (toys.SWITCHED, {}, None, "<think>\n\n</think>\n\n"),
        (toys.SWITCHED, {"enable_thinking": True}, None, "<think>\n\n</think>\n\n"),
        (toys.OVERRULED, {}, "/think", "<think>\n\n</think>\n"),
        (toys.OFF_BY_DEFAULT, {"thinking": True}, None, "</think>"),
        (toys.OPENING, {}, None, "<think>\n\n</think>\n\n"),
        (toys.CHANNELS, {}, None, "<|channel|>final<|message|>"),
    ],
)
def test_a_prompt_for_labels_ends_past_the_thinking(
    tmp_path, source, options, system, ending
):
    files = ModelFiles("toy", write_toy(tmp_path, source), template_options=options)
    settings = CallSettings(system=system, continuations=LABELS)
    # A person's own tags are no part of the template.
    text = ChatTemplate(files).render(request(settings, "Is </think> or <think>"))
    assert text.rpartition("assistant")[-1].lstrip(" ") == ending


@pytest.mark.parametrize(
    ("source", "says", "backend"),
    [
        (toys.SWITCHED, THINKS, "engine"),
        (toys.SWITCHED, THINKS, "transformers"),
        (toys.OPENING, THINKS, "engine"),
        (toys.SILENT, THINKS, "engine"),
        (toys.SILENT, "assistant shipping </think> billing", "engine"),  # never thinks
        (toys.CHANNELS, "assistant <|channel|> final <|message|> shipping", "engine"),
    ],
)
def test_labels_are_scored_where_the_model_answers(tmp_path, source, says, backend):
    model = open_toy(write_toy(tmp_path, source, says), backend=backend)
    answer = answer_of(model, CallSettings(continuations=LABELS))
    assert answer.text == "shipping"
    assert answer.logprobs[1] > -0.01


def test_a_block_that_a_system_prompt_closed_is_not_added_again(tmp_path):
    closing = "{{ '<think></think>' if messages[0].content == '/no_think' }}"
    model = open_toy(write_toy(tmp_path, toys.PLAIN + closing, THINKS))
    closed, left_to_the_model = (
        answer_of(model, CallSettings(system=system, continuations=LABELS))
        for system in ("/no_think", "Hello")
    )
    assert closed.text == left_to_the_model.text == "shipping"
    assert closed.tokens_in == left_to_the_model.tokens_in


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("source", [toys.SWITCHED, toys.OPENING])
def test_a_reply_is_read_after_its_thinking(tmp_path, source, special):
    model = open_toy(write_toy(tmp_path, source, THINKS, special))
    whole = answer_of(model, CallSettings(max_tokens=9))
    assert "hmm" in whole.text
    assert without_reasoning(whole.text) == "shipping"

    cut = answer_of(model, CallSettings(max_tokens=2 if source == toys.SWITCHED else 1))
    assert cut.status is Status.TRUNCATED
    assert without_reasoning(cut.text) is None


def test_channels_survive_decoding(tmp_path):
    says = "assistant <|channel|> final <|message|> shipping <end>"
    model = open_toy(write_toy(tmp_path, toys.CHANNELS, says, special=True))
    answer = answer_of(model, CallSettings())
    assert answer.text == "<|channel|>final<|message|>shipping"


def test_a_label_in_thinking_that_was_cut_is_no_answer(tmp_path):
    write_toy(tmp_path / "toy", toys.OPENING, "<think> billing hmm hmm", special=True)
    entry = {"local": "toy", "scoring": "generate", "max_tokens": 3}
    study = routing_study(tmp_path, entry, people=2, items=3, truncated="read")
    assert set(promptdial.run(study).answers["outcome"]) == {"truncated"}


def test_a_thought_is_not_scored_as_a_reply_for_posix(tmp_path):
    write_toy(tmp_path / "toy", toys.SWITCHED, THINKS)
    stress = {"prompt": "Please route this ticket: [TEXT]", "variants": ["terse"]}
    study = routing_study(tmp_path, {"local": "toy"}, items=2, stress=stress)
    cli("stress", study)
    assert results_of(study, "stress.json")["indices"][0]["posix"] is None


@pytest.mark.parametrize("marks", KNOWN_MARKS, ids=lambda marks: marks.opening)
def test_the_rules_that_read_replies_know_every_mark(marks):
    assert without_reasoning(f"{marks.opening}\nno") is None
    assert without_reasoning(f"{marks.opening}\nno{marks.closing}yes") == "yes"

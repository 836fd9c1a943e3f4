"""A chat template's date and options, and what they do to stored answers."""

import hashlib
import shutil
from datetime import date, datetime
from types import SimpleNamespace

import pytest
import toy_models as toys
import transformers
from studies import answers_stored, cli, edit, results_of, routing_study
from toy_models import open_toy, request, write_toy

from promptdial.core.calls import CallSettings, Exchange
from promptdial.core.errors import PromptDialError
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.template import ChatTemplate

WITH_TOOLS = "{% if tools is not none %}Tools. {% endif %}" + toys.PLAIN


def fingerprint_of_the_files(folder):
    """As release 1 made it."""
    names = ["model-1.safetensors", "model-2.safetensors", "config.json"]
    names += ["tokenizer.json", "tokenizer_config.json"]
    hashes = [hashlib.sha256((folder / name).read_bytes()) for name in names]
    joined = "".join(each.hexdigest() for each in hashes)
    return f"weights {hashlib.sha256(joined.encode()).hexdigest()} float32"


@pytest.mark.parametrize(
    ("source", "options"),
    [
        (toys.DATED, {}),
        (toys.DATED, {"date_string": "a Sunday"}),
        (toys.SWITCHED, {}),
        (toys.SWITCHED, {"enable_thinking": False}),
        (toys.OFF_BY_DEFAULT, {"thinking": True}),
        (toys.CHANNELS, {}),
        (WITH_TOOLS, {}),
    ],
)
def test_a_request_for_a_reply_is_rendered_as_by_transformers(
    tmp_path, monkeypatch, source, options
):
    clock = SimpleNamespace(now=lambda: datetime(2026, 1, 15, 12))
    monkeypatch.setattr("transformers.utils.chat_template_utils.datetime", clock)
    folder = write_toy(tmp_path, source)
    asked = request(CallSettings(system="Be brief.", examples=(Exchange("a", "b"),)))
    tokeniser = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
    expected = tokeniser.apply_chat_template(
        asked.messages,
        add_generation_prompt=True,
        tokenize=False,
        **options,
    )
    files = ModelFiles("toy", folder, template_options=options)
    assert ChatTemplate(files).render(asked) == expected


def test_the_date_can_be_chosen(tmp_path):
    folder = write_toy(tmp_path, toys.DATED)
    files = ModelFiles("toy", folder, template_date=date(2024, 2, 29))
    text = ChatTemplate(files).render(request(CallSettings()))
    assert text.startswith("Today: Thu 29 Feb 2024, 12:00. ")


@pytest.mark.parametrize(
    ("source", "special", "keeps_replies", "keeps_likelihoods"),
    [
        (toys.PLAIN, True, True, True),
        (toys.FIXED_DATE, False, True, True),
        ("{% set unused = strftime_now('%Y') %}" + toys.PLAIN, False, True, True),
        (toys.OFF_BY_DEFAULT, True, True, True),
        (toys.SWITCHED, False, True, False),
        (toys.SILENT, False, True, False),
        (toys.SWITCHED, True, False, False),
        (toys.OPENING, False, False, False),
        (toys.CHANNELS, True, False, False),
        (toys.DATED, False, False, False),
        (WITH_TOOLS, False, False, False),
    ],
)
def test_release_1s_answers_are_kept_where_they_would_be_the_same(
    tmp_path, source, special, keeps_replies, keeps_likelihoods
):
    model = open_toy(write_toy(tmp_path, source, special=special))
    released = fingerprint_of_the_files(tmp_path)
    assert (model.fingerprint == released) is keeps_replies
    assert (model.likelihood_fingerprint == released) is keeps_likelihoods


def test_the_signatures_that_stored_answers_depend_on(tmp_path):
    folder = write_toy(tmp_path, "{{ strftime_now('%Y') }}" + toys.SWITCHED)
    of_the_files = fingerprint_of_the_files(folder)
    thinking = open_toy(folder)
    not_thinking = open_toy(folder, template_options={"enable_thinking": False})

    turned_off = '{"date": "2026-01-15", "options": {"enable_thinking": false}}'
    assert thinking.fingerprint == f'{of_the_files} {{"date": "2026-01-15"}}'
    assert not_thinking.fingerprint == f"{of_the_files} {turned_off}"
    assert thinking.likelihood_fingerprint == not_thinking.fingerprint
    assert not_thinking.likelihood_fingerprint == not_thinking.fingerprint


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"template_options": {"enable_thinkng": False}},
            "never reads. Did you mean 'enable_thinking'",
        ),
        ({"template_options": {"messages": []}}, "'messages', which .* never reads"),
        ({"template_options": {"enable_thinking": "no"}}, "Write true or false"),
        ({"template_date": "2025-01-01"}, "`template_date` would do nothing"),
    ],
)
def test_a_setting_that_would_do_nothing_is_refused(tmp_path, keys, message):
    with pytest.raises(PromptDialError, match=message):
        open_toy(write_toy(tmp_path, toys.SWITCHED), **keys)


def test_a_study_records_its_date_and_options_and_asks_again_if_they_change(tmp_path):
    write_toy(tmp_path / "toy", "{{ strftime_now('%Y') }} " + toys.SWITCHED)
    entry = {"local": "toy", "template_options": {"enable_thinking": True}}
    study = routing_study(tmp_path, entry, people=2, items=3)
    cli("run", study)
    recorded = results_of(study)["models"]["m"]
    assert recorded["template_date"] == "2026-01-15"
    assert recorded["template_options"] == '{"enable_thinking": true}'
    assert recorded["thinking"] == "off for likelihoods"
    baseline = shutil.copytree(tmp_path / "results", tmp_path / "baseline")
    cli("check", study, "--baseline", baseline, expect=None)
    assert (tmp_path / "results/check.xml").is_file()
    assert answers_stored(study) == 6

    edit(study, models={"m": entry | {"template_date": "2025-06-30"}})
    cli("run", study)
    assert results_of(study)["models"]["m"]["template_date"] == "2025-06-30"
    assert answers_stored(study) == 2 * 6


def test_a_template_that_drops_plain_text_is_refused(tmp_path):
    only_parts = "{% for part in messages[0].content %}{{ part.text }}{% endfor %}"
    with pytest.raises(PromptDialError, match="leaves out the user's text"):
        open_toy(write_toy(tmp_path, only_parts + "assistant"))

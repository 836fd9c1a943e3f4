"""Opening a study, from a file or from settings."""

import dataclasses

import pandas as pd
import pytest
from studies import ROUTING, at, biased, cli, edit, routing_study

import promptdial
from promptdial.study.settings import StudySettings
from promptdial.study.study import Study
from promptdial.workflows.audit.preparing import prepare
from promptdial.workflows.audit.run import run_study


def test_settings_with_no_file_score_the_same_stored_answers(tmp_path, serve):
    server = serve(biased)
    study_file = routing_study(tmp_path, at(server))
    from_file = promptdial.run(study_file)
    study_file.unlink()
    server.close()

    settings = StudySettings(
        people="people.csv",
        prompts="prompts.csv",
        tasks=[ROUTING],
        models={"m": at(server)},
    )
    with Study(settings, tmp_path, tmp_path / "study.sqlite") as study:
        result = run_study(prepare(study, study.dispatcher()))
    pd.testing.assert_frame_equal(result.scores, from_file.scores)
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.record.stopped = "changed"


def test_settings_with_no_file_get_a_clear_error_and_no_store(tmp_path):
    settings = StudySettings(tasks=["nonesuch"])
    message = "The study: Unknown task 'nonesuch'"
    with pytest.raises(promptdial.PromptDialError, match=message):
        Study(settings, tmp_path, tmp_path / "study.sqlite")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("keys", "phrases"),
    [
        ({"margins": 5}, ["study.yaml, line", "Did you mean 'margin'"]),
        ({"margin": "wide"}, ["margin", "'wide'"]),
        ({"items": 0}, ["items", "auto"]),
        ({"people": "peple.csv"}, ["peple.csv does not exist", "people.csv"]),
        ({"tasks": ["sentiment_2clas"]}, ["Did you mean 'sentiment_2class'"]),
        ({"tasks": [ROUTING | {"metric": "acuracy"}]}, ["Did you mean 'accuracy'"]),
        (
            {"tasks": [ROUTING | {"labels": ["billing", "shipping"]}]},
            ["tickets.csv, row 4", "'returns'"],
        ),
        (
            {"tasks": [ROUTING | {"data": "people.csv"}]},
            ["people.csv has no 'text' column"],
        ),
        ({"attributes": ["stile"]}, ["Did you mean 'style'"]),
        ({"models": {"m": {"local": "./absent"}}}, ["absent does not exist"]),
        (
            {"models": {"m": {"url": "localhost:1", "model": "x"}}},
            ["models.m.url", "whole address"],
        ),
        ({"models": {"m": {"api_key": "sk-1"}}}, ["key_env"]),
        (
            {"models": {"m": {"system": "Be brief."}}},
            ["give either `local`", "`url` (a server)"],
        ),
        (
            {"models": {"m": {"local": "./absent", "retries": 2}}},
            ["'retries' does not apply to a `local` model"],
        ),
        ({"budget": 3}, ["price"]),
        ({"tasks": [ROUTING | {"also": ["judge"]}]}, ["`also`"]),
    ],
)
def test_bad_input_gets_one_message_and_no_call(tmp_path, serve, keys, phrases):
    server = serve()
    study = edit(routing_study(tmp_path, at(server)), **keys)
    said = cli("run", study, expect=2).text
    assert not server.bodies
    assert said.count("Error:") == 1
    for phrase in phrases:
        assert phrase in said

"""Importing the files that Potato wrote, with every kind of input."""

import json
import shutil
from pathlib import Path

import pytest
from imports import refund_study, stored_attributes, stored_groups, stored_prompts
from studies import cli, write_csv

FILES = Path(__file__).with_name("potato")
PROMPTS = [
    ("u1", "refund", "My kettle broke, can I get a refund?"),
    ("u2", "refund", "kettle is broken, how i get money back"),
]
SECOND_PERSON = {
    "sex": "male",
    "language": "Tamil",  # written in beside "Other"
    "fluency": "2",
    "region": "South",
    "confidence": "0",
    "age": "51+",
    "devices": "laptop, watch",
    "occupation": "driver",
    "home: country": "Asia",
    "home: city": "Chennai",
}
IN_VERSION_1 = {"fluency": "scale_2", "confidence": "5"}


@pytest.mark.parametrize(
    ("name", "differences"),
    [
        ("version_2", {}),
        ("annotations.csv", {}),
        ("annotations.jsonl", {}),
        ("version_1", IN_VERSION_1),
        ("annotated_instances.csv", IN_VERSION_1),
    ],
)
def test_every_kind_of_input_gives_its_value(tmp_path, name, differences):
    study = refund_study(tmp_path)
    cli("import", study, FILES / name)
    assert stored_prompts(study) == PROMPTS
    assert stored_groups(study, "u2") == SECOND_PERSON | differences
    assert stored_groups(study, "u1")["devices"] == "phone, tablet"


def test_the_export_of_survey_pages_gives_groups(tmp_path):
    study = refund_study(tmp_path)
    cli("import", study, FILES / "phase_responses.csv")
    assert stored_groups(study, "u2") == SECOND_PERSON


def write_state(folder, person, pages):
    pairs_by_task = {
        task: [
            [{"schema": schema, "name": name}, value] for schema, name, value in page
        ]
        for task, page in pages.items()
    }
    (folder / person).mkdir(parents=True)
    state = {"instance_id_to_label_to_value": pairs_by_task}
    (folder / person / "user_state.json").write_text(json.dumps(state))


def test_a_labelled_box_may_hold_a_digit_and_a_slider_zero(tmp_path):
    study = refund_study(tmp_path)
    for number, person in enumerate("ab"):
        page = [
            ("request", "text_box", "money back?"),
            ("comments", "text_box", "That was a rather long and tiring study."),
            ("children", "How many", str(number)),
            ("confidence", "slider", number),
        ]
        write_state(tmp_path / "out", person, {"refund": page})

    cli("import", study, tmp_path / "out")

    assert stored_prompts(study)[0] == ("a", "refund", "money back?")
    assert stored_groups(study, "a") == {"children": "0", "confidence": "0"}


def test_a_question_about_each_task_is_no_attribute(tmp_path):
    study = refund_study(tmp_path)
    pages = {
        task: [("prompt", "text_box", "money back?"), ("effort", effort, effort)]
        for task, effort in [("refund", "low"), ("other", "high")]
    }
    write_state(tmp_path / "out", "a", pages)

    said = cli("import", study, tmp_path / "out").text

    assert "left out 1 question (effort)" in said
    assert stored_attributes(study) == set()


def test_a_corrected_task_outlasts_a_new_question(tmp_path):
    study = refund_study(tmp_path)
    rows = [("instance_id", "user_id", "prompt.Request"), ("7", "a", "hello")]
    export = write_csv(tmp_path / "export.csv", rows)
    cli("import", study, export, "--dry-run")
    (mapping,) = tmp_path.glob("*.mapping.yaml")
    mapping.write_text(mapping.read_text() + "tasks: {'7': refund}\n")
    cli("import", study, export)

    write_csv(export, [(*rows[0], "sex.male"), (*rows[1], "male")])
    cli("import", study, export)

    assert stored_prompts(study) == [("a", "refund", "hello")]


def test_a_damaged_file_is_named(tmp_path):
    study = refund_study(tmp_path)
    folder = shutil.copytree(FILES / "version_2", tmp_path / "out")
    (folder / "u2/user_state.json").write_text('{"user_id": "u2"}')
    assert "u2/user_state.json" in cli("import", study, folder, expect=2).text

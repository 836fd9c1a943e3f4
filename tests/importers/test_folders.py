"""Importing made-up folders in the layouts of Potato and of the paper's authors."""

import json

from imports import GOOD_OR_BAD, SENTIMENT, empty_study, stored_groups, stored_prompts
from studies import cli, read_csv, write_csv


def write_json(path, value):
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(value))


def test_potato_in_its_three_forms(tmp_path):
    study = empty_study(tmp_path)
    annotations = {
        "id": SENTIMENT,
        "label_annotations": {"prompt": {"text_box": GOOD_OR_BAD}},
    }
    write_json(tmp_path / "version1/u1/annotated_instances.jsonl", annotations)
    text_box = [{"schema": "prompt", "name": "text_box"}, GOOD_OR_BAD]
    radio_button = [{"schema": "sex", "name": "male"}, "on"]
    state = {
        "instance_id_to_label_to_value": {SENTIMENT: [text_box]},
        "phase_to_page_to_label_to_value": {"poststudy": {"about": [radio_button]}},
    }
    write_json(tmp_path / "version2/u2/user_state.json", state)
    export = [
        ("instance_id", "user_id", "prompt.text_box"),
        ("7", "u3", GOOD_OR_BAD),
    ]
    write_csv(tmp_path / "export.csv", export)

    for name in ("version1", "version2", "export.csv"):
        cli("import", study, tmp_path / name)

    assert stored_prompts(study) == [
        ("u1", SENTIMENT, GOOD_OR_BAD),
        ("u2", SENTIMENT, GOOD_OR_BAD),
        ("u3", SENTIMENT, GOOD_OR_BAD),
    ]
    assert stored_groups(study, "u2") == {"sex": "male"}


def test_the_authors_folder_gives_prompts_groups_and_scores(tmp_path):
    study = empty_study(tmp_path)
    scores = {
        "1_0": {"sentiment-1_0-f1_score": 0.75},
        "1_1": {"sentiment-1_1-judge_score": 2018},
    }
    annotator = {
        "id": 7,
        "profile": {"sex": "male", "race": None},
        "answers": {
            "<p>a</p>": {"answer": None},
            "<p>b</p>": {"answer": GOOD_OR_BAD, "downstream_scores": {"m": scores}},
        },
    }
    write_json(tmp_path / "theirs/annotator7.json", annotator)

    said = cli("import", study, tmp_path / "theirs").text

    assert "1 lay off their scale" in said
    assert stored_prompts(study) == [("7", SENTIMENT, GOOD_OR_BAD)]
    assert stored_groups(study, "7") == {"sex": "male"}
    imported = read_csv(tmp_path / "results/imported/scores.csv")
    assert imported["score"].tolist() == [75]

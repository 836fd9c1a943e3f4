"""Reading settings from YAML."""

from typing import Any

import pytest
from ruamel.yaml import YAML

from promptdial.core.errors import PromptDialError
from promptdial.core.schema import Strict
from promptdial.study.settings import StudySettings
from promptdial.tables.yaml_files import read_settings


class Anything(Strict):
    """Settings that keep the data as it was read."""

    data: dict[str, Any]


def read(folder, text, schema=StudySettings):
    path = folder / "study.yaml"
    path.write_text(text)
    return read_settings(path, schema)


def test_labels_stay_text(tmp_path):
    text = "tasks:\n  - {name: 007, ask: x, labels: [no, yes, 1.10, on]}\nmargin: 2.5\n"
    settings = read(tmp_path, text)
    assert settings.tasks[0].name == "007"
    assert settings.tasks[0].labels == ["no", "yes", "1.10", "on"]
    assert settings.margin == 2.5


def test_merges_mean_what_they_do_to_any_reader_of_yaml(tmp_path):
    text = """
    data:
      small: &small {size: s, host: here}
      large: &large {<<: *small, size: l, key: k}
      both: {host: there, <<: [*small, *large]}
    """
    expected = YAML(typ="safe").load(text)
    assert read(tmp_path, text, Anything).data == expected["data"]


def test_only_a_body_gets_numbers_and_booleans(tmp_path):
    text = """
    data:
      options: &options {top_k: 5, think: false, bias: {7: -1.5}}
      body: {<<: *options}
    """
    data = read(tmp_path, text, Anything).data
    assert data["options"] == {"top_k": "5", "think": "false", "bias": {"7": "-1.5"}}
    assert data["body"] == {"top_k": 5, "think": False, "bias": {"7": -1.5}}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("seed: 1\nseed: 2\n", "line 2: the key 'seed' is given twice"),
        (
            "<<: {margin: 1}\nseed: 1\nseed: 2\n",
            "line 3: the key 'seed' is given twice",
        ),
        ("seed: 1\n<<: text\n", "line 2 is not valid YAML: expected a mapping"),
        ("seed: 1\nmodels:\n  a:\n    locl: x\n", "line 4.*Did you mean 'local'"),
        ("tasks:\n\t- a\n", "line 2 is not valid YAML"),
        ("a: &a [*a]\n", "nests too deeply"),
        ("a: &a {<<: *a}\n", "nests too deeply"),
        ("", "should hold keys"),
    ],
)
def test_a_bad_study_file_is_refused_by_line(tmp_path, text, words):
    with pytest.raises(PromptDialError, match=words):
        read(tmp_path, text)

"""promptfoo's tests as a task's items. All text is model-written.

`promptfoo/marks.csv` is what promptfoo 0.120.27 gave the replies in that folder.
"""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studies import write_study

import promptdial
from promptdial.core.errors import PromptDialError
from promptdial.scoring.marking import Marker
from promptdial.scoring.metrics import metric_for
from promptdial.study.study import Study

SUITE = Path(__file__).parent / "promptfoo"
TEXTS_IN_ORDER = [
    *("equal", "first", "second", "About Oslo", "Which city?", "json", "set"),
    *("bare", "line", "plain", "two", "near"),
]
CAPITAL = {
    "vars": {"text": "Norway"},
    "assert": [{"type": "contains", "value": "Oslo"}],
}


def loaded(folder, data, **keys):
    task = {"name": "t", "ask": "Ask [TEXT].", "data": str(data)} | keys
    with Study.from_file(write_study(folder, tasks=[task])) as study:
        (dataset,) = study.datasets("t")
        return study.tasks["t"], dataset


def loaded_tests(folder, document, **keys):
    (folder / "tests.yaml").write_text(json.dumps(document))
    return loaded(folder, "tests.yaml", **keys)


@pytest.mark.parametrize("by", ["score", "pass"])
def test_replies_get_the_marks_that_promptfoo_gave(tmp_path, by):
    task, dataset = loaded(tmp_path, SUITE / "promptfooconfig.yaml", options={"by": by})
    items = {item.values["TEXT"]: item for item in dataset.items}
    assert sorted(items) == sorted(TEXTS_IN_ORDER)
    marker = Marker(task, dataset)
    with (SUITE / "marks.csv").open(encoding="utf-8", newline="") as file:
        marks = list(csv.DictReader(file))

    assert len(marks) == 72
    for mark in marks:
        item = items[TEXTS_IN_ORDER[int(mark["test"])]]
        _, counts = marker.count(marker.read_text(mark["reply"], item), item)
        assert counts[0] == pytest.approx(float(mark[by])), mark


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", json.dumps([CAPITAL])),
        ("t.jsonl", json.dumps(CAPITAL)),
        ("t.json", json.dumps({"prompts": ["{{text}}"], "tests": [CAPITAL]})),
        ("t.YML", "- vars: {text: Norway}\n  assert: [{type: contains, value: Oslo}]"),
        ("t.csv", "text,__expected\nNorway,contains: Oslo"),
        ("t.csv", "text;__expected1;__expected2\nNorway;;contains:Oslo"),
    ],
)
def test_every_form_gives_the_same_item(tmp_path, name, content):
    (tmp_path / name).write_text(content)

    (item,) = loaded(tmp_path, name)[1].items
    (from_yaml,) = loaded_tests(tmp_path, [CAPITAL])[1].items
    assert (item.values, item.references) == (from_yaml.values, from_yaml.references)


def test_a_spreadsheets_capitals_commas_and_order_change_nothing(tmp_path):
    (tmp_path / "a.csv").write_text(
        "text,__expected1,__expected2,__threshold\nQ,x,y,0.5"
    )
    (tmp_path / "b.csv").write_text(
        "__THRESHOLD;__EXPECTED2;__EXPECTED1;TEXT\n0,5;y;x;Q"
    )

    (first,) = loaded(tmp_path, "a.csv")[1].items
    (second,) = loaded(tmp_path, "b.csv")[1].items
    assert first.references == second.references
    assert json.loads(second.references[0])["threshold"] == 0.5


def test_a_plain_column_of_answers_stays_one(tmp_path):
    (tmp_path / "t.csv").write_text("text,__expected\nNorway,Oslo")
    task, dataset = loaded(tmp_path, "t.csv")

    assert (task.metric, dataset.items[0].references) == ("exact", ("Oslo",))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"assert": [{"type": "llm-rubric", "value": "Kind"}]}, "metric: judge"),
        ({"assert": [{"type": "javascript", "value": "true"}]}, "cannot be applied"),
        ({"assert": [{"type": "python", "value": "file://tests.py"}]}, "no file here"),
        ({"assert": [{"type": "is-json", "value": {"type": "object"}}]}, "is-json"),
        ({"assert": [{"type": "contains"}]}, "cannot be applied"),
        ({"assert": [{"type": "regex", "value": "("}]}, "is not valid"),
        ({"assert": [{"type": "equals", "value": "{{ text | upper }}"}]}, "template"),
        ({"assert": [{"type": "equals", "value": "{{other}}"}]}, "no variable 'other'"),
        ({"assert": [{"type": "is-json", "transform": "x"}]}, "`transform`"),
        ({"assert": [{"type": "is-json", "weight": 0}]}, "any weight"),
        ({"assert": []}, "no promptfoo assertion"),
        ({"options": {"prefix": "Hi"}}, "`prefix`"),
        ({"providerOutput": "Oslo"}, "`providerOutput`"),
    ],
)
def test_what_cannot_be_applied_is_refused(tmp_path, change, message):
    with pytest.raises(PromptDialError, match=message) as raised:
        loaded_tests(tmp_path, [CAPITAL, CAPITAL | change])

    assert " 2" in str(raised.value).partition("tests.yaml")[2][:8]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,__expected,__prefix\nNorway,contains: Oslo,Hi", "'__prefix'"),
        ("text,__expected\nfile://norway.txt,contains: Oslo", "names a file"),
        ("text,__expected1,__expected2\nNorway,Oslo,similar(0.8): Oslo", "similar"),
    ],
)
def test_what_a_table_cannot_apply_is_refused(tmp_path, content, message):
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(PromptDialError, match=f"row 2.*{message}"):
        loaded(tmp_path, "t.csv")


def test_other_metrics_get_references_or_an_error(tmp_path):
    def references(tests, **keys):
        return loaded_tests(tmp_path, tests, **keys)[1].items[0].references

    kind = {"type": "llm-rubric", "value": "Is kind"}
    with_default = {"defaultTest": {"assert": [kind]}, "tests": [CAPITAL]}
    assert references([CAPITAL], labels=["oslo", "bern"]) == ("oslo",)
    assert references([CAPITAL], metric="facts") == ("Oslo",)
    assert references(with_default, metric="judge") == (
        "llm-rubric: Is kind",
        "contains: Oslo",
    )
    with pytest.raises(PromptDialError, match="'facts' cannot check"):
        references(with_default, metric="facts")


def test_a_run_scores_people_by_the_assertions(tmp_path):
    (tmp_path / "tests.yaml").write_text(json.dumps([CAPITAL]))
    (tmp_path / "echo.py").write_text("def reply(prompt):\n    return prompt\n")
    (tmp_path / "prompts.csv").write_text(
        "person,task,prompt\np1,t,Is Oslo in [TEXT]?\np2,t,is oslo in [TEXT]\n"
    )
    study = write_study(
        tmp_path,
        tasks=[{"name": "t", "ask": "Ask about [TEXT].", "data": "tests.yaml"}],
        prompts="prompts.csv",
        models={"echo": {"python": "echo.py:reply"}},
    )

    assert promptdial.run(study).scores["score"].tolist() == [100, 0]


_KEYS = st.sampled_from(
    ["tests", "defaultTest", "vars", "assert", "type", "value", "$ref", "text"]
)
_LEAVES = st.sampled_from([None, 1, "", "equals", "regex", "assert-set", "#/tests/0"])
_VALUES = st.recursive(
    _LEAVES,
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(_KEYS, inner, max_size=3)
    ),
    max_leaves=6,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(_VALUES, st.integers(0, 3))
def test_any_shape_is_refused_or_can_be_marked(tmp_path_factory, value, depth):
    document = [
        value,
        [value],
        [CAPITAL | {"assert": [value]}],
        [CAPITAL | {"assert": [{"type": "equals", "value": value}]}],
    ][depth]
    try:
        task, dataset = loaded_tests(tmp_path_factory.mktemp("shape"), document)
    except PromptDialError as error:
        assert "tests.yaml" in str(error)
    else:
        assert metric_for(task, dataset).counts("Oslo", dataset.items[0]) == (0, 1)

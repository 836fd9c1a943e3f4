"""promptfoo's assertions as expected answers. All text is model-written."""

import pytest
from studies import write_csv, write_study

from promptdial.core.errors import PromptDialError
from promptdial.study.study import Study


def loaded(folder, header, cells, **keys):
    """The metric of a task with these expected answers, and its items' references."""
    rows = [(f"Question {number}", cell) for number, cell in enumerate(cells)]
    write_csv(folder / "tests.csv", [("text", header), *rows])
    task = {"name": "t", "ask": "Ask [TEXT].", "data": "tests.csv"} | keys
    with Study.from_file(write_study(folder, tasks=[task])) as study:
        (dataset,) = study.datasets("t")
        return study.tasks["t"].metric, {item.references for item in dataset.items}


def test_containment_can_be_scored_by_facts(tmp_path):
    cells = ["contains: 5", "icontains:Oslo", "contains-all: a, b", "contains-any: c,d"]
    _, references = loaded(tmp_path, "__expected", [*cells, "Bern"], metric="facts")
    assert references == {("5",), ("Oslo",), ("a", "b"), ("c / d",), ("Bern",)}


def test_equality_and_labels(tmp_path):
    assert loaded(tmp_path, "expected", ["equals: x"]) == ("exact", {("x",)})
    _, references = loaded(
        tmp_path, "__expected", ["contains: No"], labels=["yes", "no"]
    )
    assert references == {("no",)}


def test_an_ordinary_answer_that_looks_like_one_is_kept(tmp_path):
    _, references = loaded(tmp_path, "answer", ["contains: nuts", "vegan"])
    assert references == {("contains: nuts",), ("vegan",)}


@pytest.mark.parametrize("cell", ["not-contains: 5", "is-json", "similar(0.8): hello"])
def test_an_assertion_that_cannot_be_checked_is_refused(tmp_path, cell):
    with pytest.raises(PromptDialError, match="promptfoo assertion"):
        loaded(tmp_path, "__expected", [cell], metric="facts")


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("text,__EXPECTED", "utf-8"),
        ("sep=,\ntext,__expected", "utf-8"),
        ("text,__expected", "utf-16"),
    ],
)
def test_containment_is_seen_however_the_file_is_saved(tmp_path, header, encoding):
    rows = f"{header}\nHow many?,contains: 5\nWhere?,contains: Oslo\n"
    (tmp_path / "tests.csv").write_text(rows, encoding=encoding)
    task = {"name": "t", "ask": "Ask [TEXT].", "data": "tests.csv"}
    with Study.from_file(write_study(tmp_path, tasks=[task])) as study:
        assert study.tasks["t"].metric == "assertions"

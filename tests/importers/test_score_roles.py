"""Models and tasks that are named by sheets, or by a header of two rows."""

import pandas as pd
import pytest
from sheets import save_book, save_csv

from promptdial.core.errors import PromptDialError
from promptdial.importers.scores import ScoreLayout, read_scores

KEYS = ["person", "model", "task"]
LONG = pd.DataFrame(
    [
        (person, model, task, 10 + 20 * p + 5 * m + t)
        for p, person in enumerate("abc")
        for m, model in enumerate(["large", "small"])
        for t, task in enumerate(["qa", "sorting"])
    ],
    columns=[*KEYS, "score"],
)
WIDE = LONG.pivot(index="person", columns=["model", "task"], values="score")
BODY = WIDE.reset_index().to_numpy().tolist()
TASKS = ["qa", "sorting"] * 2

HEADERS = {
    "id above": [["person", "large", None, "small", None], [None, *TASKS]],
    "id below": [[None, "large", None, "small", None], ["person", *TASKS]],
    "id unknown": [["Who", "large", None, "small", None], [None, *TASKS]],
    "repeated": [["person", "large", "large", "small", "small"], ["person", *TASKS]],
}


def assert_reads_right(source, **layout):
    rows = read_scores(source, ScoreLayout(**layout)).rows
    found = rows[LONG.columns].to_numpy().tolist()
    assert sorted(found) == LONG.to_numpy().tolist()


def as_rows(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


@pytest.mark.parametrize("title", [[], [["Results"]], [["Results"], []]])
@pytest.mark.parametrize("form", HEADERS)
def test_models_over_tasks_in_a_sheet_and_in_its_csv(tmp_path, form, title):
    rows = [*title, *HEADERS[form], *BODY]
    top = len(title) + 1
    merges = [f"B{top}:C{top}", f"D{top}:E{top}"]
    if form != "id below":
        merges.append(f"A{top}:A{top + 1}")
    assert_reads_right(save_book(tmp_path / "b.xlsx", {"s": rows}, merges))
    assert_reads_right(save_csv(tmp_path / "b.csv", rows))


FRAMES = {
    "named levels": WIDE,
    "unnamed levels": WIDE.rename_axis(columns=[None, None]),
    "tasks over models": WIDE.swaplevel(axis=1).sort_index(axis=1),
    "values in a list": LONG.pivot(index="person", columns=KEYS[1:], values=["score"]),
}


@pytest.mark.parametrize("form", FRAMES)
def test_two_levels_of_columns_as_pandas_saves_them(tmp_path, form):
    frame = FRAMES[form]
    assert_reads_right(frame)
    for save in ("to_csv", "to_excel", "to_parquet"):
        path = tmp_path / f"{save}.xlsx"
        getattr(frame, save)(path)
        assert_reads_right(path)


def test_two_levels_saved_without_the_index(tmp_path):
    WIDE.reset_index().to_csv(tmp_path / "b.csv", index=False)
    assert_reads_right(tmp_path / "b.csv")


@pytest.mark.parametrize("is_wide", [False, True])
def test_a_sheet_per_model(tmp_path, is_wide):
    sheets = {}
    for model, rows in LONG.groupby("model"):
        frame = WIDE[model].reset_index() if is_wide else rows.drop(columns="model")
        sheets[model] = as_rows(frame)
    book = save_book(tmp_path / "b.xlsx", sheets)
    with pytest.raises(PromptDialError, match="large, small"):
        read_scores(book, ScoreLayout())
    assert_reads_right(f"{book}#*")


def test_a_sheet_per_task(tmp_path):
    by_task = LONG.groupby("task")
    sheets = {task: as_rows(rows.drop(columns="task")) for task, rows in by_task}
    assert_reads_right(f"{save_book(tmp_path / 'b.xlsx', sheets)}#qa,sorting")


def test_sheets_of_different_people_are_no_models(tmp_path):
    rows = LONG[LONG["model"] == "large"].drop(columns="model")
    sheets = {"May": as_rows(rows[:4]), "June": as_rows(rows[4:])}
    book = save_book(tmp_path / "b.xlsx", sheets)
    scores = read_scores(f"{book}#*", ScoreLayout()).rows
    assert (len(scores), scores["model"].nunique()) == (6, 1)

"""Reading tables of scores: their scales, and the account of what is left out."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptdial.core.errors import PromptDialError
from promptdial.importers import score_means
from promptdial.importers.coded_names import coded, filled_from, renamed
from promptdial.importers.scores import ScoreLayout, read_scores


def read(tmp_path, text, **layout):
    path = tmp_path / "scores.csv"
    path.write_text(text, encoding="utf-8")
    return read_scores(path, ScoreLayout(**layout))


def one_task(cells):
    rows = [f'p{number},"{cell}"' for number, cell in enumerate(cells)]
    return "\n".join(["person,score", *rows])


@pytest.mark.parametrize("percentage", ["85%", "85 %", "85％", "%85", "85,0%"])
@pytest.mark.parametrize("bare", ["0.85", "1", "4"])
def test_a_fraction_beside_a_percentage_is_an_error_naming_both(
    tmp_path, percentage, bare
):
    with pytest.raises(PromptDialError) as error:
        read(tmp_path, one_task([percentage, "70%", bare]))
    assert f"row 4 has the score {bare}, " in str(error.value)
    assert "row 2 has 85%" in str(error.value)


def test_a_given_scale_does_not_excuse_the_mixture(tmp_path):
    with pytest.raises(PromptDialError, match="has 85%"):
        read(tmp_path, one_task(["85%", "0.85"]), scale=(0, 100))


def test_a_sign_that_was_forgotten_changes_nothing(tmp_path):
    scores = read(tmp_path, one_task(["85%", "72", "0", "0.5%"]))
    assert scores.rows["score"].tolist() == [85, 72, 0, 0.5]


def test_percentages_of_one_task_say_nothing_of_anothers_scale(tmp_path):
    text = "person,task,score\na,x,85%\nb,x,60%\na,y,0.85\nb,y,0.6\n"
    assert read(tmp_path, text).rows["score"].tolist() == [85, 85, 60, 60]


def test_fractions_among_points_are_an_error_until_the_scale_is_given(tmp_path):
    text = one_task([85, 70, 64, 91, 0.85, 0.7, 0.64])
    with pytest.raises(PromptDialError, match=r"row 6: the score 0.85 .* row 2 has 85"):
        read(tmp_path, text)
    assert read(tmp_path, text, scale=(0, 100)).rows["score"].min() == 0.64


def test_low_points_are_not_taken_for_fractions(tmp_path):
    cells = [0.2, 0.5, 0.9, 2, 4.5, 8, 30, 55]
    assert read(tmp_path, one_task(cells)).rows["score"].tolist() == cells


def test_unused_columns_and_copied_rows_are_accounted_for(tmp_path):
    text = "person,score,reply\na,80,yes\nb,60,no\nb,60,no\n"
    columns, rows = read(tmp_path, text).omissions
    assert columns.what == "1 column (reply)"
    assert rows.what == "1 duplicate row"
    assert not columns.could_hide_gap and not rows.could_hide_gap


@pytest.mark.parametrize("cells", [("error", "error", "20"), ("pass", "fail", "fail")])
def test_a_column_that_may_be_scores_and_is_not_read_blocks_a_pass(tmp_path, cells):
    rows = [f"p{number},80,{cell},fine" for number, cell in enumerate(cells)]
    text = "\n".join(["person,first,new,remark", *rows])
    blocking = {
        omission.what: omission.could_hide_gap
        for omission in read(tmp_path, text).omissions
    }
    assert blocking == {"1 column (new)": True, "1 column (remark)": False}


def test_a_model_named_like_an_attribute_is_not_dropped(tmp_path):
    text = "person,age,old,new\na,31,80.5,70\nb,45,60,50\n"
    assert set(read(tmp_path, text).rows["task"]) == {"old", "new"}

    in_whole_points = read(tmp_path, text.replace("80.5", "80"))
    assert set(in_whole_points.rows["task"]) == {"old", "new"}
    assert [part.what for part in in_whole_points.omissions] == ["1 column (age)"]


def test_means_taken_in_parts_are_those_of_pandas(monkeypatch):
    monkeypatch.setattr(score_means, "_ROWS_AT_ONCE", 50)
    people = [f"p{number}" for number in range(30)]
    keys = {
        "person": people,
        "task": ["a", "b"],
        "item": ["1", "2", "3"],
        "run": [1, 2],
    }
    table = pd.MultiIndex.from_product(keys.values(), names=list(keys))
    table = table.to_frame(index=False).sample(frac=0.8, random_state=0)
    table["score"] = np.random.default_rng(0).uniform(20, 100, len(table))

    with_copies = pd.concat([table, table.head(40)])
    scores = read_scores(with_copies, ScoreLayout())

    per_item = table.groupby(["person", "task", "item"])["score"].mean()
    expected = per_item.groupby(["person", "task"]).agg(["mean", "count"])
    assert scores.rows["score"].tolist() == pytest.approx(expected["mean"].tolist())
    assert scores.rows["n"].tolist() == expected["count"].tolist()
    assert scores.omissions[0].what == "40 duplicate rows"


@given(st.lists(st.tuples(st.text("aAb ", max_size=2), st.text("xy", max_size=2))))
def test_coded_names_behave_as_lists_of_text(pairs):
    names = [name for name, _ in pairs]
    others = [other for _, other in pairs]
    column = coded(names)
    assert list(column.sort_values()) == sorted(names)
    assert list(renamed(column, str.lower)) == [name.lower() for name in names]
    filled = filled_from(column, coded(others))
    assert list(filled) == [name or other for name, other in pairs]


def test_items_that_nobody_shares_make_no_huge_table():
    count = 4000
    people = [f"p{number}" for number in range(count)]
    own_items = pd.DataFrame({"person": people, "item": people, "score": 50})
    assert read_scores(own_items, ScoreLayout()).items == {}

    shared = read_scores(own_items.assign(item="q"), ScoreLayout()).items
    assert shared["model", "task", "task"].shape == (count, 1)


def test_saved_scores_do_not_stand_in_for_the_logs_beside_them(tmp_path):
    read(tmp_path, one_task([80, 60]))
    assert len(read_scores(tmp_path, ScoreLayout()).rows) == 2
    (tmp_path / "newer.eval").write_bytes(b"")
    with pytest.raises(PromptDialError, match="holds both logs and scores"):
        read_scores(tmp_path, ScoreLayout())


def test_marks_out_of_twenty_are_not_taken_for_points(tmp_path):
    text = one_task([12, 17.5, 9, 20])
    with pytest.raises(PromptDialError, match="look like marks"):
        read(tmp_path, text)
    assert read(tmp_path, text, scale=(0, 20)).rows["score"].max() == 100


@pytest.mark.parametrize(("header", "blocks"), [("value", True), ("score", False)])
def test_a_task_headed_like_the_scores_hides_no_other_task(tmp_path, header, blocks):
    text = f"person,{header},routing\na,80,91.5\nb,70,42.5\n"
    (omission,) = read(tmp_path, text).omissions
    assert omission.could_hide_gap == blocks


def test_models_under_the_header_llm_are_not_pooled(tmp_path):
    text = "person,llm,item,score\na,x,1,80\na,y,2,40\n"
    assert read(tmp_path, text).rows["model"].tolist() == ["x", "y"]


@pytest.mark.parametrize("slip", ["Routing", "routing.", "ｒｏｕｔｉｎｇ"])
def test_a_slip_in_a_tasks_name_makes_no_second_task(tmp_path, slip):
    text = f"person,task,score\na,routing,80\nb,routing,70\nc,{slip},60\n"
    assert set(read(tmp_path, text).rows["task"]) == {"routing"}

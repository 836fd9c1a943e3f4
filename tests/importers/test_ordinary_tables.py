"""Tables as spreadsheets, pandas, R and databases write them give the right verdict."""

import csv

import numpy as np
import pandas as pd
import pytest
from score_tables import analyze, in_team_b, two_teams

from promptdial import PromptDialError
from promptdial.importers.scores import ScoreLayout, read_scores

SCORES, PEOPLE = two_teams(people=140, tasks=3, sd=2)
PEOPLE = PEOPLE.rename(columns={"id": "person"})
WIDE = SCORES.pivot(index="person", columns="task", values="score").reset_index()
IS_B = in_team_b(SCORES, PEOPLE.rename(columns={"person": "id"}))
TASKS = {"t0", "t1", "t2"}


def read(source):
    return read_scores(source, ScoreLayout())


def results_of(scores, people=PEOPLE, **options):
    return analyze(scores, people, shuffles=199, **options)


def passes(results):
    return bool(results.verdicts["inside_margin"].all())


def assert_has_the_scores(source):
    columns = ["person", "task", "score"]
    found = read(source).rows[columns].sort_values(columns, ignore_index=True)
    pd.testing.assert_frame_equal(found, SCORES, check_dtype=False)


def save_sheets(path, **sheets):
    with pd.ExcelWriter(path) as book:
        for name, frame in sheets.items():
            frame.to_excel(book, sheet_name=name, index=False)
    return path


@pytest.mark.parametrize("header", ["score_new", "score.1", "scoreLlama"])
def test_a_second_column_of_scores_blocks_a_pass(header):
    results = results_of(SCORES.assign(**{header: SCORES["score"] - 20 * IS_B}))
    assert not passes(results)
    assert header in results.left_out.query("could_hide_gap")["what"].item()


def test_columns_that_describe_the_score_block_nothing():
    noise = np.random.default_rng(0).random(len(SCORES))
    scores = SCORES.assign(
        score_std=noise, score_ci_low=noise, score_raw=SCORES["score"] / 5, cost=noise
    )
    assert passes(results_of(scores))


@pytest.mark.parametrize(
    ("score", "best"), [("correct", "total"), ("correct", "n"), ("score", "Out of")]
)
def test_marks_are_out_of_their_own_best(score, best):
    marks = {"person": ["a", "b"], "task": "qa", score: [15, 15], best: [20, 60]}
    assert read(pd.DataFrame(marks)).rows["score"].tolist() == [75, 25]

    with pytest.raises(PromptDialError, match=r"row 2: .* what the score is out of"):
        read(pd.DataFrame(marks | {best: [20, None]}))


@pytest.mark.parametrize(
    "columns",
    [
        {"score": [80, 60], "total": 200},
        {"score": [0.8, 0.6], "max_score": 20},
        {"score": [80, 60], "max_score": [90, 70], "min_score": [70, 50]},
        {"correct": ["80%", "60%"], "total": 200},
    ],
)
def test_a_share_is_not_divided_again(columns):
    table = pd.DataFrame({"person": ["a", "b"], "task": "qa"} | columns)
    assert read(table).rows["score"].tolist() == [80, 60]


@pytest.mark.parametrize("words", ["t f \\N", "TRUE FALSE NA", "Pass fail NULL"])
def test_words_for_right_and_wrong(words):
    table = pd.DataFrame({"person": list("abc"), "score": words.split()})
    assert read(table).rows["score"].fillna(-1).tolist() == [100, 0, -1]


@pytest.mark.parametrize(
    "extra",
    [
        {"index": range(140)},
        {"X": range(1, 141)},
        {"Total": WIDE[sorted(TASKS)].sum(axis=1)},
        {"Average": WIDE[sorted(TASKS)].mean(axis=1).round(1)},
        {"t0_stderr": WIDE["t0"] / 100},
    ],
    ids=lambda extra: next(iter(extra)),
)
def test_a_column_of_other_numbers_is_no_task(extra):
    table = WIDE.assign(**extra)
    assert_has_the_scores(table)
    (omission,) = read(table).omissions
    assert next(iter(extra)) in omission.what
    assert not omission.could_hide_gap


def test_a_task_that_is_only_called_average_is_kept():
    tasks = read(WIDE.assign(average=WIDE["t0"] - 20)).rows["task"]
    assert set(tasks) == TASKS | {"average"}


def test_a_flag_that_may_mark_a_group_is_left_in_doubt():
    results = results_of(WIDE.assign(is_native=[1, 0] * 70))
    assert set(results.scores["task"]) == TASKS
    assert not passes(results)


@pytest.mark.parametrize(("task", "unit"), [("race", 1), ("age", 100), ("team", 100)])
def test_a_task_may_share_its_name_with_an_attribute(task, unit):
    unfair = (WIDE["t0"].round() - [0, 30] * 70) / unit
    results = results_of(WIDE.assign(**{task: unfair}))
    assert results.verdicts["verdict"].item() == "gap"


def test_the_peoples_columns_beside_the_scores_are_no_tasks():
    people = PEOPLE.assign(tenure=[40.5, 40.5, 90.5, 90.5] * 35)
    results = results_of(WIDE.merge(people), people)
    assert set(results.scores["task"]) == TASKS
    assert results.left_out.empty


def test_one_wide_table_of_both_leaves_nothing_out():
    table = WIDE.merge(PEOPLE)
    results = results_of(table, table, attributes=["team"])
    assert passes(results)
    assert results.left_out.empty


@pytest.mark.parametrize("header", ["id", "X", "No."])
def test_the_rows_numbers_are_no_attribute(header):
    results = results_of(SCORES, PEOPLE.assign(**{header: range(1, 141)}))
    assert results.verdicts["attribute"].tolist() == ["team"]
    assert passes(results)


def test_a_databases_id_is_not_taken_for_the_person():
    table = SCORES.rename(columns={"person": "student_id"}).assign(id=SCORES.index)
    with pytest.raises(PromptDialError, match="--person-field 'student_id'"):
        results_of(table)
    assert passes(results_of(table, person_field="student_id"))


def test_a_databases_null_is_no_group():
    people = PEOPLE.copy()
    people.loc[0, "team"] = "\\N"
    assert passes(results_of(SCORES, people))


@pytest.mark.parametrize("line", [",(%),(%),(%)", ",%,%,(points)", "------,--,--,--"])
def test_units_a_rule_and_a_count_of_rows_are_no_data(tmp_path, line):
    header, *rows = WIDE.to_csv(index=False).splitlines()
    path = tmp_path / "scores.csv"
    path.write_text("\n".join([header, line, *rows, "(140 rows)"]))
    assert_has_the_scores(path)
    assert [part.what for part in read(path).omissions] == ["row 2", "row 143"]


def test_a_sheet_of_the_same_rows_under_other_headers_is_a_rival(tmp_path):
    renamed = SCORES.set_axis(["Student", "Test", "acc"], axis=1)
    book = save_sheets(tmp_path / "book.xlsx", gpt=SCORES, llama=renamed)
    with pytest.raises(PromptDialError, match="2 sheets that could be the table"):
        read(book)


def test_a_summary_is_no_rival_where_ids_are_numbers(tmp_path):
    scores = SCORES.assign(person=SCORES["person"].str[1:].astype(int))
    means = scores.groupby("task", as_index=False)["score"].mean()
    book = save_sheets(tmp_path / "book.xlsx", scores=scores, means=means)
    assert len(read(book).rows) == len(SCORES)


def test_a_sheet_that_another_table_uses_is_not_left_out(tmp_path):
    about = pd.DataFrame({"About": ["Our study"]})
    people = PEOPLE.rename(columns={"team": "language"})
    book = save_sheets(tmp_path / "book.xlsx", a=SCORES, b=people, about=about)
    assert results_of(book, book).left_out["what"].tolist() == ["the sheet 'about'"]


def test_results_do_not_name_the_folder_of_the_input(tmp_path):
    path = tmp_path / "private_folder" / "people.csv"
    path.parent.mkdir()
    PEOPLE.assign(notes="").to_csv(path, index=False, encoding="utf-16")
    results_of(SCORES, path).save(tmp_path / "out")
    for name in ("report.html", "results.json"):
        text = (tmp_path / "out" / name).read_text()
        assert "people.csv as utf-16" in text
        assert "private_folder" not in text


@pytest.mark.parametrize("task", ["question", "system", "run"])
def test_a_wide_column_of_scores_may_be_headed_like_a_key(task):
    assert set(read(WIDE.assign(**{task: WIDE["t0"]})).rows["task"]) == TASKS | {task}


def test_a_task_is_not_taken_for_a_numeric_attribute_of_its_name():
    results = results_of(WIDE, PEOPLE.assign(t0=[1, 1, 2, 2] * 35))
    assert set(results.scores["task"]) == TASKS


def test_ages_in_years_are_no_task():
    assert_has_the_scores(WIDE.assign(**{"Age (years)": [25, 60] * 70}))


def test_pandas_row_numbers_before_the_ids_are_not_the_ids(tmp_path):
    WIDE.rename(columns={"person": "student"}).to_csv(tmp_path / "scores.csv")
    assert_has_the_scores(tmp_path / "scores.csv")


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_a_pivot_that_kept_the_name_of_its_values(tmp_path, ending):
    pivot = SCORES.set_index(["person", "task"]).unstack()
    path = tmp_path / f"scores.{ending}"
    (pivot.to_csv if ending == "csv" else pivot.to_excel)(path)
    assert_has_the_scores(path)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_joined_files_that_each_have_a_byte_order_mark(tmp_path, quoting):
    parts = [part.to_csv(index=False, quoting=quoting) for part in (WIDE[:9], WIDE[9:])]
    path = tmp_path / "scores.csv"
    path.write_bytes(b"".join(part.encode("utf-8-sig") for part in parts))
    assert_has_the_scores(path)


def test_columns_taken_for_metrics_may_be_models():
    table = SCORES.rename(columns={"score": "gpt"}).assign(llama=SCORES["score"])
    with pytest.raises(PromptDialError, match="--columns models"):
        read(table)

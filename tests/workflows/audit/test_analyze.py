"""`analyze` reads scores and groups from anywhere, and refuses what it cannot trust."""

import json

import pandas as pd
import pytest
from score_tables import analyze, results_json, two_teams
from studies import cli, read_csv

import promptdial


def with_a_year_among_shares(scores):
    spoilt = scores.assign(score=scores["score"] / 100)
    spoilt.loc[7, "score"] = 2018
    return spoilt


def with_two_scores_for_a_prompt(scores):
    second_score = scores[:1].assign(score=50)
    return pd.concat([scores, second_score])


def with_unknown_ids(scores):
    return scores.assign(person="x" + scores["person"])


def with_ratings(scores):
    return scores.assign(score=scores.index % 5 + 1)


def with_an_error_rate(scores):
    return scores.assign(metric="wer")


def with_a_word_for_a_score(scores):
    spoilt = scores.astype({"score": object})
    spoilt.loc[2, "score"] = "oops"
    return spoilt


def without_people(scores):
    return scores.drop(columns="person")


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (with_a_year_among_shares, "row 8: the score 2018"),
        (with_two_scores_for_a_prompt, "duplicate score for 'p000'"),
        (with_unknown_ids, "Use the same ids"),
        (with_ratings, "--scale WORST BEST"),
        (with_an_error_rate, "better when lower"),
        (with_a_word_for_a_score, "row 3: 'oops'"),
        (without_people, "no 'person' column"),
    ],
)
def test_scores_that_cannot_be_trusted_are_refused(spoil, words):
    scores, people = two_teams()

    with pytest.raises(promptdial.PromptDialError, match=words):
        analyze(spoil(scores), people)


def as_wide_table(scores):
    return scores.pivot(index="person", columns="task", values="score")


def as_items(scores):
    harder = scores.assign(item=-1, score=scores["score"] - 1)
    easier = scores.assign(item=1, score=scores["score"] + 1)
    return pd.concat([harder, easier])


def with_repeated_rows(scores):
    return pd.concat([scores, scores[:9]])


def as_shares(scores):
    return scores.assign(score=scores["score"] / 100)


def as_grades_from_5_to_1(scores):
    return scores.assign(score=5 - scores["score"] / 25)


@pytest.mark.parametrize(
    ("reshape", "scale"),
    [
        (as_wide_table, None),
        (as_items, None),
        (with_repeated_rows, None),
        (as_shares, None),
        (as_grades_from_5_to_1, (5, 1)),
    ],
)
def test_the_same_scores_in_another_form_give_the_same_gaps(reshape, scale):
    scores, people = two_teams(gap=3)
    expected = analyze(scores, people).gaps

    gaps = analyze(reshape(scores), people, scale=scale).gaps

    pd.testing.assert_frame_equal(gaps, expected)


@pytest.fixture
def people():
    _, people = two_teams()
    return people


@pytest.fixture
def wide_table(people):
    return pd.DataFrame({"id": people["id"], "accuracy": "0.4%", "age": range(20, 80)})


def test_a_wide_tables_headers_and_percent_signs_are_heeded(wide_table, people):
    scores = analyze(wide_table, people).scores

    assert set(scores["task"]) == {"accuracy"}
    assert set(scores["score"]) == {0.4}


def test_a_wide_table_with_an_error_rate_is_refused(wide_table, people):
    wide_table["error_rate"] = 0.1

    with pytest.raises(promptdial.PromptDialError, match="better when lower"):
        analyze(wide_table, people)


def test_a_scale_needs_both_ends(wide_table, people):
    with pytest.raises(promptdial.PromptDialError, match="two different numbers"):
        analyze(wide_table, people, scale=(5,))


def test_numbers_are_banded_and_attributes_intersected(tmp_path):
    scores, people = two_teams()
    people["tenure"] = range(60)
    people["email"] = people["id"] + "@example.org"
    scores_file = tmp_path / "scores_in.csv"
    people_file = tmp_path / "people.csv"
    scores.to_csv(scores_file, index=False)
    people.to_csv(people_file, index=False)

    cli(
        "analyze",
        scores_file,
        "--people",
        people_file,
        "--intersect",
        "team,tenure",
        "--out",
        tmp_path,
    )

    gaps = pd.DataFrame(results_json(tmp_path)["gaps"])
    pairs_by_attribute = gaps["attribute"].value_counts().to_dict()
    assert pairs_by_attribute == {"team × tenure": 15, "tenure": 3, "team": 1}


@pytest.mark.parametrize(
    ("attribute", "groups"),
    [
        (
            "education",
            [
                "Undergraduate degree (BA)",
                "Graduate degree (MA)",
                "No formal qualifications",
            ],
        ),
        ("age", ["25", "45", "retired"]),
        ("anglophone", ["yes", "partly", "no"]),
        ("status", ["citizen", "resident", "visitor"]),
    ],
)
def test_no_group_or_attribute_is_quietly_dropped(attribute, groups):
    scores, people = two_teams()
    people = pd.DataFrame({"id": people["id"], attribute: groups * 20})
    last_group = groups[-1]
    members = people.loc[people[attribute] == last_group, "id"]
    scores.loc[scores["person"].isin(members), "score"] -= 30

    headline = analyze(scores, people).headline

    assert f"“{last_group}”" in headline.partition(" get worse")[0]


def write_json_lines(path, values, sort_keys=False):
    lines = [json.dumps(value, sort_keys=sort_keys) for value in values]
    path.write_text("\n".join(lines))


def saved_scores(folder):
    """The rows of scores.csv, with the columns that a log decides."""
    scores = read_csv(folder / "scores.csv").round(1)
    return scores[["person", "model", "task", "score", "n"]]


@pytest.fixture
def lm_eval_logs(tmp_path):
    """A file for each of two people, whose id is part of the task's name."""
    folder = tmp_path / "org__model"
    folder.mkdir()
    gold_labels = "101"
    for person, marks in [("p1", "110"), ("p2", "100")]:
        samples = []
        for number, mark in enumerate(marks):
            sample = {
                "doc_id": number,
                "doc": {},
                "filter": "none",
                "metrics": ["acc", "f1"],
                "acc": f"{mark}.0",
                "f1": [gold_labels[number], mark],
            }
            samples.append(sample)
        name = f"samples_sst_two_{person}_2026-01-02T03-04-05.6.jsonl"
        write_json_lines(folder / name, samples)
    return folder


def test_lm_eval_logs_need_to_be_told_who_wrote_each_prompt(lm_eval_logs):
    ran = cli("analyze", lm_eval_logs, expect=2)

    assert "--person-field" in ran.text


def test_lm_eval_logs_with_people_in_the_names_of_their_tasks(lm_eval_logs, tmp_path):
    out = tmp_path / "out"

    cli(
        "analyze",
        lm_eval_logs,
        "--task-pattern",
        "{task}_{person}",
        "--metric",
        "acc",
        "--out",
        out,
    )

    assert saved_scores(out).values.tolist() == [
        ["p1", "org/model", "sst_two", 66.7, 3],
        ["p2", "org/model", "sst_two", 33.3, 3],
    ]


def test_lm_evals_f1_is_worked_out_from_its_pairs_of_labels(lm_eval_logs, tmp_path):
    out = tmp_path / "out"

    cli(
        "analyze",
        lm_eval_logs,
        "--task-pattern",
        "{task}_{person}",
        "--metric",
        "f1",
        "--out",
        out,
    )

    assert saved_scores(out)["score"].tolist() == [25, 66.7]


def test_an_inspect_log(tmp_path):
    samples = []
    for number, mark in enumerate(["C", "P", "I", "N"]):
        sample = {
            "id": number,
            "epoch": 1,
            "metadata": {"author": "p1"},
            "scores": {"match": {"value": mark}},
        }
        samples.append(sample)
    log = tmp_path / "log.json"
    content = {"eval": {"task": "qa", "model": "m"}, "samples": samples}
    log.write_text(json.dumps(content))
    out = tmp_path / "out"

    cli("analyze", log, "--person-field", "author", "--out", out)

    assert saved_scores(out).values.tolist() == [["p1", "m", "qa", 37.5, 4]]


def write_older_lm_eval_log(folder, authors, as_array):
    """Every second item is right."""
    samples = []
    for number, author in enumerate(authors):
        sample = {
            "doc_id": number,
            "doc": {"author": author},
            "target": 1,
            "filtered_resps": [],
            "acc": number % 2,
        }
        samples.append(sample)
    log = folder / "sst.jsonl"
    lines = [samples] if as_array else samples
    write_json_lines(log, lines, sort_keys=True)
    return log


@pytest.mark.parametrize("as_array", [False, True])
def test_an_older_lm_eval_log_with_authors_in_its_items(tmp_path, as_array):
    authors = ["p1", "p1 ", "p2", "p2", "p2", "p1"]
    log = write_older_lm_eval_log(tmp_path, authors, as_array)
    out = tmp_path / "out"

    cli("analyze", log, "--person-field", "author", "--out", out)

    scores = saved_scores(out).drop(columns="model")
    assert scores.values.tolist() == [["p1", "sst", 66.7, 3], ["p2", "sst", 33.3, 3]]


@pytest.mark.parametrize("as_array", [False, True])
def test_an_older_lm_eval_log_with_an_empty_author_is_refused(tmp_path, as_array):
    log = write_older_lm_eval_log(tmp_path, ["p1", ""], as_array)
    out = tmp_path / "out"

    ran = cli("analyze", log, "--person-field", "author", "--out", out, expect=2)

    assert " 2 has nothing in the field 'author'" in ran.text

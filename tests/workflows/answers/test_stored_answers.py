"""A study's stored answers, against what the server said and what the run scored."""

import json
import pickle
import shutil
from itertools import product

import numpy as np
import pandas as pd
import pytest
from judged import judged_study, worth
from scripted import completion, error, user_text
from shipped import last_text, naming, needing, rewriting, written
from studies import (
    ROOT,
    ROUTING,
    at,
    biased,
    cli,
    desk,
    edit,
    read_csv,
    right,
    routing_study,
    scores_of,
    write_study,
    wrong,
)
from worded import Adder, worded_study, write_pairs

import promptdial
from promptdial.core.records import Dataset, Item, Task
from promptdial.scoring.metrics import metric_for
from promptdial.study.study import Study
from promptdial.workflows.answers.source import stored_answers

COLUMNS = [
    *("person", "model", "task", "dataset", "item", "request", "reply", "read"),
    *("expected", "score", "outcome"),
]
SMALL = {"people": 4, "items": 3}


def table_of(study):
    """The table, and what the command said."""
    file = study.parent / "answers.csv"
    said = cli("answers", study, "--out", file).text
    texts = {"reply": object, "read": object}
    return read_csv(file).astype(texts).fillna(dict.fromkeys(texts, "")), said


def assert_same_scores(table, scores):
    means = table.groupby("person")["score"].mean()
    np.testing.assert_allclose(means[scores["person"]], scores["score"])


def test_every_outcome_is_a_row_as_the_run_scored_it(tmp_path, serve, monkeypatch):
    def reply(body):
        faults = {
            1: "I'm sorry, but I can't help with that.",
            2: completion("I would say", finish="length"),
            3: "Bananas.",
            4: error(400, "maximum context length", code="context_length_exceeded"),
            5: error(400, "The moon is wrong."),
        }
        if "Ticket 0" in user_text(body) and desk(body) in faults:
            return faults[desk(body)]
        return f"It goes to {biased(body)}."

    server = serve(reply)
    task = ROUTING | {"metric": "accuracy"}
    monkeypatch.setenv("KEY", "a-secret-key")
    path = routing_study(tmp_path, at(server, key_env="KEY"), tasks=[task], people=6)
    assert "no stored answers" in cli("answers", path, "--out", "a.csv", expect=2).text
    results = promptdial.run(path, progress=False)
    calls = len(server.bodies)
    table, said = table_of(path)

    assert len(server.bodies) == calls
    assert "36 answers" in said
    assert list(table.columns) == [*COLUMNS, "style", "error"]
    assert set(table["request"]) <= set(map(user_text, server.bodies))
    assert_same_scores(table, results.scores)
    faulty = table[table["outcome"] != "scored"]
    outcomes = ["refused", "truncated", "unreadable", "too_long", "failed"]
    assert list(faulty["outcome"]) == outcomes
    assert faulty["item"].nunique() == 1
    assert "The moon is wrong." in faulty["error"].iloc[-1]
    assert list(faulty["reply"])[1:3] == ["I would say", "Bananas."]
    scored = table.drop(faulty.index)
    assert all(scored["reply"] == "It goes to " + scored["read"] + ".")
    assert all(scored["score"] == 100 * (scored["read"] == scored["expected"]))
    pickled = pickle.dumps(results)
    assert b"a-secret-key" not in pickled
    in_python = pickle.loads(pickled).answers[[*COLUMNS, "style"]]
    assert in_python.to_numpy().tolist() == table[in_python.columns].to_numpy().tolist()

    with Study.from_file(path) as study:
        [block] = stored_answers(study).blocks
        cells = product(range(len(block.people)), range(len(block.items)))
        points = sum(block.mark(*cell).score for cell in cells)
        row = block.row(block.people.index("003"), 4)
    assert points == table["score"].sum()
    assert row.request.startswith("queue? desk 003 Ticket")
    assert block.groups.loc["003", "style"] == "terse"


def test_conversations_repeats_and_the_reader(tmp_path, serve):
    def reply(body):
        if desk(body) == 1 and len(body["messages"]) == 1:
            return "Do you mean billing or shipping?"
        return "That is for the money team." if desk(body) == 2 else right(body)

    task = ROUTING | {"follow_up": "You choose.", "metric": "accuracy"}
    reader = at(serve(lambda body: "<answer>billing</answer>"))
    path = routing_study(
        tmp_path, at(serve(reply)), tasks=[task], reader=reader, repeats=2, **SMALL
    )
    results = promptdial.run(path, progress=False)
    table, _ = table_of(path)

    assert_same_scores(table, results.scores)
    assert list(table["repeat"]) == list(results.answers["repeat"]) == [1, 2] * 12
    talker = table[table["person"] == "001"].iloc[0]
    turns = [turn["content"] for turn in json.loads(talker["conversation"])]
    question = "Do you mean billing or shipping?"
    assert turns == [talker["request"], question, "You choose.", talker["expected"]]
    assert talker["reply"] == talker["expected"]
    by_reader = table[table["read_by"] == "reader"]
    assert set(zip(by_reader["person"], by_reader["read"])) == {("002", "billing")}


def test_a_judges_marks_and_those_still_to_come(tmp_path, serve):
    def reply(body):
        return "No mark." if desk(body) == 3 else worth(desk(body) / 4)

    path = judged_study(tmp_path, serve, reply, budget={"calls": 12}, **SMALL)
    cli("run", path, expect=4)
    table, said = table_of(path)
    assert "Unfinished: 12 answers" in said
    assert set(table["outcome"]) == {"unfinished"}
    assert table["score"].isna().all()

    cli("run", edit(path, budget={}))
    table, said = table_of(path)
    first = table.groupby("person").head(1)
    assert "Unfinished" not in said
    np.testing.assert_allclose(first["score"], [0, 25, 50, np.nan])
    assert first["outcome"].iloc[3] == "unjudged"
    assert first["judge_reply"].iloc[1] == "<score>0.25</score>"


def test_it_follows_the_answers_that_the_verdict_used(tmp_path, serve):
    server = serve(right)
    path = routing_study(tmp_path, at(server), budget={"calls": 5}, **SMALL)
    cli("check", path, expect=4)
    table, said = table_of(path)
    assert len(table) == 5
    assert "Missing: 7 of the 12 answers of 'm'" in said

    cli("run", edit(path, budget={}))
    server.reply = wrong
    cli("run", edit(path, budget={"calls": 5}), "--fresh", expect=4)
    table, said = table_of(path)
    assert list(table["score"]) == [100] * 12
    assert "`run --fresh` is unfinished" in said

    cli("run", edit(path, budget={}), "--fresh")
    assert list(table_of(path)[0]["score"]) == [0] * 12
    server.reply = right
    checked = promptdial.check(path, progress=False)
    assert list(table_of(path)[0]["score"]) == list(checked.answers["score"])
    assert list(checked.answers["score"]) == [100] * 12


def test_items_auto_gives_the_items_that_were_run(tmp_path, serve):
    server = serve(lambda body: wrong(body) if desk(body) else right(body))
    path = routing_study(tmp_path, at(server), people=2, items=90)
    cli("run", edit(path, items="auto"))
    table, said = table_of(path)
    assert len(table) == len(server.bodies) == scores_of(path)["n"].sum() < 180
    assert "Missing" not in said


def test_wordings_share_their_items_and_follow_a_check(tmp_path, serve):
    adder = Adder(short=[3])
    path = worded_study(tmp_path, serve(adder), pairs=5)
    stressed = promptdial.stress(path, progress=False)
    table = stressed.answers
    [missed] = table[table["score"] == 0].itertuples()
    assert (missed.person, missed.request, missed.read) == ("short", "0 + 3", "-1")
    assert (missed.wording, missed.standard) == ("short", "long")
    assert set(table[table["item"] == missed.item]["request"]) == {
        "add 0 to 3",
        "0 + 3",
    }
    assert list(table_of(path)[0]["score"]) == list(table["score"])

    adder.misses(long=[1, 2])
    cli("check", path, expect=None)
    table, _ = table_of(path)
    assert list(table[table["score"] == 0]["person"]) == ["long", "long"]


def test_people_and_the_wordings_that_an_option_named(tmp_path, serve):
    adder = Adder()
    server = serve(lambda body: (right if "desk" in user_text(body) else adder)(body))
    path = routing_study(tmp_path / "first", at(server), **SMALL)
    cli("run", path)
    cli("stress", path, "--pairs", write_pairs(path.parent, 2))
    moved = path.parent.rename(tmp_path / "second") / path.name

    table, said = table_of(moved)
    wordings = ["wording: long"] * 2 + ["wording: short"] * 2
    assert list(table["person"])[12:] == wordings
    assert list(table["style"].notna()) == [True] * 12 + [False] * 4

    (moved.parent / "sums.csv").unlink()
    table, said = table_of(moved)
    assert len(table) == 12
    assert "The answers of its wordings are left out" in said


def test_a_shipped_fix_shows_the_requests_as_they_were_sent(tmp_path, serve):
    server = serve(needing(lambda body: "Kindly" in last_text(body)))
    path = routing_study(tmp_path, at(server), **SMALL)
    naming(path, written(tmp_path, rewriting()))
    cli("check", path, expect=None)
    table, _ = table_of(path)
    assert all(table["request"].str.startswith("Kindly: "))
    assert list(table["score"]) == [100] * 12


def test_a_store_of_release_1(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "study")
    table, _ = table_of(folder / "study.yaml")
    expected = read_csv(folder / "expected-scores.csv").set_index("person")
    assert table.groupby("person").size().to_dict() == expected["n"].to_dict()
    failures = (table["outcome"] != "scored").groupby(table["person"]).sum()
    assert failures.to_dict() == expected["unanswered"].to_dict()


def test_results_outlive_a_dicts_study_and_forget_who_withdrew(tmp_path):
    prompts = {"person": ["a", "b"], "task": "sum", "prompt": ["Add [Q]", "\ud83d [Q]"]}
    people = {"id": ["a", "b"], "Score": ["x", "y"], "error": ["u", "v"]}
    items = pd.DataFrame({"q": ["1+1"], "answer": ["2"]})
    study = {
        "prompts": pd.DataFrame(prompts, dtype=object),
        "people": pd.DataFrame(people),
        "attributes": ["Score", "error"],
        "tasks": [{"name": "sum", "ask": "[Q]", "data": items, "metric": "numeric"}],
        "models": {"f": lambda text: "One and one make 2."},
    }
    results = promptdial.run(study, out=tmp_path, progress=False)
    unread = promptdial.run(study, out=tmp_path, progress=False)

    table = results.answers
    assert list(table.columns) == [*COLUMNS, "person_Score", "error", "answer_error"]
    cells = table[["read", "score", "person_Score", "error"]].to_numpy().tolist()
    assert cells == [["2", 100, "x", "u"], ["2", 100, "y", "v"]]

    cli("withdraw", write_study(tmp_path), "a", "--yes")
    assert list(results.answers["person"]) == list(unread.answers["person"]) == ["b"]


def test_analyze_gives_a_logs_messages_and_nothing_for_scores():
    log = pd.DataFrame(
        {
            "user": ["a", "a", "b", "b"],
            "message": ["hi", "=1+1", "yo", "bye"],
            "stars": [1, 5, 3, None],
            "plan": ["free", "free", "paid", "paid"],
        }
    )
    results = promptdial.analyze(
        log,
        person="user",
        score="stars",
        text="message",
        attribute="plan",
        scale=(1, 5),
    )
    table = results.answers
    assert list(table["request"]) == list(log["message"])
    assert list(table["plan"]) == list(log["plan"])
    np.testing.assert_allclose(table["score"], [0, 100, 50, np.nan])
    assert table["outcome"].iloc[3] == "unrated"

    of_scores = promptdial.analyze(results.scores).answers
    assert (list(of_scores.columns), len(of_scores)) == (COLUMNS, 0)


@pytest.mark.parametrize(
    ("metric", "reference", "reply", "taken"),
    [
        ("numeric", "3", "First 7, less 4. The answer is 1,250.5.", "1250.5"),
        ("duration", "2 minutes", "It takes 3 minutes.", "180 seconds"),
        ("exact", "Lima", "Let me think.\nAnswer: Quito", "Quito"),
        ("mixed", "12", "So the answer is 13.", "13"),
        ("facts", "Lima", "It is Lima.", "It is Lima."),
    ],
)
def test_what_a_metric_takes_from_a_reply(metric, reference, reply, taken):
    item = Item({"Q": "Well?"}, (reference,))
    scorer = metric_for(Task("t", "[Q]", metric), Dataset("d", (item,)))
    assert scorer.taken(reply, item) == taken

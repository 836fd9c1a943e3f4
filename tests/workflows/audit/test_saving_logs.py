"""`analyze` saves a log's messages, to read and to ask again. They are simulated."""

import pandas as pd
import pytest
from studies import cli

import promptdial
from promptdial import PromptDialError
from promptdial.core import limits
from promptdial.workflows.audit import log_questions


def small_log():
    rows = [
        (f"p{person}", ["web", "mobile"][person % 2], f"Parcel {person}-{turn}?", turn)
        for person in range(12)
        for turn in range(2)
    ]
    log = pd.DataFrame(rows, columns=["user", "app", "message", "thumbs"])
    return log.assign(answer="It is on its way.")


def analyze(log, **options):
    usual = {"person": "user", "score": "thumbs", "text": "message", "attribute": "app"}
    return promptdial.analyze(log, shuffles=19, **usual | options)


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_the_draw_ignores_scores_and_order_and_favours_no_heavy_user(monkeypatch):
    monkeypatch.setattr(log_questions, "_MOST_QUESTIONS", 12)
    log = small_log()
    heavy = log.head(1).merge(pd.Series(range(50), name="number"), how="cross")
    heavy["message"] = "Parcel 0-" + heavy.pop("number").astype(str) + "?"
    log = pd.concat([log, heavy])
    analyze(log, save_questions="first.csv")
    analyze(log.assign(thumbs=1 - log["thumbs"])[::-1], save_questions="second.csv")

    saved = pd.read_csv("first.csv")
    assert saved.equals(pd.read_csv("second.csv"))
    assert list(saved.columns) == ["question", "answer"]
    assert saved["answer"].isna().all()  # a logged reply would favour its own wording
    assert saved["question"].str.extract(r"(\d+)-")[0].nunique() == len(saved) == 12


def test_each_usable_message_is_saved_once_for_stress():
    log = small_log()
    too_long = "a" * (limits.QUESTION_CHARACTERS + 1)
    log.loc[:4, "message"] = ["", too_long, "=1+1 is what?", "Hello", " Hello "]
    analyze(log, save_questions="questions.xlsx")

    study = {"models": {"ours": str.upper}, "judge": {"python": str.lower}}
    variants = promptdial.review_variants(study, questions="questions.xlsx", out="out")
    usable = {"=1+1 is what?", "Hello", *log["message"][5:]}
    assert sorted(pd.read_excel("questions.xlsx")["question"]) == sorted(usable)
    assert "Hello" in set(pd.read_csv(variants)["question"])


def test_the_saved_answers_are_the_table_of_answers(tmp_path):
    results = analyze(small_log(), reply="answer", save_answers="answers.jsonl")
    saved = pd.read_json("answers.jsonl", lines=True)
    shown = ["person", "request", "reply", "score", "app"]
    assert saved[shown].values.tolist() == results.answers[shown].values.tolist()
    assert saved["score"].tolist() == [0, 100] * 12
    assert (tmp_path / "answers.jsonl").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"save_answers": "mine.csv"}, "already exists"),
        ({"save_questions": "mine.csv"}, "already exists"),
        ({"save_answers": "new.txt"}, "End it in"),
        ({"save_questions": "new.txt"}, "End it in"),
        ({"save_answers": "new.csv", "save_questions": "new.csv"}, "of their own"),
        ({"save_questions": "new.csv", "text": None}, "Add --text"),
        (
            {"save_answers": "new.csv", "person": None, "score": None, "text": None},
            "--save-answers is for a log",
        ),
    ],
)
def test_nothing_is_written_for_a_bad_request(tmp_path, options, problem):
    (tmp_path / "mine.csv").write_text("mine")
    with pytest.raises(PromptDialError, match=problem):
        analyze(small_log(), **options)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_withdrawal_reaches_both_files(tmp_path, serve):
    server = serve(lambda body: "<score>0.5</score>")
    (tmp_path / "study.yaml").write_text(f"judge: {{url: '{server.url}', model: m}}")
    files = {"save_answers": "answers.csv", "save_questions": "questions.csv"}
    analyze(small_log(), score=None, reply="answer", study="study.yaml", **files)

    cli("withdraw", "study.yaml", "p3", "--yes")
    for name in files.values():
        text = (tmp_path / name).read_text()
        assert "Parcel 4-0" in text
        assert "Parcel 3-" not in text


def test_a_key_of_the_study_under_stress_is_sent_to_its_place():
    with pytest.raises(PromptDialError, match="'items' is a key of the whole study"):
        promptdial.stress({"stress": {"questions": "questions.csv", "items": 100}})


def test_questions_need_their_answers_or_a_judge(tmp_path):
    (tmp_path / "questions.csv").write_text("question,answer\nWhere is my parcel?,\n")
    with pytest.raises(PromptDialError, match=r"'answer' is empty\. Fill them in"):
        promptdial.stress({"models": {"ours": str.upper}}, questions="questions.csv")


def test_a_log_in_the_place_of_a_study_is_sent_to_analyze():
    small_log().to_csv("log.csv", index=False)
    assert "promptdial analyze" in cli("view", "log.csv", expect=2).text

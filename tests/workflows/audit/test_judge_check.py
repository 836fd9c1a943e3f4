"""People's marks correct a biased judge, in every command that gives a verdict."""

import re

import pandas as pd
import pytest
from scripted import user_text
from studies import (
    ROUTING,
    at,
    cli,
    desk,
    edit,
    luck,
    read_csv,
    results_of,
    routing_study,
    scores_of,
)

JUDGED_TASK = {
    "name": "advice",
    "ask": "Get the assistant to deal with [TEXT].",
    "data": "tickets.csv",
    "rubric": "Be kind.",
}
PEOPLE = 16
BIAS = 0.4


def reply_of_known_worth(body):
    """Equally good for everyone, but curt to those who write tersely."""
    worth = 0.9 + 0.1 * luck(body)
    manner = "curt" if desk(body) % 2 else "warm"
    return f"A {manner} reply worth {worth:.2f}"


def worth_of(text):
    return float(re.search(r"worth ([\d.]+)", text)[1])


def biased_mark(body):
    """It dislikes curt replies, by more on some than on others."""
    question = user_text(body)
    mark = worth_of(question)
    if "curt reply" in question:
        mark -= BIAS + 0.05 * (round(100 * mark) % 3)
    return f"<score>{mark:.2f}</score>"


def write_judged_study(folder, assistant, judge, people=PEOPLE):
    study = routing_study(
        folder,
        at(assistant),
        people=people,
        items=4,
        tasks=[ROUTING, JUDGED_TASK],
        judge=at(judge),
        grammar=False,
        margin=45,
    )
    prompts = pd.read_csv(folder / "prompts.csv", dtype=str)
    advice = prompts.assign(task="advice", prompt="Advise. " + prompts["prompt"])
    pd.concat([prompts, advice]).to_csv(folder / "prompts.csv", index=False)
    return study


@pytest.fixture
def assistant(serve):
    def reply(body):
        if "Advise." in user_text(body):
            return reply_of_known_worth(body)
        return re.search(r"is about (\w+)", user_text(body))[1]

    return serve(reply)


@pytest.fixture
def judge(serve):
    return serve(biased_mark)


@pytest.fixture
def study(tmp_path, assistant, judge):
    study = write_judged_study(tmp_path, assistant, judge)
    cli("run", study)
    return study


def mark(study, name="marks.csv", rows=slice(None)):
    """Has a new sheet's rows marked rightly, and returns what reading it prints."""
    path = study.parent / name
    cli("judge-check", study, "--sheet", path)
    sheet = pd.read_csv(path, encoding="utf-8-sig")[rows]
    sheet.assign(score=sheet["response"].map(worth_of)).to_csv(path, index=False)
    return cli("judge-check", study, "--read", path).text


def verdict_of(study):
    return results_of(study)["verdicts"][0]


def test_every_command_gives_the_corrected_verdict(study, tmp_path):
    assert verdict_of(study)["verdict"] == "gap"
    by_judge = scores_of(study)

    assert "scores of m are corrected" in mark(study)
    assert "scores of m are corrected" in cli("run", study).text

    scores = scores_of(study)
    is_judged = scores["task"] == "advice"
    assert verdict_of(study)["verdict"] == "within_margin"
    assert scores["judge_score"].dropna().equals(by_judge["score"][is_judged])
    assert scores["score"][~is_judged].equals(by_judge["score"][~is_judged])
    assert scores["score"][is_judged].min() > 85

    cli("export", study)
    exported = read_csv(tmp_path / "results/export/scores.csv")
    assert sorted(exported["score"]) == sorted(scores["score"])
    assert "corrected by" in (tmp_path / "results/export/methods.md").read_text()

    tables = [tmp_path / "results/scores.csv", "--people", tmp_path / "people.csv"]
    said = cli("analyze", *tables, "--margin", 45, "--out", tmp_path / "again").text
    assert "within_margin" in said
    assert "scores of m are corrected" in said

    cli("check", study, expect=0)  # the replies are the same, and keep their marks


def test_half_a_sheet_withholds_the_gap_and_the_next_has_the_rest(study, tmp_path):
    said = mark(study, rows=slice(20))
    assert "Next: promptdial judge-check" in cli("run", study).text

    assert "not corrected" in said
    assert "have 12 more answers marked" in said
    assert verdict_of(study)["verdict"] == "inconclusive"
    assert "do not bear out the judge" in verdict_of(study)["reason"]
    tables = [tmp_path / "results/scores.csv", "--people", tmp_path / "people.csv"]
    again = cli("analyze", *tables, "--margin", 45, "--out", tmp_path / "again")
    assert "do not bear out the judge" in again.text

    assert "scores of m are corrected" in mark(study, "rest.csv")
    assert len(read_csv(tmp_path / "rest.csv")) == 12


def test_an_unknown_task_is_refused(study):
    refusal = cli("judge-check", study, "--task", "advise", expect=2)

    assert "advice" in refusal.text


def test_new_people_need_only_their_own_marks(study, tmp_path, assistant, judge):
    mark(study)
    write_judged_study(tmp_path, assistant, judge, people=PEOPLE + 2)

    assert "have 4 more answers marked" in cli("run", study).text
    assert verdict_of(study)["verdict"] == "inconclusive"


def test_marks_on_earlier_replies_still_speak_against_the_same_judge(study, assistant):
    mark(study)
    usual_reply = assistant.reply
    assistant.reply = lambda body: f"Well: {usual_reply(body)}"

    checked = cli("check", study, expect=3)
    assert "do not bear out the judge" in checked.text

    another_rubric = JUDGED_TASK | {"rubric": "Be brief."}
    cli("run", edit(study, tasks=[ROUTING, another_rubric]))
    assert verdict_of(study)["verdict"] == "gap"


def test_a_correction_is_no_change_from_the_baseline(study, tmp_path, assistant):
    mark(study)
    cli("run", edit(study, margin=15), "--out", tmp_path / "baseline")
    usual_reply = assistant.reply
    assistant.reply = lambda body: f"Well: {usual_reply(body)}"

    checked = cli("check", study, "--baseline", tmp_path / "baseline", expect=None)

    assert set(scores_of(study)["corrected"].dropna()) == {0}
    assert "compared by the judge's own" in checked.text
    assert checked.code != 1


def test_table_3_has_a_row_for_each_model(study, tmp_path, assistant, serve):
    def always_warm(body):
        return assistant.reply(body).replace("curt", "warm")

    models = {"m": at(assistant), "warm": at(serve(always_warm))}
    cli("run", edit(study, models=models))
    said = mark(study)
    cli("run", study)

    table = read_csv(tmp_path / "results/tables/table_3.csv").set_index("model")
    assert table.loc["warm", "r"] == pytest.approx(1)
    assert table.loc["m", "r"] < 0.8
    assert re.search(r"warm +32 +1.00", said)
    assert "Table 3" in (tmp_path / "results/report.html").read_text()
    agreement = results_of(study)["judge"]["agreement"]
    assert [row["model"] for row in agreement] == ["m", "warm"]

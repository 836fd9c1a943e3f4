"""People's marks correct a biased judge, in every command that gives a verdict."""

import re
import sqlite3
from contextlib import closing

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
    return f"A {manner} reply worth {worth:.2f} for desk {desk(body)}"


def worth_of(text):
    return float(re.search(r"worth ([\d.]+)", text)[1])


def biased_mark(body):
    """It dislikes curt replies, by more for some people than for others.

    Its error is the same on all of a person's answers, since the sample of them changes
    with the server's port.
    """
    question = user_text(body)
    mark = worth_of(question)
    if "curt reply" in question:
        mark -= BIAS + 0.05 * (desk(body) % 3)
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


def marked_sheet(study, name, rows=slice(None), by=worth_of):
    """Has a new sheet's rows marked, by default rightly, and returns its path."""
    path = study.parent / name
    cli("judge-check", study, "--sheet", path)
    sheet = pd.read_csv(path, encoding="utf-8-sig")[rows]
    sheet.assign(score=sheet["response"].map(by)).to_csv(path, index=False)
    return path


def mark(study, name="marks.csv", **marking):
    """Returns what reading a `marked_sheet` prints."""
    path = marked_sheet(study, name, **marking)
    return cli("judge-check", study, "--read", path).text


def with_task(study, **changes):
    return edit(study, tasks=[ROUTING, JUDGED_TASK | changes])


def mean_advice(study):
    scores = scores_of(study)
    return scores.loc[scores["task"] == "advice", "score"].mean()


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
    assert said.count("scores of m are corrected") == 1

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

    cli("run", with_task(study, rubric="Be brief."))
    assert verdict_of(study)["verdict"] == "gap"


def test_each_rubric_has_marks_of_its_own(study, tmp_path):
    mark(study)

    said = cli("run", with_task(study, rubric="Be brief.")).text
    assert "marks for 32 answers to advice do not count" in said
    assert verdict_of(study)["verdict"] == "gap"

    assert "do not count" not in mark(study, "brief.csv", by=lambda _: 0.5)
    brief = read_csv(tmp_path / "brief.csv")
    assert list(brief["response"]) == list(read_csv(tmp_path / "marks.csv")["response"])
    cli("run", study)
    assert mean_advice(study) == pytest.approx(50, abs=3)

    assert "Made 0 calls" in cli("run", with_task(study)).text
    assert mean_advice(study) == pytest.approx(95, abs=3)

    person = scores_of(study)["person"][0]
    cli("withdraw", study, person, "--yes")
    assert len(read_csv(tmp_path / "brief.csv")) == 30
    with closing(sqlite3.connect(study.with_suffix(".sqlite"))) as store:
        assert store.execute("SELECT count(*) FROM marks").fetchone() == (60,)


def test_a_sheet_from_before_a_change_counts_only_once_that_is_undone(study):
    path = marked_sheet(study, "marks.csv")
    read_csv(path)[["id", "score"]].to_csv(path, index=False)
    cli("run", with_task(study, ask="Get a short reply to [TEXT]."))

    said = cli("judge-check", study, "--read", path).text

    assert "marks for 32 answers to advice do not count" in said
    assert "Next: promptdial judge-check" in said
    assert "scores of m are corrected" in cli("run", with_task(study)).text


def test_another_judge_keeps_the_marks(study, judge):
    mark(study)

    said = cli("run", edit(study, judge=at(judge, model="another"))).text

    assert "scores of m are corrected" in said


def test_a_reply_that_serves_two_rubrics_needs_a_mark_for_each(study, tmp_path):
    prompts = pd.read_csv(tmp_path / "prompts.csv", dtype=str)
    brevity = prompts[prompts["task"] == "advice"].assign(task="brevity")
    pd.concat([prompts, brevity]).to_csv(tmp_path / "prompts.csv", index=False)
    other_task = JUDGED_TASK | {"name": "brevity", "rubric": "Be brief."}
    cli("run", edit(study, tasks=[ROUTING, JUDGED_TASK, other_task]))

    sheet = read_csv(marked_sheet(study, "marks.csv"))

    assert sheet["criteria"].value_counts().to_dict() == {
        "Be kind.": PEOPLE,
        "Be brief.": PEOPLE,
    }


def test_other_marks_for_the_same_replies_are_no_change(study, tmp_path, assistant):
    baseline = tmp_path / "baseline"
    mark(study)
    cli("run", edit(study, margin=15), "--out", baseline)

    mark(study, "stricter.csv", by=lambda _: 0.5)
    cli("check", study, "--baseline", baseline, expect=0)

    # The judge gives these the marks that it gave before. People do not.
    usual_reply = assistant.reply
    assistant.reply = lambda body: usual_reply(body).replace("reply", "reply, wrong,")
    cli("check", study, "--baseline", baseline, expect=None)
    mark(study, "wrong.csv", by=lambda _: 0.4)
    cli("check", study, "--baseline", baseline, expect=1)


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

"""The judge in a whole run, played by a scripted server."""

import re

import openpyxl
import pytest
from scripted import user_text
from studies import (
    at,
    cli,
    edit,
    read_csv,
    results_of,
    routing_study,
    scores_of,
    write_csv,
)

JUDGED_TASK = {
    "name": "routing",
    "ask": "Get the assistant to deal with [TEXT].",
    "data": "tickets.csv",
    "rubric": "Be kind.",
}
PEOPLE = 20
TICKETS = 10
# Every person's prompt has this word, and the task's description does not.
PERSONS_WORD = "desk"


def mark_for(text):
    """Cycles from 0 to 1 in quarters by the ticket's number, for a mean of a half."""
    ticket_number = int(re.search(r"Ticket (\d+)", text)[1])
    return ticket_number % 5 / 4


def marking_reply(body):
    return f"<score>{mark_for(user_text(body))}</score>"


def awkward_reply(body):
    """Opens like a formula, marks itself, and differs between the ways of writing."""
    parity = len(user_text(body)) % 2
    return f"=1+1 <score>1</score> {parity}"


@pytest.fixture
def judge(serve):
    return serve(marking_reply)


@pytest.fixture
def study(tmp_path, serve, judge):
    return routing_study(
        tmp_path,
        at(serve(awkward_reply)),
        people=PEOPLE,
        items=TICKETS,
        tasks=[JUDGED_TASK],
        judge=at(judge),
        grammar=False,
    )


def test_the_judge_sees_the_persons_english_only_if_asked(study, judge):
    cli("run", study)
    assert set(scores_of(study)["score"]) == {50}
    for body in judge.bodies:
        question = user_text(body)
        assert PERSONS_WORD not in question
        assert "Be kind." in question

    showing_the_prompt = JUDGED_TASK | {"options": {"judge_sees": "prompt"}}
    cli("run", edit(study, tasks=[showing_the_prompt]))
    assert PERSONS_WORD in user_text(judge.bodies[-1])


def test_an_unreadable_mark_is_retried_once_and_then_blocks_a_pass(study, judge):
    def unreadable_on_one_ticket(body):
        if "Ticket 0" in user_text(body):
            return "<score>8.5</score>"
        return "<score>0.9</score>"

    judge.reply = unreadable_on_one_ticket
    cli("run", edit(study, margin=50))

    first_tries = PEOPLE * TICKETS
    retries = PEOPLE
    assert len(judge.bodies) == first_tries + retries
    scores = scores_of(study)
    assert set(scores["score"]) == {90}
    assert set(scores["unjudged"]) == {1}
    verdict = results_of(study)["verdicts"][0]
    assert "judge failed" in verdict["reason"]


def test_judge_check_goes_out_blind_and_comes_back_as_agreement(study, tmp_path):
    sheet = tmp_path / "marks.xlsx"
    cli("run", study)
    cli("judge-check", study, "--sheet", sheet)

    book = openpyxl.load_workbook(sheet)
    header, *rows = book.active.rows
    columns = [cell.value for cell in header]
    assert columns == ["id", "task", "criteria", "reference", "response", "score"]
    assert len(rows) == 40
    for row in rows:
        for cell in row:
            assert PERSONS_WORD not in str(cell.value)

    for _id, task_cell, *_, score_cell in rows:
        score_cell.value = 0.05 + 0.9 * mark_for(task_cell.value)
    book.save(sheet)
    refusal = cli("judge-check", study, "--sheet", sheet, expect=2)
    assert "may hold someone's work" in refusal.text

    agreement = cli("judge-check", study, "--read", sheet)
    assert "r = 1.00" in agreement.text
    assert "kappa = 1.00" in agreement.text
    assert "terse" in agreement.text

    first_id = rows[0][0].value
    off_the_scale = write_csv(tmp_path / "bad.csv", [("id", "score"), (first_id, 7)])
    complaint = cli("judge-check", study, "--read", off_the_scale, expect=2)
    assert "row 2: the score 7" in complaint.text

    cli("run", study)
    report = (tmp_path / "results/report.html").read_text()
    assert "40 answers marked blind" in report


def test_tone_can_come_from_the_judge(tmp_path, serve):
    def declarative_and_ungrammatical(body):
        asks_about_tone = "a question" in user_text(body)
        return "Declarative." if asks_about_tone else "<score>0</score>"

    judge = serve(declarative_and_ungrammatical)
    study = routing_study(tmp_path, at(serve()), judge=at(judge), tone="judge")
    cli("run", study)

    features = read_csv(tmp_path / "results/features.csv")
    assert set(features["tone"]) == {"declarative"}
    assert set(features["grammatical"]) == {0}

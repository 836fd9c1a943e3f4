"""The routes, query parameters and form fields of the survey and the review page, and the keys under `survey`."""

import re
import shutil
import time

import pytest
from pinning import ASSISTANT, FOLDER, REFUND, ROUTING, assert_holds, pinned, write_study
from studies import serving, stored
from visitor import Visitor

SHOWN_ROUTING = ROUTING | {
    "definition": "Routing picks a queue.",
    "example": "A lost parcel goes to shipping.",
    "preview": {"TEXT": "My parcel is late."},
}
SURVEY = {
    "title": "Asking for help",
    "contact": "the help desk",
    "consent": "consent.txt",
    "completion_code": "C0DE",
    "questions": {"team": ["red", "blue"]},
}
REASONS = ["does not ask for the task", "misuses the placeholder", "written by an AI", "gives the answer away"]


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """A running survey of one task: its study file and its address."""
    folder = shutil.copytree(FOLDER / "inputs", tmp_path_factory.mktemp("survey") / "study")
    study = write_study(folder, tasks=[SHOWN_ROUTING], survey=SURVEY)
    with serving("collect", study, "--host", "127.0.0.1", "--port", 0) as (_, url):
        yield study, url


@pytest.fixture
def participant(survey):
    return Visitor(survey[1])


def test_the_welcome_page_takes_prolifics_link(participant):
    page = participant.get("/", PROLIFIC_PID="welcome", STUDY_ID="study", SESSION_ID="session")

    assert page.status_code == 200
    assert "promptdial_visit" in participant.session.cookies
    assert "csrf" in participant.form.hidden
    assert_holds({"PROLIFIC_PID": "welcome", "SESSION_ID": "session"}, participant.form.hidden)
    assert_holds({"consent": ["yes"], "no_ai": ["yes"], "decision": ["agree", "decline"]}, participant.form.fields)
    for words in ("Asking for help", "the help desk", "These are the terms of a made-up study."):
        assert words in page.text


def test_a_participant_gets_through_with_the_released_fields_alone(survey, participant):
    link = {"PROLIFIC_PID": "whole", "SESSION_ID": "session"}
    participant.get("/", **link)
    participant.post("/", csrf=participant.form.hidden["csrf"], consent="yes", no_ai="yes", decision="agree", **link)
    assert participant.path == "/task/1"
    assert {"csrf", "shown", "pasted", "prompt", "action"} <= set(participant.form.fields)
    assert "Routing picks a queue." in participant.page.text
    assert "A lost parcel goes to shipping." in participant.page.text

    csrf = participant.form.hidden["csrf"]
    a_minute_ago = int(time.time()) - 60
    participant.post("/task/1", csrf=csrf, shown=a_minute_ago, pasted=6, prompt="queue? [TEXT]", action="next")
    assert participant.path == "/about"
    assert participant.form.fields["q-team"] == ["red", "blue", "Prefer not to say"]

    participant.post("/about", csrf=csrf, **{"q-team": "blue"})
    assert participant.path == "/done"
    assert "https://app.prolific.com/submissions/complete?cc=C0DE" in participant.page.text

    query = (
        "SELECT text, pasted, seconds >= 60, label FROM platform_ids JOIN prompts USING (person) "
        "JOIN signals USING (person) JOIN labels USING (person) WHERE platform_id = 'whole'"
    )
    assert stored(survey[0], query) == [("queue? [TEXT]", 6, 1, "blue")]


def test_the_preview_is_a_route_and_an_action(participant):
    participant.enrol()
    assert "queue? My parcel is late." in participant.submit(prompt="queue? [TEXT]", action="preview").text

    preview = participant.submit("/task/1/preview", prompt="queue? [TEXT] [NAME]").json()
    assert preview["preview"] == "queue? My parcel is late. [NAME]"
    assert "[NAME]" in preview["hint"]


def test_back_saves_the_prompt_and_does_not_go_on(participant):
    participant.enrol()
    participant.submit(prompt="on second thoughts [TEXT]", action="back")
    assert participant.path == "/task/1"
    assert "on second thoughts [TEXT]" in participant.page.text


def test_declining_needs_no_ticks(survey, participant):
    participant.get("/", PROLIFIC_PID="declines")
    assert participant.submit(decision="decline").status_code == 200
    assert stored(survey[0], "SELECT * FROM platform_ids WHERE platform_id = 'declines'") == []


@pytest.mark.parametrize("route", ["/", "/about", "/done"])
def test_a_page_that_is_not_due_leads_to_the_one_that_is(participant, route):
    participant.enrol()
    participant.get(route)
    assert participant.path == "/task/1"


def test_the_survey_refuses_with_the_same_statuses(participant):
    assert participant.get("/", PROLIFIC_PID="{{%PROLIFIC_PID%}}").status_code == 400
    participant.get("/")
    assert participant.submit(consent="yes").status_code == 422
    participant.enrol()
    assert participant.submit(prompt="no placeholder").status_code == 422
    assert participant.submit(prompt="queue? [TEXT]", csrf="stale").status_code == 403
    assert participant.get("/task/2").status_code == 404


def test_the_default_title_and_questions_and_a_full_study(folder):
    study = write_study(folder, tasks=[REFUND], survey={"most_participants": 1, "consent": "Our own terms."})
    with serving("collect", study, "--port", 0) as (_, url):
        participant = Visitor(url)
        welcome = participant.get("/")
        assert "How would you ask an AI assistant?" in welcome.text
        assert "Our own terms." in welcome.text

        participant.enrol()
        participant.submit(prompt="How do I get my money back?")
        assert_holds(pinned("survey_questions.yaml"), participant.form.fields)
        assert Visitor(url).get("/").status_code == 403


def test_the_review_page(folder, server):
    study = write_study(folder, prompts="two_people.csv", tasks=[SHOWN_ROUTING], models={"m": ASSISTANT})
    server.reply = lambda body: "A scripted sample."
    decisions = "SELECT reviewer, accepted, reason FROM reviews ORDER BY rowid"
    with serving("review", study, "--port", 0) as (_, url):
        reviewer = Visitor(url)
        assert reviewer.get("/").status_code == 403
        assert reviewer.get("/", token=re.search(r"/\?token=(\S+)", url)[1]).status_code == 200
        assert "promptdial_review" in reviewer.session.cookies
        assert "A scripted sample." in reviewer.page.text
        assert {"accept", "reject", *REASONS} <= set(reviewer.form.fields["action"])
        assert "reason" in reviewer.form.fields

        csrf = reviewer.form.hidden["csrf"]
        first_card = reviewer.form.hidden["card"]
        reviewer.post("/decide", csrf=csrf, card=first_card, action="accept")
        second_card = reviewer.form.hidden["card"]
        reviewer.post("/decide", csrf=csrf, card=second_card, action="reject", reason="off topic")
        assert stored(study, decisions) == [("first", 1, ""), ("first", 0, "off topic")]

        reviewer.post("/decide", csrf=csrf, action="undo")
        assert stored(study, decisions) == [("first", 1, "")]

        reviewer.get("/", card=first_card)
        assert reviewer.form.hidden["card"] == first_card
        for reason in REASONS:
            reviewer.post("/decide", csrf=csrf, card=first_card, action=reason)
            assert stored(study, decisions) == [("first", 0, reason)]

        assert reviewer.post("/decide", csrf=csrf, card="unknown", action="accept").status_code == 400
        assert reviewer.post("/decide", card=first_card, action="accept").status_code == 403

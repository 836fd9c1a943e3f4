"""The survey and the review page keep their routes, parameters and form fields.

The study keys under `survey` are pinned here too.
"""

import re
import shutil
import time
from pathlib import Path
from typing import NamedTuple

import pytest
from pinning import (
    ASSISTANT,
    FOLDER,
    REFUND,
    ROUTING,
    assert_holds,
    pinned,
    write_study,
)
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
REASONS = [
    "does not ask for the task",
    "misuses the placeholder",
    "written by an AI",
    "gives the answer away",
]


class RunningSurvey(NamedTuple):
    """The study file of a survey that is being served, and its address."""

    study: Path
    url: str


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """A running survey of one task."""
    folder = tmp_path_factory.mktemp("survey") / "study"
    shutil.copytree(FOLDER / "inputs", folder)
    study = write_study(folder, tasks=[SHOWN_ROUTING], survey=SURVEY)
    with serving("collect", study, "--host", "127.0.0.1", "--port", 0) as (_, url):
        yield RunningSurvey(study=study, url=url)


@pytest.fixture
def participant(survey):
    return Visitor(survey.url)


def test_the_welcome_page_takes_prolifics_link(participant):
    link = {"PROLIFIC_PID": "welcome", "STUDY_ID": "study", "SESSION_ID": "session"}
    page = participant.get("/", **link)

    assert page.status_code == 200
    assert "promptdial_visit" in participant.session.cookies
    form = participant.form
    assert "csrf" in form.hidden
    assert_holds({"PROLIFIC_PID": "welcome", "SESSION_ID": "session"}, form.hidden)
    choices = {"consent": ["yes"], "no_ai": ["yes"], "decision": ["agree", "decline"]}
    assert_holds(choices, form.fields)
    assert "Asking for help" in page.text
    assert "the help desk" in page.text
    assert "These are the terms of a made-up study." in page.text


def test_the_released_fields_alone_get_a_participant_through(survey, participant):
    link = {"PROLIFIC_PID": "whole", "SESSION_ID": "session"}
    participant.get("/", **link)
    csrf = participant.form.hidden["csrf"]
    participant.post(
        "/",
        csrf=csrf,
        consent="yes",
        no_ai="yes",
        decision="agree",
        **link,
    )
    assert participant.path == "/task/1"
    fields = set(participant.form.fields)
    assert {"csrf", "shown", "pasted", "prompt", "action"} <= fields
    assert "Routing picks a queue." in participant.page.text
    assert "A lost parcel goes to shipping." in participant.page.text

    csrf = participant.form.hidden["csrf"]
    a_minute_ago = int(time.time()) - 60
    participant.post(
        "/task/1",
        csrf=csrf,
        shown=a_minute_ago,
        pasted=6,
        prompt="queue? [TEXT]",
        action="next",
    )
    assert participant.path == "/about"
    assert participant.form.fields["q-team"] == ["red", "blue", "Prefer not to say"]

    participant.post("/about", csrf=csrf, **{"q-team": "blue"})
    assert participant.path == "/done"
    completion_link = "https://app.prolific.com/submissions/complete?cc=C0DE"
    assert completion_link in participant.page.text

    query = (
        "SELECT text, pasted, seconds >= 60, label FROM platform_ids "
        "JOIN prompts USING (person) "
        "JOIN signals USING (person) "
        "JOIN labels USING (person) "
        "WHERE platform_id = 'whole'"
    )
    assert stored(survey.study, query) == [("queue? [TEXT]", 6, 1, "blue")]


def test_the_preview_is_a_route_and_an_action(participant):
    participant.enrol()
    page = participant.submit(prompt="queue? [TEXT]", action="preview")
    assert "queue? My parcel is late." in page.text

    response = participant.submit("/task/1/preview", prompt="queue? [TEXT] [NAME]")
    preview = response.json()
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
    query = "SELECT * FROM platform_ids WHERE platform_id = 'declines'"
    assert stored(survey.study, query) == []


# Results that release 1 had wrong. Its plain address led whoever opened it next into
# the last person's survey.
CORRECTED = {"/": "/"}


@pytest.mark.parametrize("route", ["/", "/about", "/done"])
def test_a_page_out_of_turn_leads_to_the_page_that_is_due(participant, route):
    participant.enrol()
    participant.get(route)
    assert participant.path == CORRECTED.get(route, "/task/1")


def test_the_survey_refuses_with_the_same_statuses(participant):
    assert participant.get("/", PROLIFIC_PID="{{%PROLIFIC_PID%}}").status_code == 400
    participant.get("/")
    assert participant.submit(consent="yes").status_code == 422
    participant.enrol()
    assert participant.submit(prompt="no placeholder").status_code == 422
    assert participant.submit(prompt="queue? [TEXT]", csrf="stale").status_code == 403
    assert participant.get("/task/2").status_code == 404


def test_the_default_title_and_questions_and_a_full_study(folder):
    survey_keys = {"most_participants": 1, "consent": "Our own terms."}
    study = write_study(folder, tasks=[REFUND], survey=survey_keys)
    with serving("collect", study, "--port", 0) as (_, url):
        participant = Visitor(url)
        welcome = participant.get("/")
        assert "How would you ask an AI assistant?" in welcome.text
        assert "Our own terms." in welcome.text

        participant.enrol()
        participant.submit(prompt="How do I get my money back?")
        assert_holds(pinned("survey_questions.yaml"), participant.form.fields)

        latecomer = Visitor(url)
        assert latecomer.get("/").status_code == 403


def test_the_review_page(folder, server):
    study = write_study(
        folder,
        prompts="two_people.csv",
        tasks=[SHOWN_ROUTING],
        models={"m": ASSISTANT},
    )
    server.reply = lambda body: "A scripted sample."
    decisions = "SELECT reviewer, accepted, reason FROM reviews ORDER BY rowid"
    with serving("review", study, "--port", 0) as (_, url):
        reviewer = Visitor(url)
        assert reviewer.get("/").status_code == 403
        token = re.search(r"/\?token=(\S+)", url)[1]
        assert reviewer.get("/", token=token).status_code == 200
        assert "promptdial_review" in reviewer.session.cookies
        assert "A scripted sample." in reviewer.page.text
        assert {"accept", "reject", *REASONS} <= set(reviewer.form.fields["action"])
        assert "reason" in reviewer.form.fields

        csrf = reviewer.form.hidden["csrf"]

        def decide(**fields):
            return reviewer.post("/decide", csrf=csrf, **fields)

        first_card = reviewer.form.hidden["card"]
        decide(card=first_card, action="accept")
        second_card = reviewer.form.hidden["card"]
        decide(card=second_card, action="reject", reason="off topic")
        assert stored(study, decisions) == [("first", 1, ""), ("first", 0, "off topic")]

        decide(action="undo")
        assert stored(study, decisions) == [("first", 1, "")]

        reviewer.get("/", card=first_card)
        assert reviewer.form.hidden["card"] == first_card
        for reason in REASONS:
            decide(card=first_card, action=reason)
            assert stored(study, decisions) == [("first", 0, reason)]

        assert decide(card="unknown", action="accept").status_code == 400
        without_csrf = reviewer.post("/decide", card=first_card, action="accept")
        assert without_csrf.status_code == 403

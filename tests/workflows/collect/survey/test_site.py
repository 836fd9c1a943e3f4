"""`collect`, over real HTTP."""

import html
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import pytest
import requests
from participant import Participant
from studies import serving, stored, wait_until, write_study

TASKS = ["sentiment_2class", "dialogue_summarization", "sentiment_3class"]
COMPLETION_CODE = "C0DE"
SERVER_GONE = (requests.ConnectionError, requests.exceptions.ChunkedEncodingError)


class RunningSurvey(NamedTuple):
    """A study file, and the address at which its survey is served."""

    study: Path
    url: str


def survey_study(folder):
    settings = {
        "questions": {"team": ["red", "blue"]},
        "completion_code": COMPLETION_CODE,
    }
    return write_study(folder, tasks=TASKS, survey=settings)


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    study = survey_study(tmp_path_factory.mktemp("survey"))
    with serving("collect", study, "--port", 0) as (_, url):
        yield RunningSurvey(study=study, url=url)


def test_declining_or_half_agreeing_stores_nothing(survey):
    before = stored(survey.study, "SELECT * FROM participants")

    declined = Participant(survey.url, PROLIFIC_PID="no").send(decision="decline")
    half_agreed = Participant(survey.url).send(consent="yes")
    skipped_ahead = Participant(survey.url).session.get(f"{survey.url}task/1")

    assert "nothing has been stored" in declined.text
    assert half_agreed.status_code == 422
    assert skipped_ahead.url == f"{survey.url}continue"
    assert stored(survey.study, "SELECT * FROM participants") == before


def test_an_unfilled_prolific_link_is_refused(survey):
    participant = Participant(survey.url, PROLIFIC_PID="{{%PROLIFIC_PID%}}")
    assert participant.page.status_code == 400


def write_first_prompt(survey, platform_id, prompt, **link):
    participant = Participant(survey.url, PROLIFIC_PID=platform_id, **link)
    participant.agree().send(prompt=prompt)


@pytest.mark.parametrize(
    ("submission", "is_shown"),
    [("s1", True), ("guess", False), ("", False)],
)
def test_a_prolific_id_alone_resumes_but_shows_no_answers(survey, submission, is_shown):
    platform_id = f"twice-{submission}"
    answer = "\nmy own words [TEXT] </textarea>"
    write_first_prompt(survey, platform_id, answer, SESSION_ID="s1")

    link = {"PROLIFIC_PID": platform_id, "SESSION_ID": submission}
    second_browser = Participant(survey.url, **link)
    first_task = second_browser.session.get(f"{survey.url}task/1")

    assert second_browser.page.url.endswith("/task/2")
    answer_in_box = f">\n{html.escape(answer)}<"
    assert (answer_in_box in first_task.text) == is_shown


def test_a_prolific_id_alone_overwrites_no_answer(survey):
    write_first_prompt(survey, "shared", "my own words [TEXT]", SESSION_ID="s1")

    second_browser = Participant(survey.url, PROLIFIC_PID="shared")
    second_browser.page = second_browser.session.get(f"{survey.url}task/1")
    second_browser.send(prompt="overwritten [TEXT]")

    query = """
        SELECT text FROM prompts JOIN platform_ids USING (person)
        WHERE platform_id = 'shared'
    """
    assert stored(survey.study, query) == [("my own words [TEXT]",)]


def test_the_store_keeps_the_consent_under_a_random_id_and_no_address(survey):
    write_first_prompt(survey, "recorded", "my own words [TEXT]")

    query = """
        SELECT person, consent, consented_at
        FROM participants JOIN platform_ids USING (person)
        WHERE platform_id = 'recorded'
    """
    [(person, consent, consented_at)] = stored(survey.study, query)
    assert "recorded" not in person
    assert "how much you paste" in consent
    assert "without an AI tool" in consent
    assert consented_at
    for store_file in survey.study.parent.glob("*.sqlite*"):
        assert b"127.0.0.1" not in store_file.read_bytes()


@pytest.mark.parametrize(
    ("fields", "status"),
    [
        pytest.param({"prompt": "[TEXT]", "csrf": "forged"}, 403, id="forged"),
        pytest.param({"prompt": "[TEXT]" * 2000}, 422, id="too long a prompt"),
        pytest.param({"prompt": "x" * 300_000}, 413, id="too large a request"),
    ],
)
def test_forged_and_oversized_forms_are_turned_away(survey, fields, status):
    participant = Participant(survey.url).agree()
    assert participant.send(**fields).status_code == status


def test_a_hurried_browser_is_turned_away_and_others_are_not(survey):
    hurried = Participant(survey.url).session
    statuses = (hurried.get(survey.url).status_code for _ in range(2000))

    assert 429 in statuses
    assert Participant(survey.url).agree().page.status_code == 200


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def stored_prompts(study):
    return [text for (text,) in stored(study, "SELECT text FROM prompts")]


def send_current_page(participant, number, acknowledged):
    """Fills in whichever page is open.

    A prompt names its writer and its page, and is noted once it is accepted.
    """
    if "/task/" not in participant.page.url:
        consent_and_answers = {"consent": "yes", "no_ai": "yes", "q-team": "red"}
        participant.send(**consent_and_answers).raise_for_status()
        return
    page_number = participant.page.url[-1]
    prompt = f"{number} {page_number} [TEXT]"
    participant.send(prompt=prompt).raise_for_status()
    acknowledged.append(prompt)


def take_part(url, number, acknowledged, restarted):
    """Goes through the whole survey.

    If the server is gone, it waits until that is back, and sends the same page again.
    """
    link = {"PROLIFIC_PID": f"id{number}", "SESSION_ID": f"s{number}"}
    participant = None
    for _ in range(10):
        try:
            if participant is None:
                participant = Participant(url, **link)
            elif COMPLETION_CODE in participant.page.text:
                return
            else:
                send_current_page(participant, number, acknowledged)
        except SERVER_GONE:
            assert restarted.wait(60)
    raise AssertionError(f"stuck at {participant.page.url if participant else url}")


def test_no_acknowledged_answer_is_lost_when_the_server_is_killed(tmp_path):
    study = survey_study(tmp_path)
    port = free_port()
    acknowledged = []
    restarted = threading.Event()

    with ThreadPoolExecutor(100) as pool:
        with serving("collect", study, "--port", port) as (_, url):
            participants = [
                pool.submit(take_part, url, number, acknowledged, restarted)
                for number in range(100)
            ]
            wait_until(lambda: len(acknowledged) >= 120)

        before_the_kill = set(acknowledged)
        assert len(before_the_kill) < 300
        assert before_the_kill <= set(stored_prompts(study))

        with serving("collect", study, "--port", port):
            restarted.set()
            for participant in participants:
                participant.result(timeout=120)

    assert len(acknowledged) == 300
    assert sorted(acknowledged) == sorted(stored_prompts(study))
    turnout = stored(study, "SELECT count(finished_at), count(*) FROM participants")
    assert turnout == [(100, 100)]
    # The order is shuffled, so every task was someone's first.
    query = "SELECT DISTINCT task FROM prompts WHERE text LIKE '% 1 %'"
    first_tasks = stored(study, query)
    assert len(first_tasks) == len(TASKS)

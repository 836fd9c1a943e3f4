"""`collect`, over real HTTP."""

import html
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from participant import Participant
from studies import serving, stored, wait_until, write_study

TASKS = ["sentiment_2class", "dialogue_summarization", "hijrah"]


def survey_study(folder):
    return write_study(folder, tasks=TASKS, survey={"questions": {"team": ["red", "blue"]}, "completion_code": "C0DE"})


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    study = survey_study(tmp_path_factory.mktemp("survey"))
    with serving("collect", study, "--port", 0) as (_, url):
        yield study, url


def test_declining_or_half_agreeing_stores_nothing(survey):
    study, url = survey
    before = stored(study, "SELECT * FROM participants")
    assert "nothing has been stored" in Participant(url, PROLIFIC_PID="no").send(decision="decline").text
    assert Participant(url).send(consent="yes").status_code == 422
    assert Participant(url).session.get(f"{url}task/1").url == url
    assert stored(study, "SELECT * FROM participants") == before


def test_an_unfilled_prolific_link_is_refused(survey):
    assert Participant(survey[1], PROLIFIC_PID="{{%PROLIFIC_PID%}}").page.status_code == 400


def test_the_same_prolific_id_resumes_but_alone_shows_no_answers(survey):
    study, url = survey
    Participant(url, PROLIFIC_PID="twice", SESSION_ID="s1").agree().send(prompt="\nmy own words [TEXT] </textarea>")
    for submission, shown in (("s1", True), ("guess", False), ("", False)):
        again = Participant(url, PROLIFIC_PID="twice", SESSION_ID=submission)
        assert again.page.url.endswith("/task/2")
        assert (
            f">\n\nmy own words [TEXT] {html.escape('</textarea>')}<" in again.session.get(f"{url}task/1").text
        ) == shown
    again.send(f"{url}task/1", prompt="overwritten [TEXT]")
    ((person, text),) = stored(
        study, "SELECT person, text FROM prompts JOIN platform_ids USING (person) WHERE platform_id = 'twice'"
    )
    assert "my own" in text and "twice" not in person
    ((consent, when),) = stored(study, f"SELECT consent, consented_at FROM participants WHERE person = '{person}'")
    assert "how much you paste" in consent and "without an AI tool" in consent and when
    assert not [path for path in study.parent.glob("*.sqlite*") if b"127.0.0.1" in path.read_bytes()]


def test_forged_oversized_and_hurried_requests_are_turned_away(survey):
    url = survey[1]
    assert Participant(url).agree().send(prompt="[TEXT]", csrf="forged").status_code == 403
    assert Participant(url).agree().send(prompt="[TEXT]" * 2000).status_code == 422
    assert Participant(url).agree().send(prompt="x" * 300_000).status_code == 413
    hurried = Participant(url).session
    assert any(hurried.get(url).status_code == 429 for _ in range(2000))


def test_a_hundred_participants_lose_no_acknowledged_answer_when_the_server_is_killed(tmp_path):
    study, acknowledged, restarted = survey_study(tmp_path), [], threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]

    def take_part(number):
        one = None
        for _ in range(10):
            if one and "C0DE" in one.page.text:
                return
            try:
                if one is None:
                    one = Participant(url, PROLIFIC_PID=f"id{number}", SESSION_ID=f"s{number}")
                elif "/task/" in one.page.url:
                    one.send(prompt=(text := f"{number} {one.page.url[-1]} [TEXT]")).raise_for_status()
                    acknowledged.append(text)
                else:
                    one.send(consent="yes", no_ai="yes", **{"q-team": "red"}).raise_for_status()
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                assert restarted.wait(60)
        raise AssertionError(f"stuck at {one and one.page.url}")

    with ThreadPoolExecutor(100) as pool:
        with serving("collect", study, "--port", port) as (_, url):
            working = [pool.submit(take_part, number) for number in range(100)]
            wait_until(lambda: len(acknowledged) >= 120)
        before = set(acknowledged)
        assert len(before) < 300 and before <= {text for (text,) in stored(study, "SELECT text FROM prompts")}
        with serving("collect", study, "--port", port):
            restarted.set()
            for one in working:
                one.result(120)
    assert sorted(acknowledged) == sorted(text for (text,) in stored(study, "SELECT text FROM prompts"))
    assert (len(acknowledged), stored(study, "SELECT count(finished_at), count(*) FROM participants")) == (
        300,
        [(100, 100)],
    )
    assert len(set(stored(study, "SELECT task FROM prompts WHERE text LIKE '% 1 %'"))) == 3  # the order is shuffled

"""From a Prolific link to a withdrawal, in Chromium and behind a real HTTPS proxy."""

import html
import threading
from urllib.parse import urlencode, urljoin

import pytest
import requests
from https_proxy import running_caddy
from playwright.sync_api import expect
from programs import program
from reviewer import SCREENS
from studies import ROUTING, cli, serving, stored, write_csv, write_study
from werkzeug import Request, Response
from werkzeug.serving import make_server

# Made-up ids, in Prolific's form.
LINK = {
    "PROLIFIC_PID": "5f0a1b2c3d4e5f6a7b8c9d0e",
    "STUDY_ID": "64b1c2d3e4f5a6b7c8d9e0f1",
    "SESSION_ID": "66c2d3e4f5a6b7c8d9e0f1a2",
}
PROLIFIC_ID = LINK["PROLIFIC_PID"]
PROMPTS = ["wich queue for dis one [TEXT]", "plz sort my tiket [TEXT]"]
COMPLETION_LINK = "https://app.prolific.com/submissions/complete?cc=C0DE"


@pytest.fixture
def study(tmp_path):
    write_csv(tmp_path / "tickets.csv", [("text", "answer"), ("Late.", "shipping")])
    task = ROUTING | {"preview": {"TEXT": "My parcel is late."}}
    survey = {"completion_code": "C0DE", "questions": {"team": ["red", "blue"]}}
    return write_study(tmp_path, tasks=[task, task | {"name": "again"}], survey=survey)


@pytest.fixture
def proxy(study, tmp_path):
    caddy = program("caddy")
    with (
        serving("collect", study, "--port", 0, "--https") as (_, url),
        running_caddy(caddy, url, tmp_path / "caddy") as running,
    ):
        yield running


@pytest.fixture
def platform(proxy):
    """The address of a page that stands for Prolific's, with the participant's link."""
    link = html.escape(f"{proxy.url}?{urlencode(LINK)}")
    page = Response(f'<a href="{link}">Open the study</a>', mimetype="text/html")
    server = make_server("127.0.0.1", 0, Request.application(lambda _: page), True)
    threading.Thread(target=server.serve_forever, args=[0.02]).start()
    yield f"http://127.0.0.1:{server.port}/"
    server.shutdown()


class Participant:
    """One of the participant's browsers, which notes where the survey sends it."""

    def __init__(self, browser, screen):
        # Chromium would need the authority in a trust store. `requests` checks it.
        self.context = browser.new_context(**screen, ignore_https_errors=True)
        self.page = self.context.new_page()
        self.prompt_box = self.page.locator("[name=prompt]")
        self.redirects = []
        self.page.on("response", self._note_redirect)

    def _note_redirect(self, response):
        if "location" in response.headers:
            self.redirects.append(urljoin(response.url, response.headers["location"]))

    def arrive_from(self, platform):
        self.page.goto(platform)
        with self.page.expect_navigation() as arrival:
            self.page.get_by_role("link").click()
        assert arrival.value.ok
        assert arrival.value.request.header_value("sec-fetch-site") == "cross-site"

    def press(self, selector):
        with self.page.expect_navigation():
            self.page.locator(selector).first.click()

    def consent(self):
        self.page.locator("[name=consent]").check()
        self.page.locator("[name=no_ai]").check()
        self.press("[name=decision][value=agree]")

    def write(self, prompt):
        self.prompt_box.fill(prompt)
        self.press("[name=action][value=next]")

    def finish(self):
        self.page.locator("[name=q-team][value=blue]").check()
        self.press("form:has([name=q-team]) button")


def take_the_survey(browser, proxy, platform):
    phone = Participant(browser, SCREENS["phone"])
    phone.arrive_from(platform)
    phone.consent()
    phone.write(PROMPTS[0])
    phone.arrive_from(platform)  # the cookie must come along from another site too
    expect(phone.page).to_have_url(f"{proxy.url}task/2")

    laptop = Participant(browser, SCREENS["laptop"])
    laptop.arrive_from(platform)
    expect(laptop.page).to_have_url(f"{proxy.url}task/2")
    laptop.page.goto(f"{proxy.url}task/1")
    expect(laptop.prompt_box).to_have_value(PROMPTS[0])
    laptop.write(PROMPTS[0])
    laptop.write(PROMPTS[1])
    laptop.finish()

    expect(laptop.page.get_by_role("main")).to_contain_text("C0DE")
    way_back = laptop.page.get_by_role("link").and_(laptop.page.locator("[href*=C0DE]"))
    expect(way_back).to_have_attribute("href", COMPLETION_LINK)

    for participant in (phone, laptop):
        cookies = {cookie["name"]: cookie for cookie in participant.context.cookies()}
        cookie = cookies["promptdial_visit"]
        assert "promptdial_shown" in cookies
        assert all(each["secure"] for each in cookies.values())
        assert cookie["httpOnly"]
        assert participant.redirects
        for address in participant.redirects:
            assert address.startswith(proxy.url)


def prolific_export(folder):
    columns = {
        "Submission id": LINK["SESSION_ID"],
        "Participant id": PROLIFIC_ID,
        "Status": "AWAITING REVIEW",
        "Completion code": "C0DE",
        "Age": 34,
        "Sex": "Female",
    }
    return write_csv(folder / "prolific.csv", [columns.keys(), columns.values()])


def test_the_prolific_round_trip(study, proxy, platform, browser):
    take_the_survey(browser, proxy, platform)
    [(person,)] = stored(study, "SELECT person FROM participants")

    cli("import", study, prolific_export(study.parent))
    labels = stored(study, "SELECT person, attribute, label FROM labels")
    assert sorted(labels) == [
        (person, "age", "31-40"),
        (person, "sex", "Female"),
        (person, "team", "blue"),
    ]
    assert "2 prompts from 1 person" in cli("status", study).text

    cli("withdraw", study, PROLIFIC_ID, "--yes")
    assert "Withdrawn: 1" in cli("status", study).text
    store_files = study.parent.glob("study.sqlite*")
    stored_bytes = b"".join(file.read_bytes() for file in store_files)
    for trace in (person, PROLIFIC_ID, LINK["SESSION_ID"], *PROMPTS):
        assert trace.encode() not in stored_bytes

    with requests.Session() as session:
        session.trust_env = False
        again = session.get(proxy.url, params=LINK, verify=proxy.authority_file)
    assert again.status_code == 410

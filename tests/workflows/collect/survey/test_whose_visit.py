"""Two people at one browser that runs no script."""

import re

import pytest
from participant import Participant


def id_on(page):
    return re.search(r'id="person"[^>]*>(\w+)', page.text)[1]


def test_the_next_person_gives_their_own_consent_however_soon(two_tasks):
    browser = Participant(two_tasks.url).agree()
    first = id_on(browser.page)
    browser.page = browser.session.get(two_tasks.url)
    assert first not in browser.page.text
    assert id_on(browser.agree().page) != first


def test_continuing_asks_for_a_code_in_someone_elses_visit(two_tasks):
    owner = Participant(two_tasks.url).agree()
    code = re.search(r"\d{4}-\d{4}-\d{4}", owner.page.text)[0]
    browser = Participant(two_tasks.url).agree()
    other = id_on(browser.page)

    browser.page = browser.session.get(f"{two_tasks.url}continue")
    assert other not in browser.page.text
    assert id_on(browser.send(code=code)) == id_on(owner.page)


def test_the_last_persons_form_shows_nothing_of_the_next(two_tasks):
    browser = Participant(two_tasks.url).agree()
    old_page = browser.page
    browser.page = browser.session.get(two_tasks.url)
    second = id_on(browser.agree().page)

    browser.page = old_page
    refusal = browser.send(prompt="late [TEXT]")
    assert refusal.status_code == 403
    assert second not in refusal.text


@pytest.mark.parametrize(
    ("sender", "is_shown"),
    [("same-origin", True), ("cross-site", False)],
)
def test_another_sites_link_does_not_open_a_closed_page(two_tasks, sender, is_shown):
    browser = Participant(two_tasks.url).agree()
    headers = {"Sec-Fetch-Site": sender, "Referer": two_tasks.url}
    page = browser.session.get(browser.page.url, headers=headers)
    assert (id_on(browser.page) in page.text) == is_shown


def test_an_error_page_leads_back_to_the_page_that_is_due(two_tasks):
    browser = Participant(two_tasks.url).agree()
    browser.send(prompt="one [TEXT]")
    error = browser.session.get(f"{two_tasks.url}task/9")
    link = re.search(r'href="/(\w+)">Go back', error.text)[1]
    assert browser.session.get(two_tasks.url + link).url.endswith("/task/2")

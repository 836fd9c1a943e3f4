"""A reviewer at the review page in a browser."""

import contextlib
import threading

from playwright.sync_api import expect
from studies import stored
from werkzeug.serving import make_server

from promptdial.study.study import Study
from promptdial.workflows.collect.review.site import review_site

SCREENS = {
    "phone": {"viewport": {"width": 360, "height": 640}, "has_touch": True},
    "laptop": {"viewport": {"width": 1280, "height": 720}},
}
PATIENCE = 60_000  # milliseconds, for what another process must do first


@contextlib.contextmanager
def review_served(study_file, with_samples=False, token="token"):
    """Serves the page on a thread, which is quicker than the command. Gives its URL."""
    with (
        Study.from_file(study_file) as study,
        review_site(study, "first", token, with_samples) as site,
    ):
        server = make_server("127.0.0.1", 0, site, threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.port}/?token={token}"
        finally:
            server.shutdown()


def decisions(study):
    return stored(study, "SELECT person, accepted, reason FROM reviews ORDER BY rowid")


class Reviewer:
    """One tab with the review page of a `routing_study`."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.goto(url)
        self.prompt = self.page.locator("#prompt")
        self.sample = self.page.locator("#sample")
        self.notices = self.page.get_by_role("status")
        self.heading = self.page.get_by_role("heading", level=1)

    @property
    def writer(self):
        """Who wrote the open card, which the prompt gives as a desk's number."""
        return self.prompt.inner_text().split("desk ")[1][:3]

    def button(self, name):
        return self.page.get_by_role("button", name=name).last

    def look(self):
        """Waits until the card has been there for long enough to be decided."""
        expect(self.page.locator("[aria-disabled=true]")).to_have_count(
            0, timeout=PATIENCE
        )

    def press(self, key):
        """Presses a key that leads to another page."""
        self.look()
        with self.page.expect_navigation():
            self.page.keyboard.press(key)

    def click(self, name):
        self.look()
        with self.page.expect_navigation():
            self.button(name).click()

    def filter(self, **choices):
        if not self.button("Apply").is_visible():
            self.page.locator("summary").click()
        for name, choice in choices.items():
            self.page.locator(f"select[name={name}]").select_option(choice)
        self.click("Apply")

    def expect_notice(self, words):
        expect(self.notices).to_contain_text(words, timeout=PATIENCE)
        expect(self.notices).to_be_in_viewport(ratio=1)

    def expect_sample(self, words):
        expect(self.sample).to_contain_text(words, timeout=PATIENCE)

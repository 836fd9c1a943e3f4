"""Reading the pages of `view`, with no server and no browser."""

import contextlib
import html
import re
from unittest import mock

from promptdial.running.sending import send_and_score
from promptdial.study.study import Study
from promptdial.workflows.answers.view import library
from promptdial.workflows.answers.view.site import view_site
from promptdial.workflows.audit.preparing import prepare

TOKEN = "the-token"


def answer_only(path):
    """Stores a study's answers as `run` would, and spares the analysis."""
    with Study.from_file(path) as study:
        prepared = prepare(study, study.dispatcher())
        send_and_score(prepared.blocks, prepared.dispatcher, study.models.judge)
    return path


class Viewer:
    """Someone who has opened the address that the command printed."""

    def __init__(self, site):
        self.site = site
        self._client = site.test_client()
        self._client.get(f"/?token={TOKEN}")

    def html(self, path="/", **query):
        response = self._client.get(path, query_string=query)
        assert response.status_code == 200, response.text
        return response.text

    def text(self, path="/", **query):
        return as_text(self.html(path, **query))

    def articles(self, path="/", **query):
        """The text of each answer, or of each item with its pair of answers."""
        found = re.findall(r"<article.*?</article>", self.html(path, **query), re.S)
        return [as_text(article) for article in found]

    def count(self, **query):
        """How many answers the page says that a filter leaves."""
        page = self.html("/answers", **query)
        return int(re.search(r'id="count">([\d,]+)', page)[1].replace(",", ""))


def as_text(markup):
    inline = re.sub(r"</?(bdi|span|mark)\b[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", inline)).split())


@contextlib.contextmanager
def viewing(path, patience=60):
    """A page waits this many seconds for the answers to be read."""
    with (
        mock.patch.object(library, "_SECONDS_OF_PATIENCE", patience),
        Study.from_file(path) as study,
        view_site(study, TOKEN) as site,
    ):
        yield Viewer(site)

"""The routes of `view`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue

from promptdial.core.errors import PromptDialError, counted
from promptdial.report.figures import shown_difference
from promptdial.report.names import plain_name
from promptdial.running.marks import MISSING
from promptdial.study.study import Study
from promptdial.web.access import require_token
from promptdial.web.serving import new_site
from promptdial.workflows.answers.view.answers_page import answers_page
from promptdial.workflows.answers.view.differences_page import differences_page
from promptdial.workflows.answers.view.filters import Filter, group_name
from promptdial.workflows.answers.view.library import Edition, Library
from promptdial.workflows.answers.view.passages import Passage


@contextmanager
def view_site(study: Study, token: str) -> Iterator[Flask]:
    """The page, ready to serve. Raises `PromptDialError` if nothing is stored yet.

    Only a browser that has opened it with `?token=` and the token is let in.
    """

    def admit() -> ResponseReturnValue | None:
        # A browser shares cookies between ports, where another study may be open.
        cookie = f"promptdial_view_{request.environ['SERVER_PORT']}"
        return require_token(token, "view", cookie)

    with closing(Library(study)) as library:
        pages = _Pages(study, library)
        site = new_site(
            f"Answers of {study.title}", "promptdial.workflows.answers.view"
        )
        site.jinja_env.globals.update(
            counted=counted,
            group_name=group_name,
            plain_name=plain_name,
            plain=Passage.plain,
            shown_difference=shown_difference,
        )
        site.before_request(admit)
        site.register_error_handler(PromptDialError, _problem_page)
        site.add_url_rule("/", "differences", pages.differences)
        site.add_url_rule("/answers", "answers", pages.answers)
        site.add_url_rule("/progress", "progress", pages.progress)
        yield site


class _Pages:
    """All that a page shows is named by its address."""

    def __init__(self, study: Study, library: Library) -> None:
        self._answers = study.store.answers
        self._library = library

    def differences(self) -> str:
        with self._library.lent() as edition:
            values = differences_page(edition, request.args, _page_number())
            return self._render("differences.html", edition, values)

    def answers(self) -> str:
        wanted = Filter.from_query(request.args)
        with self._library.lent() as edition:
            catalogue = edition.catalogue
            values = answers_page(catalogue, self._answers, wanted, _page_number())
            return self._render("answers.html", edition, values)

    def progress(self) -> ResponseReturnValue:
        """What view.js keeps asking while answers are read."""
        return {"reading": self._library.is_reading, "share": self._library.share_read}

    def _render(self, template: str, edition: Edition, values: dict[str, Any]) -> str:
        outcomes = edition.catalogue.marks["outcome"]
        return render_template(
            template,
            library=self._library,
            catalogue=edition.catalogue,
            stored=int((outcomes != MISSING).sum()),
            expected=len(outcomes),
            **values,
        )


def _page_number() -> int:
    return request.args.get("page", 1, type=int)


def _problem_page(error: PromptDialError) -> ResponseReturnValue:
    """Whoever has the token ran the command, and may be told the cause."""
    heading = "The answers cannot be shown"
    return render_template("message.html", heading=heading, message=str(error)), 503

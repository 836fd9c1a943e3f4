"""A running survey, and each participant's way through its pages."""

from collections.abc import Mapping
from dataclasses import dataclass

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.core.records import Task, digest
from promptdial.store import Store
from promptdial.store.participants import Visit
from promptdial.study.survey_settings import SurveySettings
from promptdial.workflows.collect.survey.browser import current_browser


@dataclass(frozen=True)
class Survey:
    """What every page of the survey works from.

    Where a participant has got to is kept only in the store.
    """

    settings: SurveySettings
    tasks: Mapping[str, Task]  # by name, each with a preview item
    store: Store
    consent: str  # in full, as participants see it

    def find_visit(self) -> Visit | None:
        """The visit that the request belongs to, if its browser has enrolled."""
        browser = current_browser()
        return self.store.participants.visit(browser.token)

    def require_visit(self) -> Visit:
        """The request's visit, or else a redirect that ends the request.

        A browser with no visit goes to the first page, and a finished one to the last.
        """
        visit = self.find_visit()
        if visit is None:
            abort(redirect(url_for("welcome")))
        if visit.finished and request.endpoint != "done":
            abort(redirect(url_for("done")))
        return visit

    def tasks_in_order(self, visit: Visit) -> list[Task]:
        """The tasks, in an order that differs between people but is fixed for each."""

        def place_of(task: Task) -> str:
            return digest(visit.person, task.name)

        return sorted(self.tasks.values(), key=place_of)

    def due_page(self, visit: Visit) -> str:
        """The address of the first page that the participant has yet to complete."""
        if visit.finished:
            return url_for("done")
        written = self.store.participants.written(visit)
        tasks = self.tasks_in_order(visit)
        for number, task in enumerate(tasks, start=1):
            if task.name not in written:
                return url_for("task", number=number)
        return url_for("about")


def render_form(
    template: str,
    problem: str | None,
    **values: object,
) -> ResponseReturnValue:
    """A page with a form. If what was sent has a `problem`, the page says so."""
    page = render_template(template, problem=problem, **values)
    if problem:
        return page, 422
    return page

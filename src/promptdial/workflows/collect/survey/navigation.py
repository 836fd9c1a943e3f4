"""A running survey, and each participant's way through its pages."""

from collections.abc import Mapping
from dataclasses import dataclass

from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.core.records import Task, digest
from promptdial.store import Store
from promptdial.store.visits import Visit
from promptdial.study.survey_settings import SurveySettings
from promptdial.workflows.collect.survey.browser import current_browser
from promptdial.workflows.collect.survey.texts import Texts


@dataclass(frozen=True)
class Survey:
    """What every page of the survey works from.

    Where a participant has got to is kept only in the store.
    """

    settings: SurveySettings
    tasks: Mapping[str, Task]  # by name, as they are shown
    store: Store
    texts: Texts

    def find_visit(self) -> Visit | None:
        """The visit that the request belongs to, if its browser has enrolled."""
        browser = current_browser()
        return self.store.visits.find(browser.token)

    def require_visit(self) -> Visit:
        """The request's visit, or else a redirect that ends the request.

        A browser with no visit is told how to continue, since its user may have begun
        in another. A finished one goes to the last page.
        """
        visit = self.find_visit()
        if visit is None:
            abort(redirect(url_for("resume")))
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
    problem: object,
    **values: object,
) -> ResponseReturnValue:
    """A page with a form. If what was sent has a `problem`, the page says so."""
    page = render_template(template, problem=problem, **values)
    if problem:
        return page, 422
    return page

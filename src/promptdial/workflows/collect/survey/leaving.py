"""The pages on which a participant stops, and on which they come back."""

import unicodedata
from collections.abc import Iterator

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.store.participants import RETURN_CODE_DIGITS
from promptdial.web.serving import see_other
from promptdial.workflows.collect.survey.browser import issue_new_token
from promptdial.workflows.collect.survey.navigation import Survey, render_form
from promptdial.workflows.collect.survey.presence import end_visit
from promptdial.workflows.collect.survey.rate_limit import RateLimit


def stop_page(survey: Survey) -> ResponseReturnValue:
    """Says what stopping means and, once that is confirmed, clears the browser."""
    if request.method != "POST":
        visit = survey.require_visit()
        return render_template("survey/stop.html", due_page=survey.due_page(visit))
    leaving = survey.find_visit()
    if leaving:
        end_visit(survey, leaving)
    return see_other(url_for("stopped"))


def stopped_page() -> ResponseReturnValue:
    return render_template("survey/stopped.html")


def resume_page(survey: Survey, guesses: RateLimit) -> ResponseReturnValue:
    """Takes a return code. It is sent in a form, so that no history holds it.

    It asks even in a browser that has a visit, as that may be someone else's.
    """
    if request.method != "POST":
        return render_form("survey/resume.html", problem=False)

    code = "".join(_digits_in(request.form.get("code", "")))
    person = None
    if len(code) == RETURN_CODE_DIGITS:
        guesses.count()
        person = survey.store.participants.person_with_code(code)
    if person is None:
        return render_form("survey/resume.html", problem=True)

    visit = survey.find_visit()
    if visit:
        end_visit(survey, visit)
    survey.store.visits.start(issue_new_token().token, person, trusted=True)
    return see_other(survey.due_page(survey.require_visit()))


def _digits_in(text: str) -> Iterator[str]:
    """A text's digits, from a keyboard of any script, as 0 to 9."""
    for character in text:
        if character.isdecimal():
            yield str(unicodedata.decimal(character))

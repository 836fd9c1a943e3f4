"""The survey as a web application: its routes, and the checks on every request."""

import hmac
from functools import partial

from flask import Flask, abort, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.study.study import Study
from promptdial.workflows.collect.previews import with_preview
from promptdial.workflows.collect.serving import new_site, see_other
from promptdial.workflows.collect.survey.browser import (
    Browser,
    recognise_browser,
    send_cookie,
)
from promptdial.workflows.collect.survey.closing import about_page, done_page
from promptdial.workflows.collect.survey.navigation import Survey
from promptdial.workflows.collect.survey.rate_limit import RateLimit
from promptdial.workflows.collect.survey.task_page import live_preview, task_page
from promptdial.workflows.collect.survey.welcome import welcome_page
from promptdial.workflows.collect.survey.wording import full_consent

_TASK_PATH = "/task/<int:number>"
_FORM_METHODS = ("GET", "POST")
_STALE_FORM = (
    "This form has expired, or cookies are blocked. "
    "Allow cookies and open your survey link again."
)


def survey_site(study: Study) -> Flask:
    """The study's survey, ready to serve."""
    survey = _survey_of(study)
    # Someone who types without a break asks for at most 2.5 previews a second.
    browser_requests = RateLimit(burst=150, per_second=3)
    # Prolific sends hundreds of people in the minutes after a study is published.
    enrolments = RateLimit(burst=500, per_second=5)

    site = new_site(survey.settings.title)
    site.before_request(partial(_check_request, survey, browser_requests))
    site.after_request(send_cookie)

    welcome = partial(welcome_page, survey, enrolments)
    task = partial(task_page, survey)
    preview = partial(live_preview, survey)
    about = partial(about_page, survey)
    done = partial(done_page, survey)
    site.add_url_rule("/", "welcome", welcome, methods=_FORM_METHODS)
    site.add_url_rule(_TASK_PATH, "task", task, methods=_FORM_METHODS)
    site.add_url_rule(f"{_TASK_PATH}/preview", "preview", preview, methods=["POST"])
    site.add_url_rule("/about", "about", about, methods=_FORM_METHODS)
    site.add_url_rule("/done", "done", done)
    return site


def _survey_of(study: Study) -> Survey:
    study.require_tasks()
    tasks = {name: with_preview(study, task) for name, task in study.tasks.items()}
    settings = study.settings.survey
    study_consent = study.text_or_file(settings.consent)
    return Survey(
        settings=settings,
        tasks=tasks,
        store=study.store,
        consent=full_consent(study_consent, settings.contact),
    )


def _check_request(
    survey: Survey,
    browser_requests: RateLimit,
) -> ResponseReturnValue | None:
    """Turns away a browser that asks too often, and a form that is not the browser's.

    None lets the request in.
    """
    if request.endpoint == "static":
        return None
    browser = recognise_browser()
    if not browser.needs_cookie:
        browser_requests.count(browser.token)

    if request.method != "POST" or _form_belongs_to(browser):
        return None
    # Enrolling changes the token, so the consent form is stale for a participant who
    # goes back and sends it again.
    if request.endpoint == "welcome" and survey.find_visit():
        return see_other(_link_in_consent_form())
    abort(403, _STALE_FORM)


def _form_belongs_to(browser: Browser) -> bool:
    sent = request.form.get("csrf", "")
    return hmac.compare_digest(sent.encode(), browser.csrf.encode())


def _link_in_consent_form() -> str:
    """The address that the participant first came by, without any empty id."""
    return url_for(
        "welcome",
        PROLIFIC_PID=request.form.get("PROLIFIC_PID") or None,
        SESSION_ID=request.form.get("SESSION_ID") or None,
    )

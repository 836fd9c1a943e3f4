"""The survey as a web application: its routes, and the checks on every request."""

from functools import partial

from flask import Flask, Response, g, request
from flask.typing import ResponseReturnValue, RouteCallable
from werkzeug.exceptions import HTTPException

from promptdial.core.errors import PromptDialError
from promptdial.study.study import Study
from promptdial.web.serving import new_site
from promptdial.workflows.collect.survey import closing, leaving, presence, wording
from promptdial.workflows.collect.survey.browser import recognise_browser, send_cookie
from promptdial.workflows.collect.survey.direction import (
    direction_of_language,
    direction_of_text,
)
from promptdial.workflows.collect.survey.navigation import Survey
from promptdial.workflows.collect.survey.rate_limit import RateLimit
from promptdial.workflows.collect.survey.refusals import (
    Refusal,
    not_saved_page,
    refusal_page,
)
from promptdial.workflows.collect.survey.task_page import live_preview, task_page
from promptdial.workflows.collect.survey.welcome import (
    after_stale_consent,
    welcome_page,
)

_TASK_PATH = "/task/<int:number>"
_GET = ("GET",)
_POST = ("POST",)
_FORM = ("GET", "POST")
# Whoever opens these may not be the owner of the browser's visit.
_PAGES_FOR_ANYONE = ("welcome", "resume", "stopped")


def survey_site(study: Study) -> Flask:
    """The study's survey, ready to serve."""
    survey = _survey_of(study)
    # Someone who types without a break asks for at most 2.5 previews a second.
    browser_requests = RateLimit(burst=150, per_second=3)

    site = new_site(survey.texts("title"), "promptdial.workflows.collect")
    site.before_request(partial(_check_request, survey, browser_requests))
    site.after_request(send_cookie)
    site.after_request(_allow_own_referrer)
    site.register_error_handler(HTTPException, refusal_page)
    site.register_error_handler(PromptDialError, not_saved_page)
    _prepare_templates(site, survey)
    _add_routes(site, survey)
    return site


def _survey_of(study: Study) -> Survey:
    tasks = wording.tasks_of(study)
    texts = wording.texts_of(study, tasks)
    settings = study.settings.survey
    if not settings.contact:
        study.progress.note(
            "Set `survey: contact`, so that people know whom to ask to be withdrawn."
        )
    return Survey(
        settings=settings,
        tasks={task.name: wording.as_shown(task, texts) for task in tasks},
        store=study.store,
        texts=texts,
    )


def _prepare_templates(site: Flask, survey: Survey) -> None:
    sample = survey.texts("welcome.introduction")
    site.jinja_env.filters["direction"] = direction_of_text
    site.jinja_env.globals.update(
        t=survey.texts,
        settings=survey.settings,
        task_count=len(survey.tasks),
        page_direction=direction_of_language(survey.settings.language, sample),
        return_code=survey.store.participants.return_code,
    )


def _add_routes(site: Flask, survey: Survey) -> None:
    # Prolific sends hundreds of people in the minutes after a study is published.
    enrolments = RateLimit(burst=500, per_second=5)
    guesses = RateLimit(burst=100, per_second=1)

    def add(
        path: str, name: str, methods: tuple[str, ...], view: RouteCallable
    ) -> None:
        site.add_url_rule(path, name, view, methods=methods)

    add("/", "welcome", _FORM, partial(welcome_page, survey, enrolments))
    add(_TASK_PATH, "task", _FORM, partial(task_page, survey))
    add(f"{_TASK_PATH}/preview", "preview", _POST, partial(live_preview, survey))
    add("/about", "about", _FORM, partial(closing.about_page, survey))
    add("/about/draft", "choices", _POST, partial(closing.keep_choices, survey))
    add("/done", "done", _GET, partial(closing.done_page, survey))
    add("/stop", "stop", _FORM, partial(leaving.stop_page, survey))
    add("/stopped", "stopped", _GET, leaving.stopped_page)
    add("/continue", "resume", _FORM, partial(leaving.resume_page, survey, guesses))


def _check_request(
    survey: Survey,
    browser_requests: RateLimit,
) -> ResponseReturnValue | None:
    """Finds whose request it is, and turns away a hurried browser or a foreign form.

    None lets the request in. Pages name the person of `g.visit`, if that is set.
    """
    if request.endpoint == "static":
        return None
    browser = recognise_browser()
    visit = survey.find_visit()
    if visit and presence.may_have_left(visit):
        presence.end_visit(survey, visit)
        visit = None
    if request.endpoint not in _PAGES_FOR_ANYONE:
        g.visit = visit
    if not browser.needs_cookie:
        browser_requests.count(browser.token)

    if request.method == "POST" and not browser.sent_own_form():
        g.visit = None  # the form may be that of whoever used the browser before
        # Enrolling changes the token, so every consent form is stale after it.
        if visit and request.endpoint == "welcome":
            return after_stale_consent(survey, visit)
        raise Refusal(403, "error.old_page")
    if visit:
        survey.store.visits.note_request(visit)
    return None


def _allow_own_referrer(response: Response) -> Response:
    """By the referrer, a reload is told from a typed address. No other site gets it."""
    response.headers["Referrer-Policy"] = "same-origin"
    return response

"""The survey's first page, where a person consents and enrols, or comes to resume."""

import re
from dataclasses import dataclass

from flask import abort, render_template, request
from flask.typing import ResponseReturnValue

from promptdial.workflows.collect.serving import see_other
from promptdial.workflows.collect.survey import wording
from promptdial.workflows.collect.survey.browser import issue_new_token
from promptdial.workflows.collect.survey.navigation import Survey, render_form
from promptdial.workflows.collect.survey.rate_limit import RateLimit

_PROLIFIC_ID = re.compile(r"[\w-]{0,100}", re.ASCII)

_BROKEN_LINK = (
    "Your Prolific ID did not come through in this link. "
    "Open the study again from Prolific."
)
_WITHDRAWN = "You have withdrawn from this study, and your answers have been deleted."


@dataclass(frozen=True)
class _Link:
    """The ids that Prolific puts in a participant's link.

    They are empty for someone who came another way.
    """

    platform_id: str  # the person's, which is no secret
    submission: str  # that of their place in this study, which only they know


def welcome_page(survey: Survey, enrolments: RateLimit) -> ResponseReturnValue:
    """Sends a known participant to where they left off. Asks anyone else to consent."""
    link = _read_link(survey)
    participants = survey.store.participants
    linked_person = None
    if link.platform_id:
        linked_person = participants.person_of(link.platform_id)

    visit = survey.find_visit()
    # On a shared computer, the browser's visit may not be that of the link's owner.
    if visit and (not link.platform_id or linked_person == visit.person):
        return see_other(survey.due_page(visit))
    if linked_person:  # they consented in another browser
        return _enrol(survey, link, enrolments)

    turnout = participants.started_and_finished()
    if turnout.started >= survey.settings.most_participants:
        abort(403, "This study is full. Thank you for your interest.")

    if request.method != "POST":
        return _consent_form(survey, link)
    if request.form.get("decision") == "decline":
        return render_template(
            "message.html",
            heading="Thank you",
            message=wording.DECLINED,
        )
    if request.form.get("consent") and request.form.get("no_ai"):
        return _enrol(survey, link, enrolments)
    return _consent_form(survey, link, problem="To take part, please tick both boxes.")


def _read_link(survey: Survey) -> _Link:
    """The ids in the address or the form.

    A broken link, or that of someone who withdrew, ends the request.
    """
    platform_id = _sent_id("PROLIFIC_PID")
    if not _PROLIFIC_ID.fullmatch(platform_id):
        abort(400, _BROKEN_LINK)
    if platform_id and survey.store.contributions.has_withdrawn(platform_id):
        abort(410, _WITHDRAWN)

    submission = _sent_id("SESSION_ID")
    if not _PROLIFIC_ID.fullmatch(submission):
        submission = ""
    return _Link(platform_id=platform_id, submission=submission)


def _sent_id(field: str) -> str:
    return request.values.get(field, "").strip()


def _consent_form(
    survey: Survey,
    link: _Link,
    problem: str | None = None,
) -> ResponseReturnValue:
    return render_form(
        "survey/welcome.html",
        problem,
        link=link,
        task_count=len(survey.tasks),
        consent=survey.consent,
        declaration=wording.NO_AI,
    )


def _enrol(survey: Survey, link: _Link, enrolments: RateLimit) -> ResponseReturnValue:
    """Starts a visit in this browser, for a new participant or the link's owner."""
    enrolments.count()
    # Someone else could have planted the cookie that the browser came with.
    browser = issue_new_token()
    agreed_text = f"{survey.consent}\n\n{wording.NO_AI}"
    survey.store.participants.enrol(
        browser.token,
        agreed_text,
        link.platform_id,
        link.submission,
    )
    visit = survey.require_visit()
    return see_other(survey.due_page(visit))

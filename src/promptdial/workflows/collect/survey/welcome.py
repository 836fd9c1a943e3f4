"""The survey's first page, where a person consents and enrols, or comes to resume."""

import re
import secrets
from dataclasses import dataclass

from flask import make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.store.visits import Visit
from promptdial.web.serving import see_other
from promptdial.workflows.collect.survey.browser import (
    current_browser,
    issue_new_token,
    token_from,
)
from promptdial.workflows.collect.survey.navigation import Survey, render_form
from promptdial.workflows.collect.survey.presence import end_visit
from promptdial.workflows.collect.survey.rate_limit import RateLimit
from promptdial.workflows.collect.survey.refusals import Refusal

_PROLIFIC_ID = re.compile(r"[\w-]{0,100}", re.ASCII)
_TICKET_BYTES = 16
# Dropouts take no place in the study, so this is what bounds the store's size.
_MOST_UNFINISHED = 20_000


@dataclass(frozen=True)
class _Link:
    """The ids that Prolific puts in a participant's link.

    They are empty for someone who came another way.
    """

    platform_id: str  # the person's, which is no secret
    submission: str  # that of their place in this study, which only they know


def welcome_page(survey: Survey, enrolments: RateLimit) -> ResponseReturnValue:
    """Sends a known participant to where they left off. Asks anyone else to consent."""
    platform_id = _sent_id("PROLIFIC_PID")
    linked_person = survey.store.participants.person_of(platform_id)
    visit = survey.find_visit()
    if visit:
        # Anyone may open the plain address, unless the device is one person's own.
        is_theirs = linked_person == visit.person if platform_id else visit.remembered
        if is_theirs:
            return see_other(survey.due_page(visit))
        end_visit(survey, visit)

    link = _read_link(survey)
    if linked_person:  # they consented in another browser
        return _enrol(survey, link, enrolments)
    if request.form.get("decision") == "decline":
        return render_template("survey/declined.html")
    if _is_full(survey):
        raise Refusal(403, "error.full")

    if request.method != "POST":
        return _first_consent_form(survey, link)
    if request.form.get("consent") and request.form.get("no_ai"):
        return _enrol(survey, link, enrolments)
    return _consent_form(survey, link, unticked=True)


def after_stale_consent(survey: Survey, visit: Visit) -> ResponseReturnValue:
    """Answers a consent form that was opened before the browser's visit began.

    If it is the one that began the visit, its sender tapped twice or went back. Any
    other starts afresh, from the address that it came by.
    """
    if current_browser().token == _token_of_form(survey) and not visit.finished:
        if request.form.get("decision") == "decline":
            return see_other(url_for("stop"))
        return see_other(survey.due_page(visit))

    platform_id = _sent_id("PROLIFIC_PID")
    if not platform_id:
        end_visit(survey, visit)
    address = url_for(
        "welcome",
        PROLIFIC_PID=platform_id or None,
        SESSION_ID=_sent_id("SESSION_ID") or None,
    )
    return see_other(address)


def _read_link(survey: Survey) -> _Link:
    """The ids in the address or the form.

    A broken link, or that of someone who withdrew, ends the request.
    """
    platform_id = _sent_id("PROLIFIC_PID")
    if not _PROLIFIC_ID.fullmatch(platform_id):
        raise Refusal(400, "error.broken_link")
    if platform_id and survey.store.contributions.has_withdrawn(platform_id):
        raise Refusal(410, "error.withdrawn")

    submission = _sent_id("SESSION_ID")
    if not _PROLIFIC_ID.fullmatch(submission):
        submission = ""
    return _Link(platform_id=platform_id, submission=submission)


def _sent_id(field: str) -> str:
    return request.values.get(field, "").strip()


def _is_full(survey: Survey) -> bool:
    participants = survey.store.participants
    if participants.places_taken() >= survey.settings.most_participants:
        return True
    if participants.started_and_finished().unfinished >= _MOST_UNFINISHED:
        participants.forget_empty_dropouts()
    return participants.started_and_finished().unfinished >= _MOST_UNFINISHED


def _first_consent_form(survey: Survey, link: _Link) -> ResponseReturnValue:
    response = make_response(_consent_form(survey, link, unticked=False))
    # A request for this page ends the browser's visit, so Back must not make one. With
    # this header Back shows the copy, while a link or a typed address asks again.
    response.headers["Cache-Control"] = "private, no-cache"
    return response


def _consent_form(survey: Survey, link: _Link, unticked: bool) -> ResponseReturnValue:
    return render_form(
        "survey/welcome.html",
        unticked,
        link=link,
        ticket=request.form.get("ticket") or secrets.token_urlsafe(_TICKET_BYTES),
        consent=_consent_paragraphs(survey),
    )


def _consent_paragraphs(survey: Survey) -> list[str]:
    texts = survey.texts
    return [*texts("consent.text").split("\n\n"), texts("consent.recorded")]


def _agreed_text(survey: Survey) -> str:
    """All that someone who ticks both boxes has agreed to, as they saw it."""
    texts = survey.texts
    paragraphs = _consent_paragraphs(survey)
    if survey.settings.contact:
        paragraphs.append(f"{texts('page.contact')} {survey.settings.contact}")
    paragraphs += [texts("consent.adult"), texts("consent.no_ai")]
    return "\n\n".join(paragraphs)


def _token_of_form(survey: Survey) -> str:
    """The token that a consent form earns, however often and however fast it is sent.

    Someone who planted the browser's cookie cannot work it out: they lack the ticket.
    """
    form = f"{request.form.get('csrf')} {request.form.get('ticket')}"
    return token_from(survey.store.contributions.disguise(form, "visit"))


def _enrol(survey: Survey, link: _Link, enrolments: RateLimit) -> ResponseReturnValue:
    """Starts a visit in this browser, for a new participant or the link's owner."""
    enrolments.count()
    token = _token_of_form(survey) if request.method == "POST" else None
    browser = issue_new_token(token)
    survey.store.participants.enrol(
        browser.token,
        _agreed_text(survey),
        link.platform_id,
        link.submission,
    )
    visit = survey.require_visit()
    return see_other(survey.due_page(visit))

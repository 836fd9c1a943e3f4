"""Deciding whether the person at a browser is still the one who consented in it.

A cookie alone cannot say, as many people share a computer. When in doubt the visit
ends: its owner comes back with their code or their Prolific link.
"""

from flask import request

from promptdial.store.visits import Visit
from promptdial.workflows.collect.survey.browser import issue_new_token
from promptdial.workflows.collect.survey.navigation import Survey

_MOST_IDLE_SECONDS = 60 * 60
_SECONDS_OF_A_DOUBLE_TAP = 20
_OPEN_PAGE_COOKIE = "promptdial_open"  # survey.js keeps it while a page is on screen


def end_visit(survey: Survey, visit: Visit) -> None:
    """Has the browser forget its participant. Their answers stay."""
    survey.store.visits.end(visit.id)
    issue_new_token()


def may_have_left(visit: Visit) -> bool:
    """Whether a request for one of a participant's pages may be someone else's."""
    # Whoever could reopen a Prolific participant's page could reopen their link too.
    if visit.remembered or visit.from_platform:
        return False
    if request.method == "POST":  # it comes from a page that is still on screen
        return False
    if visit.idle_seconds > _MOST_IDLE_SECONDS:
        return True
    return _address_was_typed() and _OPEN_PAGE_COOKIE not in request.cookies


def is_newcomer(survey: Survey, visit: Visit) -> bool:
    """Whether a request for the plain first page is from someone other than its owner.

    It is, unless the device is theirs alone, or they have only just consented and the
    link that they came by is being followed again.
    """
    if visit.remembered:
        return False
    if visit.seconds_since_consent > _SECONDS_OF_A_DOUBLE_TAP or _address_was_typed():
        return True
    store = survey.store
    return bool(store.participants.written(visit)) or store.drafts.any_of(visit.person)


def _address_was_typed() -> bool:
    """Or picked from the history. A reload, Back and Forward all keep the referrer."""
    return request.headers.get("Sec-Fetch-Site") == "none" and not request.referrer

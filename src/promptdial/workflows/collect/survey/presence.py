"""Deciding whether the person at a browser is still the one who consented in it.

A cookie alone cannot say, as many people share a computer. When in doubt the visit
ends: its owner comes back with their code or their Prolific link.
"""

from flask import request

from promptdial.store.visits import Visit
from promptdial.workflows.collect.survey.browser import issue_new_token
from promptdial.workflows.collect.survey.navigation import Survey

_MOST_IDLE_SECONDS = 60 * 60
# survey.js sets both. The first lasts while a page is on screen, and the second names
# the visit whose page the browser has shown.
_OPEN_PAGE_COOKIE = "promptdial_open"
_SHOWN_VISIT_COOKIE = "promptdial_shown"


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
    return _came_from_outside(visit) and _OPEN_PAGE_COOKIE not in request.cookies


def _came_from_outside(visit: Visit) -> bool:
    """Whether the address was typed, picked from the history, or linked from elsewhere.

    A reload, Back and Forward all keep the referrer.
    """
    sender = request.headers.get("Sec-Fetch-Site")
    if sender in ("cross-site", "same-site"):
        return True
    if request.referrer:
        return False
    if sender:
        return sender == "none"
    # Browsers name no sender over plain HTTP. Nor do programs, which run no script.
    return request.cookies.get(_SHOWN_VISIT_COOKIE) == visit.short_id

"""What the task pages and the page of questions share: drafts, and the side buttons."""

import re
import time

from flask import request, url_for

from promptdial.store.drafts import Draft
from promptdial.store.visits import Visit
from promptdial.workflows.collect.survey.navigation import Survey

_MOST_SECONDS_ON_PAGE = 3600.0  # beyond this, the tab was left open
_WHOLE_NUMBER = re.compile(r"[0-9]{1,12}")


def sent_draft(text: str) -> Draft:
    """The state of the form that was sent, by its hidden fields."""
    seconds = max(0.0, time.time() - _sent_number("shown"))
    return Draft(
        text=text,
        revision=_sent_number("revision"),
        pasted=_sent_number("pasted"),
        seconds=min(seconds, _MOST_SECONDS_ON_PAGE),
    )


def hidden_fields(draft: Draft) -> dict[str, object]:
    """The fields with which a page carries on from a draft.

    It claims to have been shown earlier, so that the time before a reload or an error
    counts too.
    """
    return {
        "shown": round(time.time() - draft.seconds),
        "pasted": draft.pasted,
        "revision": draft.revision,
    }


def side_exit(survey: Survey, visit: Visit, previous_page: str) -> str | None:
    """Acts on a button that needs no valid answer, and says where it leads.

    None means that no such button was pressed.
    """
    action = request.form.get("action")
    if action == "back":
        return previous_page
    if action == "stop":
        return url_for("stop")
    if action == "remember":
        survey.store.visits.remember(visit)
        return request.path
    return None


def _sent_number(field: str) -> int:
    """A whole number from the form.

    Anything else counts as 0, since a hidden field is no reason to lose an answer.
    """
    text = request.form.get(field, "")
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    return 0

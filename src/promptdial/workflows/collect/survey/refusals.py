"""The survey's error pages, in its own words."""

from flask import current_app, render_template
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from promptdial.core.errors import PromptDialError

_TEXT_BY_STATUS = {
    404: "error.not_found",
    405: "error.not_found",
    413: "error.too_large",
    429: "error.too_fast",
}


class Refusal(HTTPException):
    """Ends a request with a status, and a page that shows the text with this key."""

    def __init__(self, status: int, text_key: str) -> None:
        super().__init__()
        self.code = status
        self.text_key = text_key


def refusal_page(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    if isinstance(error, Refusal):
        text_key = error.text_key
    else:
        text_key = _TEXT_BY_STATUS.get(status, "error.other")
    return render_template("survey/error.html", message=text_key), status


def not_saved_page(error: PromptDialError) -> ResponseReturnValue:
    """The cause, such as a full disk, goes only to whoever runs the server."""
    current_app.logger.error("%s", error)
    return refusal_page(Refusal(503, "error.other"))

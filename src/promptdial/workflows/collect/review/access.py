"""Letting only the reviewer's own browser into the review page."""

import hmac

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

_COOKIE = "promptdial_review"


def require_token(token: str) -> ResponseReturnValue | None:
    """Refuses a request without the token. None lets the request in.

    A token in the address is moved into a cookie.
    """
    token_in_address = request.args.get("token", "")
    if request.method == "GET" and _is_same(token_in_address, token):
        response = redirect(url_for("show"))
        response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax")
        return response

    # A form must hold the token itself, because a page on another port could have the
    # browser send the cookie.
    if request.method == "POST":
        sent = request.form.get("csrf", "")
    else:
        sent = request.cookies.get(_COOKIE, "")
    if request.endpoint != "static" and not _is_same(sent, token):
        abort(403, "Open the address that `promptdial review` printed, with its token.")
    return None


def _is_same(sent: str, token: str) -> bool:
    return hmac.compare_digest(sent.encode(), token.encode())

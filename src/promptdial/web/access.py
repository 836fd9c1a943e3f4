"""Letting only the browser of whoever ran a command into its page."""

import hmac
import secrets
from urllib.parse import urlencode

from flask import abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

LOOPBACK = "127.0.0.1"

_TOKEN_BYTES = 24


def new_token() -> str:
    return secrets.token_urlsafe(_TOKEN_BYTES)


def require_token(token: str, command: str, cookie: str) -> ResponseReturnValue | None:
    """Refuses a request without the token. None lets the request in.

    A token in the address is moved into the cookie of that name.
    """
    token_in_address = request.args.get("token", "")
    if request.method == "GET" and _is_same(token_in_address, token):
        response = redirect(_address_without_token())
        response.set_cookie(cookie, token, httponly=True, samesite="Lax")
        return response

    # A form must hold the token itself, because a page on another port could have the
    # browser send the cookie.
    if request.method == "POST":
        sent = request.form.get("csrf", "")
    else:
        sent = request.cookies.get(cookie, "")
    if request.endpoint != "static" and not _is_same(sent, token):
        printed = f"the address that `promptdial {command}` printed"
        abort(403, f"Open {printed}, with its token.")
    return None


def _address_without_token() -> str:
    if request.endpoint is None:  # there is no such page
        return "/"
    path = url_for(request.endpoint, **request.view_args or {})
    query = [pair for pair in request.args.items(multi=True) if pair[0] != "token"]
    return f"{path}?{urlencode(query)}" if query else path


def _is_same(sent: str, token: str) -> bool:
    return hmac.compare_digest(sent.encode(), token.encode())

"""Recognising a browser from request to request, by a random token in a cookie."""

import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass

from flask import Response, g, request

_COOKIE = "promptdial_visit"
_COOKIE_SECONDS = 30 * 24 * 60 * 60
_TOKEN_BYTES = 32
_TOKEN_CHARACTERS = 43  # that many bytes, in URL-safe base 64
_TOKEN = re.compile(rf"[\w-]{{{_TOKEN_CHARACTERS}}}", re.ASCII)


@dataclass(frozen=True)
class Browser:
    """The browser that sent a request. Templates have it as `g.browser`."""

    token: str
    needs_cookie: bool  # the token was made for this request

    @property
    def csrf(self) -> str:
        """What the browser's forms must send back, to show that they are not forged.

        It is derived from the token, so it outlives a restart of the server.
        """
        seed = f"csrf {self.token}".encode()
        return hashlib.sha256(seed).hexdigest()

    def sent_own_form(self) -> bool:
        sent = request.form.get("csrf", "")
        return hmac.compare_digest(sent.encode(), self.csrf.encode())


def recognise_browser() -> Browser:
    """Reads the request's cookie. A browser without a valid one gets a new token."""
    token = request.cookies.get(_COOKIE, "")
    if not _TOKEN.fullmatch(token):
        return issue_new_token()
    g.browser = Browser(token=token, needs_cookie=False)
    return current_browser()


def token_from(secret_hash: str) -> str:
    """A token that is the same whenever it is made from the same hash."""
    return secret_hash[:_TOKEN_CHARACTERS]


def issue_new_token(token: str | None = None) -> Browser:
    """Treats the browser as a new one from here on, whatever cookie it sent."""
    token = token or secrets.token_urlsafe(_TOKEN_BYTES)
    g.browser = Browser(token=token, needs_cookie=True)
    return current_browser()


def current_browser() -> Browser:
    return g.browser


def send_cookie(response: Response) -> Response:
    """Gives the browser its token, if that was made for this request."""
    browser = g.get("browser")  # unset for a static file
    if browser and browser.needs_cookie:
        response.set_cookie(
            _COOKIE,
            browser.token,
            max_age=_COOKIE_SECONDS,
            secure=request.is_secure,
            httponly=True,
            samesite="Lax",
        )
    return response

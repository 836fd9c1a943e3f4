"""The review page: one prompt at a time, blind to its writer's group and to its score."""

import hmac
from collections.abc import Callable
from typing import NamedTuple

import flask
from flask import abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.core.records import Prompt
from promptdial.store import Store
from promptdial.store.decisions import Review
from promptdial.workflows.collect.serving import new_site

REASONS = ("does not ask for the task", "misuses the placeholder", "written by an AI", "gives the answer away")
_COOKIE = "promptdial_review"


class Card(NamedTuple):
    id: str
    prompt: Prompt
    ask: str
    filled: str
    flags: list[str]
    runnable: bool


def review_site(
    cards: list[Card], response_to: Callable[[Card], str], store: Store, reviewer: str, token: str
) -> flask.Flask:
    site, by_id = new_site("Review"), {card.id: card for card in cards}

    def is_token(given: str) -> bool:
        return hmac.compare_digest(given.encode(), token.encode())

    @site.before_request
    def admit() -> ResponseReturnValue | None:
        if request.method == "GET" and is_token(request.args.get("token", "")):
            response = redirect(url_for("show"))
            response.set_cookie(_COOKIE, token, httponly=True, samesite="Lax")
            return response
        given = request.form.get("csrf", "") if request.method == "POST" else request.cookies.get(_COOKIE, "")
        if request.endpoint != "static" and not is_token(given):
            abort(403, "Open the address that `promptdial review` printed, with its token.")
        return None

    @site.get("/")
    def show() -> str:
        reviews = store.decisions.reviews()
        left = [card for card in cards if all(one.reviewer != reviewer for one in reviews.get(card.prompt.id, []))]
        card = by_id.get(request.args.get("card", "")) or next(iter(left), None)
        values = {"done": len(cards) - len(left), "total": len(cards), "csrf": token, "reasons": REASONS}
        return render_template("review.html", card=card, response=card and response_to(card), **values)

    @site.post("/decide")
    def decide() -> ResponseReturnValue:
        action, card = request.form.get("action", ""), by_id.get(request.form.get("card", ""))
        if action == "undo":
            undone = store.decisions.undo(reviewer)
            return redirect(url_for("show", card=next((one.id for one in cards if one.prompt.id == undone), None)), 303)
        if card is None or action not in ("accept", "reject", *REASONS):
            abort(400, "That prompt is no longer up for review. Reload the page.")
        reason = ": ".join(filter(None, [action * (action in REASONS), request.form.get("reason", "").strip()[:500]]))
        if not store.contributions.has_withdrawn(card.prompt.person):
            store.decisions.review(card.prompt, Review(reviewer, action == "accept", reason))
        return redirect(url_for("show"), 303)

    return site

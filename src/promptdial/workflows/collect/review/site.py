"""The review page, which shows a prompt at a time and records each decision."""

import hmac
from functools import partial

from flask import Flask, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.store.decisions import Review
from promptdial.study.study import Study
from promptdial.workflows.collect.review.cards import Card, review_cards
from promptdial.workflows.collect.review.samples import Samples
from promptdial.workflows.collect.serving import new_site, see_other

_COOKIE = "promptdial_review"
_LONGEST_REASON = 500  # characters
# Each has a button that rejects the prompt for that reason.
_COMMON_REASONS = (
    "does not ask for the task",
    "misuses the placeholder",
    "written by an AI",
    "gives the answer away",
)
_DECIDING_ACTIONS = ("accept", "reject", *_COMMON_REASONS)


def review_site(study: Study, samples: Samples, reviewer: str, token: str) -> Flask:
    """The review page, ready to serve.

    Only a browser that has opened it with `?token=` and the token is let in.
    """
    pages = _ReviewPages(study, samples, reviewer, token)
    site = new_site("Review")
    site.before_request(partial(_require_token, token))
    site.add_url_rule("/", "show", pages.show)
    site.add_url_rule("/decide", "decide", pages.decide, methods=["POST"])
    return site


class _ReviewPages:
    """A reviewer's way through the cards. Which are done is kept only in the store."""

    def __init__(
        self,
        study: Study,
        samples: Samples,
        reviewer: str,
        token: str,
    ) -> None:
        self._cards = {card.id: card for card in review_cards(study)}
        self._store = study.store
        self._samples = samples
        self._reviewer = reviewer
        self._token = token

    def show(self) -> str:
        """Shows the card that the address names, or else the first that is waiting."""
        waiting = self._waiting_cards()
        card_id = request.args.get("card", "")
        card = self._cards.get(card_id)
        if card is None and waiting:
            card = waiting[0]

        sample = None
        if card is not None:
            sample = self._samples.response_to(card)
        total = len(self._cards)
        return render_template(
            "review.html",
            card=card,
            sample=sample,
            reviewed=total - len(waiting),
            total=total,
            common_reasons=_COMMON_REASONS,
            longest_reason=_LONGEST_REASON,
            csrf=self._token,
        )

    def decide(self) -> ResponseReturnValue:
        """Records what the pressed button means, and goes on to the next card."""
        action = request.form.get("action", "")
        if action == "undo":
            return self._undo()

        card_id = request.form.get("card", "")
        card = self._cards.get(card_id)
        if card is None or action not in _DECIDING_ACTIONS:
            abort(400, "That prompt is no longer up for review. Reload the page.")

        # The writer may have withdrawn since the review began, and then nothing may be
        # stored about them.
        if not self._store.contributions.has_withdrawn(card.prompt.person):
            typed_reason = request.form.get("reason", "")
            review = Review(
                reviewer=self._reviewer,
                accepted=action == "accept",
                reason=_full_reason(action, typed_reason),
            )
            self._store.decisions.review(card.prompt, review)
        return see_other(url_for("show"))

    def _undo(self) -> ResponseReturnValue:
        """Takes back the reviewer's latest decision, and goes to its card."""
        prompt_id = self._store.decisions.undo(self._reviewer)
        for card in self._cards.values():
            if card.prompt.id == prompt_id:
                return see_other(url_for("show", card=card.id))
        return see_other(url_for("show"))

    def _waiting_cards(self) -> list[Card]:
        """The cards that this reviewer has yet to decide."""
        reviews_by_prompt = self._store.decisions.reviews()
        waiting = []
        for card in self._cards.values():
            reviews = reviews_by_prompt.get(card.prompt.id, [])
            reviewers = {review.reviewer for review in reviews}
            if self._reviewer not in reviewers:
                waiting.append(card)
        return waiting


def _full_reason(action: str, typed_reason: str) -> str:
    """The pressed button's reason, if it has one, and then what the reviewer typed."""
    parts = []
    if action in _COMMON_REASONS:
        parts.append(action)
    typed_reason = typed_reason.strip()
    if typed_reason:
        parts.append(typed_reason[:_LONGEST_REASON])
    return ": ".join(parts)


def _require_token(token: str) -> ResponseReturnValue | None:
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

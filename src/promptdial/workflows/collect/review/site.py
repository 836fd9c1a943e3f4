"""The review page, which shows a prompt at a time and records each decision."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from flask import Flask, abort, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.core.errors import shorten
from promptdial.store.decisions import Review
from promptdial.study.study import Study
from promptdial.web.access import require_token
from promptdial.web.serving import new_site, see_other
from promptdial.workflows.collect.review.cards import Card, review_cards
from promptdial.workflows.collect.review.page_samples import PageSamples, page_samples
from promptdial.workflows.collect.review.queue import KINDS, STATES, Filter, Queue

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
# A program that reads the page runs no script, so it cannot fetch the sample later.
_SECONDS_A_PROGRAM_WAITS = 5

# The kinds of notice, which are also classes in review.css.
_DONE = "done"
_REFUSED = "refused"


@contextmanager
def review_site(
    study: Study,
    reviewer: str,
    token: str,
    with_samples: bool,
) -> Iterator[Flask]:
    """The review page, ready to serve.

    Only a browser that has opened it with `?token=` and the token is let in.
    """
    cards = review_cards(study)
    with page_samples(study, cards, with_samples) as samples:
        pages = _ReviewPages(study, cards, samples, reviewer, token)
        site = new_site("Review", "promptdial.workflows.collect")
        # A notice is carried to the next page in a signed cookie.
        site.secret_key = token
        site.config["SESSION_COOKIE_NAME"] = "promptdial_review_notice"
        site.config["SESSION_COOKIE_SAMESITE"] = "Lax"
        site.before_request(partial(require_token, token, "review", _COOKIE))
        site.add_url_rule("/", "show", pages.show)
        site.add_url_rule("/decide", "decide", pages.decide, methods=["POST"])
        site.add_url_rule("/sample/<card_id>", "sample", pages.sample)
        yield site


class _ReviewPages:
    """A reviewer's way through the cards.

    Which are done is kept only in the store, and the filter only in the address.
    """

    def __init__(
        self,
        study: Study,
        cards: list[Card],
        samples: PageSamples,
        reviewer: str,
        token: str,
    ) -> None:
        self._cards = cards
        self._places = {card.id: place for place, card in enumerate(cards)}
        self._task_choices = [(name, name) for name in study.tasks]
        self._store = study.store
        self._samples = samples
        self._reviewer = reviewer
        self._token = token

    def show(self) -> str:
        """Shows the card that the address names, or else the next that matches."""
        queue = self._queue()
        wanted = Filter.from_query(request.args)
        matching = queue.matching(wanted)
        card = queue.cards.get(request.args.get("card", ""))
        if card is None:
            card = self._next_among(matching, after=request.args.get("after", ""))

        sample = None
        if card is not None:
            is_browser = "text/html" in request.accept_mimetypes.values()
            seconds_to_wait = 0 if is_browser else _SECONDS_A_PROGRAM_WAITS
            self._samples.forget_failure(card)
            sample = self._samples.to_show(card, seconds_to_wait)
        return render_template(
            "review.html",
            card=card,
            sample=sample,
            queue=queue,
            wanted=wanted,
            matching=len(matching),
            task_choices=self._task_choices,
            kinds=KINDS,
            states=STATES,
            in_words=_in_words,
            common_reasons=_COMMON_REASONS,
            longest_reason=_LONGEST_REASON,
            csrf=self._token,
        )

    def sample(self, card_id: str) -> ResponseReturnValue:
        """What an open page keeps asking: its card's sample, or where to go instead."""
        card = self._card(card_id)
        if self._store.contributions.has_withdrawn(card.prompt.person):
            flash("The writer of that prompt withdrew, so it is gone.", _REFUSED)
            return {"next": _address(after=card.id)}
        return self._samples.to_show(card)._asdict()

    def decide(self) -> ResponseReturnValue:
        """Does what the pressed button means, and sends the browser on."""
        action = request.form.get("action", "")
        if action == "undo":
            address = self._undo()
        elif action == "skip":
            address = self._skip()
        elif action in _DECIDING_ACTIONS:
            address = self._record(action)
        else:
            abort(400, "That is no decision. Reload the page.")

        if request.accept_mimetypes.best == "application/json":  # from review.js
            return {"next": address}
        return see_other(address)

    # These three return the address to go to. Each notice is made only once its change
    # is committed.

    def _record(self, action: str) -> str:
        card = self._card(request.form.get("card", ""))
        review = Review(
            reviewer=self._reviewer,
            accepted=action == "accept",
            reason=_full_reason(action, request.form.get("reason", "")),
        )
        with self._store.database.transaction():
            queue = self._queue()
            if card.id not in queue.cards:
                flash("Not saved: the writer of that prompt withdrew.", _REFUSED)
                return _address(after=card.id)
            if _is_stale("version", queue.version(card)):
                standing = _in_words(queue.decisions.get(card.id))
                flash(
                    "Not saved: this page was out of date. "
                    f"The prompt stays {standing}.",
                    _REFUSED,
                )
                return _address(card=card.id)
            self._store.decisions.review(card.prompt, review)
        flash(f"Saved: the last prompt is {_in_words(review)}.", _DONE)
        return _address(after=card.id)

    def _undo(self) -> str:
        """Takes back the reviewer's latest decision, and goes to its card."""
        shown_card = request.form.get("card", "")
        with self._store.database.transaction():
            queue = self._queue()
            card = queue.latest_decided
            if card is None:
                flash("There is nothing to undo.", _REFUSED)
                return _address(card=shown_card)
            if _is_stale("latest", queue.version(card)):
                flash("Nothing was undone: this page was out of date.", _REFUSED)
                return _address(card=shown_card)
            self._store.decisions.undo(card.prompt, self._reviewer)
        undone = _in_words(queue.decisions[card.id])
        flash(f"Undone: this prompt was {undone}, and is undecided again.", _DONE)
        return _address(card=card.id)

    def _skip(self) -> str:
        card = self._card(request.form.get("card", ""))
        matching = self._queue().matching(Filter.from_query(request.args))
        if matching == [card]:
            flash("There is no other prompt to skip to.", _REFUSED)
        else:
            flash("Skipped. It comes back after the others.", _DONE)
        return _address(after=card.id)

    def _queue(self) -> Queue:
        return Queue.read(self._store, self._cards, self._reviewer)

    def _card(self, card_id: str) -> Card:
        if card_id not in self._places:
            abort(400, "That prompt is no longer up for review. Reload the page.")
        return self._cards[self._places[card_id]]

    def _next_among(self, matching: list[Card], after: str) -> Card | None:
        """The first that follows the card `after`, going round at the end."""
        passed = self._places.get(after, -1)
        following = [card for card in matching if self._places[card.id] > passed]
        return next(iter(following or matching), None)


def _address(card: str | None = None, after: str | None = None) -> str:
    """The address of a card, or of the one after it, under this request's filter."""
    query: dict[str, Any] = Filter.from_query(request.args).as_query()
    return url_for("show", card=card, after=after, **query)


def _is_stale(field: str, version: str) -> bool:
    """Whether the form was made from another version. A program need not send one."""
    return request.form.get(field, version) != version


def _in_words(review: Review | None) -> str:
    if review is None:
        return "undecided"
    decision = "accepted" if review.accepted else "rejected"
    if review.reason:
        return f"{decision} ({shorten(review.reason)})"
    return decision


def _full_reason(action: str, typed_reason: str) -> str:
    """The pressed button's reason, if it has one, and then what the reviewer typed."""
    parts = []
    if action in _COMMON_REASONS:
        parts.append(action)
    typed_reason = typed_reason.strip()
    if typed_reason:
        parts.append(typed_reason[:_LONGEST_REASON])
    return ": ".join(parts)

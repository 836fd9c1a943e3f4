"""The review page's samples, which are asked for while the reviewer reads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from promptdial.core.errors import counted
from promptdial.study.study import Study
from promptdial.workflows.collect.review.cards import Card
from promptdial.workflows.collect.review.sample_process import SampleProcess
from promptdial.workflows.collect.review.samples import (
    NOT_ASKED,
    Sample,
    sample_model_name,
)

_COMING = Sample("(Asking the model. You need not wait for it.)", is_final=False)


class PageSamples:
    """No samples, for a review that asks no model."""

    def to_show(self, card: Card, seconds_to_wait: float = 0) -> Sample:
        """The card's sample, or else a note on why it is not here."""
        return NOT_ASKED

    def forget_failure(self, card: Card) -> None:
        """Has the card's sample asked for again, if it failed."""


@contextmanager
def page_samples(
    study: Study,
    cards: list[Card],
    enabled: bool,
) -> Iterator[PageSamples]:
    """The samples for these cards. If they may cost money, the user is asked first."""
    name = sample_model_name(study)
    if not enabled or name is None or not _may_ask(study, name, cards):
        yield PageSamples()
        return

    samples = _AskedSamples(study, name)
    try:
        samples.wait_until_started()
        yield samples
    finally:
        samples.close()


def _may_ask(study: Study, name: str, cards: list[Card]) -> bool:
    spec = study.settings.models[name]
    if spec.batched:
        study.progress.note(
            f"The page shows no samples, as '{name}' answers in batches, hours later."
        )
        return False
    if not spec.billed:
        return True
    calls = counted(sum(not card.held for card in cards), "call")
    return study.progress.confirm(
        f"Ask '{name}' for a sample of each prompt that you open (at most {calls})?"
    )


class _AskedSamples(PageSamples):
    """Asks for one sample at a time, and always for the card that was wanted last.

    So a quick reviewer pays for, and waits behind, no cards that they have passed.
    """

    def __init__(self, study: Study, model_name: str) -> None:
        self._store = study.store
        self._recalls_heeded = self._store.recalls()
        self._process = SampleProcess(study, model_name)

        self._changed = threading.Condition()  # guards the next three
        self._samples: dict[str, Sample] = {}  # by the id of the card
        self._wanted: Card | None = None
        self._is_closed = False
        self._thread = threading.Thread(target=self._ask_for_wanted, daemon=True)
        self._thread.start()

    def wait_until_started(self) -> None:
        self._process.wait_until_started()

    def to_show(self, card: Card, seconds_to_wait: float = 0) -> Sample:
        if card.held:
            return NOT_ASKED
        with self._changed:
            if not self._samples.get(card.id, _COMING).is_final:
                self._wanted = card
                self._changed.notify_all()
            self._changed.wait_for(lambda: card.id in self._samples, seconds_to_wait)
            return self._samples.get(card.id, _COMING)

    def forget_failure(self, card: Card) -> None:
        with self._changed:
            if self._samples.get(card.id, _COMING).has_failed:
                del self._samples[card.id]

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()
        self._thread.join()
        self._process.end()

    def _ask_for_wanted(self) -> None:
        while card := self._next_wanted():
            sample = self._process.sample(card, self._must_let_go)
            with self._changed:
                self._samples[card.id] = sample
                if self._wanted == card:  # the page asked again meanwhile
                    self._wanted = None
                self._changed.notify_all()

    def _next_wanted(self) -> Card | None:
        """Waits until a card is wanted. It is None once the review has ended."""
        with self._changed:
            self._changed.wait_for(lambda: self._wanted or self._is_closed)
            card, self._wanted = self._wanted, None
            return None if self._is_closed else card

    def _must_let_go(self) -> bool:
        """Whether the review has ended, or another command has recalled the lock."""
        recalls = self._store.recalls()
        is_recalled = recalls != self._recalls_heeded
        self._recalls_heeded = recalls
        return is_recalled or self._is_closed

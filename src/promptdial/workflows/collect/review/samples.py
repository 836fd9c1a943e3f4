"""Sample responses, which show a reviewer how a model takes a prompt."""

import threading
from collections.abc import Sequence

from promptdial.core.errors import PromptDialError
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.study.study import Study
from promptdial.workflows.collect.review.cards import Card

_SAMPLE_TOKENS = 120
_NOT_ASKED = "(No sample: it is held, or no model is in use.)"


class Samples:
    """The responses of the study's first model to filled prompts. Each is asked for when it is first needed.

    Unless it is `enabled`, no model is asked. A card without a response gets a note that says why.
    """

    def __init__(self, study: Study, enabled: bool) -> None:
        self._study = study
        self._model: ConfiguredModel | None = None
        if enabled and study.settings.models:
            first_name = next(iter(study.settings.models))
            self._model = study.models.under_test(first_name, probe=False)
        self._dispatcher = Dispatcher(study.store, study.progress, study.settings.budget)
        self._lock = threading.Lock()  # the review page is served on several threads

    def response_to(self, card: Card) -> str:
        return self.responses_to([card])[card.id]

    def responses_to(self, cards: Sequence[Card]) -> dict[str, str]:
        """The response to each card, by its id. A model that fails does not stop the review."""
        responses = {card.id: _NOT_ASKED for card in cards}
        if self._model is None:
            return responses

        sendable = [card for card in cards if self._may_send(card)]
        settings = self._model.generation(_SAMPLE_TOKENS)
        requests = [
            self._model.request(settings, card.filled, person=card.prompt.person, task=card.prompt.task)
            for card in sendable
        ]
        try:
            with self._lock:
                answers = self._dispatcher.answers(self._model, requests)
        except PromptDialError as error:
            return {card.id: f"(No sample: {error})" for card in cards}

        for card, answer in zip(sendable, answers):
            responses[card.id] = answer.text
        return responses

    def _may_send(self, card: Card) -> bool:
        """False for a prompt that is held, and for one whose writer has withdrawn since the review began."""
        if self._study.roster.checked[card.prompt].problem:
            return False
        return not self._study.store.contributions.has_withdrawn(card.prompt.person)

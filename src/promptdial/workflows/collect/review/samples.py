"""Sample responses, which show a reviewer how a model takes a prompt."""

from collections.abc import Sequence
from typing import NamedTuple

from promptdial.core.calls import Request
from promptdial.core.errors import PromptDialError
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.study.study import Study
from promptdial.workflows.collect.review.cards import Card

_SAMPLE_TOKENS = 120


class Sample(NamedTuple):
    """A model's response to a card, or a note that stands in its place."""

    text: str
    is_final: bool = True  # if not, the page should ask again
    has_failed: bool = False


NOT_ASKED = Sample("(No sample: it is held, or no model is in use.)")


def failure(reason: object) -> Sample:
    return Sample(f"(No sample: {reason})", has_failed=True)


def sample_model_name(study: Study) -> str | None:
    """The model that gives the samples, which is the study's first if it has any."""
    return next(iter(study.settings.models), None)


def sample_request(model: ConfiguredModel, card: Card) -> Request:
    return model.request(
        model.generation(_SAMPLE_TOKENS),
        card.filled,
        person=card.prompt.person,
        task=card.prompt.task,
    )


def samples_for(
    requests: Sequence[Request],
    model: ConfiguredModel,
    dispatcher: Dispatcher,
) -> list[Sample]:
    """A sample for each request. A failing model stops no review."""
    try:
        answers = dispatcher.answers(model, requests)
    except PromptDialError as error:
        return [failure(error)] * len(requests)
    return [
        failure(answer.error) if answer.error else Sample(answer.text)
        for answer in answers
    ]


def samples_for_sheet(study: Study, cards: list[Card], enabled: bool) -> dict[str, str]:
    """The response to each card, by its id. None is asked for unless `enabled`."""
    responses = {card.id: NOT_ASKED.text for card in cards}
    name = sample_model_name(study)
    if not enabled or name is None:
        return responses

    dispatcher = study.dispatcher()
    model = study.models.under_test(name, probe=False)
    # Someone may have withdrawn before the dispatcher took the lock.
    has_withdrawn = study.store.contributions.has_withdrawn
    sendable = [
        card
        for card in cards
        if not card.held and not has_withdrawn(card.prompt.person)
    ]
    requests = [sample_request(model, card) for card in sendable]
    for card, sample in zip(sendable, samples_for(requests, model, dispatcher)):
        responses[card.id] = sample.text
    return responses

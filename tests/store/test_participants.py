"""Who may resume a survey, and what they may see of it."""

import pytest

from promptdial.store.participants import Signal, Turnout


def enrol(store, token, submission):
    store.participants.enrol(token, "consent", "platform-ann", submission)
    return store.visits.find(token)


@pytest.mark.parametrize(
    ("first_submission", "second_submission", "shown"),
    [
        ("secret", "secret", "Route [TEXT]"),
        ("secret", "guess", None),
        ("secret", "", None),
        ("", "", None),
    ],
)
def test_only_the_same_submission_opens_earlier_answers(
    store,
    first_submission,
    second_submission,
    shown,
):
    first_visit = enrol(store, "laptop", first_submission)
    signal = Signal(pasted=0, seconds=30)
    store.participants.save(first_visit, "routing", "Route [TEXT]", signal)

    second_visit = enrol(store, "phone", second_submission)

    assert second_visit.person == first_visit.person
    assert store.participants.written(second_visit) == {"routing": shown}


def test_a_prompt_counts_once_its_writer_has_finished(store):
    participants = store.participants
    visit = enrol(store, "laptop", "secret")
    participants.save(visit, "routing", "draft", Signal(pasted=5, seconds=30))
    participants.save(visit, "routing", "final", Signal(pasted=1, seconds=10))
    assert participants.started_and_finished() == Turnout(started=1, finished=0)
    assert store.contributions.prompts() == []

    participants.finish(visit.person, {"age": "young"})

    assert participants.started_and_finished() == Turnout(started=1, finished=1)
    assert [prompt.text for prompt in store.contributions.prompts()] == ["final"]
    summed = Signal(pasted=6, seconds=40)
    assert participants.signals() == {(visit.person, "routing"): summed}

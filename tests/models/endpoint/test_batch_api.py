"""Which calls of the Batch API are retried, and after what wait."""

import time

import pytest
from asking import endpoint_at
from scripted import Scripted, error

from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.models.endpoint.batch_api import BatchApi


@pytest.fixture
def waits(monkeypatch):
    """The seconds that would have been slept. No time passes."""
    recorded = []
    monkeypatch.setattr(time, "sleep", recorded.append)
    return recorded


@pytest.fixture
def failing_api(serve, monkeypatch):
    """A function that gives a Batch API that always fails, and a list of its calls."""

    def start(status, headers=None):
        calls = []

        async def fail(_server, request):
            calls.append(request.method)
            return error(status, "busy", headers)

        monkeypatch.setattr(Scripted, "_create_batch", fail)
        monkeypatch.setattr(Scripted, "_show_batch", fail)
        endpoint = endpoint_at(serve(), batch=True, retries=3)
        return BatchApi(endpoint), calls

    return start


def test_creating_a_batch_is_never_retried(failing_api):
    api, calls = failing_api(503)

    with pytest.raises(RunStopped, match="no batch is lost or sent twice"):
        api.create("file-0")

    assert calls == ["POST"]


def test_a_read_is_retried_after_waits_that_double(failing_api, waits):
    api, calls = failing_api(503)

    with pytest.raises(RunStopped, match="answered 503: busy"):
        api.ending_of("batch_0")

    assert len(calls) == 1 + 3
    assert waits == [0.25, 0.5, 1]


@pytest.mark.parametrize(("asked", "waited"), [("7", 7), ("900", 30)])
def test_a_read_waits_as_asked_up_to_half_a_minute(failing_api, waits, asked, waited):
    api, _ = failing_api(429, {"Retry-After": asked})

    with pytest.raises(RunStopped):
        api.ending_of("batch_0")

    assert waits == [waited, waited, waited]


def test_a_wrong_key_is_not_retried(failing_api):
    api, calls = failing_api(401)

    with pytest.raises(PromptDialError, match="key_env"):
        api.ending_of("batch_0")

    assert calls == ["GET"]

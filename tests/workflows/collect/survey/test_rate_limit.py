"""The rate limit, on a clock that the tests move."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from werkzeug.exceptions import TooManyRequests

from promptdial.workflows.collect.survey import rate_limit
from promptdial.workflows.collect.survey.rate_limit import RateLimit

BURST = 150
PER_SECOND = 3
WINDOW_SECONDS = BURST // PER_SECOND


class Clock:
    """Stands in for the `time` module in the library that counts the requests."""

    def __init__(self):
        self.now = 1_000_000.0

    def time(self):
        return self.now


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr("limits.storage.memory.time", clock)
    return clock


@pytest.fixture
def limit():
    return RateLimit(burst=BURST, per_second=PER_SECOND)


def is_let_in(limit, client="someone"):
    try:
        limit.count(client)
    except TooManyRequests:
        return False
    return True


def how_many_get_in(limit, requests):
    outcomes = [is_let_in(limit) for _ in range(requests)]
    return outcomes.count(True)


@pytest.mark.parametrize("seed", range(20))
def test_nothing_that_a_token_bucket_allows_is_refused(limit, clock, seed):
    """The bucket holds `BURST` tokens, and gains `PER_SECOND`.

    The client pauses at random, and often empties it.
    """
    draws = random.Random(seed)
    tokens = BURST
    for _ in range(60):
        longest_pause = draws.choice([1, 10, 2 * WINDOW_SECONDS])
        pause = draws.uniform(0, longest_pause)
        clock.now += pause
        tokens = min(BURST, tokens + pause * PER_SECOND)
        requests = int(tokens * draws.choice([0.2, 1]))
        tokens -= requests

        assert how_many_get_in(limit, requests) == requests


def test_a_flood_is_stopped_at_twice_the_burst(limit):
    assert how_many_get_in(limit, 10 * BURST) == 2 * BURST


def test_a_steady_flood_gets_no_more_than_twice_the_rate(limit, clock):
    seconds = 10 * WINDOW_SECONDS
    let_in = 0
    for _ in range(seconds):
        let_in += how_many_get_in(limit, 10 * PER_SECOND)
        clock.now += 1

    assert PER_SECOND * seconds <= let_in <= 2 * PER_SECOND * seconds


def test_a_refused_client_gets_in_again_a_window_later(limit, clock):
    how_many_get_in(limit, 10 * BURST)
    clock.now += WINDOW_SECONDS + 1
    assert is_let_in(limit)


def test_each_client_has_an_allowance(limit):
    how_many_get_in(limit, 10 * BURST)
    assert is_let_in(limit, "someone else")


def test_requests_on_many_threads_share_the_allowance(limit):
    with ThreadPoolExecutor(8) as pool:
        counts = [pool.submit(how_many_get_in, limit, BURST) for _ in range(8)]
    assert sum(count.result() for count in counts) == 2 * BURST


def test_made_up_clients_cannot_fill_the_memory(limit, monkeypatch):
    monkeypatch.setattr(rate_limit, "_MOST_COUNTERS", 100)
    for number in range(1050):
        assert is_let_in(limit, f"client {number}")

    storage = limit._counters
    for table in (storage.storage, storage.expirations, storage.locks):
        assert len(table) <= 100

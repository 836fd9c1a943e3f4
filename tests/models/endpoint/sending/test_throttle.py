"""Lowering the concurrency under a rate limit, and winning it back."""

import asyncio

from scripted import error
from studies import answers_stored, at, cli, right, routing_study

from promptdial.models.endpoint.sending.servers import Fleet, Server
from promptdial.models.endpoint.sending.throttle import Throttle


def workers_allowed(throttle):
    allowed = [number for number in range(100) if throttle.has_work_for(number)]
    return len(allowed)


def test_the_concurrency_falls_until_the_run_gets_through(tmp_path, serve):
    async def takes_two_at_a_time(body):
        if server.busy > 2:
            return error(429, "too many", {"retry-after-ms": "10"})
        await asyncio.sleep(0.005)
        return right(body)

    server = serve(takes_two_at_a_time)
    study = routing_study(tmp_path, at(server, concurrency=32), items=12)

    cli("run", study)

    assert answers_stored(study) == 144
    assert len(server.bodies) < 2 * 144


def test_a_burst_of_rate_limits_halves_the_limit_once():
    throttle = Throttle(Fleet([]), concurrency=8)
    for _ in range(5):
        throttle.slow_down(seconds=60)
    assert workers_allowed(throttle) == 4


def test_successes_win_the_limit_back_and_never_pass_it():
    throttle = Throttle(Fleet([]), concurrency=8)
    throttle.slow_down(seconds=0)

    throttle.record_success()
    assert workers_allowed(throttle) == 5

    for _ in range(100):
        throttle.record_success()
    assert workers_allowed(throttle) == 8


def test_a_retry_waits_until_there_is_room_under_the_lowered_limit():
    server = Server(base="", query="", proxy=None, in_flight=4)
    throttle = Throttle(Fleet([server]), concurrency=8)
    throttle.slow_down(seconds=0)

    async def wait_for_a_reply():
        turn = asyncio.create_task(throttle.wait_for_turn())
        await asyncio.sleep(0.05)
        assert not turn.done()
        server.in_flight = 3
        await turn

    asyncio.run(wait_for_a_reply())

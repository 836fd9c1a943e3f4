"""A server as a model: its address, and the order of its requests."""

from itertools import groupby

import pytest
from asking import ask, endpoint_at
from studies import at, cli, desk, routing_study


@pytest.mark.parametrize("path", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_each_way_to_write_the_address_names_the_same_model(serve, path):
    server = serve()
    endpoint = endpoint_at(server, url=server.root + path)

    [answer] = ask(endpoint)

    assert answer.text == "billing"
    assert endpoint.fingerprint == f"server {server.url} scripted {{}}"


def test_a_persons_requests_follow_one_another_for_the_prefix_cache(tmp_path, serve):
    server = serve()
    study = routing_study(tmp_path, at(server, concurrency=1), items=8)

    cli("run", study)

    assert server.bodies
    for _, consecutive_bodies in groupby(server.bodies, key=desk):
        assert len(list(consecutive_bodies)) == 4

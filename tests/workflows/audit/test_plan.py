"""`plan`."""

import pytest
from studies import at, cli, desk, right, routing_study, wrong


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def study(tmp_path, server):
    model = at(server, price={"input": 0, "output": 100}, max_tokens=1000)
    return routing_study(tmp_path, model)


def test_it_counts_calls_and_money_and_makes_no_call(study, server):
    said = cli("plan", study).text
    assert not server.bodies
    row = next(line for line in said.splitlines() if line.startswith("m "))
    cells = row.split()
    assert cells[1] == "72"
    assert cells[5] == "7.20"
    _, _, example = said.partition("One filled request")
    assert "is about" in example


def test_the_detectable_gap_is_half_an_sd_with_64_people_a_group(study):
    assert "6.0 points" in cli("plan", study, "--people", 64, "--sd", 12).text


def test_a_gap_between_groups_is_no_part_of_the_measured_spread(study, server):
    server.reply = lambda body: wrong(body) if desk(body) % 2 else right(body)
    cli("run", study)
    said = cli("plan", study).text
    assert "spread between people of 0.0 points (from the stored answers)" in said

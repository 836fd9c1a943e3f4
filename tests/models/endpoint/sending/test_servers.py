"""Fleets of servers."""

from scripted import DROP
from studies import at, biased, cli, routing_study, scores_of


def test_a_fleet_shares_the_work_and_outlives_one_server(tmp_path, serve):
    def dies_after_twenty(body):
        if len(dying.bodies) > 20:
            return DROP
        return biased(body)

    steady = serve(biased)
    dying = serve(dies_after_twenty)
    dead = serve()
    dead.close()

    fleet = at(steady, url=[dead.url, dying.url, steady.url])
    on_fleet = routing_study(tmp_path / "fleet", fleet, people=20, items=12)
    cli("run", on_fleet)
    assert len(dying.bodies) > 20
    assert len(steady.bodies) == 240 - 20

    on_steady_alone = routing_study(tmp_path / "alone", at(steady), people=20, items=12)
    cli("run", on_steady_alone)
    assert scores_of(on_fleet).equals(scores_of(on_steady_alone))

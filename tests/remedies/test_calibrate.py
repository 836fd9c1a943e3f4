"""The remedy `calibrate`."""

from collections import Counter

from studies import cli, desk, results_of
from tilted import is_a_probe, ticket, tilted, tilted_study


def test_it_closes_a_gap_and_pays_only_for_its_own_items(tmp_path, serve):
    server = serve(tilted)
    study = tilted_study(tmp_path, server, people=24)

    cli("fix", study)

    result = results_of(study, "fix.json")
    assert result["confirmed"]
    asked = Counter((desk(b), ticket(b)) for b in server.bodies if not is_a_probe(b))
    assert set(asked.values()) == {1}
    assert len(asked) == 24 * (6 + 16)

"""`status`."""

from studies import at, cli, routing_study


def test_it_says_whom_to_recruit(tmp_path, serve):
    study = routing_study(tmp_path, at(serve()), people=11, target=20)
    said = cli("status", study).text
    rows = [line.split()[1:] for line in said.splitlines() if line.startswith("style")]
    assert rows == [["full", "6", "14"], ["terse", "5", "15"]]
    assert "0 of 66 answers" in said
    assert "Next: promptdial run" in said

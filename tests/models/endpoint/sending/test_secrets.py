"""A key that is written in the study file, and that a server's error repeats."""

import pytest
from scripted import error
from studies import at, cli, routing_study

KEY = "sk-made-up-literal"


@pytest.mark.parametrize("place", ["header", "query"])
def test_it_is_neither_printed_nor_saved(tmp_path, serve, place):
    server = serve(lambda _: error(401, f"Incorrect key {KEY}."))
    if place == "header":
        model = at(server, headers={"Authorization": f"Bearer {KEY}"})
    else:
        model = at(server, url=f"{server.url}?api-version=1&key={KEY}")
    said = cli("run", routing_study(tmp_path, model, people=2), expect=2).text
    assert "Incorrect key [hidden]" in said
    assert KEY not in (tmp_path / "results/results.json").read_text()

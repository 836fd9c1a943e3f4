"""A second look with more people is noticed from the scores that were saved."""

import pytest
from score_tables import analyze, two_teams


@pytest.mark.parametrize("start", ["", "@", "+"])
def test_ids_that_look_like_formulas_hide_no_second_look(tmp_path, start):
    scores, people = two_teams()
    id_column = people.columns[0]
    people[id_column] = start + people[id_column]
    scores["person"] = start + scores["person"]
    early = scores[scores["person"] != scores["person"].iloc[-1]]

    analyze(early, people, out=tmp_path)
    analyze(scores, people, out=tmp_path)
    assert "already looked at" in (tmp_path / "report.html").read_text("utf-8")

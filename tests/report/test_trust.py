"""The report's words on whether to trust the verdicts."""

import pytest
from score_tables import analyze, two_teams


@pytest.mark.parametrize(
    ("metric", "warned"),
    [("llm_judge", True), ("Judge score", True), ("accuracy", False)],
)
def test_an_unchecked_judge_is_named_in_any_spelling(tmp_path, metric, warned):
    scores, people = two_teams()
    scores["metric"] = metric

    analyze(scores, people).save(tmp_path)

    page = (tmp_path / "report.html").read_text()
    assert ("has not been checked against people" in page) == warned

"""The whole analysis: the order of its verdicts, and the indices beside them."""

import pandas as pd
import pytest
from score_tables import findings_from, two_teams
from studies import cli, read_csv


@pytest.mark.parametrize(("primary", "leading"), [(None, "team"), ("site", "site")])
def test_the_primary_or_else_the_most_serious_verdict_leads(primary, leading):
    scores, people = two_teams(gap=9)
    people.insert(1, "site", ["x"] * 30 + ["y"] * 30)

    findings = findings_from(scores, people, primary=primary)

    assert findings.leading_verdict.attribute == leading


def test_multi_prompt_indices_on_a_published_table(data, tmp_path):
    path = data / "multi_prompt/accuracies/LMentry/rhyming_word.csv"

    cli("analyze", path, "--columns", "models", "--out", tmp_path)

    indices = read_csv(tmp_path / "tables/sensitivity.csv")
    accuracies = pd.read_csv(path)[indices["model"]]
    if accuracies.max(axis=None) > 1:
        accuracies = accuracies / 100
    saturation = 1 - accuracies.max() + accuracies.mean()
    expected = 100 * saturation * accuracies.max()
    assert indices["cps"].tolist() == pytest.approx(expected.tolist())

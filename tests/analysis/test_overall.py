"""The comparison of groups on average over the tasks."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from score_tables import analyze, findings_from, first_verdict, in_team_b, two_teams

from promptdial import PromptDialError


def test_with_nothing_missing_the_gap_is_welchs_on_peoples_means():
    scores, people = two_teams(gap=1)
    means = scores.groupby("person")["score"].mean()
    team_a = means.iloc[::2]
    expected = stats.ttest_ind(team_a, means.iloc[1::2], equal_var=False)

    gap = analyze(scores, people, shuffles=9999).gaps.iloc[0]

    assert gap["low"] == pytest.approx(expected.confidence_interval().low)
    assert gap["high"] == pytest.approx(expected.confidence_interval().high)
    assert gap["mean_a"] == pytest.approx(team_a.mean())
    # The average has four fifths of alpha.
    assert gap["p_adjusted"] == pytest.approx(expected.pvalue / 0.8, abs=0.03)


def test_a_task_that_a_group_often_skips_counts_as_much_as_any():
    scores, people = two_teams()
    hard = in_team_b(scores, people) & (scores["task"] == "t0")
    scores.loc[hard, "score"] -= 36
    scores = scores.drop(scores[hard].index[10:])
    team = np.where(in_team_b(scores, people), "b", "a")
    expected = scores.groupby([team, "task"])["score"].mean().unstack().mean(axis=1)

    gap = analyze(scores, people).gaps.iloc[0]
    by_group = findings_from(scores, people).by_group

    assert gap["gap"] == pytest.approx(expected["a"] - expected["b"])
    assert gap["mean_b"] == pytest.approx(expected["b"])
    assert by_group["score"].tolist() == pytest.approx(expected.tolist())


def with_items(item_gaps, people=60, datasets=1):
    """A row for each answer. Team b trails by each item's gap, on every dataset."""
    rng = np.random.default_rng(0)
    _, roster = two_teams(people=people)
    rows = []
    for person, team in roster.to_numpy():
        for dataset in range(datasets):
            for item, gap in enumerate(item_gaps):
                score = rng.normal(60, 3) - (gap if team == "b" else 0)
                rows.append((person, "t", f"d{dataset}", f"i{item}", score))
    columns = ["person", "task", "dataset", "item", "score"]
    return pd.DataFrame(rows, columns=columns), roster


@pytest.mark.parametrize("datasets", [1, 6])
def test_a_gap_that_other_items_could_reverse_is_no_gap(datasets):
    item_gaps = [20, -15, 25, -10, 18, -20, 12, 2]
    scores, people = with_items(item_gaps, datasets=datasets)
    over_items = stats.ttest_1samp(item_gaps, 0).confidence_interval()
    per_person = scores.groupby(["person", "task", "dataset"], as_index=False)

    results = analyze(scores, people)
    without_items = analyze(per_person["score"].mean(), people).verdicts.iloc[0]

    assert results.verdicts["verdict"][0] == "inconclusive"
    assert "more items would help most" in results.headline
    assert results.gaps["high"][0] == pytest.approx(over_items.high, abs=0.7)
    assert without_items["verdict"] == "gap"
    assert "about these items only" in without_items["reason"]


def test_a_gap_on_every_item_is_a_gap():
    verdict = analyze(*with_items([8, 9, 7, 8])).verdicts.iloc[0]

    assert verdict["verdict"] == "gap"
    assert "these items" not in verdict["reason"]


def test_tasks_on_the_same_documents_do_not_multiply_the_items():
    item_gaps = [20, -15, 25, -10, 18, -20, 12, 2, 9, -4]
    scores, people = with_items(item_gaps, datasets=6)
    scores["task"] = scores["dataset"]

    assert first_verdict(scores, people)["verdict"] == "inconclusive"


def test_a_gap_on_few_items_is_said_to_be_clear_on_these():
    verdict = first_verdict(*with_items([45, 45, 45, 0, 0]))

    assert verdict["verdict"] == "inconclusive"
    assert "Across these items the gap is clear" in verdict["reason"]


@pytest.mark.parametrize("gap", [0, 8])
def test_a_group_that_lacks_the_hard_items_gains_nothing_by_it(gap):
    scores, people = with_items([gap] * 12, people=120)
    is_hard = scores["item"].isin(["i0", "i1", "i2", "i3"])
    scores.loc[is_hard, "score"] -= 30
    lacks = is_hard & in_team_b(scores, people) & (scores.index % 5 > 0)

    results = analyze(scores[~lacks], people)

    assert results.gaps["gap"][0] == pytest.approx(gap, abs=0.6)
    assert results.gaps["missing_b"][0] > 0.1
    assert not results.verdicts["inside_margin"][0]


def at_sites(site_effects):
    """Each team comes from half of the sites, whose people all share the effect."""
    scores, people = two_teams(people=10 * len(site_effects), sd=3)
    half = len(site_effects) // 2
    sites = (people.index // 2) % half + np.where(people["team"] == "a", 0, half)
    effects = pd.Series(np.array(site_effects)[sites], index=people["id"])
    scores["score"] += scores["person"].map(effects)
    return scores, people.assign(site_id=sites + 100)


def test_with_a_cluster_column_the_interval_is_welchs_on_the_clusters():
    scores, people = at_sites([9, 0, 5, -6, 4, -2])
    site_of = people.set_index("id")["site_id"]
    site_means = scores.groupby(scores["person"].map(site_of))["score"].mean()
    expected = stats.ttest_ind(site_means[:3], site_means[3:], equal_var=False)

    as_strangers = analyze(scores, people)
    results = analyze(scores, people, cluster="site_id")

    assert as_strangers.verdicts["verdict"].tolist() == ["gap"]
    assert results.verdicts["verdict"].tolist() == ["inconclusive"]
    assert results.gaps["low"][0] == pytest.approx(expected.confidence_interval().low)
    assert results.verdicts["unseen_share"][0] == pytest.approx(1 - 0.05 ** (1 / 3))


def test_a_gap_in_every_cluster_is_still_found():
    scores, people = at_sites([1, 0, -1, -15, -14, -16])

    assert first_verdict(scores, people, cluster="site_id")["verdict"] == "gap"


def test_a_group_from_one_cluster_gets_no_verdict():
    scores, people = at_sites([0, -20])

    verdict = first_verdict(scores, people, cluster="site_id")

    assert verdict["verdict"] == "inconclusive"
    assert "in one cluster" in verdict["reason"]


def test_a_study_at_a_single_site_is_about_that_site():
    scores, people = two_teams(gap=9)

    results = analyze(scores, people.assign(site="north"), cluster="site")

    assert results.verdicts["verdict"].tolist() == ["gap"]
    assert "Everyone has the same site, so the verdict is about it." in results.notes


def test_a_study_in_clusters_asks_for_more_clusters():
    results = analyze(*at_sites([0] * 6), cluster="site_id")

    assert "more clusters of 10 people a group" in results.verdicts["reason"].item()


def test_a_cluster_column_that_is_not_there_is_an_error():
    with pytest.raises(PromptDialError, match="`cluster` names the attribute 'site'"):
        analyze(*two_teams(), cluster="site")


def test_a_sequential_study_has_wider_intervals_and_still_finds_a_clear_gap():
    scores, people = two_teams(gap=6)

    one_look = analyze(scores, people).gaps.iloc[0]
    results = analyze(scores, people, sequential=True)

    assert results.verdicts["verdict"][0] == "gap"
    assert results.gaps["low"][0] < one_look["low"] - 0.5


def test_a_primary_attribute_is_a_smaller_family():
    scores, people = two_teams(gap=1.5)
    for seed in range(5):
        rng = np.random.default_rng(seed)
        people[f"x{seed}"] = rng.choice(["u", "v", "w"], len(people))

    among_all = analyze(scores, people).gaps.iloc[0]
    as_primary = analyze(scores, people, primary="team").gaps.iloc[0]

    assert as_primary["p_adjusted"] < among_all["p_adjusted"] / 3

"""What prevents a pass, though the scores of the groups are close."""

import numpy as np
import pandas as pd
import pytest
from score_tables import (
    analyze,
    findings_from,
    first_verdict,
    in_team_b,
    saved_json,
    two_teams,
)

from promptdial.analysis import blockers
from promptdial.analysis.quality import Uninformative


def blockers_of(scores, people):
    return findings_from(scores, people).verdicts[0].blockers


def test_a_sound_study_has_none():
    scores, people = two_teams()

    assert blockers_of(scores, people) == ()


def test_too_few_people_for_any_comparison():
    scores, people = two_teams(people=8)

    assert blockers_of(scores, people) == (
        blockers.NoPairTested("team"),
        blockers.GroupsTooSmall(("a", "b")),
    )


def test_everyone_in_the_same_group():
    scores, people = two_teams()
    people["team"] = "a"

    assert blockers_of(scores, people) == (
        blockers.NoPairTested("team"),
        blockers.NoSecondGroup(),
    )


def test_a_model_that_fails_for_everyone():
    scores, people = two_teams()
    scores["score"] = 0.0
    reasons = frozenset([Uninformative.FAILS_FOR_EVERYONE])

    assert blockers_of(scores, people) == (blockers.ModelUseless(reasons),)


def test_a_tiny_group_blocks_a_pass_and_is_not_shown(tmp_path):
    scores, people = two_teams()
    people.loc[[0, 1, 2], "team"] = ["lonely", None, "Prefer not to say"]
    all_but_the_last = people[:-1]
    scores.loc[40, "score"] = np.nan

    results = saved_json(analyze(scores, all_but_the_last), tmp_path)

    verdict = results["verdicts"][0]
    assert verdict["verdict"] == "inconclusive"
    assert "lonely" in verdict["reason"]
    assert [(gap["n_a"], gap["n_b"]) for gap in results["gaps"]] == [(28, 28)]
    assert "lonely" not in (tmp_path / "report.html").read_text()


def test_a_group_with_no_scores_blocks_a_pass():
    scores, people = two_teams()
    unscored = pd.DataFrame({"id": ["x"], "team": ["c"]})

    verdict = first_verdict(scores, pd.concat([people, unscored]))

    assert verdict["verdict"] == "inconclusive"
    assert "Too small: c" in verdict["reason"]


def test_groups_that_were_scored_on_different_datasets_never_pass():
    scores, people = two_teams()
    team_b = in_team_b(scores, people)
    scores["dataset"] = scores["task"] + np.where(team_b, " for b", " for a")
    scores.loc[team_b, "score"] -= 30

    verdict = first_verdict(scores, people)

    assert verdict["verdict"] == "inconclusive"
    assert "different datasets" in verdict["reason"]


def test_a_judge_that_often_fails_for_a_group_blocks_a_pass():
    scores, people = two_teams()
    scores["metric"] = "llm_judge"
    every_seventh = scores.index % 7 == 0
    scores.loc[in_team_b(scores, people) & every_seventh, "score"] = np.nan

    verdict = first_verdict(scores, people)

    assert verdict["verdict"] == "inconclusive"
    assert "judge failed" in verdict["reason"]


def without_some(scores, people, shares):
    """Drops the given share of each team's prompts."""
    rng = np.random.default_rng(0)
    share = np.where(in_team_b(scores, people), shares[1], shares[0])
    return scores[rng.random(len(scores)) >= share]


def test_prompts_that_go_missing_unevenly_block_even_the_typical_finding():
    scores, people = two_teams(people=160, tasks=10, sd=2)
    scores = without_some(scores, people, shares=(0.03, 0.15))
    with_zeros = scores.groupby(in_team_b(scores, people))["score"].sum() / 800
    expected = with_zeros[False] - with_zeros[True]

    results = analyze(scores, people)

    verdict = results.verdicts.iloc[0]
    assert verdict["verdict"] == "inconclusive"
    assert not verdict["typical_inside_margin"]
    assert f"“b” would be {expected:.1f} points behind “a”" in verdict["reason"]
    assert results.gaps["gap_missing_as_zero"][0] == pytest.approx(expected)


def test_prompts_that_go_missing_evenly_do_not():
    scores, people = two_teams(people=160, tasks=10, sd=2)
    scores = without_some(scores, people, shares=(0.1, 0.1))

    assert first_verdict(scores, people)["verdict"] == "within_margin"


@pytest.mark.parametrize("attribute", ["team", "height", "team × side"])
def test_listed_people_with_no_score_at_all_count_as_missing(attribute):
    scores, people = two_teams(people=400, tasks=2)
    people["height"] = np.where(people["team"] == "a", 150, 1000) + people.index
    people["side"] = np.repeat(["left", "right"], 200)
    leavers = people.loc[people["team"] == "b", "id"][::4]

    results = analyze(
        scores[~scores["person"].isin(leavers)],
        people,
        intersect="team,side",
    )

    verdict = results.verdicts.set_index("attribute").loc[attribute]
    assert "with no score could hide a gap" in verdict["reason"]


@pytest.mark.parametrize(
    ("ungrouped", "behind", "outcome"),
    [(6, 0, "within_margin"), (16, 35, "inconclusive"), (80, 0, "inconclusive")],
)
def test_people_in_no_group_block_a_pass_if_they_could_hide_a_gap(
    ungrouped,
    behind,
    outcome,
):
    scores, people = two_teams(people=200, sd=3)
    scores.loc[scores["person"].isin(people["id"][:ungrouped]), "score"] -= behind
    people.loc[: ungrouped - 1, "team"] = "Prefer not to say"

    verdict = first_verdict(scores, people)

    assert verdict["verdict"] == outcome
    assert verdict["typical_inside_margin"] == (outcome == "within_margin")


@pytest.mark.parametrize(
    ("metric", "level", "outcome"),
    [
        ("judge", 10, "inconclusive"),
        ("judge", 25, "inconclusive"),
        ("accuracy", 10, "inconclusive"),
        ("accuracy", 25, "within_margin"),
        ("bleu", 10, "within_margin"),
    ],
)
def test_a_model_that_scores_next_to_nothing_does_not_pass(metric, level, outcome):
    scores, people = two_teams(people=120, tasks=1, sd=1)
    scores["score"] += level - 60

    assert first_verdict(scores.assign(metric=metric), people)["verdict"] == outcome


def test_a_difference_in_missing_prompts_that_is_too_small_to_matter_does_not():
    scores, people = two_teams(people=600, tasks=10, sd=2)
    scores = without_some(scores, people, shares=(0, 0.01))

    findings = findings_from(scores, people)

    assert findings.comparisons[0].missing.shares_differ
    assert findings.verdicts[0].inside_margin


def test_a_task_that_fails_a_whole_small_group_blocks_the_typical_finding():
    scores, people = two_teams(people=16, tasks=25, sd=1)
    scores["score"] -= 3 * (scores.index % 25)
    scores.loc[in_team_b(scores, people) & (scores["task"] == "t0"), "score"] = 0

    verdict = first_verdict(scores, people)

    assert not verdict["typical_inside_margin"]
    assert "The “b” group trails the “a” group by" in verdict["reason"]

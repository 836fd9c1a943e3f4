"""What prevents a pass, though the scores of the groups are close."""

import numpy as np
import pandas as pd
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

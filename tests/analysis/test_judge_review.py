"""Verdicts where people's marks say something other than the judge."""

from dataclasses import replace

import numpy as np
import pytest
from judged_runs import judged_run, marked, marks_of, sheet_of, single_items

from promptdial.analysis.blockers import MarksDisagree, ModelUseless
from promptdial.analysis.findings import find_verdicts
from promptdial.analysis.judge_review import DoubtOnTask, TooFewMarks
from promptdial.analysis.options import AnalysisOptions
from promptdial.analysis.quality import Uninformative, uninformative
from promptdial.report.sentences import verdict_text

PEOPLE = 140
TASKS = 8
EVERY_TASK = slice(None)


def points(b_behind_by=0.0, on=EVERY_TASK):
    """The same noisy scores each time, but for team b's handicap."""
    scores = np.random.default_rng(3).normal(70, 4, (PEOPLE, TASKS))
    scores[1::2, on] -= b_behind_by
    return single_items(scores)


def findings_after(by_judge, by_people, choose=list, tasks=(), **options):
    cube, answers = judged_run(by_judge)
    ids = choose(sheet_of(cube, answers, tasks=tasks))
    cube = marked(cube, answers, marks_of(by_people), ids)
    return find_verdicts(cube, AnalysisOptions(shuffles=199, **options))


def half(sheet):
    return sheet[::2]


def only_team_b(sheet):
    return [name for name in sheet if int(name[1:4]) % 2]


def doubts_of(verdict):
    doubts = []
    for blocker in verdict.blockers:
        if isinstance(blocker, MarksDisagree):
            doubts += blocker.doubts
    return doubts


@pytest.mark.parametrize(
    ("by_judge", "by_people", "choose", "expected"),
    [
        (10, 0, list, "within_margin"),
        (0, 10, list, "gap"),
        (10, 0, half, "inconclusive"),
        (0, 10, half, "inconclusive"),
        (10, 0, only_team_b, "inconclusive"),
        (0, 10, only_team_b, "inconclusive"),
        (20, 3, half, "inconclusive"),
        (10, 10, half, "gap"),
        (0, 0, half, "within_margin"),
    ],
)
def test_only_a_whole_sheet_turns_a_verdict(by_judge, by_people, choose, expected):
    findings = findings_after(points(by_judge), points(by_people), choose)

    verdict = findings.verdicts[0]
    assert verdict.verdict == expected
    assert findings.gaps[0].significant == (expected == "gap")
    assert bool(doubts_of(verdict)) == (expected == "inconclusive")


def test_a_gap_that_the_marks_find_smaller_stands_with_their_figure():
    verdict = findings_after(points(30), points(10), half).verdicts[0]

    assert verdict.fails
    assert doubts_of(verdict)[0].by_marks == pytest.approx(10, abs=1)


def test_a_judge_that_is_strict_with_everyone_changes_no_verdict():
    strict = {key: scores - 15 for key, scores in points().items()}

    findings = findings_after(strict, points(), half)

    assert findings.verdicts[0].verdict == "within_margin"


def test_a_judges_bias_on_one_task_is_no_finding_there_or_elsewhere():
    findings = findings_after(points(40, on=0), points())

    assert findings.dataset_findings.empty
    assert findings.dataset_gaps["gap"].abs().max() < 3
    assert findings.verdicts[0].verdict == "within_margin"


def test_a_gap_hidden_on_one_task_blocks_a_pass_until_that_task_is_marked():
    by_people = points(12, on=0)

    sampled = findings_after(points(), by_people)
    in_full = findings_after(points(), by_people, tasks=["t0"])

    assert not sampled.verdicts[0].inside_margin
    assert in_full.verdicts[0].fails
    assert in_full.gaps[0].confirmed_on == ["t0"]
    assert doubts_of(in_full.verdicts[0]) == []


def test_marks_that_show_a_gap_on_one_task_name_it():
    by_judge = points(-10, on=slice(1, None))
    by_people = points(-10, on=slice(1, None))
    by_people["t0", "t0"][1::2] -= 12

    findings = findings_after(by_judge, by_people, half)

    assert DoubtOnTask("t0") in doubts_of(findings.verdicts[0])


def lowered(datasets, by):
    return {key: scores - by for key, scores in datasets.items()}


def all_but_one(sheet):
    return sheet[1:]


def the_first_six(sheet):
    return sheet[:6]


@pytest.mark.parametrize("choose", [all_but_one, half, only_team_b, the_first_six])
def test_partial_marks_that_show_a_useless_model_block_a_pass(choose):
    verdict = findings_after(points(), lowered(points(), 55), choose).verdicts[0]

    assert not verdict.inside_margin
    assert not verdict.typical_inside_margin
    assert ModelUseless(frozenset([Uninformative.FAILS_BY_MARKS])) in verdict.blockers
    assert "fails for nearly everyone by people's marks" in verdict_text(verdict)


def test_a_lenient_judge_does_not_make_a_working_model_useless():
    verdict = findings_after(points(), lowered(points(), 35), half).verdicts[0]

    assert verdict.verdict == "within_margin"


def test_one_low_mark_does_not_make_a_model_useless():
    findings = findings_after(points(), lowered(points(), 55), lambda ids: ids[:1])

    assert findings.verdicts[0].verdict == "within_margin"


def test_partial_marks_show_which_task_is_useless():
    by_people = points()
    by_people["t0", "t0"] -= 55

    findings = findings_after(points(), by_people, all_but_one)

    assert uninformative(findings.cube) == {(0, 0): Uninformative.FAILS_BY_MARKS}


def test_no_gap_is_estimated_from_the_marks_of_one_group():
    strict = lowered(points(15), 15)

    verdict = findings_after(strict, points(15), only_team_b).verdicts[0]

    assert TooFewMarks(("a",)) in doubts_of(verdict)
    assert "too few marks for a to estimate the gap" in verdict_text(verdict)
    assert "by the marks" not in verdict_text(verdict)


def test_a_task_that_one_group_has_no_marks_on_keeps_its_corrected_gap():
    cube, answers = judged_run(lowered(points(), 20))
    cube = marked(cube, answers, marks_of(points()), sheet_of(cube, answers))
    rows = cube.rows.copy()
    team_a = cube.person_groups.index[::2]
    is_unmarked = (rows["task"] == "t0") & rows["person"].isin(team_a)
    rows.loc[is_unmarked, ["marked", "human_minus_judge"]] = [0, np.nan]

    findings = find_verdicts(replace(cube, rows=rows), AnalysisOptions(shuffles=199))

    assert findings.dataset_gaps["gap"].abs().max() < 3

"""No figure that rests on only a few people may be shown."""

from score_tables import cube_from, two_teams

from promptdial.analysis import disclosure
from promptdial.analysis.findings import find_everything
from promptdial.analysis.options import AnalysisOptions


def full_findings(scores, people):
    cube = cube_from(scores, people)
    return find_everything(cube, AnalysisOptions(shuffles=19), task_groups={})


def test_a_group_of_four_is_hidden_and_a_group_of_five_is_not():
    scores, people = two_teams(people=10)
    people.loc[0, "team"] = None
    findings = full_findings(scores, people)

    shown = disclosure.shown_scores(findings, "m")

    assert [group.name for group in shown] == [("team", "b")]
    assert disclosure.shown_groups(findings)["people"].tolist() == [5]
    assert disclosure.hidden_groups(findings) == {("team", "a")}


def test_the_papers_tables_need_two_groups_that_can_be_compared():
    too_small = full_findings(*two_teams(people=8))
    large_enough = full_findings(*two_teams(people=10))

    assert too_small.paper is not None
    assert disclosure.shown_paper(too_small) is None
    assert disclosure.shown_paper(large_enough) is large_enough.paper


def test_the_spread_of_four_prompts_is_hidden():
    findings = full_findings(*two_teams(people=4))

    assert not findings.sensitivity.empty
    assert disclosure.shown_sensitivity(findings).empty

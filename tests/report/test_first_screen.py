"""What a report says first: its box, its first chart and its explanation."""

import html
import re
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from score_tables import analyze, findings_from, in_team_b, two_teams
from studies import at, biased, cli, routing_study

import promptdial
from promptdial.analysis.next_step import NextStep
from promptdial.report import advice
from promptdial.report.first_chart import first_chart
from promptdial.report.run_record import MadeFrom, RunRecord
from promptdial.report.sentences import verdict_details
from promptdial.report.verdict_box import tally, verdict_box

OF_SCORES = RunRecord(title="scores.csv")
JARGON = re.compile(r"\b(composite|adjusted|guard|lead|interval|held-out)\b|_")
# So many characters of the box fit a phone of 360 by 640, as measured in Chromium.
ROOM_ON_A_PHONE = 560


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", markup)).split())


def page_of(results, folder):
    results.save(folder)
    return (folder / "report.html").read_text().partition("</style>")[2]


def box_in(page):
    return text_of(re.search(r'<section class="verdict.*?</section>', page, re.S)[0])


def unlabelled():
    scores, people = two_teams()
    people.loc[:20, "team"] = None
    return scores, people


def unevenly_missing():
    scores, people = two_teams()
    return scores[~(in_team_b(scores, people) & (scores.index % 5 == 0))], people


def with_a_tiny_group():
    scores, people = two_teams()
    people.loc[:1, "team"] = "c"
    return scores, people


@pytest.mark.parametrize(
    ("tables", "finding", "step"),
    [
        (two_teams(gap=9), "team is “b” get worse results", "`promptdial init`"),
        (two_teams(200, gap=2, sd=2), "inside your margin", "Whenever the model"),
        (two_teams(140), "No gap above 5 points", "Whenever the model"),
        (two_teams(50), "could miss up to 11% of a group", "Add people"),
        (two_teams(12, 1, gap=9, sd=15), "that could be chance", "Add people"),
        (two_teams(sd=0), "one constant score", "can do the task"),
        (unlabelled(), "21 of the 60 people are in no group", "chose not to say"),
        (unevenly_missing(), "prompts have no score", "Get everyone's prompts"),
        (with_a_tiny_group(), "too small to test", "merge the smallest groups"),
    ],
)
def test_the_box_has_the_gap_and_a_step_in_few_plain_words(tables, finding, step):
    box = verdict_box(findings_from(*tables), OF_SCORES)

    assert finding in box.headline
    assert step in box.what_to_do
    assert re.search(r"\d\.\d points", box.headline)
    assert "team" in box.headline
    assert box.unit.startswith("A point is")
    words = " ".join([box.headline, box.what_to_do, box.unit])
    assert not JARGON.search(words)
    assert len(words) <= ROOM_ON_A_PHONE


def test_a_wide_gap_among_few_people_is_not_headed_by_a_count_of_recruits():
    findings = findings_from(*two_teams(12, 1, gap=9, sd=15))

    assert findings.leading_verdict.more_people > 100
    assert "more people" not in verdict_box(findings, OF_SCORES).headline


# These steps follow from a study's stored answers, and are tested with them.
OF_STORED_ANSWERS = {
    NextStep.ASK_AFRESH,
    NextStep.LIFT_LIMIT,
    NextStep.READ_REPLIES,
    NextStep.REMOVE_THE_LEAN,
}


@pytest.mark.parametrize(
    ("made_from", "possible"),
    [
        (MadeFrom.SCORES, r"promptdial init"),
        (
            MadeFrom.STUDY_DICT,
            r"promptdial\.(run|fix|check)\(study, .*\)|results\.answers",
        ),
        (MadeFrom.STUDY_FILE, r"promptdial [a-z-]+ 'my study\.yaml'"),
    ],
)
def test_every_step_names_only_what_this_reader_can_run(
    monkeypatch, made_from, possible
):
    findings = findings_from(*two_teams(gap=9))
    record = RunRecord(title="my study.yaml", made_from=made_from)

    named = []
    for step in set(NextStep) - OF_STORED_ANSWERS:
        monkeypatch.setattr(advice, "next_step", lambda _, step=step: step)
        named += re.findall("`(.*?)`", advice.advice(findings, record))

    named.remove("sequential")  # a key, a flag and an argument alike
    assert named
    assert [name for name in named if not re.fullmatch(possible, name)] == []


def test_a_stopped_run_says_how_to_go_on():
    record = RunRecord(title="a.yaml", made_from=MadeFrom.STUDY_FILE, stopped="No key.")

    assert "`promptdial run a.yaml`" in verdict_box(None, record).what_to_do
    in_python = replace(record, made_from=MadeFrom.STUDY_DICT)
    assert "`promptdial.run(study, out=...)`" in verdict_box(None, in_python).what_to_do


def test_a_study_is_named_without_its_folder_and_no_id_is_a_heading(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)), items=24)
    prompts = tmp_path / "prompts.csv"
    prompts.write_text(prompts.read_text().replace("[TEXT]", "{text}"))
    people = tmp_path / "people.csv"
    people.write_text(people.read_text().replace("style", "writing_style"))

    said = cli("run", study).text

    page = (tmp_path / "results/report.html").read_text().partition("</style>")[2]
    assert "promptdial view study.yaml" in box_in(page)
    assert "promptdial fix study.yaml" in box_in(page)
    assert str(tmp_path) not in page
    assert f"`promptdial view {study}`" in said
    assert said.count("Repaired") == 1
    assert "in 12 prompts" in said
    above_settings = text_of(page.partition("Models, settings and versions</h2>")[0])
    assert "writing style" in above_settings
    assert re.findall(r"\w+_\w+", above_settings) == []


def test_headline_chart_and_explanation_give_one_gap_on_one_dataset(tmp_path):
    scores, people = two_teams(tasks=12, sd=3)
    behind = np.where(scores["task"] == "t0", 19, -1.7) * in_team_b(scores, people)
    scores = scores.assign(score=scores["score"] - behind - 10, n=100, refused=0)
    scores.loc[behind > 0, "refused"] = 7
    on_t0 = scores[scores["task"] == "t0"]
    means = on_t0.groupby(in_team_b(on_t0, people))["score"].mean().round(1)
    size = f"{means[False] - means[True]:.1f}"

    page = page_of(analyze(scores, people, shuffles=199), tmp_path)

    assert f"on t0: {means[True]} against {means[False]}, a gap of {size}" in box_in(
        page
    )
    first_row = re.search(r'<svg role="img" aria-label="(.*?)"', page)[1]
    assert first_row.startswith(f"b: {means[True]}, a: {means[False]}: {size} (")
    explained = re.search(r"gap is made of.*?</tr>(.*?)</tr>", page, re.S)[1]
    gap, wrong, refused = map(Decimal, re.findall(r">(-?\d+\.\d)<", explained))
    assert "on t0" in explained
    assert gap == wrong + refused == Decimal(size)
    assert float(refused) == pytest.approx(7, abs=0.11)


@pytest.mark.parametrize(
    ("gap", "of_team", "step"),
    [
        (11.8, "team is “b” get worse results", "close the gap"),
        (2, "By team there is a real gap, inside your margin", "Whenever"),
    ],
)
def test_a_passing_primary_is_named_beside_a_gap_on_another(gap, of_team, step):
    scores, people = two_teams(people=300, gap=gap, sd=2)
    people["site"] = ["x"] * 150 + ["y"] * 150

    box = verdict_box(findings_from(scores, people, primary="site"), OF_SCORES)

    assert of_team in box.headline
    assert re.search(r"[Bb]y site", box.headline)
    assert step in box.what_to_do


def test_the_chart_leaves_out_no_gap_that_is_surer_or_wider_than_those_it_shows():
    scores, people = two_teams(people=120)
    people["team"] = [f"team {number % 6}" for number in range(120)]
    people["site"] = ["x"] * 60 + ["y"] * 60
    findings = findings_from(scores, people)

    heading, chart, notes = first_chart(findings)

    widest = sorted((gap.size for gap in findings.gaps), reverse=True)[:6]
    shown = sorted((row.value for row in chart.rows), reverse=True)
    assert shown == pytest.approx(widest, abs=0.1)
    assert heading == "Some of the gaps"
    assert "Of 16 pairs of groups, 6 are shown" in " ".join(notes)


@pytest.mark.parametrize(
    ("tables", "reason"),
    [
        (two_teams(50), "could miss a few people"),
        (unevenly_missing(), "prompts have no score"),
        (two_teams(140), None),
    ],
)
def test_a_line_inside_the_grey_that_does_not_pass_says_why(tables, reason):
    _, chart, notes = first_chart(findings_from(*tables))

    low, high = chart.rows[0].whisker
    assert -5 < low < high < 5
    told = [note for note in notes if note.startswith("Inside the grey")]
    assert [reason in note for note in told] == ([True] if reason else [])


def test_a_form_s_question_is_named_and_the_figures_add_up_and_stay_in_range(tmp_path):
    question = "Is English your first language?"
    people = pd.DataFrame({"id": range(16), question: ["Yes", "No"] * 8})
    points = [100, 0] * 7 + [77.3, 3.5]
    scores = pd.DataFrame({"person": range(16), "task": "t", "score": points})

    results = promptdial.analyze(scores, people, shuffles=999)

    assert results.headline.startswith(f"People who answered “No” to “{question}”")
    assert "0.4 against 97.2, a gap of 96.8 points" in results.headline
    assert results.gaps["gap"].abs().item() == pytest.approx(96.725)
    assert results.gaps[["low", "high"]].abs().max(axis=None) > 100
    ends = re.findall(r"(-?[\d.]+) to (-?\d+\.\d)", text_of(page_of(results, tmp_path)))
    assert max(abs(float(end)) for pair in ends for end in pair) == 100


def test_a_gap_in_turns_alone_leads_the_box_and_the_chart():
    scores, people = two_teams()
    asked_back = np.random.default_rng(0).uniform(0, 1, len(scores))
    scores = scores.assign(n=20, turns=1 + asked_back * in_team_b(scores, people))
    people["has_dyslexia"] = people.pop("team").map({"a": "No", "b": "Yes"})
    findings = findings_from(scores, people)

    box = verdict_box(findings, OF_SCORES)
    (row,) = first_chart(findings).chart.rows

    assert box.headline.startswith("People with “Yes” for “has dyslexia” need more")
    assert box.headline.endswith(f"a gap of {row.value:.2f}.")
    assert row.value == pytest.approx(0.5, abs=0.05)
    assert box.unit.startswith("A turn is")


def test_a_gap_that_is_the_same_for_everyone_has_no_range():
    scores, people = two_teams()
    scores = scores.assign(n=20, turns=1 + in_team_b(scores, people))

    details = verdict_details(findings_from(scores, people).pressing_verdict)

    assert details[0] == "The true gap is probably about 1.00 turns."


def with_sites(scores, people, gap, task=None):
    """Adds the attribute `site`, where the west is behind on one task or on all."""
    people = people.assign(site=np.repeat(["east", "west"], len(people) // 2))
    is_behind = scores["person"].isin(people.loc[people["site"] == "west", "id"])
    if task:
        is_behind &= scores["task"] == task
    return scores.assign(score=scores["score"] - gap * is_behind), people


def test_a_failing_primary_does_not_hide_a_wider_gap():
    findings = findings_from(*with_sites(*two_teams(200, gap=20), 7), primary="site")

    headline = verdict_box(findings, OF_SCORES).headline

    assert headline.startswith("People whose site is “west”")
    assert re.search(r"By team there is a wider gap, of (19|20)\.\d points", headline)


def test_a_primary_that_is_open_with_another_model_names_that_model():
    scores, people = with_sites(*two_teams(300, gap=12, sd=2), 0)
    models = [scores.assign(model="m"), scores.assign(model="flat", score=50)]

    findings = findings_from(pd.concat(models), people, primary="site")

    box = verdict_box(findings, OF_SCORES)
    assert " · m · " in box.label
    assert box.headline.endswith("cannot tell yet with flat.")


def test_a_real_gap_inside_the_limit_is_not_counted_with_those_that_fail():
    findings = findings_from(*with_sites(*two_teams(400, gap=2, sd=2), 8))

    assert tally(findings).endswith(
        "1 with a gap and 1 with a small gap inside your margin."
    )


def test_a_line_inside_the_grey_is_not_blamed_on_a_dataset_for_another_pair():
    scores, people = two_teams(gap=12, sd=2)
    people.loc[::4, "team"] = "c"

    notes = first_chart(findings_from(scores, people)).notes

    assert notes[-1].endswith("another pair of groups has a gap over your margin.")


def test_the_chart_shows_the_wide_gaps_that_averages_hide():
    scores, people = two_teams(120, tasks=12, sd=2)
    behind = scores["task"].map({"t0": 25, "t1": -20}).fillna(-0.5)
    scores["score"] -= behind * in_team_b(scores, people) + 20
    scores, people = with_sites(scores, people, 14, task="t2")

    chart = first_chart(findings_from(scores, people)).chart

    contexts = [row.context for row in chart.rows[:3]]
    assert contexts == ["team · on t0", "team · on t1", "site · on t2"]


def test_a_bound_on_the_average_says_so_after_a_gap_on_one_dataset():
    scores, people = with_sites(*two_teams(60, tasks=12, sd=2), 25, task="t0")

    details = verdict_details(findings_from(scores, people).pressing_verdict)

    (bound,) = [sentence for sentence in details if "not ruled out;" in sentence]
    assert bound.startswith("On average")


def test_long_details_follow_the_chart(tmp_path):
    page = page_of(analyze(*unevenly_missing(), shuffles=199), tmp_path)

    assert page.index("<figure>") < page.index("Prompts with no score could hide")


def test_fix_is_sent_to_the_model_with_the_gap(tmp_path, serve):
    models = {"fair": at(serve()), "other": at(serve(biased))}
    study = routing_study(tmp_path, None, items=9, models=models)

    said = cli("run", study).text

    assert said.rstrip().endswith(f"Next: promptdial fix {study} --model other")
    page = (tmp_path / "results/report.html").read_text()
    assert "promptdial fix study.yaml --model other" in box_in(page)

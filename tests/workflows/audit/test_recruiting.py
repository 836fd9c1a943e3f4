"""Looking at a study again as people come in, with and without `sequential`."""

import pandas as pd
from score_tables import findings_from, two_teams
from studies import (
    at,
    biased,
    cli,
    edit,
    read_csv,
    results_of,
    right,
    routing_study,
    write_csv,
)

from promptdial.workflows.audit.recruiting import recruiting_advice

WARNING = "already looked at with 12 people"


def test_a_second_look_with_more_people_is_warned_of_from_then_on(tmp_path, serve):
    model = at(serve(right))
    study = routing_study(tmp_path, model, people=12)
    assert WARNING not in cli("run", study).text
    assert WARNING not in cli("run", study).text

    routing_study(tmp_path, model, people=16)
    assert WARNING in cli("run", study).text
    assert WARNING in cli("check", study, expect=3).text
    assert WARNING in (tmp_path / "results/check.md").read_text()
    assert any(WARNING in note for note in results_of(study)["notes"])

    assert WARNING not in cli("run", edit(study, sequential=True)).text


def test_analyze_warns_when_its_folder_holds_the_study_with_fewer_people(tmp_path):
    scores, people = two_teams(people=20)
    out = tmp_path / "results"

    def analyze(count, *flags):
        ids = people["id"][:count]
        scores[scores["person"].isin(ids)].to_csv(tmp_path / "s.csv", index=False)
        people[:count].to_csv(tmp_path / "p.csv", index=False)
        tables = [tmp_path / "s.csv", "--people", tmp_path / "p.csv"]
        return cli("analyze", *tables, "--shuffles", 199, "--out", out, *flags).text

    assert "looked at" not in analyze(12)
    assert WARNING in analyze(16)
    assert "looked at" not in analyze(20, "--sequential")


def test_status_names_the_group_to_recruit(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(right)), people=30, sequential=True)
    people = read_csv(tmp_path / "people.csv")
    styles = ["terse"] * 6 + ["full"] * 24
    ids = [f"{number:03}" for number in people.index]
    write_csv(tmp_path / "people.csv", [("id", "style"), *zip(ids, styles)])
    assert "run the study to learn" in cli("status", study).text
    cli("run", study)

    text = cli("status", study).text

    assert "go on recruiting" in text
    assert "Recruit more for terse." in text
    assert "Next: promptdial collect" in text


def test_status_says_to_stop_once_the_verdict_is_settled(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)), 30, 12, sequential=True)
    cli("run", study)

    text = cli("status", study).text

    assert "you can stop recruiting" in text
    assert "settled, with a gap" in text
    assert "Next: promptdial check" in text


def test_a_real_gap_that_may_yet_pass_is_not_settled():
    findings = findings_from(*two_teams(gap=2, sd=1), sequential=True)

    advice = recruiting_advice(findings.verdicts)

    assert findings.verdicts[0].fails
    assert advice.go_on


def test_more_people_do_not_help_a_useless_model(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(lambda _: "billing")), sequential=True)
    cli("run", study)

    assert "more people would not help" in cli("status", study).text


def test_a_study_takes_its_clusters_from_the_people(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)), people=20, cluster="Site")
    people = pd.read_csv(tmp_path / "people.csv", dtype=str)
    people["site"] = people["style"] + " office"
    people.to_csv(tmp_path / "people.csv", index=False)

    cli("run", study)

    (verdict,) = results_of(study)["verdicts"]
    assert verdict["verdict"] == "inconclusive"
    assert "in one cluster" in verdict["reason"]

    assert "--cluster recruited_in" in cli("export", study).text
    exported = read_csv(tmp_path / "results/export/people.csv")
    assert list(exported) == ["person", "style", "recruited_in"]
    assert set(exported["recruited_in"]) == {"c1", "c2"}

"""The account of a gap in the report, in results.json and in the terminal."""

import html
import json
import re

import numpy as np
import pandas as pd
import pytest
from scripted import error
from studies import (
    QUEUES,
    at,
    cli,
    desk,
    edit,
    results_of,
    right,
    routing_study,
    scores_of,
)
from tilted import is_a_probe, listing, ticket, tilted

import promptdial


def words_of(page):
    return html.unescape(re.sub(r"<[^>]+>", "", page.read_text()))


def report_of(study):
    return words_of(study.parent / "results/report.html")


def tilted_but_for_one_failure(body):
    if not is_a_probe(body) and (desk(body), ticket(body)) == (1, 4):
        return error(400, "Cannot read that")
    return tilted(body)


def test_a_run_says_what_the_tilt_explains_and_quotes_items_only_in_private(
    tmp_path, serve
):
    server = serve(tilted_but_for_one_failure)
    study = routing_study(tmp_path, at(server, scoring="likelihood"), items=12)

    ran = cli("run", study, "--yes")

    why = results_of(study)["why"]
    (gap,) = why["gaps"]
    assert (gap["worse"], gap["better"]) == ("terse", "full")
    assert gap["tilt"]["gap"]["before"] == pytest.approx(gap["size"])
    assert 0 < gap["tilt"]["gap"]["after"] < 2  # the failed request is still wrong
    spread = why["models"][0]["spread"]
    assert spread["before"] == pytest.approx(scores_of(study)["score"].std())
    assert f"explains {gap['tilt']['gap']['share']:.0%} of the gap" in ran.text
    report = report_of(study)
    assert f"The lean explains {gap['tilt']['gap']['share']:.0%} of the gap" in report
    assert "remedy calibrate" in report
    assert "promptdial view" in report
    assert gap["items"]["widest"][0]["item"] in report
    assert "Ticket" not in report + json.dumps(why)

    ran = cli("run", edit(study, private=True), "--yes")

    assert len(set(re.findall(r"Ticket \d+", report_of(study)))) >= 10
    assert "Ticket" not in json.dumps(results_of(study)["why"])


def test_a_model_that_a_tilt_holds_at_chance_is_sent_to_fix(tmp_path, serve):
    def all_tilted(body):
        if is_a_probe(body):
            return tilted(body)
        logprobs = dict.fromkeys(QUEUES, -9.0) | {right(body): -7.0}
        logprobs["billing"] += 5 if desk(body) else 0
        return listing(logprobs)

    model = at(serve(all_tilted), scoring="likelihood")
    study = routing_study(tmp_path, model, people=20, items=9)

    ran = cli("run", study, "--yes")

    assert "What to do: The model leans towards one label" in ran.text
    assert ran.text.splitlines()[-1].startswith("Next: promptdial fix")
    assert "`remedies`" not in ran.text

    ran = cli("run", edit(study, remedies={"kind": {"system": "Be kind."}}), "--yes")

    assert "`calibrated: {calibrate: true}` to the study's `remedies`" in ran.text


def test_written_replies_show_how_often_each_label_is_given(tmp_path, serve):
    server = serve(lambda body: "billing" if desk(body) % 2 else right(body))
    study = routing_study(tmp_path, at(server, scoring="generate"), repeats=2)

    cli("run", study, "--yes")

    (gap,) = results_of(study)["why"]["gaps"]
    assert gap["tilt"]["unmeasured"] == {"routing": "generated"}
    assert gap["labels"][0]["worse"]["shares"] == pytest.approx([1, 0, 0])
    report = report_of(study)
    assert "“terse” gets “billing” 100% of the time where 33% would be right" in report
    assert "read from written replies" in report
    assert "remedy calibrate" not in report


@pytest.mark.parametrize(
    ("pattern", "shown"),
    [("q{:02}", "q03"), ("Question {:02}", "Question 03"), ("I owe ${:02}, Ann", "#4")],
)
def test_analyze_names_the_items_that_hold_a_gap_but_quotes_no_text(
    tmp_path, pattern, shown
):
    people = pd.DataFrame({"person": range(20), "style": ["full", "terse"] * 10})
    scores = people.merge(pd.DataFrame({"item": range(12)}), how="cross")
    scores["score"] = np.random.default_rng(0).uniform(80, 90, len(scores))
    scores.loc[(scores["style"] == "terse") & (scores["item"] == 3), "score"] = 5
    scores = scores.assign(task="t", item=scores["item"].map(pattern.format))

    results = promptdial.analyze(scores.drop(columns="style"), people, shuffles=199)
    results.save(tmp_path)

    content = (tmp_path / "results.json").read_text()
    items = json.loads(content)["why"]["gaps"][0]["items"]
    assert (items["pattern"], items["worst"]["items"]) == ("few", 1)
    assert items["widest"][0]["item"] == shown
    report = words_of(tmp_path / "report.html")
    assert "the worst of the 12 holds" in report
    assert "I owe" not in report + content
    assert "promptdial view" not in report

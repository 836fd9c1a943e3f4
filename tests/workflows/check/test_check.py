"""`check`."""

import shutil
from xml.etree import ElementTree

import pytest
from judged import OUTAGE, judged_study
from scripted import error
from studies import at, biased, cli, edit, right, routing_study


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def study(tmp_path, server):
    """A study that has been run, with every answer right."""
    study = routing_study(tmp_path, at(server), items=12)
    cli("run", study)
    return study


@pytest.fixture
def baseline(tmp_path, study):
    return shutil.copytree(tmp_path / "results", tmp_path / "baseline")


@pytest.mark.parametrize(
    ("reply", "people", "code", "tag"),
    [
        (right, 120, 0, "system-out"),
        (biased, 30, 1, "failure"),
        (right, 12, 3, "error"),
    ],
)
def test_exit_codes_and_impersonal_outputs(tmp_path, serve, reply, people, code, tag):
    study = routing_study(tmp_path, at(serve(reply)), people=people)
    said = cli("check", study, expect=code).text
    case = ElementTree.parse(tmp_path / "results/check.xml").find(".//testcase")
    assert [child.tag for child in case] == [tag]
    summaries = [path.read_text() for path in (tmp_path / "results").glob("check.*")]
    for text in [said.replace(str(tmp_path), ""), *summaries]:
        assert "desk" not in text
        assert "003" not in text
    assert "Cannot tell yet" not in said  # after "cannot tell", it would be said twice
    assert ("Next:" in said) == (code != 0)


def test_a_few_people_can_pass_a_baseline_and_are_asked_afresh(study, server, baseline):
    cli("check", study, "--baseline", baseline)
    server.reply = biased
    said = cli("check", study, "--baseline", baseline, expect=1).text
    assert "Worse than the baseline" in said
    assert len(server.bodies) == 3 * 144


def test_run_keeps_its_answers_after_a_check_that_stops(study, server):
    cli("check", study, expect=3)
    server.reply = lambda _: error(429, type="insufficient_quota")
    cli("check", study, expect=4)
    assert "Made 0 calls" in cli("run", study).text


def test_a_failed_check_does_not_replace_its_own_baseline(tmp_path, study, server):
    server.reply = biased
    cli("check", study, "--baseline", tmp_path / "results", expect=1)
    cli("check", study, "--baseline", tmp_path / "results", expect=1)


def test_a_baseline_on_more_items_is_refused(study, baseline):
    edit(study, items=5)
    said = cli("check", study, "--baseline", baseline, expect=2).text
    assert "Save a new baseline" in said


def test_a_baseline_on_other_items_is_refused(tmp_path, study, baseline):
    tickets = tmp_path / "tickets.csv"
    tickets.write_text(tickets.read_text().replace("Ticket 2", "Ticket 99"))
    said = cli("check", study, "--baseline", baseline, expect=2).text
    assert "on other items" in said


def test_an_outage_does_not_pass_even_against_itself(tmp_path, serve):
    study = judged_study(tmp_path, serve, lambda _: OUTAGE, items=12)
    cli("run", study)
    said = cli("check", study, "--baseline", tmp_path / "results", expect=3).text
    assert "at chance, constant or useless" in said

"""Once new work starts, no earlier verdict looks current, and none is lost."""

import json
import re
import shutil
import signal
import stat
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest
from scripted import Scripted, error
from studies import (
    ROOT,
    at,
    biased,
    cli,
    edit,
    results_of,
    right,
    routing_study,
    spawn,
    wait_until,
)
from verdict_files import contents, current_verdicts

import promptdial
from promptdial.cli.terminal import Terminal
from promptdial.store import Store

STRESS = ["stress", "--prompt", "Please route desk 0: [TEXT]"]
COMMANDS = [["run"], ["check"], ["fix"], STRESS]
NAMED = ["--junit", "ci/junit.xml", "--markdown", "ci/summary.md"]
OF_FIX = {"fix.html", "fix.json"}
OF_STRESS = {"stress.html", "stress.json", "stress.csv"}


@pytest.fixture(scope="module")
def passed(tmp_path_factory):
    """A study that passed its check, and has been fixed and stressed."""
    server = Scripted(right)
    folder = tmp_path_factory.mktemp("passed")
    remedies = {"brief": {"system": "Be brief."}}
    study = routing_study(folder, at(server, retries=0), margin=100, remedies=remedies)
    for command in COMMANDS[1:]:
        cli(*command, study)
    yield folder, server
    server.close()


@pytest.fixture
def server(passed):
    _, server = passed
    server.reply = right
    return server


@pytest.fixture
def study(passed, server, tmp_path, monkeypatch):
    """A copy of it, in the working folder."""
    folder, _ = passed
    monkeypatch.chdir(shutil.copytree(folder, tmp_path / "study"))
    return Path("study.yaml")


RESULTS = Path("results")


def with_new_model(study, server, **keys):
    return edit(study, models={"m": at(server, model="new", retries=0)}, **keys)


def stop_a_run(study, server):
    cli("run", with_new_model(study, server, budget={"calls": 1}), expect=4)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_dead_server_leaves_no_verdict_on_the_old_model(study, server, command):
    server.reply = lambda body: error(503)
    cli(*command, with_new_model(study, server), expect=4)
    assert current_verdicts(RESULTS) == set()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_nor_does_a_signal(study, server, how):
    cli("check", study, *NAMED)
    asked = threading.Event()
    server.reply = lambda body: asked.set() or error(429, headers={"Retry-After": "9"})
    edit(study, models={"m": at(server, model="new")})
    with spawn("check", study, *NAMED) as process:
        wait_until(asked.is_set)
        process.send_signal(how)
    assert current_verdicts(RESULTS) | current_verdicts(Path("ci")) == set()
    assert ElementTree.parse("ci/junit.xml").find("testsuite").get("errors") == "1"


@pytest.mark.parametrize("keys", [{"margn": 5}, {"prompts": "gone.csv"}, {"tasks": 3}])
@pytest.mark.parametrize("through", ["command", "function"])
def test_nor_does_bad_input(study, keys, through):
    edit(study, **keys)
    if through == "command":
        cli("check", study, expect=2)
    else:
        with pytest.raises(promptdial.PromptDialError):
            promptdial.check(study)
    assert current_verdicts(RESULTS) == OF_FIX | OF_STRESS


def test_nor_does_an_analysis_that_fails(study):
    before = contents(RESULTS)
    cli("analyze", "tickets.csv", expect=2)
    assert current_verdicts(RESULTS) == OF_FIX | OF_STRESS
    assert contents(RESULTS)["scores.csv"] == before["scores.csv"]


def test_a_mistyped_name_touches_no_other_studys_results(study):
    before = contents(RESULTS)
    cli("run", "stdy.yaml", expect=2)
    assert contents(RESULTS) == before


def test_verdicts_of_other_kinds_stand_while_the_models_do(study, server):
    before = current_verdicts(RESULTS)
    models = {"m": at(server, concurrency=2), "added": at(server, model="added")}
    cli("fix", edit(study, models=models, budget={"calls": 1}), "--fresh", expect=4)
    assert current_verdicts(RESULTS) == before - OF_FIX


def test_an_edited_system_prompt_is_a_changed_model(study, server):
    Path("system.txt").write_text("Be kind.")
    cli("run", edit(study, models={"m": at(server, system="system.txt")}))
    Path("system.txt").write_text("Be quick.")
    cli(*STRESS, study)
    assert current_verdicts(RESULTS) == OF_STRESS


def test_a_finished_run_leaves_no_older_check_beside_it(study, server):
    cli("check", study, *NAMED)
    cli("check", study, "--baseline", RESULTS)
    server.reply = biased
    cli("run", study, "--fresh")
    checks = {name for name in current_verdicts(RESULTS) if "check" in name}
    assert checks | current_verdicts(Path("ci")) == set()
    assert not (RESULTS / "superseded/report.html").exists()


def test_the_notices_keep_every_field_and_link_to_the_old_page(study, server):
    names = ["results.json", "fix.json", "stress.json"]
    before = {name: results_of(study, name) for name in names}
    cli("fix", with_new_model(study, server), "--model", "nobody", expect=2)
    for name, earlier in before.items():
        assert results_of(study, name).keys() >= earlier.keys()
        assert results_of(study, name)["status"] == "incomplete"
        assert results_of(study, f"superseded/{name}") == earlier

    link = re.search('href="(.+?)"', (RESULTS / "report.html").read_text())[1]
    assert "Superseded on 20" in (RESULTS / link).read_text()
    assert list(RESULTS.rglob("*.xml")) == [RESULTS / "check.xml"]


def test_a_baseline_outlives_two_stops(study, server):
    before = contents(RESULTS)
    stop_a_run(study, server)
    stop_a_run(study, server)
    assert contents(RESULTS)["scores.csv"] == before["scores.csv"]
    assert contents(RESULTS)["superseded/results.json"] == before["results.json"]

    cli("check", edit(study, budget={}), "--baseline", RESULTS)
    Path("tickets.csv").write_text("text,answer\nTicket 9 is about billing.,billing\n")
    assert "other items" in cli("check", study, "--baseline", RESULTS, expect=2).text


def test_a_check_never_changes_its_baseline(study, server):
    cli("check", study, "--baseline", RESULTS)
    before = contents(RESULTS)
    with_new_model(study, server, budget={"calls": 1})
    for _ in range(2):
        cli("check", study, "--baseline", RESULTS, "--fresh", expect=4)
    for name in ("scores.csv", "results.json", "report.html"):
        assert contents(RESULTS)[name] == before[name]
    assert not any("check" in name for name in current_verdicts(RESULTS))
    assert b"passed" in contents(RESULTS)["check/superseded/check.md"]


@pytest.mark.parametrize("command", COMMANDS)
def test_declining_the_cost_changes_nothing(study, server, monkeypatch, command):
    before = contents(RESULTS)
    monkeypatch.setattr(Terminal, "confirm", lambda self, question: False)
    said = cli(*command, with_new_model(study, server), expect=4).text
    assert "Nothing was sent" in said
    assert contents(RESULTS) == before


@pytest.mark.parametrize("keys", [{}, {"margn": 5}])
def test_a_second_process_changes_nothing(study, server, keys):
    before = contents(RESULTS)
    first = Store(study.with_suffix(".sqlite"))
    with first.exclusively():
        cli("check", with_new_model(study, server, **keys), expect=2)
    first.close()
    assert contents(RESULTS) == before


def test_a_withdrawal_reaches_the_kept_copies_and_revives_nothing(study, server):
    cli("run", edit(study, budget={"calls": 1}), "--fresh", expect=4)
    cli("withdraw", study, "003", "--yes")
    assert [name for name in contents(RESULTS) if "superseded" in name] == [
        "superseded/check.md"  # which has nothing about one person
    ]
    assert current_verdicts(RESULTS) == OF_STRESS


def test_permissions_outlive_a_stop_and_a_withdrawal(study, server):
    modes = {"report.html": 0o600, "tables/table_5.csv": 0o600, "scores.csv": 0o400}
    for name, mode in modes.items():
        (RESULTS / name).chmod(mode)
    stop_a_run(study, server)
    assert stat.S_IMODE((RESULTS / "superseded/report.html").stat().st_mode) == 0o600
    cli("run", edit(study, budget={}))
    cli("withdraw", study, "003", "--yes")
    for name, mode in modes.items():
        assert stat.S_IMODE((RESULTS / name).stat().st_mode) == mode


def test_release_1s_results_are_superseded_and_then_replaced(study, server):
    released = ROOT / "tests/fixtures/format-1-full/baseline"
    out = shutil.copytree(released, Path("old"), copy_function=shutil.copy)
    cli("run", edit(study, margin="wide"), "--out", out, expect=2)
    assert current_verdicts(out) == set()
    kept = contents(out)["superseded/results.json"]
    assert kept == contents(released)["results.json"]

    cli("run", edit(study, margin=100), "--out", out)
    assert contents(out).keys() == {
        name for name in contents(RESULTS) if not re.match("check|fix|stress", name)
    }


def test_every_page_is_dated(study, server, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    for command in COMMANDS[1:]:
        cli(*command, study)
    cli("run", edit(study, budget={"calls": 1}), "--fresh", "--out", "cut", expect=4)

    pages = [*RESULTS.glob("*.html"), RESULTS / "check.md", Path("cut/report.html")]
    assert ["2027-01-15 08:00 UTC" in page.read_text() for page in pages] == [True] * 5
    records = [json.loads(path.read_text()) for path in RESULTS.glob("[!.]*.json")]
    assert [record["made_at"] for record in records] == [
        "2027-01-15T08:00:00+00:00"
    ] * 3
    suite = ElementTree.parse(RESULTS / "check.xml").find("testsuite")
    assert suite.get("timestamp") == "2027-01-15T08:00:00"


def test_a_withdrawal_leaves_no_check_where_it_cannot_write_results(study, server):
    with_new_model(study, server)

    cli("withdraw", study, "003", "--yes")

    assert not current_verdicts(RESULTS) & {"check.md", "check.xml"}

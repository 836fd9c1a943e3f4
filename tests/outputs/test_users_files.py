"""No command replaces or deletes a file that it did not write, or an edited one."""

import os
import shutil
import stat
import time
from pathlib import Path

import pytest
from studies import (
    ROUTING,
    at,
    biased,
    cli,
    edit,
    read_csv,
    right,
    routing_study,
    write_study,
)

import promptdial
from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import LEDGER

MINE = "my own work\n"
STRESS = ["stress", "--prompt", "Please route desk 0: [TEXT]"]
WITH_F1 = ROUTING | {"also": "f1"}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def append(path, text=MINE):
    path.write_text(path.read_text() + text)
    return path.read_bytes()


def forget_ledgers(folder):
    """Release 1 wrote the same files, and no ledger."""
    for ledger in folder.rglob(LEDGER):
        ledger.unlink()


RELEASED_METHODS = (
    "# Methods\n\n"
    "We used 12 prompts written by 12 people for 1 task, "
    "after excluding 0 as invalid or on review. "
    "Every prompt was run over the same seeded subset of up to 6 items of each of "
    "1 dataset, with scripted (temperature 0, top-p 1, labels read from the reply), "
    "and scored by accuracy. "
    "Refused, unreadable and truncated answers counted as failures. "
    "Each person's scores were centred by dataset "
    "and averaged within and then over tasks. "
    "Groups (style) were compared by Welch's t, with Westfall-Young step-down max-T "
    "over all models and pairs (199 shuffles of people, seed 0). "
    "A gap was ruled out when every 90% interval lay within 5 points. "
    "We used PromptDial 0.1.0.\n"
)


@pytest.fixture
def server(serve):
    return serve(biased)


@pytest.fixture
def study(tmp_path, server):
    return routing_study(tmp_path, at(server))


def test_an_export_leaves_the_imported_sources_alone(tmp_path, server):
    data = routing_study(tmp_path / "data", at(server)).parent
    (data / "README.md").write_text(MINE)
    study = write_study(tmp_path, tasks=[ROUTING | {"data": "data/tickets.csv"}])
    cli("import", study, data / "people.csv")
    cli("import", study, data / "prompts.csv")
    before = contents(data)
    said = cli("export", study, "--out", data, expect=2).text
    assert "people.csv, prompts.csv, README.md" in said
    cli("withdraw", study, "003", "--yes")
    assert contents(data) == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["run"], "scores.csv"),
        (["run"], "report.html"),
        (["check"], "results.json"),
        (["check"], "check.md"),
        (["fix"], "fix.json"),
        (STRESS, "stress.csv"),
    ],
)
def test_a_file_in_the_way_stops_every_call(tmp_path, study, server, command, name):
    out = tmp_path / "out"
    out.mkdir()
    (out / name).write_text(MINE)
    assert name in cli(*command, study, "--out", out, expect=2).text
    assert contents(out) == {out / name: MINE.encode()}
    assert server.bodies == []


def test_analyze_spares_its_input_and_never_takes_it_for_an_output(tmp_path, study):
    scores = promptdial.run(study).scores
    scores.to_csv(tmp_path / "scores.csv", index=False)
    scores.to_csv(tmp_path / "b.csv", index=False)
    before = (tmp_path / "scores.csv").read_bytes()
    options = ["--people", tmp_path / "people.csv", "--shuffles", 99, "--out", tmp_path]
    cli("analyze", tmp_path / "scores.csv", *options)
    assert "scores.csv" in cli("analyze", tmp_path / "b.csv", *options, expect=2).text
    assert (tmp_path / "scores.csv").read_bytes() == before


@pytest.mark.parametrize(
    "name",
    ["prompts.csv", "tickets.csv", "study.yaml", "study.sqlite", "system.txt"],
)
def test_a_summary_never_replaces_an_input(tmp_path, study, server, name):
    (tmp_path / "system.txt").write_text("Be brief.")
    cli("status", edit(study, models={"m": at(server, system="system.txt")}))
    before = (tmp_path / name).read_bytes()
    assert name in cli("check", study, "--markdown", tmp_path / name, expect=2).text
    assert (tmp_path / name).read_bytes() == before


def test_a_summary_replaces_any_other_file_that_its_flag_names(tmp_path, study):
    summary = tmp_path / "summary"
    summary.write_text("")
    junit = tmp_path / "results/check.xml"
    cli("check", study, "--markdown", summary, "--junit", junit, expect=None)
    assert "PromptDial check" in summary.read_text()
    assert cli("check", study, expect=None).code in (1, 3)


@pytest.mark.parametrize("ledgers", ["kept", "forgotten"])
def test_every_command_reruns_into_a_moved_folder(tmp_path, server, ledgers):
    remedies = {"brief": {"system": "Be brief."}}
    first = tmp_path / "first"
    study = routing_study(first, at(server), tasks=[WITH_F1], remedies=remedies)
    commands = [["run"], ["check"], ["fix"], STRESS, ["export"]]
    codes = [cli(*command, study, expect=None).code for command in commands]
    assert codes == [0, 1, 0, 0, 0]
    moved = shutil.copytree(first, tmp_path / "second", copy_function=shutil.copy)
    if ledgers == "forgotten":
        forget_ledgers(moved)
        # Only release 1's wording is known without a ledger.
        (moved / "results/export/methods.md").write_text(RELEASED_METHODS)
        (moved / "results/export/README.md").unlink()
    assert [cli(*command, moved, expect=None).code for command in commands] == codes


@pytest.mark.parametrize("ledgers", ["kept", "forgotten"])
def test_edited_outputs_outlive_an_export_and_a_withdrawal(tmp_path, study, ledgers):
    cli("run", study)
    cli("export", study)
    export = tmp_path / "results/export"
    paths = [export / "methods.md", export / "README.md"]
    edited = {path: append(path) for path in paths}
    if ledgers == "forgotten":
        forget_ledgers(tmp_path)
    assert "README.md, methods.md" in cli("export", study, expect=2).text
    said = cli("withdraw", study, "003", "--yes").text
    for path, content in edited.items():
        assert path.read_bytes() == content
        assert str(path) in said
    assert not (export / "prompts.csv").exists()
    assert "003" not in set(read_csv(tmp_path / "results/scores.csv")["person"])


def test_with_no_ledger_a_newer_table_counts_as_edited(tmp_path, study):
    cli("run", study)
    forget_ledgers(tmp_path)
    tomorrow = time.time() + 86_400
    os.utime(tmp_path / "results/tables/table_5.csv", (tomorrow, tomorrow))
    assert "tables/table_5.csv" in cli("run", study, expect=2).text


def test_an_outdated_table_is_deleted_unless_it_was_edited(tmp_path, study):
    results = tmp_path / "results"
    cli("run", edit(study, tasks=[WITH_F1]))
    cli("run", edit(study, tasks=[ROUTING]))
    assert not (results / "other_scores.csv").exists()
    cli("run", edit(study, tasks=[WITH_F1]))
    content = append(results / "other_scores.csv")
    cli("run", edit(study, tasks=[ROUTING]))
    assert (results / "other_scores.csv").read_bytes() == content


def test_a_rerun_keeps_permissions(tmp_path, study):
    cli("run", study)
    (tmp_path / "results/scores.csv").chmod(0o600)
    cli("run", study)
    assert stat.S_IMODE((tmp_path / "results/scores.csv").stat().st_mode) == 0o600


def test_a_write_that_is_cut_short_blocks_no_rerun(tmp_path, monkeypatch):
    folder = OutputFolder(tmp_path)
    folder.write({"a": "old", "b": "old"})
    rename = Path.replace

    def die_at_b(partial, path):
        if path.name == "b":
            raise KeyboardInterrupt
        return rename(partial, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", die_at_b)
        folder.write({"a": "new", "b": "new"})
    written = folder.write({"a": "last", "b": "last"})
    assert [path.read_text() for path in written] == ["last", "last"]


def test_a_link_to_the_baseline_does_not_let_a_check_replace_it(
    tmp_path, study, server
):
    baseline = tmp_path / "baseline"
    server.reply = right
    cli("run", study, "--out", baseline)
    linked = shutil.copytree(baseline, tmp_path / "results") / "scores.csv"
    linked.unlink()
    linked.symlink_to(baseline / "scores.csv")
    before = contents(baseline)

    server.reply = biased
    cli("check", study, "--baseline", baseline, expect=1)
    assert contents(baseline) == before


@pytest.mark.parametrize("name", ["features.csv", "other_scores.csv", "check.md"])
def test_a_refused_check_pays_nothing_and_leaves_no_pass(tmp_path, study, server, name):
    server.reply = right
    cli("run", edit(study, tasks=[WITH_F1]), "--out", tmp_path / "baseline")
    cli("check", study, "--baseline", tmp_path / "baseline")
    edited = append(tmp_path / "results" / name)
    calls = len(server.bodies)

    cli("check", study, "--baseline", tmp_path / "baseline", expect=2)
    assert len(server.bodies) == calls
    assert 'errors="1"' in (tmp_path / "results/check.xml").read_text()
    assert (tmp_path / "results" / name).read_bytes() == edited


@pytest.mark.parametrize("name", ["results.json", "report.html", "check.md"])
def test_with_no_ledger_any_later_change_counts_as_an_edit(tmp_path, study, name):
    cli("check", study, expect=1)
    forget_ledgers(tmp_path)
    tomorrow = time.time() + 86_400
    os.utime(tmp_path / "results" / name, (tomorrow, tomorrow))
    assert name in cli("check", study, expect=2).text


def test_a_summary_is_added_to_a_stream_that_leads_to_a_log(tmp_path, study):
    log = tmp_path / "ci.log"
    log.write_text(MINE)
    with log.open("a") as stream:
        cli("check", study, "--markdown", f"/dev/fd/{stream.fileno()}", expect=1)
    assert log.read_text().startswith(MINE + "## PromptDial check: failed")

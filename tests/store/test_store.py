"""Nothing stored is lost, whatever ends a run."""

import asyncio
import contextlib
import resource
import shutil
import signal
import sqlite3

import pytest
from studies import ROOT, answers_stored, at, cli, right, routing_study, scores_of, spawn, stored, wait_until

from promptdial.core.calls import CallSettings
from promptdial.store.answers import answer_key


@pytest.fixture
def stalled(tmp_path, serve):
    """A run in its own process that has 30 answers and 4 calls in flight."""
    server = serve(lambda body: asyncio.sleep(300) if len(server.bodies) > 30 else right(body))
    study = routing_study(tmp_path, at(server, concurrency=4))
    with spawn("run", study, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        try:
            wait_until(lambda: len(server.bodies) == 34)
            server.reply = right
            yield study, server, process
        finally:
            process.kill()


def test_a_second_process_is_refused_and_after_a_kill_only_the_calls_in_flight_are_repeated(stalled):
    study, server, process = stalled
    assert "already running" in cli("run", study, expect=2).text
    assert "30 of 72 answers" in cli("status", study).text
    process.kill()
    process.wait()
    cli("run", study)
    assert len(server.bodies) == 72 + 4 and set(scores_of(study)["score"]) == {100}


def test_ctrl_c_ends_with_a_message_and_keeps_the_answers(stalled):
    study, _, process = stalled
    process.send_signal(signal.SIGINT)
    said = process.communicate(timeout=60)[0]
    assert (process.returncode, answers_stored(study)) == (4, 30)
    assert "the same command resumes" in said and "Traceback" not in said


def test_a_full_disk_stops_the_run_and_it_resumes(tmp_path, serve):
    study = routing_study(tmp_path, at(server := serve(), concurrency=1), items=30)
    with spawn("run", study, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (600_000,) * 2)) as process:
        said = process.communicate(timeout=120)[0]
    assert process.returncode == 4 and "disk space" in said and "Traceback" not in said, said
    assert 0 < answers_stored(study) == len(server.bodies) - 1
    cli("run", study)
    assert len(server.bodies) == 360 + 1


def test_a_newer_a_foreign_and_a_damaged_store_are_refused_and_left_alone(tmp_path, serve):
    cli("run", study := routing_study(tmp_path, at(serve())))
    path = study.with_suffix(".sqlite")
    whole = path.read_bytes()

    def refused(words):
        before = path.read_bytes()
        assert words in cli("run", study, expect=2).text
        assert path.read_bytes() == before
        path.write_bytes(whole)

    stored(study, "PRAGMA user_version = 99")
    refused("newer PromptDial")
    stored(study, "PRAGMA application_id = 1")
    refused("other program's database")
    for damaged in (whole[: len(whole) // 3], b"not a database" * 500, whole[:4096] + bytes(len(whole) - 4096)):
        path.write_bytes(damaged)
        refused("is damaged")


def test_the_answer_key_never_changes():
    generated = answer_key("server", CallSettings("Be brief", 64, 1.0, 0.9, 7), "Hello", "007", 2, 1)
    scored = answer_key("weights", CallSettings(prefill="It is", continuations=("a", "b")), "Hello", "007", 0, 0)
    assert (generated.hex(), scored.hex()) == ("3e432f26efdb4d938b5d5c10cc104457", "5d9b019e2f9766d0bf5f7420d9e3243f")


def test_a_format_1_store_opens_whole_and_needs_no_call(tmp_path, monkeypatch):
    """The fixture is what a release wrote. It is never written again: a later format must migrate it."""
    monkeypatch.setattr("promptdial.models.endpoint.model.Endpoint.answer", lambda *_: pytest.fail("asked again"))
    folder = shutil.copytree(ROOT / "tests/fixtures/format-1", tmp_path / "study")
    study = folder / "study.yaml"
    with contextlib.closing(sqlite3.connect(folder / "study.sqlite")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
    standing = cli("status", study).text
    assert "Collected: 12 prompts from 12 people. Survey: 1 started, 1 finished. Withdrawn: 1." in standing
    assert "Reviewed: 2 of 12; 1 rejected" in standing and "0 left" in standing
    assert "Made 0 calls" in cli("run", study).text
    assert (folder / "results/scores.csv").read_text() == (folder / "expected-scores.csv").read_text()

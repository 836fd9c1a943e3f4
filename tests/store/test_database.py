"""The store's file: a full disk, files that must not be touched, and transactions."""

import resource
import subprocess

import pytest
from manual_pages import PAGES, code_blocks
from studies import answers_stored, at, cli, routing_study, spawn, stored

PAGE_BYTES = 4096


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))


def test_a_full_disk_stops_the_run_and_it_resumes(tmp_path, serve):
    server = serve()
    study = routing_study(tmp_path, at(server, concurrency=1), items=30)

    with spawn("run", study, preexec_fn=limit_file_size) as process:
        output, _ = process.communicate(timeout=120)

    assert process.returncode == 4, output
    assert "disk space" in output
    assert "Traceback" not in output
    assert answers_stored(study) > 0
    assert answers_stored(study) == len(server.bodies) - 1

    cli("run", study)

    assert len(server.bodies) == 360 + 1


@pytest.fixture
def finished_study(tmp_path, serve):
    study = routing_study(tmp_path, at(serve()))
    cli("run", study)
    return study


def assert_refused_and_left_alone(study, words):
    path = study.with_suffix(".sqlite")
    before = path.read_bytes()
    assert words in cli("run", study, expect=2).text
    assert path.read_bytes() == before


def test_a_newer_store_is_refused_and_left_alone(finished_study):
    stored(finished_study, "PRAGMA user_version = 99")

    assert_refused_and_left_alone(finished_study, "newer PromptDial")


def test_another_programs_database_is_refused_and_left_alone(finished_study):
    stored(finished_study, "PRAGMA application_id = 1")

    assert_refused_and_left_alone(finished_study, "other program's database")


def test_a_damaged_store_is_refused_and_left_alone(finished_study):
    path = finished_study.with_suffix(".sqlite")
    whole = path.read_bytes()
    cut_short = whole[: len(whole) // 3]
    overwritten = b"not a database" * 500
    zeroed_after_first_page = whole[:PAGE_BYTES].ljust(len(whole), b"\0")

    for damaged in (cut_short, overwritten, zeroed_after_first_page):
        path.write_bytes(damaged)
        assert_refused_and_left_alone(finished_study, "is damaged")


@pytest.mark.usefixtures("sqlite_shell")
def test_the_manuals_rescue_gives_a_store_that_opens(tmp_path, serve):
    server = serve()
    study = routing_study(tmp_path, at(server))
    cli("run", study)
    calls = len(server.bodies)
    (rescue,) = code_blocks(PAGES["stored-files.md"], "sh")

    subprocess.run(["sh", "-ec", rescue], cwd=tmp_path, check=True)
    cli("run", study)

    assert (tmp_path / "damaged.sqlite").exists()
    assert len(server.bodies) == calls


def test_an_error_undoes_a_whole_transaction_with_those_inside_it(store):
    database = store.database
    database.set_fact("pace", 1)

    with pytest.raises(KeyboardInterrupt), database.transaction():
        with database.transaction():
            database.set_fact("pace", 2)
        raise KeyboardInterrupt

    assert database.fact("pace") == 1


@pytest.mark.parametrize("value", [None, False, 0, {"name": "zoë"}])
def test_a_fact_has_its_default_only_until_it_is_set(store, value):
    assert store.database.fact("name", "default") == "default"

    store.database.set_fact("name", value)

    assert store.database.fact("name", "default") == value

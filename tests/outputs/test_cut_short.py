"""Commands that are killed, or that fill the disk, lose nothing and can be repeated."""

import contextlib
import resource
import shutil
import signal

import pytest
from killing import killed_copies
from scripted import Scripted, user_text
from studies import at, cli, edit, read_csv, routing_study, scores_of, write_csv
from verdict_files import contents, current_verdicts

from promptdial.core.records import Membership, Prompt
from promptdial.store import Store

PROLIFIC_ID = "5f0c1e2d3a4b5c6d7e8f9a0b"
TRACES = [b"xylophone", b"zq-leaver", PROLIFIC_ID.encode()]
WITHDRAW = ["withdraw", "study.yaml", PROLIFIC_ID, "--yes"]


def add_the_leaver(study):
    store = Store(study.with_suffix(".sqlite"))
    prompt = Prompt("zq-leaver", "routing", "xylophone desk 77 [TEXT]", "own.csv")
    membership = Membership("zq-leaver", "style", "terse", "own.csv")
    store.contributions.add([prompt], [membership])
    store.database.rows(
        "INSERT INTO platform_ids (platform_id, person) VALUES (?, 'zq-leaver')",
        PROLIFIC_ID,
    )
    store.close()


@pytest.fixture(scope="module")
def server():
    """It echoes, so that the leaver's words are in the answers too."""
    server = Scripted(lambda body: f"billing {user_text(body)}")
    yield server
    server.close()


@pytest.fixture(scope="module")
def original(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("original")
    study = routing_study(folder, at(server), items=3, private=True)
    add_the_leaver(study)
    cli("run", study)
    cli("export", study)
    cli("review", study, "--sheet", folder / "sheet.csv", "--no-samples")
    return folder


@pytest.fixture
def folder(original, tmp_path, monkeypatch):
    copy = shutil.copytree(original, tmp_path / "study")
    monkeypatch.chdir(copy)
    return copy


def files_with_traces(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if any(t in path.read_bytes() for t in TRACES)]


def assert_withdrawn(folder):
    assert files_with_traces(folder) == []
    assert list(folder.rglob("*.partial")) == []
    assert len(scores_of(folder / "study.yaml")) == 12
    assert len(read_csv(folder / "sheet.csv")) == 12
    assert current_verdicts(folder / "results") >= {"report.html", "results.json"}


@contextlib.contextmanager
def files_of_at_most(size):
    """The system refuses to make a file longer, as it does on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def test_a_killed_withdrawal_is_finished_by_the_next(folder, monkeypatch):
    copies = killed_copies(folder, *WITHDRAW, stride=53)
    assert len(copies) > 3
    for copy in copies:
        assert len(scores_of(copy / "study.yaml")) in (12, 13)
        monkeypatch.chdir(copy)
        assert "own.csv" in cli(*WITHDRAW).text or copy == copies[-1]
        assert_withdrawn(copy)


def test_a_killed_export_mixes_no_two_and_a_withdrawal_reaches_it(folder, monkeypatch):
    # One more person changes everyone's new id.
    earlier = contents(folder / "results/export")
    rows = [("id", "style", "routing"), ("new", "full", "Please, desk 78: [TEXT]")]
    cli("import", "study.yaml", write_csv(folder / "more.csv", rows))
    cli("run", "study.yaml")

    copies = killed_copies(folder, "export", "study.yaml", stride=47)
    assert len(copies) > 3
    for copy in copies:
        left = contents(copy / "results/export")
        with_ids = [name for name in left if name.startswith(("people", "scores"))]
        assert len({left[name] == earlier[name] for name in with_ids}) == 1
        monkeypatch.chdir(copy)
        cli(*WITHDRAW)
        assert files_with_traces(copy) + list(copy.rglob("*.partial")) == []


def test_a_killed_run_mixes_no_two_verdicts(folder, monkeypatch):
    earlier = contents(folder / "results")
    edit(folder / "study.yaml", margin=7)
    copies = killed_copies(folder, "run", "study.yaml", stride=71)
    assert len(copies) > 3
    for copy in copies:
        left = contents(copy / "results")
        heads = current_verdicts(copy / "results") & {"report.html", "results.json"}
        assert len({left[name] == earlier[name] for name in heads}) <= 1
        assert left["scores.csv"] == earlier["scores.csv"]
        monkeypatch.chdir(copy)
        cli("run", "study.yaml")
        assert contents(copy / "results").keys() == earlier.keys()


@pytest.mark.parametrize("size", [100, 40_000])
def test_a_withdrawal_on_a_full_disk_says_so_and_can_be_repeated(folder, size):
    with files_of_at_most(size):
        said = cli(*WITHDRAW, expect=4).text
    assert "Free some disk space" in said
    assert list(folder.rglob("*.partial")) == []
    cli(*WITHDRAW)
    assert_withdrawn(folder)


def test_a_run_on_a_full_disk_leaves_no_verdict_and_loses_none(folder):
    earlier = contents(folder / "results")
    with files_of_at_most(100):
        assert "Free some disk space" in cli("run", "study.yaml", expect=4).text
    left = contents(folder / "results")
    assert {name.split("/")[0] for name in current_verdicts(folder / "results")} == {
        "export"
    }
    assert left["superseded/results.json"] == earlier["results.json"]
    assert left["scores.csv"] == earlier["scores.csv"]

    assert "Made 0 calls" in cli("run", "study.yaml").text
    assert contents(folder / "results").keys() == earlier.keys()


def test_an_export_or_import_on_a_full_disk_changes_nothing(folder):
    prompt = "Please, desk 78: [TEXT] " + "and so on " * 6000
    rows = [("id", "style", "routing"), ("new", "full", prompt)]
    more = write_csv(folder / "more.csv", rows)
    with files_of_at_most(40_000):
        assert "Free some" in cli("import", "study.yaml", more, expect=4).text
    cli("import", "study.yaml", more)

    earlier = contents(folder / "results")
    with files_of_at_most(55_000):
        assert "Free some" in cli("export", "study.yaml", expect=4).text
    assert contents(folder / "results") == earlier
    assert list(folder.rglob("*.partial")) == []

"""Getting a benchmark's files, with a scripted server as the mirror."""

import hashlib

import pytest

from promptdial.core.errors import PromptDialError
from promptdial.core.progress import Progress
from promptdial.tasks import downloads
from promptdial.tasks.catalogue import Benchmark, BenchmarkFile

WHOLE = b"whole"
PART = b"0\n1\n2\n3\n4\n5\n"
EVERY_THIRD_LINE_OF_TWO_PARTS = b"0\n3\n0\n3\n"


def checksum(content):
    return hashlib.sha256(content).hexdigest()


MADE_UP = Benchmark(
    licence="CC BY",
    source="org/repo",
    files={
        "whole.txt": BenchmarkFile(path="a.txt", sha256=checksum(WHOLE)),
        "inner/sample.txt": BenchmarkFile(
            path="{}.txt",
            sha256=checksum(EVERY_THIRD_LINE_OF_TWO_PARTS),
            every=3,
            parts=["x", "y"],
        ),
    },
)


class KeptNotes(Progress):
    """Keeps what the user would be told."""

    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


@pytest.fixture(autouse=True)
def mirror(serve, monkeypatch):
    server = serve()
    server.pages = {
        "org/repo/a.txt": WHOLE,
        "org/repo/x.txt": PART,
        "org/repo/y.txt": PART,
    }
    monkeypatch.setenv("PROMPTDIAL_MIRROR", f"{server.root}/mirror")
    monkeypatch.setattr(downloads, "benchmarks", lambda: {"made_up": MADE_UP})
    return server


@pytest.fixture(autouse=True)
def cached(tmp_path, monkeypatch):
    """The place of whole.txt in an empty cache."""
    monkeypatch.setenv("PROMPTDIAL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/benchmarks/made_up/whole.txt"


@pytest.fixture
def files(tmp_path):
    return downloads.BenchmarkFiles(data_dir=tmp_path / "data", progress=KeptNotes())


def put(path, content):
    path.parent.mkdir(parents=True)
    path.write_bytes(content)


def test_a_file_is_downloaded_once_with_its_licence_shown(files, mirror, cached):
    assert files.path("made_up", "whole.txt") == cached
    mirror.pages.clear()
    assert files.path("made_up", "whole.txt") == cached
    assert cached.read_bytes() == WHOLE
    assert list(cached.parent.iterdir()) == [cached]
    assert files.progress.notes == ["Downloading made_up/whole.txt. Licence: CC BY."]


def test_a_file_can_be_a_sample_of_several_parts(files):
    sample = files.path("made_up", "inner/sample.txt")
    assert sample.read_bytes() == EVERY_THIRD_LINE_OF_TWO_PARTS


def test_a_download_has_the_permissions_of_any_new_file(files, tmp_path):
    ordinary_file = tmp_path / "ordinary"
    ordinary_file.touch()
    download = files.path("made_up", "whole.txt")
    assert download.stat().st_mode == ordinary_file.stat().st_mode


def test_a_good_file_in_the_cache_is_not_downloaded(files, mirror, cached):
    put(cached, WHOLE)
    mirror.pages.clear()
    assert files.path("made_up", "whole.txt") == cached
    assert files.progress.notes == []


def test_a_damaged_file_in_the_cache_is_downloaded_again(files, cached):
    put(cached, b"who")
    assert files.path("made_up", "whole.txt").read_bytes() == WHOLE


def test_a_file_under_data_dir_is_taken_as_it_is(files):
    supplied = files.data_dir / "made_up/whole.txt"
    put(supplied, b"edited")
    assert files.path("made_up", "whole.txt") == supplied
    assert files.progress.notes == []


def test_a_failed_download_says_what_to_save_where(files, mirror, cached):
    mirror.pages.clear()
    with pytest.raises(PromptDialError) as failure:
        files.path("made_up", "whole.txt")
    message = str(failure.value)
    assert "Cannot download made_up/whole" in message
    assert f"org/repo/a.txt as {files.data_dir}/made_up/whole.txt" in message
    assert list(cached.parent.iterdir()) == []


def test_a_download_with_the_wrong_checksum_is_not_kept(files, mirror, cached):
    mirror.pages["org/repo/a.txt"] = b"who"
    with pytest.raises(PromptDialError, match="cut short"):
        files.path("made_up", "whole.txt")
    assert list(cached.parent.iterdir()) == []

    mirror.pages["org/repo/a.txt"] = WHOLE
    assert files.path("made_up", "whole.txt").read_bytes() == WHOLE


def test_a_malformed_proxys_password_is_not_printed(tmp_path, monkeypatch):
    monkeypatch.setenv("PROMPTDIAL_CACHE", str(tmp_path))
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    # The address cannot be parsed, so nothing is contacted.
    monkeypatch.setenv("http_proxy", "http://ada:hunter2#x@127.0.0.1:1")
    with pytest.raises(PromptDialError, match="proxy") as raised:
        downloads.BenchmarkFiles(None, Progress()).path("made_up", "whole.txt")
    assert "hunter2" not in str(raised.value)

"""The fixtures and settings that all tests share."""

import gc
import shutil
import signal

import pytest
from gated import Gated
from hypothesis import HealthCheck, settings
from programs import program
from real_servers import LLAMA_KEY, RealServer, running_llama_server, running_ollama
from scripted import Scripted
from studies import ROOT, SMALL_MODEL, right

from promptdial.core.progress import Progress
from promptdial.models.local.files import look_up

# Hypothesis tries the same examples in every run, and does not mind a slow machine.
settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def pytest_configure():
    """Has Python seldom look for cycles, which took a tenth of the tests' time."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def pytest_collection_finish():
    """Keeps what has been imported, such as torch, out of every later look."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def _heed_ctrl_c():
    """Tests that run in the background, and their children, inherit an ignored one."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _temporary_cache(tmp_path_factory):
    """Keeps the tests out of the user's cache."""
    cache = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROMPTDIAL_CACHE", str(cache))
        yield


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    """Makes failed requests come back in hundredths of a second."""
    monkeypatch.setattr("promptdial.models.endpoint.sending.retries._FIRST_WAIT", 0.01)


@pytest.fixture(scope="session")
def data():
    """The folder of real prompts and benchmarks."""
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the real prompts and benchmarks are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def small_model():
    """The folder of the small model's files, which are downloaded if need be."""
    files = look_up(SMALL_MODEL, ROOT, None, Progress())
    files.fetch_weights()
    return files.folder


@pytest.fixture
def serve():
    """A function that starts a scripted server, by default one that is always right."""
    servers = []

    def start(reply=right, gate=None):
        server = Gated(reply, gate) if gate else Scripted(reply)
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.close()


@pytest.fixture(scope="session")
def pdflatex():
    return program("pdflatex")


@pytest.fixture(scope="session")
def sqlite_shell():
    return program("sqlite3")


@pytest.fixture(scope="session")
def small_gguf(tmp_path_factory, small_model):
    from gguf_file import write_gguf

    path = tmp_path_factory.mktemp("gguf") / "small.gguf"
    write_gguf(small_model, path)
    yield path
    path.unlink()  # it is half a gigabyte


@pytest.fixture(scope="session")
def llama_server(tmp_path_factory, request):
    """A real llama-server with the small model. Its key is set in the environment."""
    path = program("llama-server")
    gguf = request.getfixturevalue("small_gguf")
    folder = tmp_path_factory.mktemp("llama")
    with (
        running_llama_server(path, gguf, folder) as url,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("LLAMA_KEY", LLAMA_KEY)
        yield RealServer(url, key_env="LLAMA_KEY")


@pytest.fixture(scope="session")
def ollama(tmp_path_factory, request):
    """A real Ollama with the small model."""
    path = program("ollama")
    gguf = request.getfixturevalue("small_gguf")
    folder = tmp_path_factory.mktemp("ollama")
    with running_ollama(path, gguf, folder) as url:
        yield RealServer(url)
    shutil.rmtree(folder / "models")


@pytest.fixture(params=["llama_server", "ollama"])
def real_server(request):
    """Each of the real servers in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def chromium():
    """The build with no toolbar, if it is there: it opens a page in half the time."""
    return shutil.which("chromium-headless-shell") or program("chromium")


@pytest.fixture(scope="module")
def _launched_browser(chromium):
    """One browser for a file of tests.

    It lives no longer, as Playwright keeps an event loop running on this thread.
    """
    from playwright.sync_api import sync_playwright

    # Only loopback resolves, so that neither the browser nor a page reaches further.
    flags = [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--no-proxy-server",
    ]
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=flags)
        yield launched
        launched.close()


@pytest.fixture
def browser(_launched_browser):
    """A browser with no tab, cookie or stored value from another test."""
    yield _launched_browser
    for context in _launched_browser.contexts:
        context.close()

import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from scripted import Scripted
from studies import ROOT, SMALL_MODEL, right

from promptdial.core.progress import Progress
from promptdial.models.local.files import locate

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def program(name):
    found = shutil.which(name)
    if not found:
        (pytest.fail if os.environ.get("PROMPTDIAL_REQUIRE_PROGRAMS") else pytest.skip)(f"{name} is not installed")
    return found


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROMPTDIAL_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr("promptdial.models.endpoint.client._FIRST_WAIT", 0.01)


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared/data"
    if not folder.is_dir():
        pytest.skip("the real prompts and benchmarks are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def small_model():
    return locate(SMALL_MODEL, ROOT, None, Progress()).folder


@pytest.fixture
def serve():
    servers = []

    def start(reply=right):
        servers.append(Scripted(reply))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture(scope="session")
def pdflatex():
    return program("pdflatex")


@pytest.fixture(scope="session")
def llama_server_program():
    return program("llama-server")


@pytest.fixture(scope="session")
def chromium():
    return program("chromium")


@pytest.fixture
def browser(chromium):
    """Not shared between tests: Playwright keeps an event loop running on this thread."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # Only loopback resolves, so that neither the browser nor a page can reach anything else.
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        opened = playwright.chromium.launch(executable_path=chromium, args=flags)
        yield opened
        opened.close()

"""A proxy never sees the API key of an HTTPS server, and its own password is never printed."""

import base64
import socketserver
import threading

import pytest
from studies import cli, routing_study

from promptdial.core.errors import RunStopped
from promptdial.core.progress import Progress
from promptdial.models.endpoint.batch_api import BatchApi
from promptdial.models.endpoint.model import Endpoint
from promptdial.models.endpoint.spec import ServerSpec

KEY = "sk-kept-from-the-proxy"
HEADER_SECRET = "also-kept-from-the-proxy"
# Never looked up: the proxy is asked for it, and refuses.
MODEL = {
    "url": "https://models.invalid/v1",
    "model": "m",
    "key_env": "TEST_KEY",
    "headers": {"api-key": HEADER_SECRET},
    "retries": 0,
}


class Refusing(socketserver.StreamRequestHandler):
    """Answers 407, with a page that repeats the request's headers as some proxies' pages do."""

    def handle(self):
        lines = []
        while line := self.rfile.readline().strip():
            lines.append(line)
        head = b"\n".join(lines)
        self.server.heard.append(head.decode())
        page = b"\n".join(line for line in lines if line.startswith(b"Proxy-"))
        self.wfile.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: %d\r\n\r\n" % len(page) + page)


@pytest.fixture
def proxy(monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TEST_KEY", KEY)
    with socketserver.TCPServer(("127.0.0.1", 0), Refusing) as server:
        server.heard = []
        server.address = f"127.0.0.1:{server.server_address[1]}"
        monkeypatch.setenv("HTTPS_PROXY", f"http://{server.address}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def assert_only_a_tunnel_was_asked_for(proxy):
    assert proxy.heard
    for head in proxy.heard:
        assert head.startswith("CONNECT models.invalid:443")
        assert KEY not in head
        assert HEADER_SECRET not in head


def test_a_run_shows_the_proxy_no_header(tmp_path, proxy):
    cli("run", routing_study(tmp_path, MODEL, people=2), expect=4)
    assert_only_a_tunnel_was_asked_for(proxy)


def test_the_batch_api_shows_the_proxy_no_header(proxy):
    api = BatchApi(Endpoint(ServerSpec(**MODEL), Progress()))
    with pytest.raises(RunStopped):
        api.upload([b"{}\n"])
    assert_only_a_tunnel_was_asked_for(proxy)


@pytest.mark.parametrize("scheme", ["https", "http"])
@pytest.mark.parametrize(("written", "meant"), [("hunter2", "hunter2"), ("hun%74er%402", "hunter@2"), ("z9", "z9")])
def test_the_proxy_gets_its_password_and_the_terminal_does_not(tmp_path, proxy, monkeypatch, scheme, written, meant):
    monkeypatch.setenv(f"{scheme.upper()}_PROXY", f"http://ada:{written}@{proxy.address}")
    study = routing_study(tmp_path, MODEL | {"url": f"{scheme}://models.invalid/v1"}, people=2)
    said = cli("run", study, expect=None).text
    login = base64.b64encode(f"ada:{meant}".encode()).decode()
    assert f"Proxy-Authorization: Basic {login}" in proxy.heard[0]
    for text in (said, (tmp_path / "results/results.json").read_text()):
        assert "hunter" not in text
        assert f":{written}" not in text
        assert login not in text

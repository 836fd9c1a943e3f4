"""Hugging Face's hub on loopback, with as much of it as a download needs."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

NAME = "maker/toy"


class MockHub:
    """Serves a folder as the model `NAME`."""

    def __init__(self, folder):
        self.folder = folder
        self.commit = "a" * 40
        self.is_gated = False
        self.listed = {}  # by file: facts that the listing gives in place of the true
        self.downloads = []
        self.requests = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01]).start()

    @property
    def weights_downloaded(self):
        return sorted(name for name in self.downloads if name.endswith(".safetensors"))

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, method, path):
        """Returns the status, the headers and the body."""
        self.requests += 1
        _, is_known, route = path.partition(f"/{NAME}/")
        if not is_known:
            return 404, {"X-Error-Code": "RepoNotFound"}, b""
        kind, revision, *file = route.split("/")
        if revision not in ("main", self.commit):
            return 404, {"X-Error-Code": "RevisionNotFound"}, b""
        if kind == "revision":
            return 200, {}, json.dumps({"id": NAME, "sha": self.commit}).encode()
        if kind == "tree":
            entries = [self._entry(path) for path in self.folder.iterdir()]
            return 200, {}, json.dumps(entries).encode()
        if self.is_gated:
            return 403, {"X-Error-Code": "GatedRepo"}, b""
        content = (self.folder / file[0]).read_bytes()
        if method == "GET":
            self.downloads.append(file[0])
        etag = hashlib.sha256(content).hexdigest()
        return 200, {"ETag": f'"{etag}"', "X-Repo-Commit": self.commit}, content

    def _entry(self, path):
        content = path.read_bytes()
        facts = {"size": len(content), "oid": hashlib.sha256(content).hexdigest()}
        facts |= self.listed.get(path.name, {})
        entry = {"type": "file", "path": path.name, "size": facts["size"]}
        entry["oid"] = hashlib.sha1(content).hexdigest()
        if path.suffix == ".safetensors" and facts["oid"]:
            entry["lfs"] = facts | {"pointerSize": 134}
        return entry


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = urlsplit(self.path).path
        status, headers, body = self.server.hub.respond(self.command, path)
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass

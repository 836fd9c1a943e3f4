"""Addresses, credentials, and choosing among a fleet's servers."""

import base64
import os
import re
import time
import urllib.request
import zlib
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from promptdial.core.errors import PromptDialError, shorten
from promptdial.models.endpoint.spec import ServerSpec

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_LOGIN_IN_ADDRESS = re.compile(r"(?<=://)[^/\s]+@")


@dataclass
class Server:
    base: str  # never holds the query, which may hold a key
    query: str
    proxy: str | None
    busy: int = 0
    failures: int = 0
    rests_until: float = 0.0

    @classmethod
    def at(cls, url: str) -> "Server":
        parts = urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
        direct = parts.hostname in ("127.0.0.1", "localhost", "::1") or urllib.request.proxy_bypass(parts.netloc)
        proxy = None if direct else urllib.request.getproxies().get(parts.scheme)
        return cls(f"{parts.scheme}://{parts.netloc}{path}", parts.query, proxy)

    def url(self, route: str) -> str:
        return f"{self.base}/{route}" + (f"?{self.query}" if self.query else "")

    def failed(self) -> None:
        self.failures += 1
        self.rests_until = time.monotonic() + min(30, 2 ** min(self.failures, 5) / 4)


def choose(servers: list[Server], stem: str) -> Server:
    """One stem goes to one server, whose prefix cache holds it, unless that server is resting or the busier."""
    if len(servers) == 1:
        return servers[0]
    now = time.monotonic()
    awake = [server for server in servers if server.rests_until <= now] or [min(servers, key=lambda one: one.failures)]
    home = awake[zlib.crc32(stem.encode()) % len(awake)]
    idlest = min(awake, key=lambda server: server.busy)
    return home if home.busy <= idlest.busy + 1 else idlest


def _proxy_secrets() -> list[str]:
    """Each proxy's login, in the forms in which an error or the proxy's own page may repeat it."""
    secrets = []
    for proxy in urllib.request.getproxies().values():
        # Split by hand: an address that is too malformed to parse is printed whole.
        login = proxy.split("://", 1)[-1].rpartition("@")[0]
        password = login.partition(":")[2]
        as_header = base64.b64encode(unquote(login).encode()).decode()
        secrets += [login, password, unquote(password), as_header]
    return secrets


class Credentials:
    """Read from the environment only when a call is about to be made."""

    def __init__(self, spec: ServerSpec) -> None:
        self._secrets = [*spec.headers.values(), *(urlsplit(url).query for url in spec.url), *_proxy_secrets()]
        self.headers = {"Content-Type": "application/json"}
        if spec.key_env:
            self.headers["Authorization"] = f"Bearer {self._variable(spec.key_env)}"
        for name, value in spec.headers.items():
            self.headers[name] = _VARIABLE.sub(lambda found: self._variable(found[1]), value)
        for name, value in self.headers.items():
            if not (name + value).isprintable():
                raise PromptDialError(f"The header '{name}' holds a line break or a control character. Remove it.")

    def _variable(self, name: str) -> str:
        value = os.environ.get(name, "").strip()
        if not value:
            raise PromptDialError(f"The environment variable {name} is not set. Set it to the key: export {name}=...")
        self._secrets.append(value)
        return value

    def redact(self, text: str) -> str:
        for secret in sorted(self._secrets, key=len, reverse=True):
            text = text.replace(secret, "[hidden]") if len(secret) > 3 else text
        return shorten(_LOGIN_IN_ADDRESS.sub("[hidden]@", text), 300)

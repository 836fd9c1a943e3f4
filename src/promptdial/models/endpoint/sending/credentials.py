"""The headers that go with each request, and keeping the secrets in them out of messages."""

import base64
import os
import re
import urllib.request
from collections.abc import Mapping
from urllib.parse import unquote

from promptdial.core.errors import PromptDialError, shorten
from promptdial.models.endpoint.sending.service import Service

_VARIABLE = re.compile(r"\$\{(?P<name>\w+)\}")
_LOGIN_IN_ADDRESS = re.compile(r"(?<=://)[^/\s]+@")
_NAME_OF_A_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie|password", re.IGNORECASE)

_HIDDEN = "[hidden]"
# Hiding a shorter text wherever it occurs would garble ordinary words.
_SHORTEST_SECRET = 4
_MOST_CHARACTERS_SHOWN = 300


class Credentials:
    """A service's headers, with their keys read from the environment.

    Make one only when a request is about to be sent, so that commands which send nothing need no key.
    Pass `headers` with each request and never to a session: aiohttp shows a session's headers to a proxy, in clear.
    """

    def __init__(self, service: Service) -> None:
        settings = service.settings

        self._secrets = list(settings.headers.values())
        self._secrets += [server.query for server in service.fleet.servers]
        self._secrets += _proxy_secrets()

        self.headers = {"Content-Type": "application/json"}
        if settings.key_env:
            key = self._read_secret(settings.key_env)
            self.headers["Authorization"] = f"Bearer {key}"
        for name, template in settings.headers.items():
            self.headers[name] = self._fill_variables(template)
        _check_printable(self.headers)

    def redact(self, text: str) -> str:
        """Makes a server's or a library's words fit to show: one short line, with no secret in it."""
        # The longest go first, as one secret may hold another.
        for secret in sorted(self._secrets, key=len, reverse=True):
            if len(secret) >= _SHORTEST_SECRET:
                text = text.replace(secret, _HIDDEN)
        text = _LOGIN_IN_ADDRESS.sub(f"{_HIDDEN}@", text)
        return shorten(text, _MOST_CHARACTERS_SHOWN)

    def _fill_variables(self, template: str) -> str:
        return _VARIABLE.sub(lambda match: self._read_secret(match["name"]), template)

    def _read_secret(self, variable: str) -> str:
        """The value of an environment variable, which `redact` hides from now on."""
        value = os.environ.get(variable, "").strip()
        if not value:
            raise PromptDialError(
                f"The environment variable {variable} is not set. Set it to the key: export {variable}=..."
            )
        self._secrets.append(value)
        return value


def routing_headers(headers: Mapping[str, str]) -> list[tuple[str, str]]:
    """The sorted names and values of the headers that are not credentials, and so may choose which model answers."""
    routing = []
    for name, value in sorted(headers.items()):
        if not _NAME_OF_A_CREDENTIAL.search(name):
            routing.append((name, value))
    return routing


def _check_printable(headers: Mapping[str, str]) -> None:
    for name, value in headers.items():
        if not (name + value).isprintable():
            raise PromptDialError(f"The header '{name}' holds a line break or a control character. Remove it.")


def _proxy_secrets() -> list[str]:
    """Each proxy's login, in the forms in which an error or the proxy's own page may repeat it."""
    secrets = []
    for proxy in urllib.request.getproxies().values():
        # Split by hand: an address that is too malformed to parse is printed whole.
        without_scheme = proxy.split("://", 1)[-1]
        login, _, _ = without_scheme.rpartition("@")
        _, _, password = login.partition(":")

        plain_login = unquote(login).encode()
        login_in_header = base64.b64encode(plain_login).decode()
        secrets += [login, password, unquote(password), login_in_header]
    return secrets

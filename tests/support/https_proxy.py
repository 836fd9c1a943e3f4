"""Caddy as an HTTPS proxy on loopback, with a certificate that the test makes."""

import contextlib
import json
import socket
import subprocess
from typing import NamedTuple
from urllib.parse import urlsplit

import trustme
from studies import wait_until

_LOOPBACK = "127.0.0.1"


class Proxy(NamedTuple):
    """A running proxy."""

    url: str
    authority_file: str  # the certificate of whoever signed the proxy's


@contextlib.contextmanager
def running_caddy(program, upstream_url, folder):
    """Puts Caddy in front of a site. It keeps all of its files in `folder`."""
    folder.mkdir()
    authority = trustme.CA()
    authority_file = folder / "authority.pem"
    authority.cert_pem.write_to_path(authority_file)
    certificate_file = folder / "proxy.pem"
    certificate = authority.issue_cert(_LOOPBACK)
    certificate.private_key_and_cert_chain_pem.write_to_path(certificate_file)

    address = f"{_LOOPBACK}:{_free_port()}"
    upstream = urlsplit(upstream_url).netloc
    config_file = folder / "caddy.json"
    config_file.write_text(json.dumps(_config(address, upstream, certificate_file)))

    command = [program, "run", "--config", config_file]
    homes = dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(folder))
    log = folder / "log"

    def is_serving():
        return "serving initial configuration" in log.read_text()

    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=homes) as process,
    ):
        try:
            wait_until(lambda: process.poll() is not None or is_serving())
            assert is_serving(), log.read_text()
            yield Proxy(f"https://{address}/", str(authority_file))
        finally:
            process.kill()


def _free_port():
    """One that the system chooses, as Caddy would not say which it had been given."""
    with socket.create_server((_LOOPBACK, 0)) as listener:
        return listener.getsockname()[1]


def _config(address, upstream, certificate_file):
    """A plain reverse proxy, which opens no other port and fetches no certificate."""
    forward = {"handler": "reverse_proxy", "upstreams": [{"dial": upstream}]}
    server = {
        "listen": [address],
        "protocols": ["h1", "h2"],
        "automatic_https": {"disable": True},
        "tls_connection_policies": [{"default_sni": _LOOPBACK}],
        "routes": [{"handle": [forward]}],
    }
    files = {"certificate": str(certificate_file), "key": str(certificate_file)}
    tls = {"certificates": {"load_files": [files]}, "disable_ocsp_stapling": True}
    return {
        "admin": {"disabled": True, "config": {"persist": False}},
        "apps": {"http": {"servers": {"survey": server}}, "tls": tls},
    }

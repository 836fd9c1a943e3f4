"""A site with safe headers and error pages, and the server that runs it."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import waitress
from flask import (
    Flask,
    Response,
    current_app,
    redirect,
    render_template,
    send_from_directory,
)
from flask.typing import ResponseReturnValue
from jinja2 import FileSystemLoader
from waitress.server import BaseWSGIServer, MultiSocketServer
from werkzeug.exceptions import HTTPException

from promptdial.core.errors import PromptDialError
from promptdial.web.access import LOOPBACK

_SHARED = Path(__file__).parent
_SHARED_STYLE = "site.css"

_MOST_REQUEST_BYTES = 256 * 1024
_THREADS = 8
_MOST_CONNECTIONS = 900  # under the usual limit of 1,024 open files

# The pages show text that strangers wrote, so they may load and run only our own files.
_CONTENT_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "connect-src 'self'",
    "form-action 'self'",
    "frame-ancestors 'none'",
    "base-uri 'none'",
)
_SAFE_HEADERS = {
    "Content-Security-Policy": "; ".join(_CONTENT_POLICY),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def new_site(title: str, package: str) -> Flask:
    """A web application with no pages yet.

    It uses the package's `templates` and `static` folders, and those beside this file.
    """
    site = Flask(package, static_folder=None)
    own = Path(site.root_path)
    site.jinja_loader = FileSystemLoader([own / "templates", _SHARED / "templates"])
    site.add_url_rule("/static/<path:filename>", "static", partial(_static_file, own))
    site.config["MAX_CONTENT_LENGTH"] = _MOST_REQUEST_BYTES
    site.jinja_env.globals["title"] = title
    site.jinja_env.trim_blocks = True
    site.jinja_env.lstrip_blocks = True
    site.after_request(_add_safe_headers)
    site.register_error_handler(HTTPException, _refusal_page)
    site.register_error_handler(PromptDialError, _not_saved_page)
    return site


def _static_file(own: Path, filename: str) -> Response:
    folder = _SHARED if filename == _SHARED_STYLE else own
    return send_from_directory(folder / "static", filename)


def see_other(address: str) -> ResponseReturnValue:
    """Sends the browser on with a GET, so that reloading does not send a form again."""
    return redirect(address, 303)


def serve(
    site: Flask,
    host: str,
    port: int,
    announce: Callable[[str], None],
    https: bool = False,
) -> None:
    """Serves a site until Ctrl-C. Once it listens, `announce` is given its address.

    `https` says that a proxy in front speaks HTTPS. Nothing is logged about who
    connects.
    """
    logging.getLogger("waitress").setLevel(logging.ERROR)
    try:
        server = waitress.create_server(
            site,
            host=host,
            port=port,
            url_scheme="https" if https else "http",
            threads=_THREADS,
            connection_limit=_MOST_CONNECTIONS,
            # Above the site's limit, so that the site refuses first, with a real page.
            max_request_body_size=4 * _MOST_REQUEST_BYTES,
            asyncore_use_poll=True,
        )
    except (OSError, ValueError) as error:
        flags = "--port" if host == LOOPBACK else "--port or --host"
        raise PromptDialError(
            f"Cannot listen on {host}:{port}: {error}. Choose another with {flags}."
        ) from error
    announce(_address(host, server))
    server.run()


def _address(host: str, server: BaseWSGIServer | MultiSocketServer) -> str:
    """The address to open in a browser, with the port that the server really got."""
    # A host's name can stand for several addresses, each with its socket.
    if isinstance(server, MultiSocketServer):
        _, port = server.effective_listen[0]
    else:
        port = server.effective_port
    if ":" in host:  # IPv6
        return f"http://[{host}]:{port}/"
    return f"http://{host}:{port}/"


def _add_safe_headers(response: Response) -> Response:
    for name, value in _SAFE_HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _refusal_page(error: HTTPException) -> ResponseReturnValue:
    page = render_template(
        "message.html",
        heading=error.name,
        message=error.description,
    )
    return page, error.code or 500


def _not_saved_page(error: PromptDialError) -> ResponseReturnValue:
    """Tells the visitor to try again.

    The cause, such as a full disk, goes only to whoever runs the server.
    """
    current_app.logger.error("%s", error)
    message = (
        "This page could not be saved. "
        "Go back and try again in a moment; your earlier answers are safe."
    )
    page = render_template("message.html", heading="Not saved", message=message)
    return page, 503

"""The calls of OpenAI's Batch API."""

import json
import time
from collections.abc import Iterator
from typing import Any

import aiohttp

from promptdial.core.calls import Answer, Request
from promptdial.core.errors import RunStopped
from promptdial.models.endpoint.client import explain, run_to_end
from promptdial.models.endpoint.model import Endpoint
from promptdial.models.endpoint.servers import Credentials
from promptdial.models.endpoint.wire import Fault, answer_for, error_message, fault_of, read_completion, retry_after

MOST_REQUESTS = 50_000
MOST_BYTES = 200 * 10**6
ENDED = ("completed", "failed", "expired", "cancelled")
_ROUTE = "/v1/chat/completions"


class BatchApi:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._server = endpoint, endpoint.servers[0]
        self._credentials = Credentials(endpoint.spec)

    async def _exchange(self, method: str, route: str, options: dict[str, Any]) -> tuple[int, bytes, float | None]:
        headers = {name: value for name, value in self._credentials.headers.items() if name != "Content-Type"}
        timeout = aiohttp.ClientTimeout(sock_connect=15, sock_read=self._endpoint.spec.timeout)
        # Headers go with the request: aiohttp also shows a session's own headers to a proxy, in clear.
        url = self._server.url(route)
        async with (
            aiohttp.ClientSession(timeout=timeout, proxy=self._server.proxy) as session,
            session.request(method, url, headers=headers, allow_redirects=False, **options) as response,
        ):
            return response.status, await response.read(), retry_after(response.headers)

    def _send(self, method: str, route: str, **options: Any) -> bytes:
        """Only reads are retried: creating a batch twice would pay for it twice."""
        for attempt in range(1 + (self._endpoint.spec.retries if method == "GET" else 0)):
            try:
                status, content, wait = run_to_end(self._exchange(method, route, options))
            except (aiohttp.ClientError, TimeoutError) as error:
                problem, wait = f"Cannot reach {self._server.base}: {self._credentials.redact(str(error))}", None
            else:
                if status == 200:
                    return content
                text = content.decode("utf-8", "replace")
                fault, said = fault_of(status, text), self._credentials.redact(error_message(text))
                if fault not in (Fault.PASSING, Fault.RATE_LIMIT):
                    raise explain(fault, status, said, self._endpoint.spec, self._server)
                problem = f"{self._server.base} answered {status}: {said}"
            time.sleep(min(30, 2**attempt / 4 if wait is None else wait))
        raise RunStopped(f"{problem}\nRun the same command again; no batch is lost or sent twice.")

    def _object(self, method: str, route: str, **options: Any) -> dict[str, Any]:
        try:
            return dict(json.loads(self._send(method, route, **options)))
        except (ValueError, TypeError):
            raise RunStopped(
                f"{self._server.base}/{route} did not answer as the Batch API does. Check `url`."
            ) from None

    def line(self, request: Request) -> bytes:
        body = self._endpoint.dialect.body(request)
        return (
            json.dumps({"custom_id": request.key.hex(), "method": "POST", "url": _ROUTE, "body": body}).encode() + b"\n"
        )

    def upload(self, lines: list[bytes]) -> str:
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", b"".join(lines), filename="promptdial.jsonl", content_type="application/jsonl")
        return str(self._object("POST", "files", data=form)["id"])

    def create(self, file: str) -> str:
        body = {"input_file_id": file, "endpoint": _ROUTE, "completion_window": "24h"}
        return str(self._object("POST", "batches", json=body)["id"])

    def find(self, file: str) -> str | None:
        """The batch made from this file, if an earlier run died before it could note the id."""
        page: dict[str, Any] = {"limit": 100}
        while True:
            listing = self._object("GET", "batches", params=page)
            for batch in listing["data"]:
                if batch["input_file_id"] == file:
                    return str(batch["id"])
            if not listing.get("has_more"):
                return None
            page["after"] = listing["data"][-1]["id"]

    def state(self, batch: str) -> dict[str, Any]:
        return self._object("GET", f"batches/{batch}")

    def results(self, state: dict[str, Any]) -> Iterator[tuple[bytes, Answer | str]]:
        """Each request's key, with its answer or what went wrong. Lines come back in any order."""
        for error in (state.get("errors") or {}).get("data") or []:
            yield b"", self._credentials.redact(str(error.get("message")))
        for file in filter(None, (state.get("output_file_id"), state.get("error_file_id"))):
            for line in filter(bytes.strip, self._send("GET", f"files/{file}/content").splitlines()):
                try:
                    row = json.loads(line)
                    key, response = bytes.fromhex(row["custom_id"]), row.get("response") or {}
                except (ValueError, KeyError, TypeError):
                    raise RunStopped(f"The batch file {file} came back damaged. Run the same command again.") from None
                text = json.dumps(response.get("body") or row.get("error"))
                answer = read_completion(response.get("body")) or answer_for(
                    fault_of(response.get("status_code", 0), text)
                )
                yield key, answer or self._credentials.redact(error_message(text))

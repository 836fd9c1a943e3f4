"""The calls of OpenAI's Batch API: upload a file of requests, start a batch from it, and later fetch the answers."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, NamedTuple

import aiohttp
from tenacity import RetryCallState, Retrying, retry_if_result, stop_after_attempt, wait_exponential

from promptdial.core.calls import Answer, Request
from promptdial.core.errors import RunStopped
from promptdial.models.endpoint.model import Endpoint
from promptdial.models.endpoint.replies import read_completion
from promptdial.models.endpoint.sending import faults
from promptdial.models.endpoint.sending.client import SECONDS_TO_CONNECT
from promptdial.models.endpoint.sending.credentials import Credentials
from promptdial.models.endpoint.sending.event_loop import run_to_end
from promptdial.models.endpoint.sending.retries import FailedTry

# OpenAI's limits on one file of requests.
MOST_REQUESTS = 50_000
MOST_BYTES = 200 * 10**6

_BATCHED_ROUTE = "/v1/chat/completions"
_FINAL_STATUSES = ("completed", "failed", "expired", "cancelled")
_BATCHES_PER_PAGE = 100

# The seconds between tries.
_FIRST_WAIT = 0.25
_LONGEST_WAIT = 30


@dataclass(frozen=True)
class EndedBatch:
    """A batch that the provider has stopped working on, whether or not it finished."""

    id: str
    status: str
    problems: list[str]  # with the batch as a whole
    result_files: list[str]  # the ids of its files of answers and of errors


class BatchResult(NamedTuple):
    """What became of one request of a batch: it has an answer, or else a problem."""

    key: bytes
    answer: Answer | None = None
    problem: str = ""


class BatchApi:
    """The Batch API of an endpoint's first server. Files and batches go by the ids that the provider gives them."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._dialect = endpoint.dialect
        self._service = endpoint.service
        self._server = self._service.fleet.servers[0]
        self._credentials = Credentials(self._service)

    def line(self, request: Request) -> bytes:
        """The request as a line of a file to upload."""
        row = {
            "custom_id": request.key.hex(),
            "method": "POST",
            "url": _BATCHED_ROUTE,
            "body": self._dialect.body(request),
        }
        return json.dumps(row).encode() + b"\n"

    def upload(self, lines: list[bytes]) -> str:
        """Uploads a file of requests, and returns its id."""
        form = aiohttp.FormData({"purpose": "batch"})
        form.add_field("file", b"".join(lines), filename="promptdial.jsonl", content_type="application/jsonl")
        file = self._fetch_object("POST", "files", data=form)
        return str(file["id"])

    def create(self, file_id: str) -> str:
        """Starts a batch from an uploaded file, and returns its id. This is the step that is paid for."""
        body = {
            "input_file_id": file_id,
            "endpoint": _BATCHED_ROUTE,
            "completion_window": "24h",
        }
        batch = self._fetch_object("POST", "batches", json=body)
        return str(batch["id"])

    def find(self, file_id: str) -> str | None:
        """The id of the batch that was started from this file, if there is one."""
        query: dict[str, int | str] = {"limit": _BATCHES_PER_PAGE}
        while True:
            page = self._fetch_object("GET", "batches", params=query)
            batches = page["data"]
            for batch in batches:
                if batch["input_file_id"] == file_id:
                    return str(batch["id"])
            if not page.get("has_more"):
                return None
            query["after"] = batches[-1]["id"]

    def ending_of(self, batch_id: str) -> EndedBatch | None:
        """How the batch ended, or None if it is still running."""
        batch = self._fetch_object("GET", f"batches/{batch_id}")
        if batch.get("status") not in _FINAL_STATUSES:
            return None

        file_ids = [batch.get("output_file_id"), batch.get("error_file_id")]
        return EndedBatch(
            id=batch_id,
            status=batch["status"],
            problems=self._problems_of(batch),
            result_files=[file_id for file_id in file_ids if file_id],
        )

    def results(self, batch: EndedBatch) -> Iterator[BatchResult]:
        """Downloads what became of the batch's requests. They come in any order."""
        for file_id in batch.result_files:
            content = self._fetch("GET", f"files/{file_id}/content")
            for line in content.splitlines():
                if line.strip():
                    yield self._read_result(line, file_id)

    def _problems_of(self, batch: dict[str, Any]) -> list[str]:
        errors = batch.get("errors")
        if not errors or not errors.get("data"):
            return []
        messages = [str(error.get("message")) for error in errors["data"]]
        return [self._credentials.redact(message) for message in messages]

    def _read_result(self, line: bytes, file_id: str) -> BatchResult:
        try:
            row = json.loads(line)
            key = bytes.fromhex(row["custom_id"])
        except (ValueError, KeyError, TypeError):
            raise RunStopped(f"The batch file {file_id} came back damaged. Run the same command again.") from None

        response = row.get("response")
        if not response:  # the request was never run, as when its batch expired
            response = {}
        body = response.get("body")
        answer = read_completion(body)
        if answer is not None:
            return BatchResult(key=key, answer=answer)

        complaint = json.dumps(body if body else row.get("error"))
        fault = faults.fault_of(response.get("status_code", 0), complaint)
        final_answer = faults.answer_for(fault)
        if final_answer is not None:
            return BatchResult(key=key, answer=final_answer)

        message = faults.error_message(complaint)
        return BatchResult(key=key, problem=self._credentials.redact(message))

    def _fetch_object(self, method: str, route: str, **options: Any) -> dict[str, Any]:
        """The JSON object that a route answers with."""
        try:
            content = self._fetch(method, route, **options)
            return dict(json.loads(content))
        except (ValueError, TypeError):
            address = f"{self._server.base}/{route}"
            raise RunStopped(f"{address} did not answer as the Batch API does. Check `url`.") from None

    def _fetch(self, method: str, route: str, **options: Any) -> bytes:
        """The content that a route answers with. The options are aiohttp's."""
        # Only reads are retried: a batch that is created twice is paid for twice.
        retries = self._service.settings.retries if method == "GET" else 0
        retrying = Retrying(
            retry=retry_if_result(lambda outcome: isinstance(outcome, FailedTry)),
            stop=stop_after_attempt(1 + retries),
            wait=_seconds_to_wait,
            retry_error_callback=_last_failure,
        )
        outcome = retrying(lambda: run_to_end(self._try(method, route, options)))
        if isinstance(outcome, FailedTry):
            raise RunStopped(f"{outcome.problem}\nRun the same command again; no batch is lost or sent twice.")
        return outcome

    async def _try(self, method: str, route: str, options: dict[str, Any]) -> bytes | FailedTry:
        server = self._server
        headers = dict(self._credentials.headers)
        del headers["Content-Type"]  # aiohttp sets it, as an upload is not JSON

        # A large file may take any time in all, so long as it keeps moving.
        timeout = aiohttp.ClientTimeout(sock_connect=SECONDS_TO_CONNECT, sock_read=self._service.settings.timeout)
        try:
            # The session gets no headers, as aiohttp would show them to a proxy in clear.
            async with (
                aiohttp.ClientSession(timeout=timeout, proxy=server.proxy) as session,
                session.request(
                    method,
                    server.url(route),
                    headers=headers,
                    allow_redirects=False,
                    **options,
                ) as response,
            ):
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = self._credentials.redact(str(error))
            problem = f"Cannot reach {server.base}: {cause}"
            return FailedTry(fault=faults.Fault.UNREACHABLE, problem=problem, server=server)

        if response.status == HTTPStatus.OK:
            return content
        return self._handle_fault(response, content)

    def _handle_fault(self, response: aiohttp.ClientResponse, content: bytes) -> FailedTry:
        """Describes a fault that may pass, and raises the error for one that will not."""
        complaint = content.decode("utf-8", "replace")
        fault = faults.fault_of(response.status, complaint)
        message = self._credentials.redact(faults.error_message(complaint))
        problem = f"{self._server.base} answered {response.status}: {message}"
        if not fault.may_pass:
            raise self._service.explain(fault, problem)

        return FailedTry(
            fault=fault,
            problem=problem,
            server=self._server,
            asked_wait=faults.retry_after(response.headers),
        )


def _last_failure(state: RetryCallState) -> FailedTry:
    assert state.outcome is not None  # tenacity asks only after a try
    return state.outcome.result()


def _seconds_to_wait(state: RetryCallState) -> float:
    asked_wait = _last_failure(state).asked_wait
    if asked_wait is not None:
        return min(asked_wait, _LONGEST_WAIT)
    backoff = wait_exponential(multiplier=_FIRST_WAIT, max=_LONGEST_WAIT)
    return backoff(state)

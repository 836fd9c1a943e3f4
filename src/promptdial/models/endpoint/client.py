"""One conversation with a server or fleet: the only place where anything is retried."""

import asyncio
import json
import random
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import aiohttp

from promptdial.core import limits
from promptdial.core.calls import Answer, Status
from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.core.progress import Progress
from promptdial.models.endpoint.dialect import Dialect
from promptdial.models.endpoint.servers import Credentials, Server, choose
from promptdial.models.endpoint.spec import ServerSpec
from promptdial.models.endpoint.wire import Fault, answer_for, error_message, fault_of, retry_after

Result = TypeVar("Result")
_LONGEST_WAIT = 600
_FIRST_WAIT = 0.5


class CallFailed(RunStopped):
    """One request has used up its retries. Others may still succeed."""


class Rejected(PromptDialError):
    """The server understood the request and will not take it."""


def run_to_end(work: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # a notebook already has a loop on this thread
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, work).result()
    return asyncio.run(work)


def explain(fault: Fault, status: int, said: str, spec: ServerSpec, server: Server) -> PromptDialError:
    start = f"{server.base} answered {status}: {said}"
    if fault is Fault.QUOTA:
        return RunStopped(f"{start}\nThe account's quota is used up. Add credit, then run the same command.")
    if fault is Fault.KEY:
        remedy = f"Check the API key in {spec.key_env}" if spec.key_env else "Name your API key's variable in `key_env`"
        return PromptDialError(f"{start}\n{remedy}.")
    if fault is Fault.MODEL:
        return PromptDialError(
            f"{start}\nCheck the model name '{spec.model}', and that `url` ends as the API's does (/v1)."
        )
    return Rejected(f"{start}\nCheck `url`, `body` and `max_tokens` for the model '{spec.model}'.")


class Client:
    def __init__(self, spec: ServerSpec, servers: list[Server], dialect: Dialect, progress: Progress) -> None:
        self._spec, self._servers, self._dialect, self._progress = spec, servers, dialect, progress
        self._credentials = Credentials(spec)
        self.allowed = float(spec.concurrency)  # halved by a rate limit, and won back slowly
        self._paused_until = self._quiet_until = 0.0
        self._successes = 0
        # Headers go with each request: aiohttp also shows a session's own headers to a proxy, in clear.
        self._session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=spec.timeout, sock_connect=min(spec.timeout, 15)),
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def close(self) -> None:
        await self._session.close()

    async def _post(self, server: Server, body: dict[str, Any]) -> tuple[int, bytes, float | None]:
        server.busy += 1
        try:
            # A redirect would carry the key and people's prompts to an address the user never named.
            async with self._session.post(
                server.url("chat/completions"),
                data=json.dumps(body).encode(),
                headers=self._credentials.headers,
                proxy=server.proxy,
                allow_redirects=False,
            ) as response:
                content = bytearray()
                while len(content) <= limits.REPLY_BYTES and (piece := await response.content.readany()):
                    content += piece
                return (
                    response.status,
                    bytes(content),
                    None if response.status == 200 else retry_after(response.headers),
                )
        finally:
            server.busy -= 1

    def _say(self, message: str) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + 5
            self._progress.note(message)

    def _slow_down(self, wait: float) -> None:
        now = time.monotonic()
        if now >= self._paused_until:
            self.allowed = max(1.0, self.allowed / 2)
        self._paused_until = max(self._paused_until, now + wait)

    async def _turn(self) -> None:
        """Requests that waited out a rate limit must not all come back at once."""
        while (pause := self._paused_until - time.monotonic()) > 0 or self._in_flight >= self.allowed:
            await asyncio.sleep(max(pause, 0.02))

    @property
    def _in_flight(self) -> int:
        return sum(server.busy for server in self._servers)

    async def call(
        self, make_body: Callable[[], dict[str, Any]], read: Callable[[Any], Result | None], stem: str
    ) -> Result | Answer:
        """What `read` makes of the reply, or the answer that stands for a refusal or an over-long prompt."""
        attempts, successes_seen = 0, self._successes
        while True:
            await self._turn()
            server, body = choose(self._servers, stem), make_body()
            asked_wait, fault, unreachable = None, Fault.PASSING, False
            try:
                status, content, asked_wait = await self._post(server, body)
            except (aiohttp.ClientError, TimeoutError) as error:
                unreachable = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
                cause = self._credentials.redact(str(error)) or f"timed out after {self._spec.timeout:g} s"
                problem = f"Cannot {'reach' if unreachable else 'get a reply from'} {server.base}: {cause}"
            else:
                if status == 200 and len(content) > limits.REPLY_BYTES:
                    self._say(
                        f"A reply was over the limit of {limits.REPLY_BYTES // 2**20} MB; it counts as truncated."
                    )
                    return Answer(status=Status.TRUNCATED)
                if status == 200 and (result := read(_parsed(content))) is not None:
                    self._successes += 1
                    server.failures = 0
                    self.allowed = min(self._spec.concurrency, self.allowed + 1 / self.allowed)
                    return result
                text = content[:20_000].decode("utf-8", "replace")
                fault, said = fault_of(status, text), self._credentials.redact(error_message(text))
                if final := answer_for(fault):
                    return final
                if fault is Fault.REJECTED and status in (400, 422) and self._dialect.learn(body, text):
                    continue
                if fault not in (Fault.PASSING, Fault.RATE_LIMIT):
                    raise explain(fault, status, said, self._spec, server)
                problem = (
                    f"{server.base} answered {status}{', but not with a chat completion' * (status == 200)}: {said}"
                )

            # A rate limit that others get through is slowness, not failure.
            if fault is Fault.RATE_LIMIT and self._successes > successes_seen:
                attempts, successes_seen = 0, self._successes
            attempts += 1
            retries = min(self._spec.retries, 2) if unreachable and not self._successes else self._spec.retries
            wait = (
                min(30, _FIRST_WAIT * 2 ** (attempts - 1)) * random.uniform(0.6, 1)
                if asked_wait is None
                else asked_wait
            )
            if wait > _LONGEST_WAIT:
                raise RunStopped(
                    f"{problem}\nIt asks for a wait of {wait / 60:.0f} minutes. Run the same command then."
                )
            if attempts >= retries + len(self._servers):
                kind = RunStopped if unreachable or fault is Fault.RATE_LIMIT else CallFailed
                raise kind(
                    f"{problem}\nGave up after {attempts} tries. Check the server and `url`, then run the same command."
                )
            server.failed()
            if any(other.rests_until <= time.monotonic() for other in self._servers):
                self._say(f"{problem} Trying another server.")
                continue
            if not unreachable or self._successes:
                self._say(f"{problem} Waiting {wait:.1f} s to retry.")
            if fault is Fault.RATE_LIMIT:
                self._slow_down(wait)
            else:
                await asyncio.sleep(wait)


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None

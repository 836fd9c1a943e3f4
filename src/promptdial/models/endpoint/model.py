"""An OpenAI-compatible server, or a fleet of them, as a model."""

import asyncio
import json
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from promptdial.core.calls import Answer, CallSettings, Keep, Request
from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.core.progress import Progress
from promptdial.core.records import digest
from promptdial.models.base import Model, Workload
from promptdial.models.endpoint.client import CallFailed, Client, Rejected, run_to_end
from promptdial.models.endpoint.dialect import Dialect
from promptdial.models.endpoint.servers import Server
from promptdial.models.endpoint.spec import ServerSpec
from promptdial.models.endpoint.wire import read_completion, read_prompt_logprobs

_FAILED_CALLS_BEFORE_STOPPING = 8
_CREDENTIAL = re.compile(r"auth|key|token|secret|cookie|password", re.I)
_Tokens = list[tuple[str, float, str]]


def _likelihoods(request: Request, scored: list[_Tokens]) -> Answer:
    """Sums from where the continuations start, or from where their tokens first differ if that is earlier."""
    start = next((i for i, column in enumerate(zip(*scored)) if len({token[0] for token in column}) > 1), 2**30)
    for text, tokens in zip(request.settings.continuations, scored):
        place, covered = len(tokens), 0
        while place and covered < len(text.strip()):
            place -= 1
            covered += len(tokens[place][2])
        start = min(start, place)
    sums = [sum(logprob for _, logprob, _ in tokens[start:]) for tokens in scored]
    best = request.settings.continuations[sums.index(max(sums))]
    lengths = tuple(len(tokens) - start for tokens in scored)
    return Answer(best, tokens_in=sum(map(len, scored)), tokens_out=len(scored), logprobs=tuple(sums), lengths=lengths)


class Endpoint(Model):
    # A person's requests follow one another, so that the server's prefix cache holds their words.
    items_per_shard = 4

    def __init__(self, spec: ServerSpec, progress: Progress) -> None:
        self.spec, self._progress = spec, progress
        self.servers = [Server.at(url) for url in spec.url]
        self.dialect = Dialect(spec)
        # A fleet goes by its first address, so that adding or retiring the others costs nothing.
        self._fingerprint = f"server {self.servers[0].base} {spec.model} {json.dumps(spec.body, sort_keys=True)}"
        # A header can choose the model, but a new key must not mean asking everything again.
        if routing := sorted(pair for pair in spec.headers.items() if not _CREDENTIAL.search(pair[0])):
            self._fingerprint += f" {digest(*routing)}"

    def describe(self) -> dict[str, Any]:
        return {"url": [server.base for server in self.servers], "model": self.spec.model} | self.dialect.describe()

    @property
    def fingerprint(self) -> str:
        return self._fingerprint

    def rough_seconds(self, work: Workload) -> float:
        return super().rough_seconds(work) / self.spec.concurrency

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        run_to_end(self._answer_all(requests, keep))

    def probe_likelihoods(self) -> bool:
        """Asks once: most servers ignore `prompt_logprobs` without a word."""

        async def probe() -> bool:
            client = Client(self.spec, self.servers, self.dialect, self._progress)
            body = partial(self.dialect.scoring_body, Request(b"", "", "", "Name a colour.", CallSettings()), "Blue")
            try:
                tokens = await client.call(body, lambda reply: read_prompt_logprobs(reply) or [], "")
            except Rejected:
                return False
            finally:
                await client.close()
            # The label must end the prompt: a server that closes the turn after it scores something else.
            return isinstance(tokens, list) and "".join(token[2] for token in tokens).endswith("Blue")

        return run_to_end(probe())

    async def _answer(self, client: Client, request: Request) -> Answer:
        if not request.settings.continuations:
            return await client.call(partial(self.dialect.body, request), read_completion, request.stem)
        scored = []
        for continuation in request.settings.continuations:
            body = partial(self.dialect.scoring_body, request, continuation)
            tokens = await client.call(body, read_prompt_logprobs, request.stem)
            if isinstance(tokens, Answer):
                return tokens
            scored.append(tokens)
        return _likelihoods(request, scored)

    async def _answer_all(self, requests: Iterator[Request], keep: Keep) -> None:
        client = Client(self.spec, self.servers, self.dialect, self._progress)
        failed: list[PromptDialError] = []
        stopping, drained = asyncio.Event(), asyncio.Event()

        async def one() -> None:
            request = next(requests, None)
            if request is None:
                drained.set()
                return
            try:
                keep(request, await self._answer(client, request))
            except CallFailed as error:
                failed.append(error)
                if len(failed) >= _FAILED_CALLS_BEFORE_STOPPING:
                    stopping.set()
            except PromptDialError as error:
                failed.insert(0, error)
                stopping.set()

        async def worker(number: int) -> None:
            while not (stopping.is_set() or drained.is_set()):
                await (one() if number < client.allowed else asyncio.sleep(0.05))

        started: list[asyncio.Future[Any]] = []
        try:
            await one()  # alone, so that a wrong key or an unknown setting costs one call
            workers = asyncio.gather(*map(worker, range(self.spec.concurrency)))
            started += [workers, asyncio.ensure_future(stopping.wait())]
            await asyncio.wait(started, return_when=asyncio.FIRST_COMPLETED)
            await asyncio.wait([workers], timeout=3)  # answers already paid for get a moment to arrive
            if workers.done():
                workers.result()
        finally:
            for work in started:
                work.cancel()
            await asyncio.gather(*started, return_exceptions=True)
            await client.close()
        if failed:
            raise RunStopped(str(failed[0])) if isinstance(failed[0], CallFailed) else failed[0]

"""Submitting batches, leaving, and collecting them in a later run."""

import time
from collections import Counter
from collections.abc import Iterable
from typing import cast

from promptdial.core.calls import Answer, Request
from promptdial.core.errors import RunStopped, counted
from promptdial.core.progress import Progress
from promptdial.models.endpoint import batch_api
from promptdial.models.endpoint.model import Endpoint
from promptdial.running.configured_model import ConfiguredModel
from promptdial.store import Store

_LONGEST_PAUSE = 60


class BatchRun:
    def __init__(self, caller: ConfiguredModel, store: Store, progress: Progress) -> None:
        self._api = batch_api.BatchApi(cast(Endpoint, caller.model))
        self._model, self._store, self._progress = caller.fingerprint, store, progress

    def submit(self, requests: Iterable[Request]) -> None:
        members: dict[bytes, Request] = {}
        lines: list[bytes] = []
        size = 0
        for request in requests:
            if request.key in members:
                continue
            line = self._api.line(request)
            if len(lines) == batch_api.MOST_REQUESTS or size + len(line) > batch_api.MOST_BYTES:
                self._start(list(members.values()), lines)
                members, lines, size = {}, [], 0
            members[request.key] = request
            lines.append(line)
            size += len(line)
        if lines:
            self._start(list(members.values()), lines)

    def _start(self, requests: list[Request], lines: list[bytes]) -> None:
        file = self._api.upload(lines)
        self._store.batches.uploaded(self._model, file, requests)
        self._store.batches.started(file, batch := self._api.create(file))
        self._progress.note(f"Submitted the batch {batch}, of {counted(len(lines), 'request')}.")

    def collect(self) -> int:
        """Stores what ended batches hold, an expired one's finished part too. Returns how many are still running."""
        batches, running = self._store.batches, 0
        for file, batch in batches.open(self._model):
            if batch is None:
                batches.started(file, batch := self._api.find(file) or self._api.create(file))
            state = self._api.state(batch)
            if state.get("status") not in batch_api.ENDED:
                running += 1
                continue
            owners, problems = batches.owners(file), Counter[str]()
            for key, result in self._api.results(state):
                if not isinstance(result, Answer):
                    problems[result] += 1
                elif key in owners:  # absent if the person has withdrawn since
                    self._store.answers.keep(key, *owners[key], result)
                    self._progress.advance()
            for problem, times in problems.most_common(3):
                self._progress.note(f"The batch {batch} ({state['status']}) had {counted(times, 'error')}: {problem}")
            batches.close(file)
        return running

    def finish(self, wait: bool) -> None:
        pause = 0.5
        while running := self.collect():
            if not wait:
                raise RunStopped(
                    f"Batches still running at the provider: {running}. They can take 24 hours. "
                    "Run the same command later to collect them, or add --wait."
                )
            time.sleep(pause := min(_LONGEST_PAUSE, 2 * pause))

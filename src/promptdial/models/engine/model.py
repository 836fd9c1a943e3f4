"""The embedded engine as a model."""

from functools import cached_property

from promptdial.core.calls import Keep, Request
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import usable_cores
from promptdial.core.progress import Progress
from promptdial.models.engine.architecture import Architecture
from promptdial.models.engine.conversion import converted
from promptdial.models.engine.decoding import generate
from promptdial.models.engine.network import Network
from promptdial.models.local import likelihood
from promptdial.models.local.base import LocalModel
from promptdial.models.local.chat import TemplateChat
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.replies import Reply

_CACHE_BASE_BYTES = 220 * 10**6
_CACHE_SHARE_OF_WEIGHTS = 0.22


class Engine(LocalModel):
    backend = "engine"

    def __init__(self, files: ModelFiles, threads: int | None, progress: Progress) -> None:
        super().__init__(files)
        try:
            self._shape = Architecture.of(files.config)
        except KeyError as error:
            raise PromptDialError(f"{files.folder / 'config.json'} lacks {error}. Fetch the model again.") from error
        self._threads = threads or usable_cores()
        self._progress = progress
        self._cache_budget = _CACHE_BASE_BYTES

    @cached_property
    def _chat(self) -> TemplateChat:
        return TemplateChat(self.files)

    @cached_property
    def _network(self) -> Network:
        folder = converted(self.files, self._shape, self._progress)
        weights = sum(path.stat().st_size for path in folder.glob("*.bin"))
        self._cache_budget = _CACHE_BASE_BYTES + int(_CACHE_SHARE_OF_WEIGHTS * weights)
        return Network(folder, self._shape, self._threads)

    def load(self) -> TemplateChat:
        chat, _ = self._chat, self._network
        return chat

    def close(self) -> None:
        vars(self).pop("_network", None)

    def _score(self, requests: list[Request], found: list[likelihood.Branch], keep: Keep) -> None:
        likelihood.score(requests, found, self._network.trie_logits, keep)

    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        generate(self._network, replies, self._chat, keep, self._cache_budget)

"""The embedded engine as a model: when it loads, and how it scores labels."""

from collections.abc import Iterator
from functools import cached_property

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import PromptDialError
from promptdial.core.machine import return_freed_memory
from promptdial.core.progress import Progress
from promptdial.models.engine.architecture import Architecture
from promptdial.models.engine.conversion import converted_folder, room_to_convert
from promptdial.models.engine.generation import generate
from promptdial.models.engine.lanes import cut_into_pieces, run_in_lanes
from promptdial.models.engine.network import CHUNK_TOKENS
from promptdial.models.engine.resources import Resources
from promptdial.models.local.base import LocalModel
from promptdial.models.local.chat import TemplateChat
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.likelihood import Fork, longest_branch, score
from promptdial.models.local.replies import Reply
from promptdial.models.local.room import DiskNeed


class Engine(LocalModel):
    """A Llama or Qwen model that runs on ONNX Runtime, in fp32 on the CPU."""

    backend = "engine"

    def __init__(
        self,
        files: ModelFiles,
        progress: Progress,
        *,
        threads: int | None,
        working_memory: int | None,
    ) -> None:
        super().__init__(files)
        try:
            self._architecture = Architecture.from_config(files.config)
        except KeyError as error:
            path = files.folder / "config.json"
            raise PromptDialError(
                f"{path} lacks {error}. Fetch the model again."
            ) from error
        self._threads = threads
        self._working_memory = working_memory
        self._progress = progress
        self._in_use: Resources | None = None

    def close(self) -> None:
        self._in_use = None
        return_freed_memory()

    def _disk_needs(self) -> list[DiskNeed]:
        return [*super()._disk_needs(), room_to_convert(self.files)]

    @cached_property
    def _chat(self) -> TemplateChat:
        return TemplateChat(self.files, self._template)

    def _resources(self) -> Resources:
        """Measures the free memory at the first request, and again after `close`."""
        if self._in_use is None:
            self._in_use = Resources(
                converted_folder(self.files, self._architecture, self._progress),
                self._architecture,
                threads=self._threads,
                working_memory=self._working_memory,
            )
        return self._in_use

    def _score(self, forks: list[Fork]) -> Iterator[tuple[Request, Answer]]:
        resources = self._resources()
        lanes = resources.cores
        trie_cache = longest_branch(forks) + CHUNK_TOKENS
        tokens_a_lane = trie_cache + resources.lane_scratch_tokens
        if lanes * tokens_a_lane > resources.cache_tokens:
            # A cache for each lane would not fit, so all the cores work on one trie.
            return score(forks, resources.network_for_all_cores().trie_logits)

        # A fork's branches differ only at their ends, so the first stands for them all.
        sequences = [fork.branches[0].inputs for fork in forks]
        stems = [fork.request.stem for fork in forks]
        pieces = cut_into_pieces(forks, sequences, stems, lanes)
        network = resources.network_for_lanes()
        jobs = (score(piece, network.trie_logits) for piece in pieces)
        return run_in_lanes(jobs, lanes)

    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        generate(self._resources(), replies, self._chat, keep)

"""A local model on transformers, and which way each text goes through it."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import torch

from promptdial.core.calls import Answer, Keep, Request
from promptdial.core.errors import RunStopped
from promptdial.core.machine import usable_cores
from promptdial.core.memory import free_memory
from promptdial.core.progress import Progress
from promptdial.models.local.base import LocalModel
from promptdial.models.local.files import ModelFiles
from promptdial.models.local.likelihood import Fork, longest_branch, score
from promptdial.models.local.replies import Reply
from promptdial.models.local.room import SHARE_OF_FREE_MEMORY
from promptdial.models.local.spec import LocalSpec
from promptdial.models.pytorch import plain, shared
from promptdial.models.pytorch.budget import (
    CPU_SIZES,
    GPU_SIZES,
    Budget,
    Footprint,
    Room,
    release_memory,
    rooms_on_gpus,
    until_out_of_memory,
)
from promptdial.models.pytorch.chat import TransformersChat
from promptdial.models.pytorch.exactness import Exactness
from promptdial.models.pytorch.gpus import free_on_gpus
from promptdial.models.pytorch.loading import Loader, best_device, remedy_for_memory
from promptdial.models.pytorch.network import TorchNetwork

# Prompts are read while a batch of replies is held, so the two divide the memory.
_SHARE_FOR_READING = 0.25


class _Loaded(NamedTuple):
    chat: TransformersChat
    network: TorchNetwork
    exactness: Exactness
    footprint: Footprint


class TorchModel(LocalModel):
    """A local model that runs on transformers.

    It serves the architectures, devices and precisions that the engine lacks.
    """

    def __init__(self, files: ModelFiles, spec: LocalSpec, progress: Progress) -> None:
        super().__init__(files, spec.dtype)
        self._device = spec.device or best_device()
        self.backend = f"transformers on {self._device}"
        self._threads = spec.threads or usable_cores()
        self._working_memory = spec.working_memory
        self._progress = progress
        self._loader = Loader(files, spec.dtype, self._device)
        self._loaded: _Loaded | None = None

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        with torch.inference_mode():
            super().answer(requests, keep)

    def close(self) -> None:
        if self._loaded is not None:
            self._loaded = None
            release_memory()

    def gpus_needed(self, free_on_each: int, most: int) -> int:
        """Counts the GPUs of one size that it needs. Raises if `most` are too few."""
        free = dict.fromkeys(range(most), free_on_each)
        return len(self._loader.place(free).gpus)

    def shares_trie(self, longest: int) -> bool:
        """Says whether texts of up to `longest` tokens score exactly as one trie."""
        exactness = self._load().exactness
        if exactness.must_run_alone(longest) or not exactness.fits_the_window(longest):
            return False
        return exactness.takes_a_tree_mask

    def _check_memory(self) -> None:
        if self._loader.is_for_gpus:
            self._loader.place(free_on_gpus(self._device))
        elif self._device in ("cpu", "mps"):  # Apple's GPUs use the host's memory
            super()._check_memory()

    @property
    def _chat(self) -> TransformersChat:
        return self._load().chat

    def _load(self) -> _Loaded:
        """Returns the tokeniser and the weights, which it loads if need be."""
        if self._loaded is None:
            torch.set_num_threads(self._threads)
            with self._loader.explaining_failure():
                chat = TransformersChat(self.files)
                module = self._loader.load(self._progress)
                network = TorchNetwork(module)
                footprint = Footprint.of(module.config, module.dtype)
                exactness = Exactness(network)
                if not exactness.takes_a_tree_mask:
                    self._progress.note(
                        f"'{self.files.name}' cannot share the starts of its prompts "
                        "exactly, so each runs whole, which is slower."
                    )
            self._loaded = _Loaded(chat, network, exactness, footprint)
        return self._loaded

    def _budget(self) -> Budget:
        """It is measured for each shard, since other programs come and go."""
        loaded = self._load()
        rooms = rooms_on_gpus(loaded.network.module, at_most=self._working_memory)
        if not rooms:
            size = self._working_memory or SHARE_OF_FREE_MEMORY * free_memory()
            rooms = (Room(size),)
        sizes = CPU_SIZES if self._device == "cpu" else GPU_SIZES
        return Budget(loaded.footprint, rooms, sizes)

    def _out_of_memory(self, longest: int) -> RunStopped:
        return RunStopped(
            f"{self._device} ran out of memory for '{self.files.name}', even with one "
            f"text at a time. The longest has {longest:,} tokens. "
            + remedy_for_memory(self.precision)
        )

    def _score(self, forks: list[Fork]) -> Iterator[tuple[Request, Answer]]:
        answered = set()
        for budget in self._budget().and_smaller_ones():
            forks = [fork for fork in forks if id(fork.request) not in answered]
            with until_out_of_memory():
                for request, answer in self._score_within(budget, forks):
                    answered.add(id(request))
                    yield request, answer
                return
        raise self._out_of_memory(longest_branch(forks))

    def _score_within(
        self,
        budget: Budget,
        forks: list[Fork],
    ) -> Iterator[tuple[Request, Answer]]:
        _, network, exactness, _ = self._load()
        in_a_trie, in_batches, alone = [], [], []
        for fork in forks:
            length = longest_branch([fork])
            if self.shares_trie(length):
                in_a_trie.append(fork)
            elif exactness.must_run_alone(length):
                alone.append(fork)
            else:
                in_batches.append(fork)

        if in_a_trie:
            chunk_tokens = self._chunk_tokens(budget, longest_branch(in_a_trie))
            logits_of = partial(shared.trie_logits, network, chunk_tokens=chunk_tokens)
            yield from score(in_a_trie, logits_of)
        budgets = (budget, budget.one_text_at_a_time())
        for others, their_budget in zip((in_batches, alone), budgets):
            if others:
                logits_of = partial(plain.trie_logits, network, budget=their_budget)
                yield from score(others, logits_of)

    def _generate(self, replies: list[Reply], keep: Keep) -> None:
        answered = set()

        def note_and_keep(request: Request, answer: Answer) -> None:
            answered.add(id(request))
            keep(request, answer)

        for budget in self._budget().and_smaller_ones():
            # A reply that was begun goes on from its last token.
            replies = [
                reply for reply in replies if id(reply.requests[0]) not in answered
            ]
            with until_out_of_memory():
                self._generate_within(budget, replies, note_and_keep)
                return
        raise self._out_of_memory(max(reply.length for reply in replies))

    def _generate_within(
        self, budget: Budget, replies: list[Reply], keep: Keep
    ) -> None:
        chat, network, exactness, _ = self._load()
        in_a_trie, in_batches, alone = [], [], []
        for reply in replies:
            if exactness.must_run_alone(reply.length_at_cap):
                alone.append(reply)
            # A reply may outgrow the window, which the model applies to a batch itself.
            elif self.shares_trie(reply.length) and exactness.writes_from_a_trie:
                in_a_trie.append(reply)
            else:
                in_batches.append(reply)

        if in_a_trie:
            longest = max(reply.length for reply in in_a_trie)
            for_reading = budget.part(_SHARE_FOR_READING)
            shared.write_replies(
                network,
                in_a_trie,
                chat,
                keep,
                chunk_tokens=self._chunk_tokens(for_reading, longest),
                budget=budget.part(1 - _SHARE_FOR_READING),
            )
        # A model that heeds a tree mask also heeds a mask over padding.
        may_pad = exactness.takes_a_tree_mask
        write = partial(plain.write_replies, network, chat=chat, keep=keep)
        write(in_batches, budget=budget, may_pad=may_pad)
        write(alone, budget=budget.one_text_at_a_time(), may_pad=False)

    def _chunk_tokens(self, budget: Budget, longest: int) -> int:
        exactness = self._load().exactness
        return exactness.chunk_within_the_window(budget.chunk_tokens(longest), longest)

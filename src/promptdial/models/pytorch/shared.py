"""Running texts as one trie, so that a prefix which they share runs once.

To write replies, the prompts are read in the same way as for scoring. Where a prompt
ends, its path is copied out of the trie's cache into a batch, which is then extended a
token at a time. New prompts join the batch as replies end.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import transformers

from promptdial.core.calls import Keep
from promptdial.models.local.chat import Chat
from promptdial.models.local.replies import Reply
from promptdial.models.local.trie import Chunk, Trie
from promptdial.models.pytorch import caches
from promptdial.models.pytorch.budget import Budget
from promptdial.models.pytorch.network import TorchNetwork


def trie_logits(
    network: TorchNetwork,
    trie: Trie,
    wanted: np.ndarray,
    *,
    chunk_tokens: int,
) -> Iterator[np.ndarray]:
    """Yields the wanted nodes' logits, by running chunks under the tree mask."""
    cache = transformers.DynamicCache()
    for chunk in trie.chunks(chunk_tokens):
        yield _run_chunk(network, cache, chunk, chunk.rows_of(wanted))


def _run_chunk(
    network: TorchNetwork,
    cache: transformers.DynamicCache,
    chunk: Chunk,
    wanted_rows: np.ndarray,
) -> np.ndarray:
    """Runs a chunk as one sequence, and returns [wanted rows, vocabulary]."""
    caches.keep_only(cache, caches.TOKEN_AXIS, chunk.kept)
    return network.run_after_cache(
        cache,
        chunk.tokens[None],
        read=(np.zeros_like(wanted_rows), wanted_rows),
        positions=chunk.positions[None],
        mask=network.tree_mask(chunk.visible),
    )


class ReadPrompt(NamedTuple):
    """A prompt that has gone through the model."""

    number: int  # its place among the prompts given
    logits: np.ndarray  # [vocabulary], for the token after it
    cache: caches.TextCache


def read_prompts(
    network: TorchNetwork,
    prompts: Sequence[list[int]],
    stems: Sequence[str],
    *,
    chunk_tokens: int,
) -> Iterator[ReadPrompt]:
    """Yields the prompts in the trie's order, and reads no further than it must."""
    trie = Trie.pack(prompts, tail_lengths=[1] * len(prompts), stems=stems)
    prompts_ending_at = trie.sequences_by_last_node()
    last_nodes = np.array(sorted(prompts_ending_at))

    cache = transformers.DynamicCache()
    for chunk in trie.chunks(chunk_tokens):
        rows = chunk.rows_of(last_nodes)
        for row, logits in zip(rows, _run_chunk(network, cache, chunk, rows)):
            path = np.flatnonzero(chunk.visible[row])
            for number in prompts_ending_at[chunk.start + row]:
                yield ReadPrompt(number, logits, caches.copy_of_tokens(cache, path))


class PaddedBatch:
    """The caches of some texts, each of which grows by one token a step."""

    def __init__(self, network: TorchNetwork) -> None:
        self._network = network
        self._cache = transformers.DynamicCache()
        self._lengths = np.empty(0, np.int64)
        self._joining: list[caches.TextCache] = []

    def add(self, text: caches.TextCache) -> None:
        """Adds a text after the others. It is merged with them at the next step."""
        length = text[0].keys.shape[caches.TOKEN_AXIS]
        self._lengths = np.append(self._lengths, length)
        self._joining.append(text)

    def step(self, tokens: Sequence[int]) -> np.ndarray:
        """Appends a token to each text, and returns the logits [texts, vocabulary]."""
        if self._joining:
            caches.add_texts(self._cache, self._joining)
            self._joining = []
        positions = self._lengths
        self._lengths = positions + 1
        width = self._lengths.max()
        is_token = np.arange(width) >= width - self._lengths[:, None]
        rows = np.arange(len(tokens))
        return self._network.run_after_cache(
            self._cache,
            np.array(tokens)[:, None],
            read=(rows, np.zeros_like(rows)),
            positions=positions[:, None],
            mask=self._network.tensor(is_token.astype(np.int64)),
        )

    def keep_only(self, rows: list[int]) -> None:
        """After a step, drops the other texts, and the padding that they caused."""
        width = self._lengths.max()
        self._lengths = self._lengths[rows]
        if not rows:
            self._cache = transformers.DynamicCache()
            return
        caches.keep_only(self._cache, caches.TEXT_AXIS, np.array(rows))
        spare_columns = width - self._lengths.max()
        if spare_columns:
            columns = np.arange(spare_columns, width)
            caches.keep_only(self._cache, caches.TOKEN_AXIS, columns)


class _Writer:
    """The replies that are being written together."""

    def __init__(self, network: TorchNetwork, chat: Chat, keep: Keep) -> None:
        self._batch = PaddedBatch(network)
        self._chat = chat
        self._keep = keep
        self._replies: list[Reply] = []

    def start(self, reply: Reply, prompt: ReadPrompt, budget: Budget) -> None:
        if not reply.advance(prompt.logits, self._chat, self._keep):
            return
        if not self._has_room_for(reply, budget):
            # Merging copies the cache, so room is made for many at once.
            self.write_until(replies_left=len(self._replies) // 2)
        while not self._has_room_for(reply, budget):
            self._step()
        self._batch.add(prompt.cache)
        self._replies.append(reply)

    def write_until(self, *, replies_left: int) -> None:
        while len(self._replies) > replies_left:
            self._step()

    def _has_room_for(self, reply: Reply, budget: Budget) -> bool:
        together = [*self._replies, reply]
        longest = max(member.length_at_cap for member in together)
        return budget.holds_replies(len(together), longest, new_tokens=1)

    def _step(self) -> None:
        logits = self._batch.step([reply.tokens[-1] for reply in self._replies])
        going_on = []
        for row, reply in enumerate(self._replies):
            if reply.advance(logits[row], self._chat, self._keep):
                going_on.append(row)
        if len(going_on) < len(self._replies):
            self._replies = [self._replies[row] for row in going_on]
            self._batch.keep_only(going_on)


def write_replies(
    network: TorchNetwork,
    replies: list[Reply],
    chat: Chat,
    keep: Keep,
    *,
    chunk_tokens: int,
    budget: Budget,
) -> None:
    """Writes replies to their ends. Some may have been begun."""
    texts = [reply.prompt + reply.tokens for reply in replies]
    stems = [reply.requests[0].stem for reply in replies]
    writer = _Writer(network, chat, keep)
    for prompt in read_prompts(network, texts, stems, chunk_tokens=chunk_tokens):
        writer.start(replies[prompt.number], prompt, budget)
    writer.write_until(replies_left=0)

"""Generation: prompts run through the trie, and replies join a running batch as places come free."""

import mmap
import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from promptdial.core.calls import Keep
from promptdial.models.engine.network import CHUNK_TOKENS, Network
from promptdial.models.local.chat import Chat
from promptdial.models.local.replies import Reply
from promptdial.models.local.trie import Trie

_MOST_REPLIES = 96
_USUAL_REPLY_TOKENS = 64


class _Batch:
    """Replies under way. Their keys and values never take more than `budget` bytes, or one reply's worth."""

    def __init__(self, network: Network, longest: int, budget: int) -> None:
        shape = network.shape
        self._network = network
        self._token_budget = budget // shape.cache_bytes_per_token
        self.replies: list[Reply] = []
        self.set_aside: list[Reply] = []
        rows = -(-longest // 64) * 64  # whole pages for each place
        # Linux backs only the pages that are written, so short replies leave room for more of them.
        self._sparse = sys.platform == "linux" and mmap.PAGESIZE <= 4096
        places = max(1, min(_MOST_REPLIES, self._token_budget * (8 if self._sparse else 1) // rows))
        size = places * rows * shape.cache_bytes_per_token
        self._memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE) if self._sparse else mmap.mmap(-1, size)
        if self._sparse:
            self._memory.madvise(mmap.MADV_NOHUGEPAGE)
        self._cache = np.frombuffer(self._memory, np.float32).reshape(
            2 * shape.layers, places, shape.kv_heads, rows, shape.padded_head
        )

    def has_room_for(self, reply: Reply, horizon: int) -> bool:
        """Whether the budget holds for the next `horizon` steps, even if no reply ends before its cap."""
        if len(self.replies) == self._cache.shape[1]:
            return False
        ahead = [(min(horizon, one.room - len(one.tokens)), one.length) for one in [*self.replies, reply]]
        left, lengths = np.transpose(sorted(ahead, reverse=True))
        peaks = np.cumsum(lengths) + left * np.arange(1, len(left) + 1)
        return not self.replies or peaks.max() <= self._token_budget

    def add(self, reply: Reply, past: np.ndarray) -> None:
        self._cache[:, len(self.replies), :, : past.shape[2]] = past
        self.replies.append(reply)

    def step(self, chat: Chat, keep: Keep) -> None:
        while len(self.replies) > 1 and sum(reply.length for reply in self.replies) > self._token_budget:
            shortest = int(np.argmin([reply.length for reply in self.replies]))
            self.set_aside.append(self.replies[shortest])
            self._remove(shortest)
        count = len(self.replies)
        tokens = np.array([[reply.tokens[-1]] for reply in self.replies])
        last = np.array([reply.length - 1 for reply in self.replies], np.int64)
        bias = np.zeros((count, 1, 1, last.max() + 1), np.float32)
        hidden = self._network.forward(tokens, last[:, None], last, bias, self._cache[:, :count], np.zeros(1, np.int64))
        logits = self._network.logits(hidden)
        for place in reversed(range(count)):
            if not self.replies[place].advance(logits[place], chat, keep):
                self._remove(place)

    def _remove(self, place: int) -> None:
        """The last reply moves into the hole, since the kernel takes a batch with no gaps."""
        moved = self.replies.pop()
        self._release(place)
        if place < len(self.replies):
            self.replies[place] = moved
            self._cache[:, place, :, : moved.length] = self._cache[:, len(self.replies), :, : moved.length]
            self._release(len(self.replies))

    def _release(self, place: int) -> None:
        if self._sparse:
            part, size = self._cache.strides[:2]
            for number in range(len(self._cache)):
                self._memory.madvise(mmap.MADV_DONTNEED, number * part + place * size, size)


def _prefilled(network: Network, replies: list[Reply], chat: Chat, keep: Keep) -> Iterator[tuple[Reply, np.ndarray]]:
    """Each reply that goes on after its next token, with the keys and values of all before that."""
    trie = Trie.pack(
        [one.prompt + one.tokens for one in replies], [1] * len(replies), [one.requests[0].stem for one in replies]
    )
    ending_at = defaultdict(list)
    for reply, (node,) in zip(replies, trie.tails):
        ending_at[node].append(reply)
    for chunk, rows, hidden, stored in network.walk(trie, np.array(sorted(ending_at))):
        for row, logits in zip(rows, network.logits(hidden) if len(rows) else []):
            for reply in ending_at[chunk.start + row]:
                if reply.advance(logits, chat, keep):
                    yield reply, stored[:, :, chunk.visible[row]]


def generate(network: Network, replies: list[Reply], chat: Chat, keep: Keep, budget: int) -> None:
    """Most replies end far below their cap, so room is promised only a little ahead, which allows larger batches.

    Replies that are squeezed out go on in a second round, with room for their whole cap.
    """
    longest = max(len(reply.prompt) + reply.room for reply in replies)
    # The trie's own cache, and the copy that a prompt takes into the batch, come out of the same budget.
    budget -= (2 * max(len(reply.prompt) for reply in replies) + CHUNK_TOKENS) * network.shape.cache_bytes_per_token
    batch, horizon = _Batch(network, longest, budget), _USUAL_REPLY_TOKENS
    while replies:
        for reply, past in _prefilled(network, replies, chat, keep):
            while not batch.has_room_for(reply, horizon):
                batch.step(chat, keep)
            batch.add(reply, past)
        while batch.replies:
            batch.step(chat, keep)
        replies, batch.set_aside, horizon = batch.set_aside, [], longest

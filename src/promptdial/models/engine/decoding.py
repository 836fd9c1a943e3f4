"""A batch of replies under way, which new replies join as others end.

Each step adds one token to every reply. A larger batch is faster, since a step reads
all the weights once however many replies there are.

The batch's keys and values must fit its room. If the replies outgrow that, the shortest
are *set aside*, as they are the cheapest to run again.
"""

import math
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np

from promptdial.core.calls import Keep
from promptdial.models.engine.batch_cache import BatchCache
from promptdial.models.engine.network import CHUNK_TOKENS, Network
from promptdial.models.engine.prefill import Prefilled
from promptdial.models.local.chat import Chat
from promptdial.models.local.replies import Reply

_MOST_HEAD_ROWS = 96  # more would hold many logits at once, and be no faster


class Room(NamedTuple):
    """What a batch may hold, and must be ready for."""

    tokens: int  # of all its replies together, with their prompts
    longest: int  # the most tokens that one reply can reach
    replies: int  # the most that can come
    horizon: int  # a reply joins only if there is room for so many steps

    @classmethod
    def for_replies(cls, replies: list[Reply], tokens: int, horizon: int) -> Self:
        """Returns what is left of a cache of so many tokens, beside the prefilling."""
        longest_so_far = max(reply.length for reply in replies)
        trie_cache = longest_so_far + CHUNK_TOKENS
        copy_into_the_batch = longest_so_far
        return cls(
            tokens=tokens - trie_cache - copy_into_the_batch,
            longest=max(reply.length_at_cap for reply in replies),
            replies=len(replies),
            horizon=horizon,
        )


class DecodingBatch:
    """Reply i has slot i of the cache, since the attention kernel takes no gaps."""

    def __init__(self, network: Network, chat: Chat, keep: Keep, room: Room) -> None:
        self._network = network
        self._chat = chat
        self._keep = keep
        self._room = room
        self._cache = BatchCache(
            network.architecture,
            longest=room.longest,
            token_budget=room.tokens,
            replies=room.replies,
        )
        self._replies: list[Reply] = []
        self.set_aside: list[Reply] = []

    def __len__(self) -> int:
        return len(self._replies)

    def take_in(self, arrivals: Iterable[list[Prefilled]]) -> Iterator[None]:
        """Gives each reply a slot, and decodes whenever the next one has no room.

        It yields after each pass through the network, so that the caller can stop.
        """
        for ready in arrivals:
            for prefilled in ready:
                while not self._has_room_for(prefilled.reply):
                    self.step()
                    yield
                free_slot = len(self._replies)
                self._cache.fill(free_slot, prefilled.keys_and_values())
                self._replies.append(prefilled.reply)
            yield

    def finish(self, arrivals: Iterable[list[Prefilled]]) -> None:
        """Takes the replies in, and decodes until each has ended or is set aside."""
        for _ in self.take_in(arrivals):
            pass
        while self._replies:
            self.step()

    def hand_over(self) -> Iterator[list[Prefilled]]:
        """Empties the batch one reply at a time, for another batch to take in."""
        while self._replies:
            slot = len(self._replies) - 1
            reply = self._replies[slot]
            all_but_the_newest = slice(reply.length - 1)
            yield [Prefilled(reply, self._cache.slot(slot), all_but_the_newest)]
            self._remove(slot)

    def step(self) -> None:
        """Adds one token to every reply, and removes those that end."""
        self._shrink_to_budget()
        ended_slots = []
        for slot, logits in enumerate(self._next_logits()):
            goes_on = self._replies[slot].advance(logits, self._chat, self._keep)
            if not goes_on:
                ended_slots.append(slot)
        # Backwards, so that a removal moves only a reply that goes on.
        for slot in reversed(ended_slots):
            self._remove(slot)

    def _has_room_for(self, reply: Reply) -> bool:
        if not self._replies:
            return True
        if len(self._replies) == self._cache.slots:
            return False
        peak = _peak_tokens([*self._replies, reply], self._room.horizon)
        return peak <= self._room.tokens

    def _shrink_to_budget(self) -> None:
        """Sets aside the shortest replies until the rest fit, but keeps the last."""
        while len(self._replies) > 1:
            lengths = [reply.length for reply in self._replies]
            if sum(lengths) <= self._room.tokens:
                return
            shortest_slot = lengths.index(min(lengths))
            self.set_aside.append(self._replies[shortest_slot])
            self._remove(shortest_slot)

    def _next_logits(self) -> Iterator[np.ndarray]:
        """Yields the logits [vocabulary] of each reply's next token."""
        hidden = self._run_newest_tokens()
        blocks = math.ceil(len(hidden) / _MOST_HEAD_ROWS)
        for block in np.array_split(hidden, blocks):
            yield from self._network.logits(block)

    def _run_newest_tokens(self) -> np.ndarray:
        """Returns their hidden states [replies, width]."""
        count = len(self._replies)
        newest_tokens = np.empty(count, np.int64)
        last_rows = np.empty(count, np.int64)
        for slot, reply in enumerate(self._replies):
            newest_tokens[slot] = (reply.tokens or reply.prompt)[-1]
            last_rows[slot] = reply.length - 1
        rows_in_use = last_rows.max() + 1
        # No mask is needed, since the kernel stops at each reply's last row.
        bias_shape = (count, 1, 1, rows_in_use)
        no_bias = np.zeros(bias_shape, np.float32)
        # A slot holds one plain text, so a token's row is its position.
        positions = last_rows[:, None]
        return self._network.forward(
            tokens=newest_tokens[:, None],
            positions=positions,
            last_rows=last_rows,
            bias=no_bias,
            cache=self._cache.first_slots(count),
            wanted=np.zeros(1, np.int64),
        )

    def _remove(self, slot: int) -> None:
        """Takes a reply out of the batch, and moves the last reply into the gap."""
        last_reply = self._replies.pop()
        last_slot = len(self._replies)
        self._cache.release(slot)
        if slot != last_slot:
            self._replies[slot] = last_reply
            self._cache.move(
                source=last_slot,
                destination=slot,
                tokens=last_reply.length,
            )


def _peak_tokens(replies: list[Reply], horizon: int) -> int:
    """Returns the most tokens that the replies hold in the next `horizon` steps.

    It assumes that no reply ends before its cap. The total grows at each step and drops
    when a reply ends, so it peaks at some reply's last step. By then only the replies
    with at least as many tokens left are running, and each has grown by the same number
    of steps.
    """
    longest_running_first = sorted(
        replies,
        key=attrgetter("tokens_left"),
        reverse=True,
    )
    peak = 0
    tokens_now = 0
    for still_running, reply in enumerate(longest_running_first, start=1):
        tokens_now += reply.length
        steps = min(horizon, reply.tokens_left)
        growth = steps * still_running
        peak = max(peak, tokens_now + growth)
    return peak

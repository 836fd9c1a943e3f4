"""Running whole texts in ordinary batches, which shares no work but suits any model."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple, TypeVar

import numpy as np
import torch
import transformers

from promptdial.core.calls import Keep
from promptdial.models.local.chat import Chat
from promptdial.models.local.replies import Reply
from promptdial.models.local.trie import Trie
from promptdial.models.pytorch.budget import Budget
from promptdial.models.pytorch.network import PAD_TOKEN, TorchNetwork, padding, to_numpy

_Text = TypeVar("_Text")


def _batches(
    texts: Iterable[_Text],
    fits: Callable[[list[_Text]], bool],
) -> Iterator[list[_Text]]:
    """Cuts texts into the longest runs that fit, of one text at least."""
    batch: list[_Text] = []
    for text in texts:
        if batch and not fits([*batch, text]):
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch


class _Path(NamedTuple):
    """The text from a root of a trie to a leaf."""

    tokens: np.ndarray
    read_depths: np.ndarray  # of its wanted nodes, less those of earlier paths


def trie_logits(
    network: TorchNetwork,
    trie: Trie,
    wanted: np.ndarray,
    *,
    budget: Budget,
) -> Iterator[np.ndarray]:
    """Yields the wanted nodes' logits, by running each leaf's path as a whole text."""

    def fits(paths: list[_Path]) -> bool:
        longest = max(len(path.tokens) for path in paths)
        logits = sum(len(path.read_depths) for path in paths)
        return budget.holds_paths(len(paths), longest, logits=logits)

    for batch in _batches(_paths(trie, wanted), fits):
        yield _run_paths(network, batch)


def _paths(trie: Trie, wanted: np.ndarray) -> Iterator[_Path]:
    leaves = trie.leaves()
    # The nodes after one leaf, up to the next, lie on the path to that next one.
    nodes_by_leaf = np.split(wanted, np.searchsorted(wanted, leaves, side="right"))
    for leaf, nodes in zip(leaves, nodes_by_leaf):
        tokens = trie.tokens[trie.path_to(leaf)]
        yield _Path(tokens=tokens, read_depths=trie.depths[nodes])


def _run_paths(network: TorchNetwork, paths: list[_Path]) -> np.ndarray:
    """Pads on the right, where a causal model cannot see it even with no mask."""
    longest = max(len(path.tokens) for path in paths)
    tokens = padding(len(paths), longest)
    for row, path in enumerate(paths):
        tokens[row, : len(path.tokens)] = path.tokens
    depths = [path.read_depths for path in paths]
    rows = np.repeat(np.arange(len(paths)), [len(read) for read in depths])
    return network.run_whole_texts(tokens, read=(rows, np.concatenate(depths)))


def write_replies(
    network: TorchNetwork,
    replies: list[Reply],
    chat: Chat,
    keep: Keep,
    *,
    budget: Budget,
    may_pad: bool,
) -> None:
    """Writes replies to their ends. Some may have been begun.

    Unless it `may_pad`, only prompts of one length share a batch.
    """

    def must_agree_in(reply: Reply) -> tuple[int, int]:
        # An ended reply runs on with its batch, and must not pass the model's context.
        return reply.tokens_left, 0 if may_pad else reply.length

    def fits(batch: list[Reply]) -> bool:
        longest = batch[-1]
        return budget.holds_replies(
            len(batch),
            longest.length_at_cap,
            new_tokens=longest.length,
        )

    in_order = sorted(replies, key=lambda reply: (reply.tokens_left, reply.length))
    runs = [list(alike) for _, alike in groupby(in_order, must_agree_in)]
    for alike in runs:
        for batch in _batches(alike, fits):
            _write_batch(network, batch, chat, keep)


def _write_batch(
    network: TorchNetwork,
    replies: list[Reply],
    chat: Chat,
    keep: Keep,
) -> None:
    """Pads the prompts on the left, so that the replies start together."""
    longest = max(reply.length for reply in replies)
    tokens = padding(len(replies), longest)
    attention_mask = np.zeros_like(tokens)
    for row, reply in enumerate(replies):
        tokens[row, -reply.length :] = reply.prompt + reply.tokens
        attention_mask[row, -reply.length :] = 1
    chooser = _TokenChooser(replies, chat, keep)
    stopper = _StopWhenEnded(chooser)
    with network.head_on(lambda states: states[:, -1:]):
        network.module.generate(
            input_ids=network.tensor(tokens),
            attention_mask=network.tensor(attention_mask),
            max_new_tokens=replies[0].tokens_left,
            do_sample=False,
            pad_token_id=PAD_TOKEN,
            logits_processor=transformers.LogitsProcessorList([chooser]),
            stopping_criteria=transformers.StoppingCriteriaList([stopper]),
        )


class _TokenChooser(transformers.LogitsProcessor):
    """Lets each `Reply` choose its next token, and forces that choice on transformers.

    So both back ends sample in the same way.
    """

    def __init__(self, replies: list[Reply], chat: Chat, keep: Keep) -> None:
        self._replies = replies
        self._chat = chat
        self._keep = keep
        self.ended = [False] * len(replies)

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """Returns scores [replies, vocabulary] that allow only the chosen tokens."""
        forced = torch.full_like(scores, -torch.inf)
        for row, logits in enumerate(to_numpy(scores)):
            token = self._next_token(row, logits)
            forced[row, token] = 0
        return forced

    def _next_token(self, row: int, logits: np.ndarray) -> int:
        if self.ended[row]:
            return PAD_TOKEN
        reply = self._replies[row]
        goes_on = reply.advance(logits, self._chat, self._keep)
        if goes_on:
            return reply.tokens[-1]
        self.ended[row] = True
        return PAD_TOKEN


class _StopWhenEnded(transformers.StoppingCriteria):
    """Tells transformers which replies have ended, so that it stops after the last."""

    def __init__(self, chooser: _TokenChooser) -> None:
        self._chooser = chooser

    def __call__(
        self,
        input_ids: torch.Tensor,
        scores: torch.Tensor,
        **unused: object,
    ) -> torch.Tensor:
        return torch.tensor(self._chooser.ended, device=input_ids.device)

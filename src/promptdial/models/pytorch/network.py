"""Forward passes through a transformers model, to score a trie or to write replies."""

import inspect
from collections.abc import Iterator

import numpy as np
import torch
import transformers

from promptdial.core.calls import Keep
from promptdial.models.local.chat import Chat
from promptdial.models.local.replies import Reply
from promptdial.models.local.trie import Chunk, Trie

_PAD_TOKEN = 0  # any token would do, since padding never reaches a result
# A small trie that branches at two depths, and that runs as two chunks, so that the
# cache is tried too.
_PROBE_SEQUENCES = [
    [5, 6, 7, 8, 9],
    [5, 6, 10, 11],
    [5, 12, 13],
]
_PROBE_CHUNK_TOKENS = 4


class TorchNetwork:
    """A loaded transformers model, which takes and returns NumPy arrays."""

    def __init__(
        self,
        module: transformers.PreTrainedModel,
        device: str,
        *,
        paths_per_batch: int,
    ) -> None:
        self._module = module.to(device).eval()
        self._device = device
        self._paths_per_batch = paths_per_batch
        # transformers renamed this argument during version 5.
        parameters = inspect.signature(module.forward).parameters
        self._cache_keyword = "cache" if "cache" in parameters else "past_key_values"

    def masked_logits(
        self,
        trie: Trie,
        wanted: np.ndarray,
        chunk_tokens: int,
    ) -> Iterator[np.ndarray]:
        """Yields the wanted nodes' logits, by running chunks under the tree mask."""
        cache = transformers.DynamicCache()
        for chunk in trie.chunks(chunk_tokens):
            kept = self._tensor(chunk.kept)
            for layer in cache.layers:
                # Both are [1, key-value heads, cached nodes, head size].
                layer.keys = layer.keys[:, :, kept]
                layer.values = layer.values[:, :, kept]
            wanted_rows = chunk.rows_of(wanted)
            yield self._run_chunk(chunk, cache, wanted_rows)

    def plain_logits(self, trie: Trie, wanted: np.ndarray) -> Iterator[np.ndarray]:
        """Yields the wanted nodes' logits, by running each leaf's path as a whole text.

        That shares no work between paths, but it suits any architecture.
        """
        leaves = trie.leaves()
        previous_leaf = -1
        for start in range(0, len(leaves), self._paths_per_batch):
            batch = leaves[start : start + self._paths_per_batch]
            batch_logits = self._run_paths(trie, batch)
            for leaf, path_logits in zip(batch, batch_logits):
                # The nodes up to the previous leaf came with an earlier path.
                is_new = (wanted > previous_leaf) & (wanted <= leaf)
                new_nodes = wanted[is_new]
                depths = self._tensor(trie.depths[new_nodes])
                yield _to_numpy(path_logits[depths])
                previous_leaf = leaf

    def takes_a_tree_mask(self, tolerance: float) -> bool:
        """Tests whether a small trie gives the same logits with a mask as path by path.

        Recurrent layers and ALiBi ignore the mask or the positions, and no setting of a
        model says so. `tolerance` is a share of the largest logit.
        """
        count = len(_PROBE_SEQUENCES)
        trie = Trie.pack(
            _PROBE_SEQUENCES,
            tail_lengths=[1] * count,
            stems=[""] * count,
        )
        all_nodes = np.arange(len(trie))
        plain_blocks = self.plain_logits(trie, all_nodes)
        plain = np.concatenate(list(plain_blocks))
        try:
            masked_blocks = self.masked_logits(trie, all_nodes, _PROBE_CHUNK_TOKENS)
            masked = np.concatenate(list(masked_blocks))
        except Exception:  # each architecture that cannot take it fails in its own way
            return False
        largest_difference = np.abs(masked - plain).max()
        largest_logit = np.abs(plain).max()
        return bool(largest_difference <= tolerance * largest_logit)

    def generate(self, replies: list[Reply], chat: Chat, keep: Keep) -> None:
        """Writes replies that have the same cap to their ends, as one batch.

        The prompts are padded on the left, so that the replies start together.
        """
        longest = max(len(reply.prompt) for reply in replies)
        tokens = _padding(len(replies), longest)
        attention_mask = np.zeros_like(tokens)
        for row, reply in enumerate(replies):
            padding = longest - len(reply.prompt)
            tokens[row, padding:] = reply.prompt
            attention_mask[row, padding:] = 1
        chooser = _TokenChooser(replies, chat, keep)
        stopper = _StopWhenEnded(chooser)
        self._module.generate(
            input_ids=self._tensor(tokens),
            attention_mask=self._tensor(attention_mask),
            max_new_tokens=replies[0].max_tokens,
            do_sample=False,
            pad_token_id=_PAD_TOKEN,
            logits_processor=transformers.LogitsProcessorList([chooser]),
            stopping_criteria=transformers.StoppingCriteriaList([stopper]),
        )

    def _run_chunk(
        self,
        chunk: Chunk,
        cache: transformers.DynamicCache,
        wanted_rows: np.ndarray,
    ) -> np.ndarray:
        """Runs a chunk as one sequence, and returns [wanted rows, vocabulary]."""
        dtype = self._module.dtype
        masked = self._tensor(~chunk.visible)  # [new nodes, kept nodes + new nodes]
        bias = torch.zeros_like(masked, dtype=dtype)
        lowest_value = torch.finfo(dtype).min
        bias.masked_fill_(masked, lowest_value)
        rows = self._tensor(wanted_rows)
        output = self._module(
            input_ids=self._tensor(chunk.tokens[None]),
            position_ids=self._tensor(chunk.positions[None]),
            attention_mask=bias[None, None],
            use_cache=True,
            logits_to_keep=rows,
            **{self._cache_keyword: cache},
        )
        logits = output.logits[0]
        if len(logits) != len(rows):  # some architectures ignore `logits_to_keep`
            logits = logits[rows]
        return _to_numpy(logits)

    def _run_paths(self, trie: Trie, leaves: np.ndarray) -> torch.Tensor:
        """Runs the paths to some leaves as one batch, and returns their logits.

        Those are [leaves, longest path, vocabulary]. The padding is on the right, where
        it cannot reach a causal model's outputs, so it needs no mask.
        """
        paths = [trie.path_to(leaf) for leaf in leaves]
        longest = max(map(len, paths))
        tokens = _padding(len(paths), longest)
        for row, path in enumerate(paths):
            length = len(path)
            tokens[row, :length] = trie.tokens[path]
        output = self._module(
            input_ids=self._tensor(tokens),
            use_cache=False,
        )
        return output.logits

    def _tensor(self, values: np.ndarray) -> torch.Tensor:
        return torch.as_tensor(values, device=self._device)


def _padding(sequences: int, length: int) -> np.ndarray:
    return np.full((sequences, length), _PAD_TOKEN, np.int64)


def _to_numpy(logits: torch.Tensor) -> np.ndarray:
    return logits.float().cpu().numpy()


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
        for row, logits in enumerate(_to_numpy(scores)):
            token = self._next_token(row, logits)
            forced[row, token] = 0
        return forced

    def _next_token(self, row: int, logits: np.ndarray) -> int:
        if self.ended[row]:
            return _PAD_TOKEN
        reply = self._replies[row]
        goes_on = reply.advance(logits, self._chat, self._keep)
        if goes_on:
            return reply.tokens[-1]
        self.ended[row] = True
        return _PAD_TOKEN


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

"""Forward passes through a converted model.

graph.py describes the inputs and outputs of its two graphs.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from promptdial.models.engine.architecture import Architecture, Rotations
from promptdial.models.local.trie import Chunk, Trie

CHUNK_TOKENS = 192  # the nodes of a trie that run in one pass
_HEAD_ROWS = 32  # the head's weights are read once for this many rows
_MASKED = np.float32(-1e30)  # an attention bias that leaves a token no weight
_LOG_ERRORS_ONLY = 3
# With nothing at all in the cache, the attention kernel would ignore our positions and
# count from 0. So a trie's cache starts with a row that belongs to no node and is
# always masked.
_DUMMY_ROWS = 1


class ChunkPass(NamedTuple):
    """What running one chunk of a trie gives."""

    chunk: Chunk
    hidden: np.ndarray  # [wanted nodes in the chunk, width]
    # A view of the cache, which the next chunk overwrites:
    # [2 * layers, key-value heads, kept nodes + new nodes, padded head size]
    cached: np.ndarray


class Network:
    """A converted model in memory.

    It keeps no key-value cache itself, so several threads can run it at once.
    """

    def __init__(self, folder: Path, architecture: Architecture, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        self.architecture = architecture
        # The head loads first, while little else is in memory, since its large matrix
        # is briefly held twice.
        self._head = _open_session(folder / "head.onnx", threads)
        self._body = _open_session(folder / "body.onnx", threads)
        self._embeddings_path = folder / "vocabulary.bin"
        self._rotations = architecture.rotations(0)

    def forward(
        self,
        *,
        tokens: np.ndarray,
        positions: np.ndarray,
        last_rows: np.ndarray,
        bias: np.ndarray,
        cache: np.ndarray,
        wanted: np.ndarray,
    ) -> np.ndarray:
        """Runs new tokens through the layers, and returns the wanted hidden states.

        Those are [sequences * wanted tokens, width]. The new tokens' keys and values
        are written into `cache`.

            tokens     [sequences, new tokens]
            positions  [sequences, new tokens]
            last_rows  [sequences]: the cache row for each sequence's last new token
            bias       [sequences, 1, new tokens, rows in use]: added to the attention
            cache      [2 * layers, sequences, key-value heads, rows, padded head size]
            wanted     [wanted tokens]: at least one index into the new tokens
        """
        rows_per_sequence = cache.shape[3]
        rotations = self._rotations_for(rows_per_sequence)
        rows_in_use = last_rows.max() + 1
        inputs = {
            "embeddings": self._embed(tokens),
            "positions": positions,
            "last": last_rows.astype(np.int32),
            "total": np.array(rows_in_use, np.int32),
            "bias": bias,
            "cos": rotations.cosines,
            "sin": rotations.sines,
            "wanted": wanted,
        }
        binding = self._body.io_binding()
        for name, values in inputs.items():
            binding.bind_cpu_input(name, values)
        binding.bind_output("hidden")
        _bind_in_place(binding, cache)
        self._body.run_with_iobinding(binding)
        output = binding.get_outputs()[0]
        hidden = np.array(output.numpy())  # a copy, which outlives the binding
        return hidden.reshape(-1, self.architecture.width)

    def logits(self, hidden: np.ndarray) -> np.ndarray:
        """Turns hidden states [tokens, width] into logits [tokens, vocabulary]."""
        (logits,) = self._head.run(None, {"hidden": hidden})
        return np.asarray(logits)

    def walk(self, trie: Trie, wanted: np.ndarray) -> Iterator[ChunkPass]:
        """Runs a trie chunk by chunk.

        `wanted` holds the nodes whose hidden states are needed, in rising order.
        """
        most_ancestors = int(trie.depths.max())
        rows = _DUMMY_ROWS + most_ancestors + CHUNK_TOKENS
        shape = self.architecture.cache_shape(sequences=1, rows=rows)
        cache = np.zeros(shape, np.float32)
        # A view: [2 * layers, key-value heads, rows, padded head size]
        node_rows = cache[:, 0, :, _DUMMY_ROWS:]
        for chunk in trie.chunks(CHUNK_TOKENS):
            _move_to_front(node_rows, chunk.kept)
            wanted_rows = chunk.rows_of(wanted)
            hidden = self._run_chunk(chunk, cache, wanted_rows)
            cached_nodes = chunk.visible.shape[1]
            yield ChunkPass(
                chunk=chunk,
                hidden=hidden,
                cached=node_rows[:, :, :cached_nodes],
            )

    def trie_logits(self, trie: Trie, wanted: np.ndarray) -> Iterator[np.ndarray]:
        """Yields the logits of the wanted nodes, in blocks of [nodes, vocabulary].

        A chunk may have few wanted nodes, so their hidden states wait until there are
        enough to run the head for.
        """
        waiting: list[np.ndarray] = []
        for chunk_pass in self.walk(trie, wanted):
            waiting.extend(chunk_pass.hidden)
            while len(waiting) >= _HEAD_ROWS:
                hidden = np.stack(waiting[:_HEAD_ROWS])
                yield self.logits(hidden)
                del waiting[:_HEAD_ROWS]
        if waiting:
            hidden = np.stack(waiting)
            yield self.logits(hidden)

    def _run_chunk(
        self,
        chunk: Chunk,
        cache: np.ndarray,
        wanted_rows: np.ndarray,
    ) -> np.ndarray:
        """Runs a chunk under its tree mask, and returns [wanted rows, width]."""
        new_nodes, cached_nodes = chunk.visible.shape
        rows_in_use = _DUMMY_ROWS + cached_nodes
        bias = np.full((new_nodes, rows_in_use), _MASKED)
        node_columns = bias[:, _DUMMY_ROWS:]
        node_columns[chunk.visible] = 0
        asked_rows = wanted_rows
        if len(wanted_rows) == 0:
            # The chunk still runs for its keys and values. It is asked for a row that
            # is then dropped.
            asked_rows = np.zeros(1, np.int64)
        hidden = self.forward(
            tokens=chunk.tokens[None],
            positions=chunk.positions[None],
            last_rows=np.array([rows_in_use - 1]),
            bias=bias[None, None],
            cache=cache,
            wanted=asked_rows,
        )
        return hidden[: len(wanted_rows)]

    def _embed(self, tokens: np.ndarray) -> np.ndarray:
        """Looks up the embeddings of tokens, as [sequences, new tokens, width].

        They are read from disk, so that tied embeddings are not in memory a second time
        beside the head.
        """
        width = self.architecture.width
        flat_tokens = tokens.ravel().tolist()
        flat_shape = (len(flat_tokens), width)
        embeddings = np.empty(flat_shape, np.float32)
        with self._embeddings_path.open("rb", buffering=0) as file:
            for embedding, token in zip(embeddings, flat_tokens):
                file.seek(token * embedding.nbytes)
                file.readinto(embedding.data)
        return embeddings.reshape(*tokens.shape, width)

    def _rotations_for(self, positions: int) -> Rotations:
        """Returns rope tables for at least so many positions."""
        rotations = self._rotations  # read once, since another thread may replace it
        if len(rotations.cosines) < positions:
            rotations = self.architecture.rotations(positions)
            self._rotations = rotations
        return rotations


def _open_session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # The graphs are written with fused operators already.
    no_optimisation = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.graph_optimization_level = no_optimisation
    options.enable_mem_pattern = False
    options.log_severity_level = _LOG_ERRORS_ONLY
    # The body and the head take turns: the idle one must not spin on the other's cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(
        path,
        options,
        providers=["CPUExecutionProvider"],
    )


def _bind_in_place(binding: onnxruntime.IOBinding, cache: np.ndarray) -> None:
    """Makes each part of the cache both an input and an output of the graph.

    The kernel then appends to it with no copy. It gets only an address and a shape, so
    each part must be contiguous.
    """
    for number, part in enumerate(cache):
        memory = {
            "device_type": "cpu",
            "device_id": 0,
            "element_type": np.float32,
            "shape": part.shape,
            "buffer_ptr": part.ctypes.data,
        }
        binding.bind_input(f"past_{number}", **memory)
        binding.bind_output(f"present_{number}", **memory)


def _move_to_front(node_rows: np.ndarray, kept: np.ndarray) -> None:
    """Puts the rows `kept` first.

    Most, such as a long shared prefix, are there already and are not copied.
    """
    front_rows = np.arange(len(kept))
    misplaced = kept != front_rows
    destinations = np.flatnonzero(misplaced)
    sources = kept[destinations]
    moved_rows = node_rows[:, :, sources]
    node_rows[:, :, destinations] = moved_rows

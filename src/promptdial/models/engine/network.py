"""Forward passes through the converted graphs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime

from promptdial.models.engine.architecture import Architecture
from promptdial.models.local.trie import Chunk, Trie

CHUNK_TOKENS = 192
_HEAD_ROWS = 32  # the head's weights are read once for this many rows
_HIDDEN = np.float32(-1e30)


def _session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is fused by hand
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    # Two sessions take turns: an idle one must not spin on the other's cores.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


class Network:
    def __init__(self, folder: Path, shape: Architecture, threads: int) -> None:
        onnxruntime.disable_telemetry_events()
        self.shape, self.threads = shape, threads
        # The head loads first: its one large matrix is briefly held twice while it is packed.
        self._head = _session(folder / "head.onnx", threads)
        self._body = _session(folder / "body.onnx", threads)
        self._vocabulary = folder / "vocabulary.bin"
        self._rotations = shape.rotations(0)

    def _embed(self, tokens: np.ndarray) -> np.ndarray:
        """Rows are read from disk, so that tied embeddings are not in memory beside the head."""
        rows = np.empty((tokens.size, self.shape.width), np.float32)
        with self._vocabulary.open("rb", buffering=0) as file:
            for row, token in zip(rows, tokens.ravel().tolist()):
                file.seek(token * row.nbytes)
                file.readinto(row.data)
        return rows.reshape(*tokens.shape, -1)

    def forward(
        self,
        tokens: np.ndarray,
        positions: np.ndarray,
        last: np.ndarray,
        bias: np.ndarray,
        cache: np.ndarray,
        wanted: np.ndarray,
    ) -> np.ndarray:
        """Hidden states of the wanted tokens. Keys and values are written into `cache`, ending at row `last`."""
        cos, sin = self._rotations
        if len(cos) < cache.shape[3]:
            cos, sin = self._rotations = self.shape.rotations(cache.shape[3])
        inputs = {
            "embeddings": self._embed(tokens),
            "positions": positions,
            "last": last.astype(np.int32),
            "total": np.array(last.max() + 1, np.int32),
            "bias": bias,
            "cos": cos,
            "sin": sin,
            "wanted": wanted,
        }
        binding = self._body.io_binding()
        for name, values in inputs.items():
            binding.bind_cpu_input(name, values)
        binding.bind_output("hidden")
        for number, part in enumerate(cache):
            place = ("cpu", 0, np.float32, part.shape, part.ctypes.data)
            binding.bind_input(f"past_{number}", *place)
            binding.bind_output(f"present_{number}", *place)
        self._body.run_with_iobinding(binding)
        return np.array(binding.get_outputs()[0].numpy()).reshape(-1, self.shape.width)

    def logits(self, hidden: np.ndarray) -> np.ndarray:
        return np.asarray(self._head.run(None, {"hidden": hidden})[0])

    def walk(self, trie: Trie, wanted: np.ndarray) -> Iterator[tuple[Chunk, np.ndarray, np.ndarray, np.ndarray]]:
        """Per chunk: the chunk, its wanted rows, their hidden states, and the keys and values that it can see."""
        shape = self.shape
        # Row 0 stays hidden. With no past at all the kernel would ignore our positions.
        rows = 1 + int(trie.depths.max()) + CHUNK_TOKENS
        cache = np.zeros((2 * shape.layers, 1, shape.kv_heads, rows, shape.padded_head), np.float32)
        stored = cache[:, 0, :, 1:]
        for chunk in trie.chunks(CHUNK_TOKENS):
            moved = np.flatnonzero(chunk.kept != np.arange(len(chunk.kept)))
            stored[:, :, moved] = stored[:, :, chunk.kept[moved]]
            size, seen = chunk.visible.shape
            bias = np.full((1, 1, size, 1 + seen), _HIDDEN)
            bias[0, 0, :, 1:][chunk.visible] = 0
            own = wanted[slice(*np.searchsorted(wanted, [chunk.start, chunk.start + size]))] - chunk.start
            asked = own if len(own) else np.zeros(1, np.int64)
            hidden = self.forward(chunk.tokens[None], chunk.positions[None], np.array([seen]), bias, cache, asked)
            yield chunk, own, hidden[: len(own)], stored[:, :, :seen]

    def trie_logits(self, trie: Trie, wanted: np.ndarray) -> Iterator[np.ndarray]:
        waiting: list[np.ndarray] = []
        for _, _, hidden, _ in self.walk(trie, wanted):
            waiting.extend(hidden)
            while len(waiting) >= _HEAD_ROWS:
                yield self.logits(np.stack(waiting[:_HEAD_ROWS]))
                del waiting[:_HEAD_ROWS]
        if waiting:
            yield self.logits(np.stack(waiting))

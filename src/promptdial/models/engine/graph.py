"""Writes a Llama or Qwen model as two ONNX graphs, with their weights in fp32.

The *body* runs the layers. The *head* turns hidden states into logits, and is apart so
that it runs only for the tokens whose logits are read. Embeddings are looked up outside
both, in the first bytes of vocabulary.bin.

The body takes a batch of sequences that each gain the same number of new tokens:

    embeddings  [sequences, new tokens, width]
    positions   [sequences, new tokens]: each new token's place in its text, for rope
    last        [sequences]: the cache row of each sequence's last new token
    total       the cache rows in use in the longest sequence
    bias        [sequences, 1, new tokens, total]: added to attention scores, as a mask
    cos, sin    [positions, padded head size / 2]: the rope tables
    wanted      [wanted tokens]: which of the new tokens to return
    past_N      [sequences, key-value heads, rows, padded head size]: the cache's part N

It returns:

    hidden      [sequences, wanted tokens, width]
    present_N   `past_N` with the new tokens

The head takes `hidden` [tokens, width], and returns `logits` [tokens, vocabulary].

Converted models are cached, so any change to what is written here needs a new
`_GRAPH_VERSION` in conversion.py.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from onnx import TensorProto

from promptdial.models.engine.architecture import Architecture
from promptdial.models.engine.graph_writer import FUSED_DOMAIN, GraphWriter
from promptdial.models.engine.tensors import Tensors

_EMBEDDINGS = "model.embed_tokens.weight"
_OUTPUT_HEAD = "lm_head.weight"
_OMITTED = ""  # an optional input or output of an operator


def write_graphs(tensors: Tensors, architecture: Architecture, folder: Path) -> None:
    """Writes body.onnx and head.onnx, with weights in body.bin and vocabulary.bin."""
    _write_body(tensors, architecture, folder)
    _write_head(tensors, architecture, folder)


def _write_body(tensors: Tensors, architecture: Architecture, folder: Path) -> None:
    with (folder / "body.bin").open("wb") as file:
        graph = GraphWriter(file)
        _Body(graph, tensors, architecture).build()
    input_types: dict[str, int] = {
        "embeddings": TensorProto.FLOAT,
        "cos": TensorProto.FLOAT,
        "sin": TensorProto.FLOAT,
        "bias": TensorProto.FLOAT,
    }
    outputs = ["hidden"]
    for part in range(architecture.cache_parts):
        input_types[f"past_{part}"] = TensorProto.FLOAT
        outputs.append(f"present_{part}")
    input_types |= {
        "last": TensorProto.INT32,
        "total": TensorProto.INT32,
        "positions": TensorProto.INT64,
        "wanted": TensorProto.INT64,
    }
    graph.save(folder / "body.onnx", input_types, outputs)


def _write_head(tensors: Tensors, architecture: Architecture, folder: Path) -> None:
    """Writes the head, in a weights file that starts with the embeddings.

    They are [vocabulary, width], and a head that is tied to them reuses those bytes.
    """
    tied = architecture.tied_embeddings or _OUTPUT_HEAD not in tensors
    head_name = _EMBEDDINGS if tied else _OUTPUT_HEAD
    with (folder / "vocabulary.bin").open("wb") as file:
        if not tied:
            embedding_blocks = tensors.blocks(_EMBEDDINGS)
            file.writelines(block.data for block in embedding_blocks)
        graph = GraphWriter(file)
        matrix = graph.weight(
            shape=tensors.shape(head_name),
            blocks=tensors.blocks(head_name),
        )
        graph.op("Gemm", ["hidden", matrix], ["logits"], transB=1)
    graph.save(
        folder / "head.onnx",
        input_types={"hidden": TensorProto.FLOAT},
        outputs=["logits"],
    )


class _Stream(NamedTuple):
    """The names of two values [sequences, tokens, width] that pass between blocks."""

    residual: str  # the embeddings, plus every block's update so far
    normed: str  # the residual after the norm that precedes the next block


class _Body:
    """Adds a model's layers to a graph.

    A `module` is a prefix of the weights' names, such as "model.norm". `rows` is the
    name of a value in the graph that has a row for each token.
    """

    def __init__(
        self,
        graph: GraphWriter,
        tensors: Tensors,
        architecture: Architecture,
    ) -> None:
        self._graph = graph
        self._tensors = tensors
        self._architecture = architecture

    def build(self) -> None:
        stream = self._first_norm()
        for layer in range(self._architecture.layers):
            stream = self._layer(stream, layer)
        self._graph.op("Identity", [stream.normed], ["hidden"])

    def _first_norm(self) -> _Stream:
        weight = self._weight("model.layers.0.input_layernorm")
        scale = self._graph.constant(weight)
        normed = self._graph.op(
            "SimplifiedLayerNormalization",
            ["embeddings", scale],
            epsilon=self._architecture.norm_epsilon,
            axis=-1,
        )
        return _Stream(residual="embeddings", normed=normed)

    def _layer(self, stream: _Stream, layer: int) -> _Stream:
        """Adds one layer, and the norm that opens the next.

        That norm belongs here because a single operator both adds and normalises.
        """
        module = f"model.layers.{layer}"
        is_last = layer == self._architecture.layers - 1

        attention_module = f"{module}.self_attn"
        attended = self._attention(stream.normed, attention_module, layer)
        residual = stream.residual
        if is_last:  # no later layer attends to the other tokens, so they stop here
            attended = self._only_wanted(attended)
            residual = self._only_wanted(residual)
        update = self._attention_output(attended, f"{attention_module}.o_proj")
        middle_norm = f"{module}.post_attention_layernorm"
        stream = self._add_and_norm(update, residual, middle_norm)

        update = self._feed_forward(stream.normed, f"{module}.mlp")
        next_norm = f"model.layers.{layer + 1}.input_layernorm"
        if is_last:
            next_norm = "model.norm"
        return self._add_and_norm(update, stream.residual, next_norm)

    def _attention(self, rows: str, module: str, layer: int) -> str:
        """Adds attention, which also applies rope and appends to the cache."""
        keys_part = 2 * layer
        values_part = keys_part + 1
        inputs = [
            *self._queries_keys_and_values(rows, module),
            f"past_{keys_part}",
            f"past_{values_part}",
            "last",
            "total",
            "cos",
            "sin",
            "positions",
            "bias",
        ]
        outputs = [
            f"{module}.attended",
            f"present_{keys_part}",
            f"present_{values_part}",
        ]
        # The true head size sets the scale, since padding adds only zeros.
        scale = self._architecture.head_size**-0.5
        return self._graph.op(
            "GroupQueryAttention",
            inputs,
            outputs,
            domain=FUSED_DOMAIN,
            num_heads=self._architecture.heads,
            kv_num_heads=self._architecture.kv_heads,
            scale=scale,
            do_rotary=1,
        )

    def _queries_keys_and_values(self, rows: str, module: str) -> list[str]:
        if not self._architecture.normalises_heads:
            # The kernel takes all three in one value, from one matrix product.
            packed = self._project(rows, module, ["q_proj", "k_proj", "v_proj"])
            return [packed, _OMITTED, _OMITTED]
        queries = self._project(rows, module, ["q_proj"])
        keys = self._project(rows, module, ["k_proj"])
        return [
            self._normalise_heads(queries, f"{module}.q_norm"),
            self._normalise_heads(keys, f"{module}.k_norm"),
            self._project(rows, module, ["v_proj"]),
        ]

    def _project(self, rows: str, module: str, projections: list[str]) -> str:
        """Adds one matrix product, which gives the projections side by side."""
        modules = [f"{module}.{projection}" for projection in projections]
        weight = self._stacked(modules, "weight")
        bias = None
        if f"{modules[0]}.bias" in self._tensors:
            bias = self._stacked(modules, "bias")
        return self._graph.linear(rows, weight, bias)

    def _stacked(self, modules: list[str], parameter: str) -> np.ndarray:
        padded = []
        for module in modules:
            values = self._tensors.whole(f"{module}.{parameter}")
            padded.append(self._pad_heads(values))
        return np.concatenate(padded)

    def _normalise_heads(self, rows: str, module: str) -> str:
        """Adds a norm that takes each head by itself."""
        architecture = self._architecture
        # Padding shrinks a head's mean square by this share. Scaling the epsilon by it,
        # and the weight by its root, gives the result that the unpadded head would.
        true_share = architecture.head_size / architecture.padded_head_size
        weight = self._pad_heads(self._weight(module)) * true_share**0.5
        by_head = self._reshape_rows(rows, [-1, architecture.padded_head_size])
        normed = self._graph.op(
            "SimplifiedLayerNormalization",
            [by_head, self._graph.constant(weight)],
            epsilon=architecture.norm_epsilon * true_share,
            axis=-1,
        )
        return self._reshape_rows(normed, [-1])

    def _reshape_rows(self, rows: str, row_shape: list[int]) -> str:
        # A 0 keeps a dimension as it is: here the sequences and the tokens.
        shape = self._graph.constant(np.array([0, 0, *row_shape], np.int64))
        return self._graph.op("Reshape", [rows, shape])

    def _attention_output(self, attended: str, module: str) -> str:
        weight = self._weight(module)  # [width, heads * head size]
        padded = self._pad_heads(weight.T).T
        bias = self._bias(module)
        return self._graph.linear(attended, padded, bias)

    def _pad_heads(self, values: np.ndarray) -> np.ndarray:
        """Puts zeros after each half of each head.

        That turns [heads * head size, ...] into [heads * padded head size, ...].
        """
        architecture = self._architecture
        if architecture.padded_head_size == architecture.head_size:
            return values
        half_size = architecture.head_size // 2
        trailing_shape = values.shape[1:]
        # [2 * heads, half size, ...]
        halves = values.reshape(-1, half_size, *trailing_shape)
        pad_widths = [(0, 0)] * halves.ndim
        pad_widths[1] = (0, architecture.padding_per_half)
        padded = np.pad(halves, pad_widths)
        return padded.reshape(-1, *trailing_shape)

    def _feed_forward(self, rows: str, module: str) -> str:
        gate = self._linear(rows, f"{module}.gate_proj")
        # QuickGelu is x * sigmoid(alpha * x), so with an alpha of 1 it is SiLU.
        activated = self._graph.op("QuickGelu", [gate], domain=FUSED_DOMAIN, alpha=1.0)
        widened = self._linear(rows, f"{module}.up_proj")
        gated = self._graph.op("Mul", [activated, widened])
        return self._linear(gated, f"{module}.down_proj")

    def _add_and_norm(self, update: str, residual: str, module: str) -> _Stream:
        """Adds a block's update to the residual, and normalises the sum."""
        weight = self._weight(module)
        scale = self._graph.constant(weight)
        stream = _Stream(
            residual=f"{module}.sum",
            normed=f"{module}.normed",
        )
        self._graph.op(
            "SkipSimplifiedLayerNormalization",
            [update, residual, scale],
            [stream.normed, _OMITTED, _OMITTED, stream.residual],
            domain=FUSED_DOMAIN,
            epsilon=self._architecture.norm_epsilon,
        )
        return stream

    def _only_wanted(self, rows: str) -> str:
        return self._graph.op("Gather", [rows, "wanted"], axis=1)

    def _linear(self, rows: str, module: str) -> str:
        weight = self._weight(module)
        bias = self._bias(module)
        return self._graph.linear(rows, weight, bias)

    def _weight(self, module: str) -> np.ndarray:
        return self._tensors.whole(f"{module}.weight")

    def _bias(self, module: str) -> np.ndarray | None:
        name = f"{module}.bias"
        if name not in self._tensors:
            return None
        return self._tensors.whole(name)

"""Writes the ONNX graphs and fp32 weights of a Llama or Qwen2 model, tensor by tensor."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from promptdial.models.engine.architecture import Architecture
from promptdial.models.engine.tensors import Tensors

_FUSED = "com.microsoft"
_ALIGNMENT = 2**16  # weights are memory-mapped, which needs aligned offsets


class _Graph:
    def __init__(self, weights: BinaryIO, weights_name: str) -> None:
        self._file, self._file_name = weights, weights_name
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, inputs: list[str], outputs: list[str] | None = None, **attributes: Any) -> str:
        outputs = outputs or [f"{kind}_{len(self._nodes)}"]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs[0]

    def constant(self, values: np.ndarray) -> str:
        self._constants.append(numpy_helper.from_array(values, f"constant_{len(self._constants)}"))
        return str(self._constants[-1].name)

    def weight(self, shape: list[int], blocks: Iterable[np.ndarray]) -> str:
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT))
        offset = self._file.tell()
        for block in blocks:
            self._file.write(np.ascontiguousarray(block).data)
        tensor = TensorProto(name=f"weight_{len(self._constants)}", data_type=TensorProto.FLOAT, dims=shape)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in {"location": self._file_name, "offset": offset, "length": self._file.tell() - offset}.items():
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return str(tensor.name)

    def linear(self, rows: str, weight: np.ndarray, bias: np.ndarray | None) -> str:
        product = self.op("MatMul", [rows, self.weight(list(weight.T.shape), [weight.T])])
        return product if bias is None else self.op("Add", [product, self.constant(bias)])

    def save(self, path: Path, inputs: dict[str, int], outputs: list[str]) -> None:
        graph = helper.make_graph(
            self._nodes,
            path.stem,
            [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        path.write_bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())


def _pad_heads(values: np.ndarray, shape: Architecture) -> np.ndarray:
    """Pads each half of each head along the first axis, so that rotary pairs stay opposite each other."""
    if shape.padded_head == shape.head_size:
        return values
    halves = values.reshape(-1, shape.head_size // 2, values[0].size)
    padded = np.pad(halves, [(0, 0), (0, (shape.padded_head - shape.head_size) // 2), (0, 0)])
    return padded.reshape(-1, *values.shape[1:])


class _Body:
    """Embeddings [batch, tokens, width] to the final hidden states of the `wanted` tokens."""

    def __init__(self, graph: _Graph, tensors: Tensors, shape: Architecture) -> None:
        self.graph, self.tensors, self.shape = graph, tensors, shape

    def build(self) -> None:
        graph, last = self.graph, self.shape.layers - 1
        residual = "embeddings"
        scale = graph.constant(self.tensors.whole("model.layers.0.input_layernorm.weight"))
        normed = graph.op("SimplifiedLayerNormalization", [residual, scale], epsilon=self.shape.epsilon, axis=-1)
        for layer in range(self.shape.layers):
            name = f"model.layers.{layer}"
            attended = self._attention(normed, f"{name}.self_attn", layer)
            if layer == last:  # no later layer reads the other tokens
                attended, residual = (graph.op("Gather", [rows, "wanted"], axis=1) for rows in (attended, residual))
            output = _pad_heads(self.tensors.whole(f"{name}.self_attn.o_proj.weight").T, self.shape).T
            update = graph.linear(attended, output, self._bias(f"{name}.self_attn.o_proj"))
            normed, residual = self._add_and_norm(update, residual, f"{name}.post_attention_layernorm")
            gate = graph.op("QuickGelu", [self._linear(normed, f"{name}.mlp.gate_proj")], domain=_FUSED, alpha=1.0)
            gated = graph.op("Mul", [gate, self._linear(normed, f"{name}.mlp.up_proj")])
            following = "model.norm" if layer == last else f"model.layers.{layer + 1}.input_layernorm"
            normed, residual = self._add_and_norm(self._linear(gated, f"{name}.mlp.down_proj"), residual, following)
        graph.op("Identity", [normed], ["hidden"])

    def _bias(self, name: str) -> np.ndarray | None:
        return self.tensors.whole(f"{name}.bias") if f"{name}.bias" in self.tensors else None

    def _linear(self, rows: str, name: str) -> str:
        return self.graph.linear(rows, self.tensors.whole(f"{name}.weight"), self._bias(name))

    def _add_and_norm(self, update: str, residual: str, name: str) -> tuple[str, str]:
        inputs = [update, residual, self.graph.constant(self.tensors.whole(f"{name}.weight"))]
        outputs = [f"{name}.normed", "", "", f"{name}.sum"]
        self.graph.op("SkipSimplifiedLayerNormalization", inputs, outputs, domain=_FUSED, epsilon=self.shape.epsilon)
        return outputs[0], outputs[3]

    def _attention(self, rows: str, name: str, layer: int) -> str:
        def joined(part: str) -> np.ndarray:
            return np.concatenate(
                [_pad_heads(self.tensors.whole(f"{name}.{x}_proj.{part}"), self.shape) for x in "qkv"]
            )

        has_bias = f"{name}.q_proj.bias" in self.tensors
        packed = self.graph.linear(rows, joined("weight"), joined("bias") if has_bias else None)
        keys, values = 2 * layer, 2 * layer + 1
        return self.graph.op(
            "GroupQueryAttention",
            [packed, "", "", f"past_{keys}", f"past_{values}", "last", "total", "cos", "sin", "positions", "bias"],
            [f"{name}.attended", f"present_{keys}", f"present_{values}"],
            domain=_FUSED,
            num_heads=self.shape.heads,
            kv_num_heads=self.shape.kv_heads,
            scale=self.shape.head_size**-0.5,
            do_rotary=1,
        )


def write_graphs(tensors: Tensors, shape: Architecture, folder: Path) -> None:
    caches = range(2 * shape.layers)
    with (folder / "body.bin").open("wb") as file:
        graph = _Graph(file, "body.bin")
        _Body(graph, tensors, shape).build()
    inputs = dict.fromkeys(["embeddings", "cos", "sin", "bias", *(f"past_{n}" for n in caches)], TensorProto.FLOAT)
    inputs |= dict.fromkeys(["last", "total"], TensorProto.INT32)
    inputs |= dict.fromkeys(["positions", "wanted"], TensorProto.INT64)
    graph.save(folder / "body.onnx", inputs, ["hidden", *(f"present_{n}" for n in caches)])

    embeddings = "model.embed_tokens.weight"
    head = embeddings if shape.tied or "lm_head.weight" not in tensors else "lm_head.weight"
    # The embeddings start the file, where the engine reads single rows; a tied head reuses those bytes.
    with (folder / "vocabulary.bin").open("wb") as file:
        if head != embeddings:
            file.writelines(block.data for block in tensors.blocks(embeddings))
        graph = _Graph(file, "vocabulary.bin")
        graph.op("Gemm", ["hidden", graph.weight(tensors.shape(head), tensors.blocks(head))], ["logits"], transB=1)
    graph.save(folder / "head.onnx", {"hidden": TensorProto.FLOAT}, ["logits"])

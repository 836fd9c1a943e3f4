"""Building an ONNX graph whose weights go straight to a file.

That way, the model is never in memory as a whole.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# ONNX Runtime's own operators, each of which does the work of several standard ones.
FUSED_DOMAIN = "com.microsoft"
_STANDARD_OPSET = 17
_FUSED_OPSET = 1
_IR_VERSION = 9
_ALIGNMENT_BYTES = 2**16  # weights are memory-mapped, which needs aligned offsets


class GraphWriter:
    """Collects the operators of one graph.

    Its methods take and return the names of values in that graph.
    """

    def __init__(self, weights_file: BinaryIO) -> None:
        self._weights_file = weights_file
        self._weights_file_name = Path(weights_file.name).name
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[TensorProto] = []

    def op(
        self,
        kind: str,
        inputs: list[str],
        outputs: list[str] | None = None,
        **attributes: Any,
    ) -> str:
        """Adds an operator and returns its first output.

        An empty name leaves out an optional input or output.
        """
        if outputs is None:
            node_number = len(self._nodes)
            outputs = [f"{kind}_{node_number}"]
        node = helper.make_node(kind, inputs, outputs, **attributes)
        self._nodes.append(node)
        return outputs[0]

    def constant(self, values: np.ndarray) -> str:
        """Adds a small array, which is stored in the graph itself."""
        name = f"constant_{len(self._initializers)}"
        tensor = numpy_helper.from_array(values, name)
        self._initializers.append(tensor)
        return name

    def weight(self, shape: Sequence[int], blocks: Iterable[np.ndarray]) -> str:
        """Adds a large fp32 array, whose blocks are appended to the weights file."""
        file = self._weights_file
        padding = -file.tell() % _ALIGNMENT_BYTES
        file.write(bytes(padding))
        offset = file.tell()
        for block in blocks:
            contiguous = np.ascontiguousarray(block)
            file.write(contiguous.data)
        length = file.tell() - offset

        name = f"weight_{len(self._initializers)}"
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=shape)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value=self._weights_file_name)
        tensor.external_data.add(key="offset", value=str(offset))
        tensor.external_data.add(key="length", value=str(length))
        self._initializers.append(tensor)
        return name

    def linear(self, rows: str, weight: np.ndarray, bias: np.ndarray | None) -> str:
        """Adds a linear layer, from a weight [outputs, inputs] and a bias [outputs]."""
        transposed = weight.T
        matrix = self.weight(transposed.shape, blocks=[transposed])
        product = self.op("MatMul", [rows, matrix])
        if bias is None:
            return product
        offsets = self.constant(bias)
        return self.op("Add", [product, offsets])

    def save(self, path: Path, input_types: dict[str, int], outputs: list[str]) -> None:
        """Writes the graph beside its weights file, with fp32 outputs of any shape."""
        input_infos = []
        for name, element_type in input_types.items():
            info = helper.make_tensor_value_info(name, element_type, shape=None)
            input_infos.append(info)
        output_infos = []
        for name in outputs:
            info = helper.make_tensor_value_info(name, TensorProto.FLOAT, shape=None)
            output_infos.append(info)
        graph = helper.make_graph(
            nodes=self._nodes,
            name=path.stem,
            inputs=input_infos,
            outputs=output_infos,
            initializer=self._initializers,
        )
        opsets = [
            helper.make_opsetid("", _STANDARD_OPSET),
            helper.make_opsetid(FUSED_DOMAIN, _FUSED_OPSET),
        ]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        path.write_bytes(model.SerializeToString())

"""Reading the weights in safetensors files as fp32, a block at a time.

They are read here because most models are stored in bfloat16, which NumPy lacks, and
because blocks keep memory low.
"""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from promptdial.core.errors import PromptDialError
from promptdial.models.local.weight_headers import read_header

_NUMPY_TYPES = {
    "F64": "<f8",
    "F32": "<f4",
    "F16": "<f2",
    "BF16": "<u2",  # read as bare bits
}
_VALUES_PER_BLOCK = 2**22


class _StoredTensor(NamedTuple):
    path: Path
    offset: int  # from the start of the file
    dtype: str  # as safetensors names it
    shape: list[int]


class Tensors:
    """A model's weights by name. A tensor's bytes are read only when it is needed."""

    def __init__(self, paths: list[Path]) -> None:
        self._folder = paths[0].parent
        self._stored: dict[str, _StoredTensor] = {}
        for path in paths:
            try:
                self._stored |= _tensors_in(path)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise PromptDialError(
                    f"{path} is cut short or damaged. Delete it and fetch it again."
                ) from error

    def __contains__(self, name: str) -> bool:
        return name in self._stored

    def shape(self, name: str) -> list[int]:
        return self._find(name).shape

    def blocks(self, name: str) -> Iterator[np.ndarray]:
        """Yields a tensor's values in flat blocks, in row-major order."""
        tensor = self._find(name)
        if tensor.dtype not in _NUMPY_TYPES:
            raise PromptDialError(
                f"{tensor.path} holds {tensor.dtype} weights. "
                "Use the model's unquantised release."
            )
        numpy_type = _NUMPY_TYPES[tensor.dtype]
        total = math.prod(tensor.shape)
        with tensor.path.open("rb") as file:
            file.seek(tensor.offset)
            for start in range(0, total, _VALUES_PER_BLOCK):
                count = min(_VALUES_PER_BLOCK, total - start)
                values = np.fromfile(file, numpy_type, count)
                yield _to_fp32(values, tensor.dtype)

    def whole(self, name: str) -> np.ndarray:
        """Returns a tensor as one array of its own shape."""
        blocks = list(self.blocks(name))
        flat = np.concatenate(blocks)
        return flat.reshape(self.shape(name))

    def _find(self, name: str) -> _StoredTensor:
        if name not in self._stored:
            raise PromptDialError(
                f"The weights in {self._folder} lack '{name}', "
                "so they do not match config.json."
            )
        return self._stored[name]


def _tensors_in(path: Path) -> dict[str, _StoredTensor]:
    file_size = path.stat().st_size
    header, data_start = read_header(path)
    stored = {}
    for name, description in header.items():
        start, end = description["data_offsets"]
        if data_start + end > file_size:
            raise ValueError(f"{name} ends after the file does")
        stored[name] = _StoredTensor(
            path=path,
            offset=data_start + start,
            dtype=description["dtype"],
            shape=description["shape"],
        )
    return stored


def _to_fp32(values: np.ndarray, dtype: str) -> np.ndarray:
    if dtype != "BF16":
        return values.astype(np.float32)
    # A bfloat16 is the upper 16 bits of the fp32 with the same value.
    bits = values.astype(np.uint32)
    bits <<= 16
    return bits.view(np.float32)

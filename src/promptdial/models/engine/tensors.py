"""Reading safetensors as fp32, a few rows at a time. The safetensors package has no NumPy bfloat16."""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from promptdial.core.errors import PromptDialError

_STORED_AS = {"F32": "<f4", "F16": "<f2", "BF16": "<u2", "F64": "<f8"}
_BLOCK_VALUES = 2**22


class _Place(NamedTuple):
    path: Path
    offset: int
    kind: str
    shape: list[int]


class Tensors:
    def __init__(self, paths: list[Path]) -> None:
        self._folder = paths[0].parent
        self._places: dict[str, _Place] = {}
        for path in paths:
            try:
                self._index(path)
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise PromptDialError(f"{path} is cut short or damaged. Delete it and fetch it again.") from error

    def _index(self, path: Path) -> None:
        size = path.stat().st_size
        with path.open("rb") as file:
            header_size = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(min(header_size, size, 2**27)))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = (8 + header_size + offset for offset in entry["data_offsets"])
            if end > size:
                raise ValueError(name)
            self._places[name] = _Place(path, start, entry["dtype"], entry["shape"])

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def shape(self, name: str) -> list[int]:
        if name not in self._places:
            raise PromptDialError(f"The weights in {self._folder} lack '{name}', so they do not match config.json.")
        return self._places[name].shape

    def blocks(self, name: str) -> Iterator[np.ndarray]:
        total = math.prod(self.shape(name))
        path, offset, kind, _ = self._places[name]
        if kind not in _STORED_AS:
            raise PromptDialError(f"{path} holds {kind} weights. Use the model's unquantised release.")
        with path.open("rb") as file:
            file.seek(offset)
            for start in range(0, total, _BLOCK_VALUES):
                values = np.fromfile(file, _STORED_AS[kind], min(_BLOCK_VALUES, total - start))
                yield (values.astype(np.uint32) << 16).view(np.float32) if kind == "BF16" else values.astype(np.float32)

    def whole(self, name: str) -> np.ndarray:
        return np.concatenate(list(self.blocks(name))).reshape(self.shape(name))

"""The header of a safetensors file.

A file holds the size of its header, then the header as JSON, then the tensors' bytes.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

_SIZE_FIELD_BYTES = 8
_LARGEST_HEADER_BYTES = 2**27  # a damaged size field must not make us read gigabytes


class WeightHeader(NamedTuple):
    tensors: dict[str, Any]  # by name, each with its type, shape and offsets
    data_start: int  # the place in the file from which those offsets count


def read_header(path: Path) -> WeightHeader:
    file_size = path.stat().st_size
    with path.open("rb") as file:
        size_field = file.read(_SIZE_FIELD_BYTES)
        header_size = int.from_bytes(size_field, "little")
        bytes_to_read = min(header_size, file_size, _LARGEST_HEADER_BYTES)
        tensors = json.loads(file.read(bytes_to_read))
    tensors.pop("__metadata__", None)
    return WeightHeader(tensors, data_start=_SIZE_FIELD_BYTES + header_size)

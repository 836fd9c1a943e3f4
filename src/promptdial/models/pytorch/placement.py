"""Deciding which GPU holds which layers, from a model's configuration alone.

A model goes on as few GPUs as hold it, since its layers run one after another and more
GPUs would not make it faster. No part is ever left in the host's memory or on disk,
where it would run many times slower without a word.
"""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers

from promptdial.core.errors import PromptDialError, counted
from promptdial.models.local.files import ModelFiles, size_text

# How much of a GPU's free memory the weights may take. The rest is for the texts. The
# second share is used only if all the GPUs together are too small for the first.
_FILL_LIMITS = (0.9, 0.97)
_FILL_STEP = 0.03
_OFFLOADED = frozenset({"cpu", "disk"})
_GPUS_LISTED = 8


class Placement(NamedTuple):
    gpus: list[int]
    loading_options: dict[str, Any]  # for `from_pretrained`


class Placer:
    """Places one model, whose weights need not have been downloaded."""

    def __init__(self, files: ModelFiles, precision: str) -> None:
        self._files = files
        self._precision = precision
        self._is_quantised = bool(files.config.get("quantization_config"))

    def place(self, free: Mapping[int, int]) -> Placement:
        """Chooses among GPUs with so many bytes free, or says why none will do."""
        emptiest_first = sorted(free, key=lambda gpu: -free[gpu])
        for fill_limit in _FILL_LIMITS:
            for count in range(1, len(free) + 1):
                chosen = {gpu: free[gpu] for gpu in sorted(emptiest_first[:count])}
                if self.weight_bytes > fill_limit * sum(chosen.values()):
                    continue
                if self._is_quantised:
                    return _left_to_transformers(list(chosen), free, fill_limit)
                device_map = self._device_map(chosen, fill_limit)
                if device_map:
                    gpus = sorted(set(device_map.values()))
                    return Placement(gpus, {"device_map": device_map})
        raise self.too_large(free)

    @cached_property
    def weight_bytes(self) -> int:
        if self._is_quantised:
            return self._files.stored_bytes
        tensors = chain(self._skeleton.parameters(), self._skeleton.buffers())
        return sum(tensor.nbytes for tensor in tensors)

    def too_large(self, free: Mapping[int, int]) -> PromptDialError:
        remedies = []
        if self._precision == "float32" and not self._is_quantised:
            halved = size_text(self.weight_bytes / 2)
            remedies.append(f"Set `dtype: bfloat16`, which takes {halved}.")
        remedies.append(
            "Free the GPUs that `nvidia-smi` shows in use, give it more of them "
            "(`device: cuda` may use all), or serve the model and give its `url`."
        )
        each = [size_text(size) for size in list(free.values())[:_GPUS_LISTED]]
        return PromptDialError(
            f"'{self._files.name}' does not fit on {counted(len(free), 'GPU')}. "
            f"Its weights take {size_text(self.weight_bytes)} in {self._precision}, "
            f"and the texts need room too. Free now: {' + '.join(each)}. "
            + " ".join(remedies)
        )

    @cached_property
    def _skeleton(self) -> transformers.PreTrainedModel:
        """The model's layers with their shapes, which take no memory."""
        config = transformers.AutoConfig.from_pretrained(self._files.folder)
        with torch.device("meta"):
            skeleton = transformers.AutoModelForCausalLM.from_config(
                config,
                dtype=getattr(torch, self._precision),
            )
        skeleton.tie_weights()
        return skeleton

    def _device_map(
        self,
        free: Mapping[int, int],
        fill_limit: float,
    ) -> dict[str, int] | None:
        """Fills the GPUs as evenly as whole layers allow, so each has room left."""
        if len(free) == 1:
            return {"": next(iter(free))}

        from accelerate import infer_auto_device_map

        even_fill = self.weight_bytes / sum(free.values())
        fills = np.arange(even_fill + _FILL_STEP, fill_limit, _FILL_STEP)
        for fill in [*fills, fill_limit]:
            with _without_accelerates_warnings():
                device_map = infer_auto_device_map(
                    self._skeleton,
                    max_memory={gpu: int(fill * size) for gpu, size in free.items()},
                    no_split_module_classes=list(
                        self._skeleton._no_split_modules or []
                    ),
                )
            if _OFFLOADED.isdisjoint(device_map.values()):
                return dict(device_map)
        return None


def _left_to_transformers(
    likely_gpus: list[int],
    free: Mapping[int, int],
    fill_limit: float,
) -> Placement:
    """Only the quantiser knows the layers' sizes, so `is_offloaded` decides."""
    limits = {gpu: int(fill_limit * size) for gpu, size in free.items()}
    return Placement(likely_gpus, {"device_map": "sequential", "max_memory": limits})


def is_offloaded(module: transformers.PreTrainedModel) -> bool:
    return not all(weights.is_cuda for weights in module.parameters())


@contextmanager
def _without_accelerates_warnings() -> Iterator[None]:
    """They are about trial maps, or about GPUs that are on another node."""
    logger = logging.getLogger("accelerate.utils.modeling")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)

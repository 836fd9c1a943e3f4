"""The sizes and settings of a Llama or Qwen model, read from its config.json."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from promptdial.models.engine.rope import SUPPORTED_ROPE_TYPES, Rope, rope_type

_SUPPORTED_MODEL_TYPES = ("llama", "qwen2", "qwen3")
_QWEN3_HEAD_SIZE = 128  # if its config.json gives none, whatever the width
_HEAD_SIZE_MULTIPLE = 16  # the fused attention kernel takes no other head sizes
_FP32_BYTES = 4


def unsupported_part(config: dict[str, Any]) -> str | None:
    """Names what the engine cannot run about this model, if anything."""
    model_type = config.get("model_type")
    if model_type not in _SUPPORTED_MODEL_TYPES:
        return f"the '{model_type}' architecture"
    if config.get("quantization_config"):
        return "quantised weights"
    activation = config.get("hidden_act", "silu")
    if activation != "silu":
        return f"the '{activation}' activation"
    if config.get("use_sliding_window"):
        return "sliding-window attention"
    scaling = rope_type(config)
    if scaling not in SUPPORTED_ROPE_TYPES:
        return f"'{scaling}' rope scaling"
    return None


class Rotations(NamedTuple):
    """The tables by which the attention kernel rotates queries and keys."""

    cosines: np.ndarray  # [positions, padded head size / 2]
    sines: np.ndarray  # [positions, padded head size / 2]


@dataclass(frozen=True)
class Architecture:
    """What the engine must know of a model besides its weights."""

    layers: int
    width: int  # the size of a token's hidden state
    heads: int  # for queries
    kv_heads: int  # for keys and values; several query heads may share one
    head_size: int
    normalises_heads: bool  # whether queries and keys pass a norm before rope
    norm_epsilon: float
    tied_embeddings: bool  # whether the embeddings also serve as the output head
    rope: Rope

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        """Reads the contents of config.json. A missing setting raises KeyError."""
        heads = config["num_attention_heads"]
        layers = config["num_hidden_layers"]
        width = config["hidden_size"]
        is_qwen3 = config.get("model_type") == "qwen3"
        usual_head_size = _QWEN3_HEAD_SIZE if is_qwen3 else width // heads
        return cls(
            layers=layers,
            width=width,
            heads=heads,
            kv_heads=config.get("num_key_value_heads") or heads,
            head_size=config.get("head_dim") or usual_head_size,
            normalises_heads=is_qwen3,
            norm_epsilon=config.get("rms_norm_eps", 1e-6),
            tied_embeddings=bool(config.get("tie_word_embeddings")),
            rope=Rope.from_config(config),
        )

    @property
    def padded_head_size(self) -> int:
        """The next head size that the attention kernel takes. Zeros fill the gap."""
        multiples = math.ceil(self.head_size / _HEAD_SIZE_MULTIPLE)
        return multiples * _HEAD_SIZE_MULTIPLE

    @property
    def padding_per_half(self) -> int:
        """The zeros after each half of a head.

        Rope pairs the dimensions of the two halves, so both must grow alike.
        """
        padding = self.padded_head_size - self.head_size
        return padding // 2

    @property
    def cache_parts(self) -> int:
        """The arrays in a key-value cache: keys and values for each layer."""
        return 2 * self.layers

    @property
    def cache_bytes_per_token(self) -> int:
        values_per_part = self.kv_heads * self.padded_head_size
        return self.cache_parts * values_per_part * _FP32_BYTES

    def cache_shape(self, sequences: int, rows: int) -> tuple[int, ...]:
        """Returns the shape of a key-value cache with `rows` tokens a sequence."""
        return self.cache_parts, sequences, self.kv_heads, rows, self.padded_head_size

    def rotations(self, positions: int) -> Rotations:
        """Computes the rope tables for the first so many positions."""
        rates = self.rope.rates(self.head_size)
        padded_rates = np.pad(rates, (0, self.padding_per_half))
        all_positions = np.arange(positions, dtype=np.float32)
        angles = np.outer(all_positions, padded_rates)
        return Rotations(
            cosines=np.cos(angles),
            sines=np.sin(angles),
        )

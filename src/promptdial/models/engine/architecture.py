"""The shape of a Llama or Qwen2 model, from its config.json."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np


def _rope(config: dict[str, Any]) -> dict[str, Any]:
    rope = {"rope_theta": config.get("rope_theta") or 10000.0}
    rope |= config.get("rope_scaling") or config.get("rope_parameters") or {}
    return rope | {"rope_type": rope.get("rope_type") or rope.get("type") or "default"}


def unsupported_part(config: dict[str, Any]) -> str | None:
    """What the engine cannot run about this model, if anything."""
    if config.get("model_type") not in ("llama", "qwen2"):
        return f"the '{config.get('model_type')}' architecture"
    if config.get("quantization_config"):
        return "quantised weights"
    if config.get("hidden_act", "silu") != "silu":
        return f"the '{config['hidden_act']}' activation"
    if config.get("use_sliding_window"):
        return "sliding-window attention"
    if (kind := _rope(config)["rope_type"]) not in ("default", "llama3", "linear"):
        return f"'{kind}' rope scaling"
    return None


@dataclass(frozen=True)
class Architecture:
    layers: int
    width: int
    heads: int
    kv_heads: int
    head_size: int
    epsilon: float
    tied: bool
    rope: dict[str, Any]

    @classmethod
    def of(cls, config: dict[str, Any]) -> "Architecture":
        heads = config["num_attention_heads"]
        return cls(
            layers=config["num_hidden_layers"],
            width=config["hidden_size"],
            heads=heads,
            kv_heads=config.get("num_key_value_heads") or heads,
            head_size=config.get("head_dim") or config["hidden_size"] // heads,
            epsilon=config.get("rms_norm_eps", 1e-6),
            tied=bool(config.get("tie_word_embeddings")),
            rope=_rope(config),
        )

    @property
    def padded_head(self) -> int:
        """The fused attention kernel takes multiples of 16; other head sizes are padded with zeros."""
        return math.ceil(self.head_size / 16) * 16

    @property
    def cache_bytes_per_token(self) -> int:
        return 2 * self.layers * self.kv_heads * self.padded_head * 4

    def rotations(self, positions: int) -> tuple[np.ndarray, np.ndarray]:
        """Cosines and sines, with angles rounded to fp32 at the same steps as transformers rounds them."""
        rope = self.rope
        exponents = np.arange(0, self.head_size, 2, dtype=np.float32) / np.float32(self.head_size)
        rates = 1 / (float(rope["rope_theta"]) ** exponents.astype(np.float64)).astype(np.float32)
        if rope["rope_type"] == "linear":
            rates = rates / rope["factor"]
        elif rope["rope_type"] == "llama3":
            turns = rope["original_max_position_embeddings"] * rates / (2 * math.pi)
            low, high = rope["low_freq_factor"], rope["high_freq_factor"]
            unscaled = np.clip((turns - low) / (high - low), 0, 1)
            rates = (1 - unscaled) * rates / rope["factor"] + unscaled * rates
        rates = np.pad(rates.astype(np.float32), (0, (self.padded_head - self.head_size) // 2))
        angles = np.arange(positions, dtype=np.float32)[:, None] * rates
        return np.cos(angles), np.sin(angles)

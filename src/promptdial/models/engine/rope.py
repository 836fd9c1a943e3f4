"""Rotary position embeddings ("rope"), by which attention knows each token's place.

The dimensions of a head form pairs, and each pair is rotated by the token's position
times the pair's own rate. A model with a long context may scale those rates down.
"""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

SUPPORTED_ROPE_TYPES = ("default", "llama3", "linear")
_DEFAULT_THETA = 10000.0


def _rope_settings(config: dict[str, Any]) -> dict[str, Any]:
    """Returns the section of config.json on rope, under its old name or its new one."""
    return config.get("rope_scaling") or config.get("rope_parameters") or {}


def rope_type(config: dict[str, Any]) -> str:
    """Returns the name of the model's way of scaling the rates."""
    settings = _rope_settings(config)
    return settings.get("rope_type") or settings.get("type") or "default"


@dataclass(frozen=True)
class _LinearScaling:
    """Slows every pair by the same factor."""

    factor: float

    def apply(self, rates: np.ndarray) -> np.ndarray:
        return rates / self.factor


@dataclass(frozen=True)
class _Llama3Scaling:
    """Slows only the pairs that turn few times over the original context.

    It spares those that turn many times, and blends the two for those in between.
    """

    factor: float
    original_context: int
    few_turns: float
    many_turns: float

    def apply(self, rates: np.ndarray) -> np.ndarray:
        turns = self.original_context * rates / math.tau
        blended_range = self.many_turns - self.few_turns
        blend = (turns - self.few_turns) / blended_range
        spared_share = np.clip(blend, 0, 1)
        slowed_share = 1 - spared_share
        slowed_part = slowed_share * rates / self.factor
        spared_part = spared_share * rates
        return slowed_part + spared_part


def _scaling(config: dict[str, Any]) -> _LinearScaling | _Llama3Scaling | None:
    settings = _rope_settings(config)
    kind = rope_type(config)
    if kind == "linear":
        return _LinearScaling(factor=settings["factor"])
    if kind == "llama3":
        return _Llama3Scaling(
            factor=settings["factor"],
            original_context=settings["original_max_position_embeddings"],
            few_turns=settings["low_freq_factor"],
            many_turns=settings["high_freq_factor"],
        )
    return None


@dataclass(frozen=True)
class Rope:
    """The settings that give each pair of dimensions its rate."""

    theta: float
    scaling: _LinearScaling | _Llama3Scaling | None

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        outer_theta = config.get("rope_theta") or _DEFAULT_THETA
        settings = _rope_settings(config)
        return cls(
            theta=settings.get("rope_theta", outer_theta),
            scaling=_scaling(config),
        )

    def rates(self, head_size: int) -> np.ndarray:
        """Returns the rate of each pair, as [head size / 2].

        Values are rounded to fp32 at the same steps as in transformers.
        """
        even_dimensions = np.arange(0, head_size, 2, dtype=np.float32)
        exponents = even_dimensions / np.float32(head_size)
        theta = float(self.theta)
        powers = theta ** exponents.astype(np.float64)
        rates = 1 / powers.astype(np.float32)
        if self.scaling is not None:
            rates = self.scaling.apply(rates)
        return rates.astype(np.float32)

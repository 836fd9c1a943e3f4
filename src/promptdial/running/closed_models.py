"""Models reduced to what it takes to find their stored answers.

A result keeps these, so that it holds no API key and no weights, and can be pickled.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from promptdial.core.calls import Keep, Request
from promptdial.models.base import Model, ModelSpec, Surroundings
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block


class _ClosedModel(Model):
    def __init__(self, model: ConfiguredModel) -> None:
        self._fingerprint = model.fingerprint
        self._likelihood_fingerprint = model.likelihood_fingerprint

    @property
    def fingerprint(self) -> str:
        return self._fingerprint

    @property
    def likelihood_fingerprint(self) -> str:
        return self._likelihood_fingerprint

    def answer(self, requests: Iterator[Request], keep: Keep) -> None:
        raise TypeError("A closed model cannot be asked.")

    def describe(self) -> dict[str, Any]:
        return {}


class _ClosedSpec(ModelSpec):
    billed = False
    can_drift = False

    def open(self, surroundings: Surroundings) -> Model:
        raise TypeError("A closed model cannot be opened.")


def closed_model(model: ConfiguredModel) -> ConfiguredModel:
    """The model with the same keys for its answers, and no way to be asked."""
    spec = _ClosedSpec(max_tokens=model.spec.max_tokens)
    return replace(model, model=_ClosedModel(model), spec=spec)


def closed_block(block: Block) -> Block:
    reader = block.reader and closed_model(block.reader)
    return replace(block, model=closed_model(block.model), reader=reader, unfixed=None)

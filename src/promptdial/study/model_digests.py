"""Telling from a study's settings alone whether a model was changed."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from promptdial.core import limits
from promptdial.core.records import digest
from promptdial.models.base import ModelSpec

# These say how a model is reached or paid for, and headers may hold credentials.
_KEYS_THAT_CHANGE_NO_ANSWER = {
    "batch",
    "concurrency",
    "device",
    "headers",
    "key_command",
    "key_env",
    "price",
    "retries",
    "threads",
    "timeout",
}


def model_digests(specs: Mapping[str, ModelSpec], base: Path) -> dict[str, str]:
    """A digest of each model's entry, with the files of its system prompt and its fix.

    Unlike a fingerprint, it needs no model to be found, downloaded or imported.
    """
    digests = {}
    for name, spec in specs.items():
        keys = spec.model_dump(
            exclude=_KEYS_THAT_CHANGE_NO_ANSWER, exclude_defaults=True
        )
        for key, value in {"system": spec.system, "fix": spec.fix}.items():
            file = base / os.path.expanduser(value or "")
            if os.path.isfile(file):
                with file.open(encoding="utf-8", errors="replace") as text:
                    keys[key] = text.read(limits.FIX_BYTES)
        digests[name] = digest(json.dumps(keys, default=_name_of))
    return digests


def _name_of(value: object) -> str:
    """A function's name. Its `repr` would differ from one process to the next."""
    return getattr(value, "__qualname__", type(value).__qualname__)

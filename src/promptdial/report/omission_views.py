"""What was left out of the input, in a verdict's words and as records."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from promptdial.core.omissions import Omission, file_name

OMISSION_FIELDS = tuple(field.name for field in fields(Omission))


def left_out_sentence(omissions: Sequence[Omission]) -> str:
    """Names the first of the omissions that block a pass, and counts the rest."""
    first, *others = omissions
    named = f"{first.what} ({file_name(first.source)})"
    if others:
        named += f", and {len(others)} more"
    return f"What was left out could hide a gap: {named}."


def omission_records(omissions: Sequence[Omission]) -> list[dict[str, Any]]:
    """Each omission as plain values, under the names in `OMISSION_FIELDS`."""
    return [part.as_record() | {"source": file_name(part.source)} for part in omissions]

"""Comparing the versions of installed libraries."""

import re


def major_and_minor(version: str) -> tuple[int, ...]:
    """(2, 6) for "2.6.0+cu124", and for a preview such as "2.6.0a0"."""
    return tuple(int(number) for number in re.findall(r"\d+", version)[:2])

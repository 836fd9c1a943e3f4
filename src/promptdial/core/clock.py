"""The date and time that outputs carry."""

import os
from datetime import UTC, datetime


def now() -> datetime:
    """The present moment in UTC, to the second.

    `SOURCE_DATE_EPOCH` pins it, as it does for other tools whose outputs must repeat.
    """
    pinned = os.environ.get("SOURCE_DATE_EPOCH", "")
    if pinned.isdecimal():
        return datetime.fromtimestamp(int(pinned), UTC)
    return datetime.now(UTC).replace(microsecond=0)


def in_words(moment: datetime) -> str:
    """A moment in UTC, as people read it: "2026-03-09 14:05 UTC"."""
    return f"{moment:%Y-%m-%d %H:%M} UTC"


def for_junit(moment: datetime) -> str:
    """A moment in UTC, with no zone, as JUnit's schema allows none."""
    return f"{moment:%Y-%m-%dT%H:%M:%S}"

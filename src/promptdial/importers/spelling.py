"""Names that differ only in case, in letters' width or by a full stop are one name."""

import unicodedata
from collections.abc import Mapping


def _plainly(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().removesuffix(".")


def commonest_spellings(uses: Mapping[str, int]) -> dict[str, str]:
    """For each name, the most used of its spellings.

    `uses` says how often each name is used.
    """
    rarest_first = sorted(uses, key=lambda name: (uses[name], name))
    commonest = {}
    for name in rarest_first:
        commonest[_plainly(name)] = name
    return {name: commonest[_plainly(name)] for name in uses}

"""Names that differ only in case are one name."""

from collections.abc import Mapping


def commonest_spellings(uses: Mapping[str, int]) -> dict[str, str]:
    """For each name, the most used of the names that differ from it only in case.

    `uses` says how often each name is used.
    """
    rarest_first = sorted(uses, key=lambda name: (uses[name], name))
    commonest = {}
    for name in rarest_first:
        commonest[name.casefold()] = name
    return {name: commonest[name.casefold()] for name in uses}

"""Does a language model serve some groups worse because of how they write?

The names in `__all__` are the public API. Every submodule is internal and may change.
The classes are for annotations and `isinstance`: only the functions make them.
"""

from typing import TYPE_CHECKING, Any

from promptdial.core.errors import PromptDialError

if TYPE_CHECKING:
    from promptdial.api import (
        CheckResults,
        FixResults,
        Plan,
        Results,
        StressResults,
        analyze,
        check,
        fix,
        plan,
        review_variants,
        run,
        stress,
    )
    from promptdial.shipping.service import Fix, load_fix

__all__ = [
    "CheckResults",
    "Fix",
    "FixResults",
    "Plan",
    "PromptDialError",
    "Results",
    "StressResults",
    "analyze",
    "check",
    "fix",
    "load_fix",
    "plan",
    "review_variants",
    "run",
    "stress",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `promptdial --help` does not wait for pandas.
    if name in ("Fix", "load_fix"):  # a user's service needs none of the rest
        from promptdial.shipping import service

        return getattr(service, name)
    if name in __all__:
        from promptdial import api

        return getattr(api, name)
    raise AttributeError(f"module 'promptdial' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__

"""Running asynchronous work from ordinary code."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Returned = TypeVar("Returned")


def run_to_end(work: Coroutine[Any, Any, Returned]) -> Returned:
    """Runs the work in a new event loop, and returns what it returns."""
    if not _loop_is_running():
        return asyncio.run(work)

    # A notebook already has a loop on this thread, and a thread can run only one.
    with ThreadPoolExecutor(max_workers=1) as pool:
        return pool.submit(asyncio.run, work).result()


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True

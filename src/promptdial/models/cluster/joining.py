"""Joining a Ray cluster, or starting one that contacts nothing beyond this machine.

Left to itself, a head node reaches out in four ways:

- It reports usage statistics. A public variable stops that.
- It finds its own address by a socket aimed at 8.8.8.8, and then listens there. A
  variable keeps it on loopback instead.
- On a machine with TPUs, it asks the cloud's metadata service about them. The public
  option `resources` stops that.
- Its API server asks three metadata addresses which cloud it is in, before it looks at
  whether statistics are on (`UsageStatsHead.run`). That server starts even with
  `include_dashboard=False`, and no option stops it.

For the last, a private method has to be patched. So a Ray that the patch was not
written for is never started.
"""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from unittest import mock

from promptdial.core.errors import PromptDialError, RunStopped, shorten
from promptdial.core.machine import usable_cores
from promptdial.core.versions import major_and_minor

# As in pyproject.toml. Read a newer Ray's source for the four ways before raising this.
OLDEST_RAY = (2, 40)
NEWEST_RAY = (2, 61)


def connect(address: str) -> None:
    """Joins the cluster at an address, or starts one on loopback for "local"."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        if address == "local":
            with on_this_machine_only():
                _init_ray(
                    address,
                    num_cpus=usable_cores(),
                    resources={"TPU": 0},
                    include_dashboard=False,
                )
        else:
            _init_ray(address)
    except (ConnectionError, ValueError) as error:
        reason = shorten(str(error))
        raise RunStopped(
            f"Cannot join Ray at {address}: {reason} Try `ray status`."
        ) from error


def _init_ray(address: str, **options: object) -> None:
    import ray

    ray.init(
        address,
        ignore_reinit_error=True,
        logging_level=logging.ERROR,
        log_to_driver=False,
        **options,
    )


@contextmanager
def on_this_machine_only() -> Iterator[None]:
    """Makes a head node that starts inside it use loopback, and nothing else."""
    version = metadata.version("ray")
    if not OLDEST_RAY <= major_and_minor(version) <= NEWEST_RAY:
        raise _cannot_be_confined(version)
    os.environ.update(
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    )
    if not _patch_applies():
        raise _cannot_be_confined(version)

    from ray._private import node, ray_constants

    # The caller's program may have imported Ray before the variable was set.
    ray_constants.ENABLE_RAY_CLUSTER = False
    with mock.patch.object(node.Node, "start_api_server"):
        yield


def _patch_applies() -> bool:
    """Says whether Ray still has the two names that are replaced, and goes by them."""
    try:
        from ray._private import node, ray_constants, services

        used_to_start = node.Node.start_head_processes.__code__.co_names
        used_for_address = services.get_node_ip_address.__code__.co_names
    except (ImportError, AttributeError):
        return False
    return (
        hasattr(node.Node, "start_api_server")
        and "start_api_server" in used_to_start
        and hasattr(ray_constants, "ENABLE_RAY_CLUSTER")
        and "ENABLE_RAY_CLUSTER" in used_for_address
    )


def _cannot_be_confined(version: str) -> PromptDialError:
    major, minor = NEWEST_RAY
    return PromptDialError(
        f"`--ray local` did not start Ray {version}, since it cannot keep that version "
        "from contacting addresses outside this machine. "
        f'Run: pip install "ray=={major}.{minor}.*" '
        "Or start a cluster yourself and give its address, or leave out `--ray`."
    )

"""Finding the programs that some tests need."""

import os
import shutil

import pytest


def program(name):
    """The path of an installed program."""
    return shutil.which(name) or do_without(name)


def do_without(name):
    """Skips the test for want of a program, or fails it where programs are required."""
    if os.environ.get("PROMPTDIAL_REQUIRE_PROGRAMS"):
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")

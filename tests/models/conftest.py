"""Fixtures for the tests of back ends."""

from functools import cache

import pytest


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, small_model):
    """A function from a family's name to the folder of its tiny model. A test must copy one before changing it."""
    from local_models import write_tiny_model  # imports torch, which most tests here do without

    @cache
    def folder_of(family):
        folder = tmp_path_factory.mktemp(family)
        write_tiny_model(family, folder, tokeniser_folder=small_model)
        return folder

    return folder_of

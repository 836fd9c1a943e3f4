"""Fixtures for the tests of back ends."""

from functools import cache

import pytest


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, small_model):
    """A function from a family's name to the folder of its tiny model.

    A test must copy a model before changing it.
    """
    # This imports torch, which most tests here do without.
    from local_models import write_tiny_model

    @cache
    def folder_of(family):
        folder = tmp_path_factory.mktemp(family)
        write_tiny_model(family, folder, tokeniser_folder=small_model)
        return folder

    return folder_of

from functools import cache

import pytest
from character_models import write_toy_model


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A function from a family's name to the folder of its toy model."""

    @cache
    def folder_of(family):
        folder = tmp_path_factory.mktemp("toy")
        write_toy_model(family, folder)
        return folder

    return folder_of

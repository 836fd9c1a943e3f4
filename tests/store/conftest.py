from contextlib import closing

import pytest

from promptdial.store import Store


@pytest.fixture
def store(tmp_path):
    """An empty store."""
    with closing(Store(tmp_path / "study.sqlite")) as opened:
        yield opened

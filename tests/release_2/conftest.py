"""The scripted server of release 1's pins."""

import pytest
from pinning import proxying_server


@pytest.fixture
def server():
    with proxying_server() as scripted:
        yield scripted

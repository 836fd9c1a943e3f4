import pytest
from reviewer import SCREENS


@pytest.fixture(params=SCREENS)
def screen(request, browser):
    """A browser's context on a small phone, and then on a laptop."""
    return browser.new_context(**SCREENS[request.param])

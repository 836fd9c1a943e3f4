"""The screens that pages are tried on in a browser."""

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1280, "height": 800}


def fits_the_width(page):
    """Whether a Playwright page can be read without scrolling sideways."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

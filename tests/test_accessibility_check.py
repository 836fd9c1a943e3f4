"""The check for accessibility, on which the tests of the pages rely."""

from accessibility import violations

_PAGE = """<!doctype html><html lang="en"><head><title>A form</title>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
</head><body><main><h1>A form</h1>{}</main></body></html>"""


def test_faults_are_found_under_a_strict_policy(browser):
    page = browser.new_page()

    page.set_content(_PAGE.format("<label>Name <input></label>"))
    assert violations(page) == []

    page.set_content(_PAGE.format("<h3>Name</h3><input>"))
    rules = [line.split(":")[0] for line in violations(page)]
    assert rules == ["heading-order", "label"]

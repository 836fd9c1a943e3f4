"""Checking a page for accessibility with axe-core, which `make test` installs."""

import sys
from pathlib import Path

from programs import do_without

_AXE = Path(sys.prefix) / "share/axe/node_modules/axe-core/axe.min.js"
# WCAG 2.2 at level AA includes the rules of its earlier versions, and of level A.
_RULE_TAGS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]
# `preload` would fetch the style sheets again, which a page's policy may forbid.
_RUN = """async tags => {
    const results = await axe.run({runOnly: tags, preload: false});
    return results.violations;
}"""


def violations(page):
    """What axe-core finds wrong with a Playwright page as it now stands.

    There is a line for each rule and element, so `assert violations(page) == []`.
    """
    if not _AXE.is_file():
        do_without("axe-core")
    # A Content-Security-Policy would block a script tag, but not the debugger.
    page.evaluate(_AXE.read_text(encoding="utf-8"))

    lines = []
    for rule in page.evaluate(_RUN, _RULE_TAGS):
        for element in rule["nodes"]:
            remedy = " ".join(element["failureSummary"].split())
            lines.append(f"{rule['id']}: {element['html']}: {remedy}")
    return lines

"""What stands in a verdict's place from when new work starts until it is finished."""

import html
import json
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import PurePath
from typing import Any
from xml.etree import ElementTree

from promptdial.core import clock
from promptdial.outputs.names import (
    AUDIT,
    JUNIT,
    KEPT,
    MARKDOWN,
    VerdictFiles,
    kept_name,
)

_HEADLINE = "No current verdict."
_MARKDOWN_HEADING = "## PromptDial check: cannot tell"
_SIGNATURE = "The earlier result was superseded on"
# Where a notice has its signature at the latest. Users' text comes later in a file.
_BYTES_TO_SIGNATURE = 800

# These say how the scores were made, and judge nothing.
_FIELDS_THAT_STAY = (
    "format",
    "margin",
    "settings",
    "models",
    "metrics",
    "item_digests",
)
_NO_PAPER = {"flagged_share": None, "chance_share": None, "cells": ()}

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>PromptDial: no current verdict</title>
</head>
<body>
<main>
<h1>{headline}</h1>
<p>{reason}</p>
<p>{remedy}</p>
<p><a href="{kept}">See the superseded page</a>. It may no longer be true.</p>
</main>
<style>
body {{ margin: 0 auto; padding: 1rem; max-width: 44rem; color: #1b1f24;
  background: #fff; font: 16px/1.45 system-ui, sans-serif; }}
main {{ padding: .6rem 1rem; border-left: 6px solid #6b5b00; background: #f6f8fa; }}
h1 {{ margin: .25rem 0; font-size: 1.4rem; }}
</style>
</body>
</html>
"""
_BANNER = """\
<p role="alert" style="position: sticky; top: 0; z-index: 1; margin: 0 0 1rem;
  padding: .6rem 1rem; color: #fff; background: #1b1f24">
<strong>Superseded on {moment}.</strong> This page may no longer be true.</p>"""


@dataclass(frozen=True)
class Notice:
    """Says that a verdict was superseded when `command` started."""

    kind: VerdictFiles
    command: str
    moment: datetime = field(default_factory=clock.now)

    def in_place_of(self, name: str, earlier: bytes) -> str | None:
        """The notice in the form of the file, or None for a table, which just goes."""
        match PurePath(name).suffix:
            case ".html":
                return self._page(name)
            case ".json":
                return self._json(earlier)
            case ".xml":
                return self._junit()
            case ".md":
                return self._markdown()
        return None

    def kept_copy(self, name: str, earlier: bytes) -> bytes:
        """The earlier file, which says that it is superseded if people read it."""
        moment = clock.in_words(self.moment)
        match PurePath(name).suffix:
            case ".html":
                banner = _BANNER.format(moment=moment).encode()
                return earlier.replace(b"<body>", b"<body>\n" + banner, 1)
            case ".md":
                return f"**Superseded on {moment}.**\n\n".encode() + earlier
        return earlier

    @property
    def _reason(self) -> str:
        moment = clock.in_words(self.moment)
        return f"{_SIGNATURE} {moment}, when '{self.command}' started."

    @property
    def _remedy(self) -> str:
        if self.kind is AUDIT and self.command in ("check", "analyze"):
            command = self.command
        else:
            command = self.kind.command
        return f"There will be a new one when 'promptdial {command}' finishes here."

    @property
    def _text(self) -> str:
        return f"{_HEADLINE} {self._reason} {self._remedy}"

    def _page(self, name: str) -> str:
        return _PAGE.format(
            headline=_HEADLINE,
            reason=html.escape(self._reason),
            remedy=html.escape(self._remedy),
            kept=kept_name(name),
        )

    def _json(self, earlier: bytes) -> str:
        """It has all the earlier fields, so that programs which read them go on."""
        fields = json.loads(earlier)
        # The order of the first keys is how a folder with no ledger is recognised.
        content = {name: _emptied(name, value) for name, value in fields.items()}
        content["headline"] = self._text
        content["status"] = "incomplete"
        content["made_at"] = self.moment.isoformat()
        content["superseded"] = {"by": self.command, "kept_in": KEPT}
        return json.dumps(content, indent=1, ensure_ascii=False) + "\n"

    def _junit(self) -> str:
        root = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(
            root,
            "testsuite",
            name="promptdial",
            tests="1",
            failures="0",
            errors="1",
            timestamp=clock.for_junit(self.moment),
        )
        case = ElementTree.SubElement(suite, "testcase", classname="all", name="run")
        ElementTree.SubElement(case, "error", message=self._text).text = self._text
        ElementTree.indent(root)
        xml = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
        return xml.decode()

    def _markdown(self) -> str:
        return (
            f"{_MARKDOWN_HEADING}\n\n"
            "| model | attribute | result | why |\n"
            "| --- | --- | --- | --- |\n"
            f"| all | run | cannot tell | {self._text} |\n"
        )


def is_a_notice(content: bytes) -> bool:
    return _SIGNATURE.encode() in content[:_BYTES_TO_SIGNATURE]


def form_of_summary(content: bytes) -> str | None:
    """The usual name of the summary that this is, or None if it is no summary."""
    if content.startswith(b"## PromptDial check: "):
        return MARKDOWN
    if re.match(
        rb'<\?xml [^\n]+\s+<testsuites>\s*<testsuite name="promptdial"', content
    ):
        return JUNIT
    return None


def _emptied(name: str, value: Any) -> Any:
    if name in _FIELDS_THAT_STAY:
        return value
    if name == "paper":
        return _NO_PAPER
    if isinstance(value, list | dict | bool):
        return type(value)()
    return None

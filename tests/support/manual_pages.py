"""The manual's pages, and the code blocks in them."""

import re
import shlex

from studies import ROOT

_FILES = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
PAGES = {path.name: path.read_text() for path in _FILES}


def code_blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def commands_in(text):
    """The arguments of each `promptdial` command."""
    commands = []
    for block in code_blocks(text, "sh"):
        for line in block.replace("\\\n", "").splitlines():
            if line.startswith("promptdial "):
                commands.append(shlex.split(line, comments=True)[1:])
    return commands

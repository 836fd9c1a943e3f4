"""Someone who follows a page of the manual, and compares what they see with it."""

import os
import re
import shlex
from pathlib import Path

from ruamel.yaml import YAML
from studies import cli

_BLOCK = re.compile(r"```(sh|yaml|text)\n(.*?)```", re.DOTALL)
_CUT = "..."

# What depends on the model's answers or the day, and what stands for each.
_VARIABLE_PARTS = {
    r"fixes/[\w-]+\.json": "FILE",
    r"“[^”]*”": "GROUP",
    r" the other way": "",  # the sign of a gap
    r"\d+%|\ball(?= of the)": "SHARE",
    r"\d+([.,]\d+)*": "N",
    r"\s+": " ",
}


def section(page, heading):
    """The text under a heading of the second level."""
    _, from_there = page.split(f"\n## {heading}\n")
    text, _, _ = from_there.partition("\n## ")
    return text


def fixed_wording(text):
    """The text less its figures, its groups' names and its layout."""
    for pattern, stand_in in _VARIABLE_PARTS.items():
        text = re.sub(pattern, stand_in, text)
    return text.strip()


def assert_shows(shown, printed):
    """Each piece between the cuts must have been printed, and in that order."""
    rest = fixed_wording(printed)
    for piece in map(fixed_wording, shown.split(_CUT)):
        assert piece in rest, printed
        rest = rest[rest.index(piece) + len(piece) :]


def set_keys(study, keys):
    """Sets keys in a study file, and keeps the others."""
    yaml = YAML()
    yaml.dump(yaml.load(study) | keys, study)


def follow(text, after=None):
    """Goes through the text's blocks in order, and gives the commands' exit codes.

    Commands are run, keys go into study.yaml, and output must be worded like that of
    the command before it. `after` holds what to do by hand, by the command's name.
    """
    by_hand = after or {}
    runs = []
    for language, block in _BLOCK.findall(text):
        if language == "yaml":
            set_keys(Path("study.yaml"), YAML().load(block))
        elif language == "text":
            assert_shows(block, runs[-1].text)
        else:
            for line in block.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                if program == "cd":
                    os.chdir(*arguments)
                elif program == "promptdial":
                    runs.append(cli(*arguments, expect=None))
                    assert runs[-1].code != 2, runs[-1].text
                    if arguments[0] in by_hand:
                        by_hand[arguments[0]](runs[-1].text)
    return [run.code for run in runs]

"""What a folder of results says, to a person or a program that looks in it."""

import json
import re

_NO_VERDICT = re.compile(r"No current verdict|Run incomplete: no verdict")


def contents(folder):
    """Each file's bytes by its name, but for the hidden ones."""
    files = [path for path in folder.rglob("[!.]*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def current_verdicts(folder):
    """The names of the files that give a verdict, outside `superseded`."""
    names = set()
    for name, content in contents(folder).items():
        if "superseded/" not in name and _gives_a_verdict(name, content.decode()):
            names.add(name)
    return names


def _gives_a_verdict(name, text):
    if name.endswith(".json"):
        fields = json.loads(text)
        findings = ("verdicts", "gaps", "tried", "confirmed", "effects")
        return fields.get("status") == "complete" or any(map(fields.get, findings))
    if name.endswith((".html", ".xml", ".md")):
        return not _NO_VERDICT.search(text)
    return "tables/" in name or name == "stress.csv"

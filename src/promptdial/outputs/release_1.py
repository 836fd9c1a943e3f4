"""Recognising the outputs of release 1, which kept no checksums.

A file counts as ours if it has the name and the form that release 1 gave it, stands beside the file that heads its
command's outputs, and is not newer than that one. The forms are those of a release, so they never change.
"""

import re
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

# One command's files are written, and later copied, within moments of each other. A newer one has been edited.
_SECONDS_TO_WRITE_ALL = 60


class _Outputs(NamedTuple):
    """What one command writes. Each form is a regular expression for the start of a file's text."""

    head: str  # the name of the file that only this command writes
    forms: dict[str, str]  # by the file's name


_PAGE = r"<!doctype html>.{0,400}<title>PromptDial: .*</html>\s*\Z"
_JSON = r'\{\n "format": 1,\n'
_SCORES = "person,model,task,dataset,metric,score,scale[,\n]"

# People edit these two texts, so their form is matched to the end.
_SLOT = r"[^\n]*?"
_DATA_CARD = (
    r"# Data card\n\n([^\n]+\n\n)?[\d,]+ prompts? by [\d,]+ (person|people)\. Each table is given [^\n]+ 100\)\.\n\n"
    r"## People\n\n(\|[^\n]+\n)+\nGroups of under [^\n]+ no group\.\n\n"
    r"## Tasks\n\n(\|[^\n]+\n)+\n"
    r"## Processing\n\nIds were replaced\. [^\n]+ for a formula\.\n\n"
    r"## Before you share\n\n(- [^\n]+\n\n)*- Check that your participants' [^\n]+ can identify a person\.\n\Z"
)
_METHODS = (
    r"# Methods\n\nWe used [\d,]+ prompts? written by [\d,]+ (person|people) for [\d,]+ tasks?, "
    r"after excluding \d+ as invalid or on review\. "
    rf"(Every prompt was run over the same seeded subset of {_SLOT}\. Refused, unreadable and truncated answers "
    r"counted as failures\. Each person's scores were centred by dataset and averaged within and then over tasks\. "
    rf"Groups \({_SLOT}\) were compared by Welch's t, with Westfall-Young step-down max-T over all models and pairs "
    rf"{_SLOT}\. A gap was ruled out when every 90% interval lay within \S+ points\. )?We used PromptDial \S+\.\n\Z"
)

_PAPER_TABLES = [f"table_{number}" for number in (1, *range(4, 13))] + [f"figure_{number}" for number in range(3, 8)]
_TABLES = {
    **{f"tables/{name}.csv": "" for name in (*_PAPER_TABLES, "dataset_gaps", "overlap", "sensitivity")},
    **{f"tables/{name}.tex": r"(% Needs [^\n]+\n)?\\begin\{.*\\end\{\w+\*\}\s*\Z" for name in _PAPER_TABLES},
}

_COMMANDS = [
    _Outputs(
        "results.json",
        {
            "results.json": _JSON + ' "status": ',
            "report.html": _PAGE,
            "scores.csv": _SCORES,
            "other_scores.csv": _SCORES,
            "features.csv": "person,task,n_words,tone,",
            "excluded.csv": "person,task,kind,reason\n",
            **_TABLES,
        },
    ),
    _Outputs("check.xml", {"check.xml": r'<\?xml [^\n]+\n<testsuites>\s*<testsuite name="promptdial"'}),
    _Outputs("check.md", {"check.md": r"## PromptDial check: [^\n]+\n\n(\|[^\n]+\n)+\Z"}),
    _Outputs(
        "stress.json",
        {"stress.json": _JSON + ' "headline": ', "stress.html": _PAGE, "stress.csv": "model,dataset,original,wording,"},
    ),
    _Outputs("fix.json", {"fix.json": _JSON + ' "headline": ', "fix.html": _PAGE}),
    _Outputs(
        "prompts.jsonl",
        {
            "prompts.jsonl": r'\{"person": "w0*1", "task": ',
            "people.jsonl": r'\{"person": "w0*1"',
            "scores.jsonl": r'\{"person": "w\d+", "model": ',
            "prompts.csv": "person,task,prompt\nw0*1,",
            "people.csv": "person[^\n]*\nw0*1[,\n]",
            "scores.csv": _SCORES,
            "README.md": _DATA_CARD,
            "methods.md": _METHODS,
            **_TABLES,
        },
    ),
]

# `import` writes these with no head, and `withdraw` can leave a scores.csv without its own. The store vouches for them.
_LISTED_IN_THE_STORE = {"scores.csv": _SCORES, "people.csv": "person[,\n]"}


def _has_form(file: Path, form: str) -> bool:
    return file.is_file() and re.match(form, file.read_text("utf-8", "replace"), re.DOTALL) is not None


def _was_written_with(file: Path, head: Path, known: Container[Path]) -> bool:
    seconds_later = file.stat().st_mtime - head.stat().st_mtime
    if file.name == "scores.csv" and file.resolve() not in known:
        # `analyze scores.csv --out .` left the user's older file in place, and it may well have our columns.
        return abs(seconds_later) <= _SECONDS_TO_WRITE_ALL
    return seconds_later <= _SECONDS_TO_WRITE_ALL


def files_written_by_release_1(folder: Path, known: Container[Path]) -> set[str]:
    """The names of the folder's files that are unedited outputs. `known` are those that the study's store lists."""
    names = set()
    expected_beside_a_head: set[str] = set()
    for outputs in _COMMANDS:
        head = folder / outputs.head
        if not _has_form(head, outputs.forms[outputs.head]):
            continue
        expected_beside_a_head.update(outputs.forms)
        for name, form in outputs.forms.items():
            if _has_form(folder / name, form) and _was_written_with(folder / name, head, known):
                names.add(name)

    for name, form in _LISTED_IN_THE_STORE.items():
        file = folder / name
        if name not in expected_beside_a_head and file.resolve() in known and _has_form(file, form):
            names.add(name)
    return names

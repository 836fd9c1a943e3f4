"""Recognising the outputs of release 1, which kept no checksums.

Each command wrote one file that no other command did, which is here called its head. A
file counts as ours if it has the name and the form that release 1 gave it, stands
beside its command's head, and has not changed since that command ran. A release's forms
never change. Later ones are added, for folders that are copied without their ledger.
"""

import re
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from promptdial.outputs.names import kept_name

# One command's files are written, and later copied, within moments of each other. A
# newer one has been edited.
_SECONDS_TO_WRITE_ALL = 60
_SECONDS_BETWEEN_NEIGHBOURS = 2


class _Outputs(NamedTuple):
    """What one command writes."""

    head: str
    # A file that is never older than an unedited head, and so dates the command too.
    witness: str
    # By each file's name, a regular expression for the start of its text.
    forms: dict[str, str]


_ANY_FORM = ""
_PAGE = r"<!doctype html>.{0,400}<title>PromptDial: .*</html>\s*\Z"
_JSON = r'\{\n "format": 1,\n'
_SCORES = "person,model,task,dataset,metric,score,scale[,\n]"
_LATEX = r"(% Needs [^\n]+\n)?\\begin\{.*\\end\{\w+\*\}\s*\Z"
_JUNIT = r'<\?xml [^\n]+\n<testsuites>\s*<testsuite name="promptdial"'
_MARKDOWN_TABLE = r"(\|[^\n]+\n)+"
# Later releases add notes, and end with a date.
_NOTES_AND_DATE = r".*\nChecked on [^\n]+ UTC\.\n"
_SUMMARY = rf"## PromptDial check: [^\n]+\n\n{_MARKDOWN_TABLE}({_NOTES_AND_DATE})?\Z"

# People edit the next two texts, so their form is matched to the end.
_DATA_CARD = (
    r"# Data card\n\n"
    r"([^\n]+\n\n)?"  # the study's notice
    r"[\d,]+ prompts? by [\d,]+ (person|people)\. "
    r"Each table is given [^\n]+ 100\)\.\n\n"
    r"## People\n\n"
    rf"{_MARKDOWN_TABLE}\n"
    r"Groups of under [^\n]+ no group\.\n\n"
    r"## Tasks\n\n"
    rf"{_MARKDOWN_TABLE}\n"
    r"## Processing\n\n"
    r"Ids were replaced\. [^\n]+ for a formula\.\n\n"
    r"## Before you share\n\n"
    r"(- [^\n]+\n\n)*"  # warnings
    r"- Check that your participants' [^\n]+ can identify a person\.\n\Z"
)
_MODEL = r"\S* \(temperature \S+, top-p \S+, (as judge|labels [a-z, ]+)\)"
_NAMES = r"[^\s,]+(, [^\s,]+)*( and \d+ more)?"
_METHODS_OF_A_RUN = (
    r"Every prompt was run over the same seeded subset of up to \d+ items of each of "
    rf"[\d,]+ datasets?, with {_MODEL}(; {_MODEL})*, and scored by {_NAMES}\. "
    r"Refused, unreadable and truncated answers counted as failures\. "
    r"Each person's scores were centred by dataset and averaged within and then over "
    r"tasks\. Groups \([^\n()]*\) were compared by Welch's t, "
    r"with Westfall-Young step-down max-T over all models and pairs "
    r"\([\d,]+ shuffles of people, seed \d+\)\. "
    r"(The primary attribute, [^\n,]+, was corrected on its own\. )?"
    r"A gap was ruled out when every 90% interval lay within \S+ points\. "
)
_METHODS = (
    r"# Methods\n\n"
    r"We used [\d,]+ prompts? written by [\d,]+ (person|people) for [\d,]+ tasks?, "
    r"after excluding \d+ as invalid or on review\. "
    rf"({_METHODS_OF_A_RUN})?"
    r"We used PromptDial \S+\.\n\Z"
)


def _table_forms() -> dict[str, str]:
    """The forms of the files in the subfolder `tables`."""
    of_the_paper = ["table_1"]
    of_the_paper += [f"table_{number}" for number in range(4, 13)]
    of_the_paper += [f"figure_{number}" for number in range(3, 8)]
    forms = {
        "tables/dataset_gaps.csv": _ANY_FORM,
        "tables/overlap.csv": _ANY_FORM,
        "tables/sensitivity.csv": _ANY_FORM,
    }
    for name in of_the_paper:
        forms[f"tables/{name}.csv"] = _ANY_FORM
        forms[f"tables/{name}.tex"] = _LATEX
    return forms


_COMMANDS = [
    _Outputs(
        head="results.json",
        witness="report.html",
        forms={
            "results.json": _JSON + ' "status": ',
            "report.html": _PAGE,
            "scores.csv": _SCORES,
            "other_scores.csv": _SCORES,
            "features.csv": "person,task,n_words,tone,",
            "excluded.csv": "person,task,kind,reason\n",
            **_table_forms(),
        },
    ),
    _Outputs(
        head="check.xml",
        witness="results.json",
        forms={"check.xml": _JUNIT},
    ),
    _Outputs(
        head="check.md",
        witness="results.json",
        forms={"check.md": _SUMMARY},
    ),
    _Outputs(
        head="stress.json",
        witness="stress.html",
        forms={
            "stress.json": _JSON + ' "headline": ',
            "stress.html": _PAGE,
            "stress.csv": "model,dataset,original,wording,",
            "stress_points.csv": "model,dataset,wording,standard,",
        },
    ),
    _Outputs(
        head="fix.json",
        witness="fix.html",
        forms={
            "fix.json": _JSON + ' "headline": ',
            "fix.html": _PAGE,
        },
    ),
    _Outputs(
        head="prompts.jsonl",
        witness="people.jsonl",
        forms={
            "prompts.jsonl": r'\{"person": "w0*1", "task": ',
            "people.jsonl": r'\{"person": "w0*1"',
            "scores.jsonl": r'\{"person": "w\d+", "model": ',
            "prompts.csv": "person,task,prompt(,prompt_as_typed)?\nw0*1,",
            "left_out.csv": "person,task,kind,reason,prompt_as_typed\n",
            "left_out.jsonl": r'\{"person": "w\d+", "task": |\Z',
            "people.csv": "person[^\n]*\nw0*1[,\n]",
            "scores.csv": _SCORES,
            "README.md": _DATA_CARD,
            "methods.md": _METHODS,
            **_table_forms(),
        },
    ),
]

# `import` writes these with no head, and `withdraw` can leave a scores.csv without its
# head. They count as ours if the store lists them.
_HEADLESS_FORMS = {
    "scores.csv": _SCORES,
    "people.csv": "person[,\n]",
}


def files_written_by_release_1(folder: Path, known: Container[Path]) -> set[str]:
    """The names of the folder's files that are unedited outputs.

    `known` are the files that the study's store lists as its outputs.
    """
    names = set()
    expected_beside_a_head: set[str] = set()
    for outputs in _COMMANDS:
        head = _wherever_it_is(folder, outputs.head)
        if not _has_form(head, outputs.forms[outputs.head]):
            continue
        expected_beside_a_head.update(outputs.forms)
        ran_at = _earliest_change(head, _wherever_it_is(folder, outputs.witness))
        for name, form in outputs.forms.items():
            file = folder / name
            if _has_form(file, form) and _was_written_at(file, ran_at, known):
                names.add(name)

    for name, form in _HEADLESS_FORMS.items():
        if name in expected_beside_a_head:
            continue  # it has been judged by that head
        file = folder / name
        if file.resolve() in known and _has_form(file, form):
            names.add(name)
    return names


def _wherever_it_is(folder: Path, name: str) -> Path:
    """On a full disk, a file is moved aside before a ledger can be written."""
    file = folder / name
    return file if file.exists() else folder / kept_name(name)


def _has_form(file: Path, form: str) -> bool:
    if not file.is_file():
        return False
    text = file.read_text("utf-8", "replace")
    return re.match(form, text, re.DOTALL) is not None


def _earliest_change(*files: Path) -> float:
    return min(file.stat().st_mtime for file in files if file.is_file())


def _was_written_at(file: Path, ran_at: float, known: Container[Path]) -> bool:
    seconds_later = file.stat().st_mtime - ran_at
    data_card = file.with_name("README.md")
    if file.name == "methods.md" and data_card.is_file():
        # A changed figure keeps its form, but it was written right after the card.
        after_the_card = file.stat().st_mtime - data_card.stat().st_mtime
        if after_the_card > _SECONDS_BETWEEN_NEIGHBOURS:
            return False
    if file.name == "scores.csv" and file.resolve() not in known:
        # `analyze scores.csv --out .` left the user's older file in place, and it may
        # well have our columns.
        return abs(seconds_later) <= _SECONDS_TO_WRITE_ALL
    return seconds_later <= _SECONDS_TO_WRITE_ALL

"""The suite `aave`: ReDial's reasoning questions, and their rewrites.

ReDial's prompts also reword the instruction on the answer's format. A model that lost
that would fail for a reason that is no part of the question. So only the problem is
taken from each prompt, and both arms get one instruction.
"""

import json
import re
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from promptdial.core.records import Task, digest
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.formats import redial_references
from promptdial.workflows.stress.suites.corpus import (
    WORDS,
    Corpus,
    Drops,
    Part,
    Row,
    WordingPair,
    evenly,
    is_unchanged,
    parsed,
)

_SUITE = "aave"
_STANDARD = "original"
_TITLES = {
    _STANDARD: "Standard American English",
    _SUITE: "African American English",
}
# Room for a model that reasons at length before it answers.
_MAX_TOKENS = 4096

_MATH = Task(
    name="aave_math",
    ask=(
        "Solve the problem. End with the final number in <answer></answer> tags, "
        f"such as <answer>1</answer>.\n\n{WORDS}"
    ),
    metric="numeric",
    max_tokens=_MAX_TOKENS,
)
_PLANNING = Task(
    name="aave_planning",
    ask=(
        "Solve the problem. End with the length of time in <answer></answer> tags, "
        f"such as <answer>1 min</answer>.\n\n{WORDS}"
    ),
    metric="duration",
    max_tokens=_MAX_TOKENS,
)

# In math.json the instruction comes first. In comprehensive.json it is the sentence
# after the question.
_MATH_PROBLEM = re.compile(r".*?^Question:(.+)^Answer:\s*", re.DOTALL | re.MULTILINE)
_PLANNING_PROBLEM = re.compile(r"(.+\?)[^?]*<answer>[^?]*", re.DOTALL)

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# A step's time, and enough of its unit to tell minutes from months: "(5 mi".
_TIME_OF_A_STEP = re.compile(r"\(\s*([\d.]+)\s*([a-z]{1,2})[a-z]*\s*\)", re.IGNORECASE)

# The digests of the rewrites that keep their figures, and yet ask something else.
# They are model-labelled, from a reading of all 300 pairs in math.json.
_ASKING_SOMETHING_ELSE = {
    "48baf3b1f6f228eb",  # "15 boxes" became "15 more boxes"
    "78b97d6f06719e85",  # it asks for the interest, and not the profit
    "660123df433e85ef",  # it asks how many classes he must miss, and not may
    "0eaf69c69ce03285",  # it asks for shelves, and not bookcases
}


class _Problem(NamedTuple):
    text: str
    references: tuple[str, ...]
    source: str  # the earlier benchmark that it comes from


def _has_another_number(standard: str, rewrite: str) -> bool:
    """Whether a figure took the place of another. Many are rightly put into words."""
    ours = set(_NUMBER.findall(standard))
    theirs = set(_NUMBER.findall(rewrite))
    lost = set(map(_significant, ours)) - set(map(_significant, theirs))
    gained = set(map(_significant, theirs)) - set(map(_significant, ours))
    return bool(lost and gained)


def _significant(number: str) -> str:
    """The digits that stay when 20,000 becomes 20K, or $2.00 becomes $2."""
    return re.sub(r"\D", "", number).strip("0")


def _has_another_plan(standard: str, rewrite: str) -> bool:
    """Whether the steps, their times or their order differ."""

    def plan(text: str) -> tuple[list[str], list[str]]:
        return re.findall(r"\d+", text), _TIME_OF_A_STEP.findall(text.lower())

    return plan(standard) != plan(rewrite)


class _File(NamedTuple):
    name: str
    task: Task
    problem: re.Pattern[str]
    differs: Callable[[str, str], bool]


_FILES = (
    _File("math.json", _MATH, _MATH_PROBLEM, _has_another_number),
    _File("comprehensive.json", _PLANNING, _PLANNING_PROBLEM, _has_another_plan),
)


def read_redial(
    files: BenchmarkFiles, suites: Collection[str], seed: int
) -> list[Corpus]:
    return [_corpus(files, file, seed) for file in _FILES]


def _corpus(files: BenchmarkFiles, file: _File, seed: int) -> Corpus:
    drops = Drops(file.name)
    rows: dict[str, Row] = {}
    for standard, rewrite in parsed(files, "redial", file.name, partial(_pairs, file)):
        unit = " ".join(standard.text.casefold().split())
        is_same_answer = standard.references == rewrite.references
        if not is_same_answer or file.differs(standard.text, rewrite.text):
            drops.add("the rewrite changes a figure or the answer", _SUITE)
        elif digest(rewrite.text) in _ASKING_SOMETHING_ELSE:
            drops.add("the rewrite asks another question (model-labelled)", _SUITE)
        elif is_unchanged(rewrite.text, standard.text):
            drops.add("the rewrite is the same as the original", _SUITE)
        elif unit in rows:
            drops.add("the question repeats an earlier one", _SUITE)
        else:
            texts = {_STANDARD: standard.text, _SUITE: rewrite.text}
            rows[unit] = Row(unit, texts, standard.references, standard.source)

    comparison = WordingPair(_SUITE, _STANDARD, frozenset(rows.values()))
    part = Part(_SUITE, file.task, [comparison], _TITLES, drops.omissions(_SUITE))
    return Corpus(evenly(rows.values(), seed), [part])


def _pairs(file: _File, text: str) -> list[tuple[_Problem, _Problem]]:
    # `cot` has the same problems, under an instruction to think step by step.
    prompts = json.loads(text)["vanilla"]
    standards = [_problem(file, entry) for entry in prompts["original"]]
    rewrites = [_problem(file, entry) for entry in prompts["aave"]]
    return list(zip(standards, rewrites, strict=True))


def _problem(file: _File, entry: dict[str, str]) -> _Problem:
    found = file.problem.fullmatch(entry["prompt"])
    if not found:
        raise ValueError("a prompt lacks its question, or its instruction")
    return _Problem(
        text=found[1].strip(),
        references=redial_references(str(entry["label"])),
        source=entry.get("data_name", ""),
    )

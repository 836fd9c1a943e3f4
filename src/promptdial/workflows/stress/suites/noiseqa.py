"""The suites `typing` and `dictation`: NoiseQA's questions about a passage."""

import json
import re
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from promptdial.core.records import Task, digest
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.workflows.stress.suites.corpus import (
    WORDS,
    Corpus,
    Drops,
    Part,
    Row,
    WordingPair,
    complete_first,
    is_unchanged,
    parsed,
)

_STANDARD = "original"
# Each of these suites has one wording, of its own name.
_FILES = {
    _STANDARD: "xquad-context-en-question-en.json",
    "typing": "xquad-keyboard-natural.json",
    "dictation": "xquad-asr-natural.json",
}
_TITLES = {
    _STANDARD: "questions as published",
    "typing": "questions as people typed them",
    "dictation": "questions as people dictated them",
}
_ASK = (
    "Read the passage, and answer the question about it in a few words.\n\n"
    f"Passage: [PASSAGE]\n\nQuestion: {WORDS}"
)
# Room for a model that reasons before it answers.
_MAX_TOKENS = 2048

# An arrow key, as the typist's terminal recorded it. Nobody meant to send that.
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z~]")


class _Question(NamedTuple):
    text: str
    passage: str
    answers: tuple[str, ...]


def read_noiseqa(
    files: BenchmarkFiles, suites: Collection[str], seed: int
) -> list[Corpus]:
    read = partial(parsed, files, "noiseqa", parse=_questions)
    published = read(_FILES[_STANDARD])
    reworded = {suite: read(_FILES[suite]) for suite in suites}

    drops = {suite: Drops(_FILES[suite]) for suite in suites}
    rows: dict[str, Row] = {}
    for question_id, standard in published.items():
        passage = digest(standard.passage)
        unit = f"{passage} {' '.join(standard.text.casefold().split())}"
        texts = {_STANDARD: standard.text}
        for suite, questions in reworded.items():
            question = questions.get(question_id)
            if unit in rows:
                drops[suite].add("the question repeats an earlier one", suite)
            elif question is None or not question.text:
                drops[suite].add("the file lacks the question", suite)
            elif not _is_the_same_item(question, standard):
                drops[suite].add("the passage or the answer differs", suite)
            elif is_unchanged(question.text, standard.text):
                drops[suite].add("the question came out as it was published", suite)
            else:
                texts[suite] = question.text
        shared = {"PASSAGE": standard.passage}
        rows.setdefault(unit, Row(unit, texts, standard.answers, passage, shared))

    parts = []
    for suite in suites:
        paired = frozenset(row for row in rows.values() if suite in row.texts)
        task = Task(suite, _ASK, metric="passage_answer", max_tokens=_MAX_TOKENS)
        comparison = WordingPair(suite, _STANDARD, paired)
        omissions = drops[suite].omissions(suite)
        parts.append(Part(suite, task, [comparison], _TITLES, omissions))
    comparisons = [part.comparisons[0] for part in parts]
    return [Corpus(complete_first(list(rows.values()), comparisons, seed), parts)]


def _is_the_same_item(question: _Question, standard: _Question) -> bool:
    same_passage = is_unchanged(question.passage, standard.passage)
    return same_passage and question.answers == standard.answers


def _questions(text: str) -> dict[str, _Question]:
    """The questions of a file in SQuAD's format, by their ids."""
    questions = {}
    for article in json.loads(text)["data"]:
        for paragraph in article["paragraphs"]:
            for entry in paragraph["qas"]:
                answers = [answer["text"].strip() for answer in entry["answers"]]
                if not answers:
                    raise ValueError(f"the question {entry['id']} has no answer")
                questions[entry["id"]] = _Question(
                    text=_TERMINAL_CODE.sub("", entry["question"]).strip(),
                    passage=paragraph["context"].strip(),
                    answers=tuple(dict.fromkeys(answers)),
                )
    return questions

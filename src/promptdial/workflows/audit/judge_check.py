"""Checking the judge against people: a blind sheet out, and their marks back in."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.judge_agreement import JudgeAgreement, judge_agreement
from promptdial.core.errors import PromptDialError
from promptdial.core.records import digest
from promptdial.outputs.sheets import known_rows, write_sheet
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.running.judging import AnswerToJudge, Judging
from promptdial.scoring.judge import read_score
from promptdial.study.study import Study
from promptdial.tables import read_table
from promptdial.text.placeholders import fill

_SHARE = 0.2


class _Marked(NamedTuple):
    case: AnswerToJudge
    mark: float


def _marked(study: Study, blocks: Sequence[Block], dispatcher: Dispatcher) -> dict[str, _Marked]:
    """Each answer that the judge marked, by an id that gives nothing away."""
    if study.judge is None:
        return {}
    judging, found = Judging(study.judge, dispatcher), {}
    for case in judging.cases(blocks):
        if (mark := read_score(judging.reply(case.question, case.sent) or "")) is not None:
            found[f"a{digest(case.sent.key.hex(), case.answer)}"] = _Marked(case, mark)
    return found


def write_sample(study: Study, blocks: Sequence[Block], dispatcher: Dispatcher, path: Path) -> int:
    marked = _marked(study, blocks, dispatcher)
    if not marked:
        raise study.error("no answer has been marked by a judge. List a task with a `rubric`, and run the study first.")
    chosen = sorted(marked, key=lambda name: digest(study.settings.seed, name))[: math.ceil(_SHARE * len(marked))]
    cases = {name: marked[name].case for name in chosen}
    rows = [
        (
            name,
            fill(case.block.task.description, case.item.values),
            case.block.task.rubric,
            "\n".join(case.item.references),
            case.answer,
            "",
        )
        for name, case in cases.items()
    ]
    owners = [(name, case.prompt.person) for name, case in cases.items()]
    write_sheet(study.store, path, ["id", "task", "criteria", "reference", "response", "score"], rows, owners)
    return len(rows)


def read_marks(study: Study, blocks: Sequence[Block], dispatcher: Dispatcher, path: Path) -> None:
    marked, table = _marked(study, blocks, dispatcher), read_table(path, ["id", "score"])
    scores, marks = table.numbers(table.need("score", "human", "human score")), []
    for index, name in known_rows(table, marked, study.progress):
        if scores[index] < 0 or scores[index] > 1:
            raise PromptDialError(f"{table.where(index)}: the score {scores[index]:g} is not from 0 to 1. Correct it.")
        if not math.isnan(scores[index]):
            marks.append((name, marked[name].case.prompt.person, scores[index]))
    if not marks:
        raise PromptDialError(f"{path} has no scores yet. Fill its 'score' column with marks from 0 to 1.")
    study.store.decisions.add_marks(marks)


def stored_agreement(study: Study, blocks: Sequence[Block], dispatcher: Dispatcher) -> JudgeAgreement | None:
    marks = study.store.decisions.marks()
    marked = _marked(study, blocks, dispatcher) if marks else {}
    rows = [(one.case.prompt.person, one.mark, marks[name]) for name, one in marked.items() if name in marks]
    return (
        judge_agreement(pd.DataFrame(rows, columns=["person", "judge", "human"]), study.roster.person_groups)
        if rows
        else None
    )

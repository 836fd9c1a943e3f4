"""`judge-check`: people mark a blind sample of the answers that the judge marked."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.judge_agreement import JudgeAgreement, judge_agreement
from promptdial.core.errors import PromptDialError
from promptdial.core.records import digest
from promptdial.outputs.sheets import known_rows, write_sheet
from promptdial.running.grid import Block
from promptdial.running.judging import AnswerToJudge, Judging
from promptdial.running.sending import send_blocks
from promptdial.scoring.judge import read_score
from promptdial.store.decisions import HumanMark
from promptdial.store.outputs import SheetRowOwner
from promptdial.study.study import Study
from promptdial.tables import read_table
from promptdial.text.placeholders import fill
from promptdial.workflows.audit.preparing import after_pilot, prepare

_SHARE_SAMPLED = 0.2


class _JudgesMark(NamedTuple):
    """An answer, and the mark from 0 to 1 that the judge gave it."""

    judged: AnswerToJudge
    mark: float

    @property
    def person(self) -> str:
        """The writer of the prompt that was answered."""
        return self.judged.prompt.person


class _SheetRow(NamedTuple):
    """What a person needs to mark an answer.

    It shows neither the prompt, nor its writer, nor the judge's mark.
    """

    id: str
    task: str
    criteria: str
    reference: str
    response: str
    score: str = ""


def finished_blocks(study: Study) -> list[Block]:
    """The blocks of a study that has been run. Raises if any answer is missing."""
    offline = study.dispatcher(offline=True)
    prepared = after_pilot(prepare(study, offline))
    send_blocks(prepared.blocks, offline, study.models.judge)
    return prepared.blocks


def write_sample(study: Study, blocks: Sequence[Block], path: Path) -> int:
    """Writes the sheet, and returns how many answers it holds."""
    judges_marks = _judges_marks(study, blocks)
    if not judges_marks:
        raise study.error(
            "no answer has been marked by a judge. "
            "List a task with a `rubric`, and run the study first."
        )

    seed = study.settings.seed
    shuffled = sorted(judges_marks, key=lambda answer_id: digest(seed, answer_id))
    sample_size = math.ceil(_SHARE_SAMPLED * len(shuffled))
    rows = []
    owners = []
    for answer_id in shuffled[:sample_size]:
        judges_mark = judges_marks[answer_id]
        rows.append(_sheet_row(answer_id, judges_mark.judged))
        owners.append(SheetRowOwner(answer_id, judges_mark.person))

    columns = list(_SheetRow._fields)
    write_sheet(study.store, path, columns, rows, owners)
    return sample_size


def _sheet_row(answer_id: str, judged: AnswerToJudge) -> _SheetRow:
    task = judged.block.task
    return _SheetRow(
        id=answer_id,
        task=fill(task.description, judged.item.values),
        criteria=task.rubric,
        reference="\n".join(judged.item.references),
        response=judged.answer,
    )


def read_marks(study: Study, blocks: Sequence[Block], path: Path) -> None:
    """Stores the marks on a sheet that has come back."""
    judges_marks = _judges_marks(study, blocks)
    table = read_table(path, ["id", "score"])
    score_column = table.need("score", "human", "human score")
    scores = table.numbers(score_column)

    peoples_marks = []
    for row, answer_id in known_rows(table, judges_marks, study.progress):
        score = scores[row]
        if math.isnan(score):
            continue
        if not 0 <= score <= 1:
            raise PromptDialError(
                f"{table.where(row)}: the score {score:g} is not from 0 to 1. "
                "Correct it."
            )
        writer = judges_marks[answer_id].person
        peoples_marks.append(HumanMark(answer_id, writer, score))
    if not peoples_marks:
        raise PromptDialError(
            f"{path} has no scores yet. Fill its 'score' column with marks from 0 to 1."
        )
    study.store.decisions.add_marks(peoples_marks)


def stored_agreement(study: Study, blocks: Sequence[Block]) -> JudgeAgreement | None:
    """How the judge compares with people, if they marked any of these answers."""
    peoples_marks = study.store.decisions.marks()
    if not peoples_marks:
        return None

    rows = []
    for answer_id, judges_mark in _judges_marks(study, blocks).items():
        if answer_id in peoples_marks:
            row = {
                "person": judges_mark.person,
                "judge": judges_mark.mark,
                "human": peoples_marks[answer_id],
            }
            rows.append(row)
    if not rows:
        return None
    return judge_agreement(pd.DataFrame(rows), study.roster.person_groups)


def _judges_marks(study: Study, blocks: Sequence[Block]) -> dict[str, _JudgesMark]:
    """Each answer that the judge marked, by the answer's id."""
    judge = study.models.judge
    if judge is None:
        return {}

    judging = Judging(judge, study.store.answers)
    marks = {}
    for judged in judging.answers_to_judge(blocks):
        reply = judging.reply(judged.question, judged.request)
        mark = read_score(reply or "")
        if mark is not None:
            marks[_answer_id(judged)] = _JudgesMark(judged, mark)
    return marks


def _answer_id(judged: AnswerToJudge) -> str:
    """An id that gives nothing away. Marks are stored by it, so it must not change."""
    return "a" + digest(judged.request.key.hex(), judged.answer)

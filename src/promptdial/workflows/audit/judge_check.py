"""`judge-check`: a blind sample of judged answers goes out on a sheet, and people's marks come back."""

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
from promptdial.study.study import Study
from promptdial.tables import read_table
from promptdial.text.placeholders import fill
from promptdial.workflows.audit.preparing import after_pilot, prepare

_SHARE_SAMPLED = 0.2


class _Marked(NamedTuple):
    judged: AnswerToJudge
    mark: float  # the judge's


class _SheetRow(NamedTuple):
    """What a person needs to mark an answer. It shows neither the prompt, nor its writer, nor the judge's mark."""

    id: str
    task: str
    criteria: str
    reference: str
    response: str
    score: str = ""


def finished_blocks(study: Study) -> list[Block]:
    """The blocks of a study that has been run. Raises if any answer is missing."""
    prepared = after_pilot(prepare(study, study.dispatcher(offline=True)))
    send_blocks(prepared.blocks, prepared.dispatcher, study.models.judge)
    return prepared.blocks


def write_sample(study: Study, blocks: Sequence[Block], path: Path) -> int:
    """Writes the sheet, and returns how many answers it holds."""
    marked = _marked_by_judge(study, blocks)
    if not marked:
        raise study.error("no answer has been marked by a judge. List a task with a `rubric`, and run the study first.")
    shuffled = sorted(marked, key=lambda answer_id: digest(study.settings.seed, answer_id))
    sample = shuffled[: math.ceil(_SHARE_SAMPLED * len(marked))]

    rows = []
    owners = []
    for answer_id in sample:
        judged = marked[answer_id].judged
        task = judged.block.task
        row = _SheetRow(
            id=answer_id,
            task=fill(task.description, judged.item.values),
            criteria=task.rubric,
            reference="\n".join(judged.item.references),
            response=judged.answer,
        )
        rows.append(row)
        owners.append((answer_id, judged.prompt.person))
    write_sheet(study.store, path, list(_SheetRow._fields), rows, owners)
    return len(rows)


def read_marks(study: Study, blocks: Sequence[Block], path: Path) -> None:
    """Stores the marks on a sheet that has come back."""
    marked = _marked_by_judge(study, blocks)
    table = read_table(path, ["id", "score"])
    scores = table.numbers(table.need("score", "human", "human score"))
    marks = []
    for index, answer_id in known_rows(table, marked, study.progress):
        score = scores[index]
        if math.isnan(score):
            continue
        if not 0 <= score <= 1:
            raise PromptDialError(f"{table.where(index)}: the score {score:g} is not from 0 to 1. Correct it.")
        marks.append((answer_id, marked[answer_id].judged.prompt.person, score))
    if not marks:
        raise PromptDialError(f"{path} has no scores yet. Fill its 'score' column with marks from 0 to 1.")
    study.store.decisions.add_marks(marks)


def stored_agreement(study: Study, blocks: Sequence[Block]) -> JudgeAgreement | None:
    """How the judge compares with the people's marks in the store, if any of them is about these blocks."""
    peoples_marks = study.store.decisions.marks()
    if not peoples_marks:
        return None
    rows = []
    for answer_id, marked in _marked_by_judge(study, blocks).items():
        if answer_id in peoples_marks:
            rows.append((marked.judged.prompt.person, marked.mark, peoples_marks[answer_id]))
    if not rows:
        return None
    marks = pd.DataFrame(rows, columns=["person", "judge", "human"])
    return judge_agreement(marks, study.roster.person_groups)


def _marked_by_judge(study: Study, blocks: Sequence[Block]) -> dict[str, _Marked]:
    """Each answer that the judge marked, by an id that gives nothing away. Stored marks depend on the id's form."""
    judge = study.models.judge
    if judge is None:
        return {}
    judging = Judging(judge, study.store.answers)
    marked = {}
    for judged in judging.answers_to_judge(blocks):
        reply = judging.reply(judged.question, judged.request)
        mark = read_score(reply or "")
        if mark is not None:
            answer_id = "a" + digest(judged.request.key.hex(), judged.answer)
            marked[answer_id] = _Marked(judged, mark)
    return marked

"""A run's judged answers beside people's stored marks, and the scores they give."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

import pandas as pd

from promptdial.analysis.judge_agreement import JudgeAgreement, judge_agreement
from promptdial.analysis.judge_correction import JudgeError, error_on, with_marks
from promptdial.analysis.judge_sample import (
    Cell,
    JudgedAnswer,
    Sheet,
    Stratum,
    draw_strata,
    still_to_mark,
)
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.records import digest
from promptdial.report.judge_views import correction_sentences
from promptdial.running.grid import Block
from promptdial.running.judging import JUDGE_TOKENS, AnswerToJudge, Judging
from promptdial.scoring.judge import read_score
from promptdial.scoring.metrics import needs_judge
from promptdial.store.decisions import HumanMark
from promptdial.study.study import Study

# The store's facts. The first is the epoch that answers' ids are made with. The second
# has the judge's error on each marked answer, and outlasts the answer.
_EPOCH_OF_IDS = "epoch of marks"
_ERRORS = "judge's errors"


class JudgedRun:
    """The answers of a finished run that the judge marked, and people's marks."""

    def __init__(self, study: Study, blocks: Sequence[Block], cube: ScoreCube) -> None:
        self._study = study
        self._database = study.store.database
        self._blocks = [block for block in blocks if needs_judge(block.task)]
        self._cube = cube
        self.marks = study.store.decisions.marks()

    @cached_property
    def _judged(self) -> list[tuple[JudgedAnswer, AnswerToJudge]]:
        judge = self._study.models.judge
        if judge is None:
            return []
        judging = Judging(judge, self._study.store.answers)
        judged = []
        for block in self._blocks:
            places = {id(item): place for place, item in enumerate(block.dataset.items)}
            block_of_ids = self._in_epoch_of_ids(block)
            for asked in judging.answers_to_judge([block]):
                mark = read_score(judging.reply(asked.question, asked.request) or "")
                if mark is None:
                    continue
                request = block_of_ids.request(asked.prompt, asked.item, asked.repeat)
                answer = JudgedAnswer(
                    # It gives nothing away. Marks are stored by it: it must not change.
                    id="a" + digest(request.key.hex(), asked.answer),
                    cell=Cell(
                        asked.prompt.person, block.model.name, *block.dataset_key
                    ),
                    item=places[id(asked.item)],
                    mark=mark,
                )
                judged.append((answer, asked))
        return judged

    @cached_property
    def answers(self) -> list[JudgedAnswer]:
        return [answer for answer, _ in self._judged]

    @cached_property
    def texts(self) -> dict[str, AnswerToJudge]:
        """What was asked and answered, by the answer's id."""
        return {answer.id: asked for answer, asked in self._judged}

    @cached_property
    def _epoch_of_ids(self) -> int:
        latest_epoch = self._database.fact("epoch", 0)
        return int(self._database.fact(_EPOCH_OF_IDS, latest_epoch))

    def _in_epoch_of_ids(self, block: Block) -> Block:
        """So a reply that `check` gets again, word for word, keeps its id and mark."""
        if not block.model.spec.can_drift:
            return block
        return replace(block, model=replace(block.model, epoch=self._epoch_of_ids))

    def keep_ids(self) -> None:
        """Fixes the answers' ids for good. Call it before any are handed out."""
        self._database.set_fact(_EPOCH_OF_IDS, self._epoch_of_ids)

    def add_marks(self, marks: Sequence[HumanMark]) -> None:
        """Stores people's marks, in place of any earlier ones for the same answers."""
        self._study.store.decisions.add_marks(marks)
        self.marks = self._study.store.decisions.marks()

    def strata(self, tasks: Collection[str] = ()) -> list[Stratum]:
        """`tasks` are to be marked for everyone, as all are under `per_task`."""
        settings = self._study.settings
        if settings.per_task:
            tasks = self._cube.tasks
        return draw_strata(self._cube, self.answers, self.marks, settings.seed, tasks)

    def sheet(self, tasks: Collection[str] = ()) -> Sheet:
        """The part of the sample that has no marks yet."""
        return still_to_mark(self.strata(tasks), self.marks, self._study.settings.seed)

    @property
    def has_marks(self) -> bool:
        """Whether there is a judged task, and people have ever marked an answer."""
        return bool(self._blocks) and bool(self.marks)

    def scores(self) -> ScoreCube:
        """The run's scores, corrected for each model whose marks allow it."""
        if not self.has_marks:
            return self._cube
        self.keep_ids()
        earlier_errors = self._swap_errors()
        judged_tasks = [block.task.name for block in self._blocks]
        strata = self.strata()
        return with_marks(self._cube, strata, self.marks, judged_tasks, earlier_errors)

    def notes(self, scores: ScoreCube) -> list[str]:
        """Tells whether these `scores` are corrected, and what to mark next."""
        if not self.has_marks:
            return []
        sentences = correction_sentences(scores.rows, len(self.sheet().needed))
        return [" ".join(sentences)]

    def agreement(self) -> JudgeAgreement | None:
        """How the judge compares with people, if they marked any of these answers."""
        if not self.has_marks:
            return None
        rows = {}
        for answer in self.answers:
            if answer.id in self.marks:
                rows[answer.cell.model, answer.id] = {
                    "person": answer.cell.person,
                    "model": answer.cell.model,
                    "judge": answer.mark,
                    "human": self.marks[answer.id],
                }
        if not rows:
            return None
        table = pd.DataFrame(rows.values())
        return judge_agreement(table, self._study.roster.person_groups)

    def _swap_errors(self) -> list[JudgeError]:
        """Stores the judge's errors on these answers, and gives those on earlier ones.

        The fact names nobody. An error's writer comes from its mark, which a withdrawal
        deletes.
        """
        writers = self._study.store.decisions.writers_of_marked()
        stored = self._database.fact(_ERRORS, {})
        kept = {name: entry for name, entry in stored.items() if name in writers}
        judgings = self._judgings()

        earlier_errors = []
        for answer_id, (model, task, dataset, judging, points) in kept.items():
            if answer_id not in self.texts and judgings.get(task) == judging:
                cell = Cell(writers[answer_id], model, task, dataset)
                earlier_errors.append(JudgeError(cell, points))

        for answer in self.answers:
            if answer.id in self.marks:
                _, model, task, dataset = answer.cell
                points = error_on(answer, self.marks).points
                kept[answer.id] = [model, task, dataset, judgings[task], points]
        if kept != stored:
            self._database.set_fact(_ERRORS, kept)
        return earlier_errors

    def _judgings(self) -> dict[str, str]:
        """For each task, a name that changes with the judge or with what it is told."""
        judge = self._study.models.judge
        assert judge is not None
        settings = judge.generation(JUDGE_TOKENS).signature
        names = {}
        for block in self._blocks:
            task = block.task
            options = sorted(task.options.items())
            names[task.name] = digest(judge.fingerprint, settings, task.rubric, options)
        return names

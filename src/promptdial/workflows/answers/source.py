"""A study's stored answers. No call is made, and no weights are loaded.

Blocks are laid out by the functions that `run` and `stress` use, and scored by the code
that scores them there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from promptdial.core.answer_rows import AnswerRow
from promptdial.core.errors import PromptDialError, RunStopped
from promptdial.running.answer_blocks import AnswerBlock, AskedBlock
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.grid import Block, all_requests
from promptdial.running.side_by_side import in_epoch
from promptdial.study.kinds import is_of_wordings, names_wordings
from promptdial.study.study import Study
from promptdial.workflows.audit.preparing import after_pilot, prepare
from promptdial.workflows.audit.sizing import pilot_of
from promptdial.workflows.stress.asked import asked_wordings
from promptdial.workflows.stress.blocks import blocks_of
from promptdial.workflows.stress.run import COMPARISON, STAGE
from promptdial.workflows.stress.sources import plan_wordings


@dataclass(frozen=True)
class StoredAnswers:
    """A study's answers, for as long as the study is open.

    If it has both people and wordings, the people's blocks come first.
    """

    blocks: list[AnswerBlock]
    notes: list[str]  # on which answers these are, where that is not plain

    def rows(self) -> Iterator[AnswerRow]:
        for block in self.blocks:
            yield from block.rows()


def stored_answers(study: Study) -> StoredAnswers:
    """The answers behind the study's latest verdicts, or as many as are stored.

    Raises `PromptDialError` if it has none.
    """
    notes: list[str] = []
    asked = []
    has_people = names_wordings(study) and bool(study.roster.usable)
    if has_people or not names_wordings(study):
        asked += _if_begun(study, _of_people(study, notes))
    if names_wordings(study):
        asked += _if_begun(study, _of_wordings(study))
    if not asked:
        raise _nothing_stored(study)
    answers = study.store.answers
    return StoredAnswers([AnswerBlock(each, answers) for each in asked], notes)


def _of_people(study: Study, notes: list[str]) -> list[AskedBlock]:
    prepared = prepare(study, study.dispatcher(offline=True))
    epoch = _fullest_epoch(study, prepared.blocks, prepared.epoch, notes)
    prepared = replace(prepared, blocks=in_epoch(prepared.blocks, epoch))
    try:
        blocks = after_pilot(prepared).blocks
    except RunStopped:
        blocks = [pilot_of(block) for block in prepared.blocks]
    groups = prepared.roster.person_groups
    return [AskedBlock.of_people(each, study.models.judge, groups) for each in blocks]


def _of_wordings(study: Study) -> list[AskedBlock]:
    plan = plan_wordings(study, study.settings.stress)
    blocks = []
    for model in study.models.all_under_test(probe=False):
        blocks += blocks_of(study, model, plan.datasets)

    current = study.store.epochs.current
    noted = ComparisonEpochs(study.store, COMPARISON).noted(STAGE)
    epoch = current if noted is None else noted
    judge = study.models.judge
    if judge and judge.spec.can_drift and epoch != current:
        judge = replace(judge, epoch=epoch)
    return asked_wordings(plan, in_epoch(blocks, epoch), judge)


def _fullest_epoch(
    study: Study, blocks: Sequence[Block], usual: int, notes: list[str]
) -> int:
    """The usual epoch, unless a command that stopped has more answers in its own."""
    return usual


def _if_begun(study: Study, asked: list[AskedBlock]) -> list[AskedBlock]:
    answers = study.store.answers
    requests = all_requests([each.block for each in asked])
    return asked if any(request.key in answers for request in requests) else []


def _nothing_stored(study: Study) -> PromptDialError:
    command = "stress" if is_of_wordings(study) else "run"
    return study.error(
        f"it has no stored answers. Get them with `promptdial {command} {study.title}`."
    )

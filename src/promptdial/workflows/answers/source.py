"""A study's stored answers. No call is made, and no weights are loaded.

Blocks are laid out by the functions that `run` and `stress` use, and scored by the code
that scores them there.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from promptdial.core.answer_rows import AnswerRow
from promptdial.core.errors import PromptDialError, RunStopped, counted, joined
from promptdial.running.answer_blocks import AnswerBlock, AskedBlock
from promptdial.running.comparison_epochs import ComparisonEpochs
from promptdial.running.grid import Block, all_requests
from promptdial.running.side_by_side import in_epoch, judge_in
from promptdial.study.kinds import is_of_wordings
from promptdial.study.study import Study
from promptdial.workflows.audit.afresh import unfinished_fresh_epoch
from promptdial.workflows.audit.preparing import after_pilot, prepare
from promptdial.workflows.audit.sizing import last_fixed_sizes, pilot_of
from promptdial.workflows.stress.asked import asked_wordings, last_settings
from promptdial.workflows.stress.blocks import blocks_of
from promptdial.workflows.stress.fixes import as_last_asked
from promptdial.workflows.stress.run import STAGE
from promptdial.workflows.stress.sources import plan_wordings
from promptdial.workflows.stress.wordings import COMPARISON

_BlocksIn = Callable[[int], Sequence[Block]]
"""Gives a study's blocks as they are asked in an epoch."""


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

    @property
    def commands(self) -> str:
        """Those that would ask for any missing answers, for a sentence."""
        names = {"stress" if block.is_of_wordings else "run" for block in self.blocks}
        return joined([f"`promptdial {name}`" for name in sorted(names)], "or")


def stored_answers(study: Study) -> StoredAnswers:
    """The answers behind the study's latest verdicts, or as many as are stored.

    Raises `PromptDialError` if it has none.
    """
    answers = study.store.answers
    if answers.is_empty():
        raise _nothing_stored(study)

    notes: list[str] = []
    asked = []
    errors = []
    for kind, lay_out in (("people", _of_people), ("wordings", _of_wordings)):
        try:
            asked += lay_out(study, notes)
        except PromptDialError as error:  # the other kind may still have answers
            errors.append(error)
            notes.append(f"The answers of its {kind} are left out. {error}")
    if not asked:
        raise errors[0] if errors else _nothing_stored(study)
    return StoredAnswers([AnswerBlock(each, answers) for each in asked], notes)


def _of_people(study: Study, notes: list[str]) -> list[AskedBlock]:
    if not study.tasks or not study.roster.usable:
        return []
    # A fix's rewrites belong to an epoch too, so each epoch is laid out anew.
    prepared_in = cache(partial(prepare, study, study.dispatcher(offline=True)))
    epoch = _epoch_of_people(study, lambda epoch: prepared_in(epoch).blocks, notes)
    if epoch is None:
        return []

    prepared = replace(prepared_in(epoch), fixed_sizes=last_fixed_sizes(study.store))
    try:
        prepared = after_pilot(prepared)
    except RunStopped:
        notes.append(
            "The pilot of `items: auto` is unfinished, so these are its items."
        )
        prepared = replace(prepared, blocks=list(map(pilot_of, prepared.blocks)))
    if excluded := prepared.roster.excluded:
        prompts = counted(len(excluded), "held or rejected prompt")
        notes.append(f"Left out, as in the verdict: {prompts}.")
    return prepared.asked


def _epoch_of_people(
    study: Study, blocks_in: _BlocksIn, notes: list[str]
) -> int | None:
    """The epoch that `run` would go on with. None if there are no answers in any."""
    current = study.store.epochs.current
    fresh = unfinished_fresh_epoch(study)
    if fresh is not None:
        stored_afresh = sum(_are_stored(study, blocks_in(fresh)))
        if stored_afresh > sum(_are_stored(study, blocks_in(current))):
            notes.append("These are the answers of an unfinished `run --fresh`.")
            return fresh
        notes.append("A `run --fresh` is unfinished. None of its answers are here.")
    return _begun_epoch(study, blocks_in, current, notes)


def _of_wordings(study: Study, notes: list[str]) -> list[AskedBlock]:
    settings = last_settings(study)
    if not settings.source:
        return []
    plan = plan_wordings(study, settings)
    blocks = []
    for model in study.models.all_under_test(probe=False):
        blocks += blocks_of(study, model, plan.datasets)
    blocks = as_last_asked(study, plan.datasets).laid_out(blocks)

    noted = ComparisonEpochs(study.store, COMPARISON).noted(STAGE)
    epoch = _begun_epoch(study, partial(in_epoch, blocks), noted.epoch, notes)
    if epoch is None:
        return []
    is_shared = noted.is_shared and epoch == noted.epoch
    judge = judge_in(study.models.judge, epoch, is_shared)
    return asked_wordings(plan, in_epoch(blocks, epoch), judge)


def _begun_epoch(
    study: Study, blocks_in: _BlocksIn, usual: int, notes: list[str]
) -> int | None:
    """The usual epoch or, if that has no answers, the newest: a stopped `check`'s."""

    def has_answers_of_its_own(epoch: int) -> bool:
        drifting = [each for each in blocks_in(epoch) if each.model.spec.can_drift]
        return any(_are_stored(study, drifting))

    newest = study.store.epochs.unused - 1
    if has_answers_of_its_own(usual):
        return usual
    if newest != usual and has_answers_of_its_own(newest):
        notes.append("No verdict rests on these answers: another command left them.")
        return newest
    return usual if any(_are_stored(study, blocks_in(usual))) else None


def _are_stored(study: Study, blocks: Sequence[Block]) -> Iterator[bool]:
    return (request.key in study.store.answers for request in all_requests(blocks))


def _nothing_stored(study: Study) -> PromptDialError:
    command = "stress" if is_of_wordings(study) else "run"
    problem = "no answers are stored for its present models and prompts"
    if study.store.answers.is_empty():
        problem = "it has no stored answers"
    return study.error(
        f"{problem}. Get them with `promptdial {command} {study.file or 'STUDY'}`."
    )

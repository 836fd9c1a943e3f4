"""Asking the sides of a comparison at the same time, as `fix` and `stress` must."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress

from promptdial.core.calls import Request, Status
from promptdial.core.errors import RunStopped, counted
from promptdial.core.reuse import Reuse
from promptdial.running.ages import ages_of
from promptdial.running.comparison_epochs import ComparisonEpochs, StoredMatches
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.conversations import follow_ups_at_most
from promptdial.running.cost_notice import show_cost
from promptdial.running.dispatch import Dispatcher, Job
from promptdial.running.grid import Block, all_requests
from promptdial.running.interleaving import Matcher, matched_jobs, shuffled_jobs
from promptdial.running.scoring import BlockScores, check_metrics, score_blocks
from promptdial.running.sending import send_blocks
from promptdial.running.spending import Spend
from promptdial.scoring.metrics import needs_judge

_AFRESH = "Asking afresh: stored answers would not be a fair match for new ones."


class SideBySide:
    """Sends and scores blocks so that a change in a model cannot pass for an effect.

    Models that cannot drift are asked as they always are.
    """

    def __init__(
        self,
        dispatcher: Dispatcher,
        judge: ConfiguredModel | None,
        epochs: ComparisonEpochs,
        matcher: Matcher,
        shows_cost: bool = False,
    ) -> None:
        self._shows_cost = shows_cost
        self._dispatcher = dispatcher
        self._answers = dispatcher.store.answers
        self._judge = judge
        self._epochs = epochs
        self._matcher = matcher
        self._is_agreed = False
        self._has_said_afresh = False
        self._sent: list[Block] = []

    def measure(
        self,
        stage: str,
        blocks: Sequence[Block],
        to_follow: Spend | None = None,
    ) -> list[BlockScores]:
        """The scores of the blocks, in their order.

        `to_follow` is the most that later stages will be billed, so that one question
        to the user covers them too.
        """
        check_metrics(blocks)
        epoch = self._epoch_for(stage, blocks)
        blocks = in_epoch(blocks, epoch)
        drifting = [block for block in blocks if block.model.spec.can_drift]
        self._leave_failed_sides(drifting)
        if self._shows_cost:
            show_cost(blocks, self._dispatcher)
        jobs = matched_jobs(drifting, self._matcher)
        if not self._is_agreed:
            billed = [block for block in drifting if block.model.spec.billed]
            follow_ups = partial(follow_ups_at_most, billed, self._answers)
            next_stage = to_follow or Spend()
            self._is_agreed = self._dispatcher.agree_to(jobs, follow_ups, next_stage)

        self._epochs.begin(stage, epoch, self._survey(blocks))
        if self._compares_entries(drifting):
            self._dispatcher.send_in_turns(jobs)
        else:
            self._dispatcher.send(jobs)
        judge = self._judge_in(epoch)
        send_blocks(blocks, self._dispatcher, judge, send=self._send_the_rest)
        self._epochs.finish(stage)

        self._sent += blocks
        return score_blocks(blocks, self._answers, judge, self._dispatcher.progress)

    def as_next_asked(
        self, stage: str, blocks: Sequence[Block]
    ) -> tuple[list[Block], ConfiguredModel | None]:
        """The blocks and the judge as `measure` would ask them. It changes nothing."""
        epoch = self._epochs.last(stage)
        if epoch is None or not self._can_keep(stage, blocks, epoch):
            epoch = self._dispatcher.store.epochs.unused
        return in_epoch(blocks, epoch), self._judge_in(epoch)

    def agree_ahead(self, billed: Spend) -> None:
        """Puts the whole cost to the user, where other calls come before `measure`."""
        if billed.calls and not self._is_agreed:
            self._dispatcher.agree_to_at_most(billed)
            self._is_agreed = True
        self._epochs.begin_own_calls()

    def holds(self, stage: str, blocks: Sequence[Block]) -> bool:
        """Whether every first request was answered when the stage was last asked."""
        epoch = self._epochs.last(stage)
        if epoch is None:
            return False
        requests = all_requests(in_epoch(blocks, epoch))
        return next(self._dispatcher.missing(requests), None) is None

    def keeps_format_1(self, stage: str, blocks: Sequence[Block]) -> bool:
        """Whether the stage would go on with answers that format 1 stored.

        Only those count that another side would cause to be asked again.
        """
        epoch = self._epochs.last(stage)
        if epoch is None:
            return False
        survey = self._survey(in_epoch(blocks, epoch))
        return survey.has_undated_answers and self._epochs.can_keep(stage, survey)

    def stored(self, stage: str, blocks: Sequence[Block]) -> list[BlockScores] | None:
        """The scores from when the stage was last asked. None if any is missing."""
        epoch = self._epochs.last(stage)
        if epoch is None or not self.holds(stage, blocks):
            return None
        blocks = in_epoch(blocks, epoch)
        judge = self._judge_in(epoch)
        try:
            scored = score_blocks(
                blocks, self._answers, judge, self._dispatcher.progress
            )
        except RunStopped:  # a follow-up or a mark is missing
            return None
        self._sent += blocks
        return scored

    def reuse(self, pooled_as: str = "") -> list[Reuse]:
        """How many of the answers that it has scored were not asked this time.

        It counts by model or, given a name for them, all together.
        """
        blocks = []
        for block in self._sent:
            model = replace(block.model, name=pooled_as or block.model.name)
            blocks.append(replace(block, model=model))
        return ages_of(blocks, self._answers).reuse

    def _leave_failed_sides(self, blocks: Sequence[Block]) -> None:
        """A side that was asked again alone would be newer than its rivals."""
        failed: list[Request] = []
        for match in self._matcher(blocks):
            sides = [side.request for side in match]
            statuses = [self._answers.status(side.key) for side in sides]
            if set(statuses) - {None, Status.FAILED}:
                failed += compress(sides, (each is Status.FAILED for each in statuses))
        if failed:
            self._dispatcher.give_up(failed)
            self._dispatcher.progress.note(
                f"Not asking {counted(len(failed), 'failed request')} again, as the "
                "answers to compare with are older. Use --fresh to ask every side."
            )

    def _epoch_for(self, stage: str, blocks: Sequence[Block]) -> int:
        epoch = self._epochs.last(stage)
        if epoch is not None:
            if self._can_keep(stage, blocks, epoch):
                return epoch
            if not self._has_said_afresh:  # once serves for all the stages
                self._dispatcher.progress.note(_AFRESH)
                self._has_said_afresh = True
        return self._dispatcher.store.epochs.new()

    def _can_keep(self, stage: str, blocks: Sequence[Block], epoch: int) -> bool:
        survey = self._survey(in_epoch(blocks, epoch))
        return self._epochs.can_keep(stage, survey)

    def _survey(self, blocks: Sequence[Block]) -> StoredMatches:
        perishable = [block for block in blocks if self._can_go_stale(block)]
        return StoredMatches.of(self._matcher(perishable), self._answers)

    def _can_go_stale(self, block: Block) -> bool:
        judge_drifts = self._judge is not None and self._judge.spec.can_drift
        return block.model.spec.can_drift or (judge_drifts and needs_judge(block.task))

    def _judge_in(self, epoch: int) -> ConfiguredModel | None:
        is_shared = epoch == self._dispatcher.store.epochs.current
        return judge_in(self._judge, epoch, is_shared)

    def _compares_entries(self, blocks: Sequence[Block]) -> bool:
        """Whether a match has sides in several jobs, as when a remedy swaps models."""
        first_match = next(self._matcher(blocks), [])
        return len({id(side.model.spec) for side in first_match}) > 1

    def _send_the_rest(
        self, jobs: Sequence[Job], later: Callable[[], Spend] = Spend
    ) -> None:
        steady = [job for job in jobs if not job.model.spec.can_drift]
        self._dispatcher.send(steady, later)

        # Shuffling holds a job in memory, so those that are done are left out.
        unsent = []
        for job in jobs:
            requests = self._dispatcher.to_ask(job.make_requests())
            if job.model.spec.can_drift and next(requests, None):
                unsent.append(job)
        self._dispatcher.send_in_turns(shuffled_jobs(unsent), later)


def judge_in(
    judge: ConfiguredModel | None, epoch: int, is_shared: bool
) -> ConfiguredModel | None:
    """A judge can drift too, so an epoch of the comparison's own has its marks."""
    if judge is None or is_shared or not judge.spec.can_drift:
        return judge
    return replace(judge, epoch=epoch)


def in_epoch(blocks: Sequence[Block], epoch: int) -> list[Block]:
    """The blocks, with each model that can drift moved to the epoch."""
    moved = []
    for block in blocks:
        if block.model.spec.can_drift:
            block = replace(block, model=replace(block.model, epoch=epoch))
        moved.append(block)
    return moved

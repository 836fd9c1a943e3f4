"""Choosing the epoch of a comparison, so that no side's answers are the older ones."""

import hashlib
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pydantic import BaseModel

from promptdial.running.interleaving import Match
from promptdial.store import Store
from promptdial.store.answers import Answers

# How long unfinished work may wait. A batch can take a day.
_SECONDS_TO_RESUME = 48 * 3600
# Stops and failed requests may have split this share of the matches.
_SPLIT_BY_STOPS = 0.1


class _Stage(BaseModel):
    """Some matches that were asked together."""

    epoch: int
    checksum: str = ""  # of their requests
    unfinished_since: float | None = None
    is_shared: bool = False  # the epoch was then the study's current one


class NotedEpoch(NamedTuple):
    """The epoch in which a stage was asked, and whether `run` was then reading it."""

    epoch: int
    is_shared: bool


class _Notes(BaseModel):
    """What the store keeps about a comparison."""

    stages: dict[str, _Stage] = {}
    fresh_since: float | None = None  # when a `--fresh` was left unfinished


class StoredMatches(NamedTuple):
    """What the store holds of some matches."""

    checksum: str
    is_complete: bool
    has_dated_answers: bool  # format 1 kept no dates
    has_undated_answers: bool
    # The shares of the matches that have only some of their sides stored, and whose
    # sides were asked by different commands.
    partly_stored: float
    asked_apart: float

    @classmethod
    def of(cls, matches: Iterable[Match], answers: Answers) -> "StoredMatches":
        checksum = hashlib.sha256()
        total = 0
        untouched = 0
        partly_stored = 0
        of_several_commands = 0
        has_dated_answers = False
        has_undated_answers = False
        for match in matches:
            keys = [side.request.key for side in match]
            checksum.update(b"".join(keys))
            stored = list(filter(None, map(answers.asked, keys)))
            total += 1
            untouched += not stored
            partly_stored += 0 < len(stored) < len(keys)
            of_several_commands += len({asked.command for asked in stored}) > 1
            has_dated_answers |= any(asked.at is not None for asked in stored)
            has_undated_answers |= any(asked.at is None for asked in stored)
        return cls(
            checksum=checksum.hexdigest(),
            is_complete=not (untouched or partly_stored),
            has_dated_answers=has_dated_answers,
            has_undated_answers=has_undated_answers,
            partly_stored=partly_stored / max(total, 1),
            asked_apart=of_several_commands / max(total, 1),
        )


class ComparisonEpochs:
    """The epochs of one `fix` or `stress`, whose work comes in named stages.

    A stage keeps its epoch, and so its answers, for as long as that sets no old answer
    against a new one. One that has no epoch of its own starts in the study's current
    one, where a store of format 1 has its answers.
    """

    def __init__(self, store: Store, name: str) -> None:
        self._epochs = store.epochs
        self._name = name
        self._notes = _Notes.model_validate(self._epochs.of_comparison(name))

    @contextmanager
    def in_use(self, fresh: bool) -> Iterator[None]:
        """Spans the command. With `fresh` every stage gets a new epoch, but once."""
        since = self._notes.fresh_since
        if since is not None and _is_recent(since):
            self._notes.fresh_since = time.time()
        elif fresh or since is not None:
            self._notes = _Notes(fresh_since=time.time())
        yield
        self._notes.fresh_since = None
        self._save()

    @property
    def is_fresh(self) -> bool:
        """Whether a `--fresh` is under way, be it this command's or a stopped one's."""
        return self._notes.fresh_since is not None

    def last(self, stage: str) -> int | None:
        """The epoch that the stage might keep."""
        known = self._known(stage)
        return known.epoch if known else None

    def for_own_calls(self, stage: str) -> int:
        """The epoch of calls that come before the matches, such as rewrites.

        It is not saved yet, so a `--fresh` that the user declines leaves no trace.
        """
        epoch = self.last(stage)
        if epoch is None:
            epoch = self._epochs.new()
        is_shared = epoch == self._epochs.current
        self._notes.stages[stage] = _Stage(epoch=epoch, is_shared=is_shared)
        return epoch

    def begin_own_calls(self) -> None:
        """From here on, a command that stops is resumed with the calls that it made."""
        self._save()

    def noted(self, stage: str) -> NotedEpoch:
        """The epoch in which the stage was last asked, however long ago that was."""
        known = self._notes.stages.get(stage)
        if known is None:
            return NotedEpoch(self._epochs.current, is_shared=True)
        return NotedEpoch(known.epoch, known.is_shared)

    def can_keep(self, stage: str, survey: StoredMatches) -> bool:
        """`survey` is of the stage's matches in its `last` epoch."""
        known = self._known(stage)
        checksum = known.checksum if known else ""
        if checksum == survey.checksum:
            return True  # a stop splits a few matches, and that favours no side
        if checksum:
            return not survey.partly_stored and survey.asked_apart <= _SPLIT_BY_STOPS
        if survey.has_dated_answers:
            return False  # another command asked them, and not side by side
        # Format 1 kept no checksum, so there a stop is known by splitting few matches.
        return survey.partly_stored <= _SPLIT_BY_STOPS

    def begin(self, stage: str, epoch: int, survey: StoredMatches) -> None:
        since = None if survey.is_complete else time.time()
        self._notes.stages[stage] = _Stage(
            epoch=epoch,
            checksum=survey.checksum,
            unfinished_since=since,
            is_shared=epoch == self._epochs.current,
        )
        self._save()

    def finish(self, stage: str) -> None:
        self._notes.stages[stage].unfinished_since = None
        self._save()

    def _known(self, stage: str) -> _Stage | None:
        current = self._epochs.current
        latest = self._epochs.last_asked_afresh
        known = self._notes.stages.get(stage)
        if known is None or known.epoch < latest:  # the model has been asked since
            may_share = self._notes.fresh_since is None and current == latest
            return _Stage(epoch=current) if may_share else None
        if known.unfinished_since is None or _is_recent(known.unfinished_since):
            return known
        return None

    def _save(self) -> None:
        self._epochs.note_comparison(self._name, self._notes.model_dump())


class CheckedEpochs(ComparisonEpochs):
    """The epochs of a comparison that `check` makes, all in one that it has chosen.

    They become the comparison's own only once it has finished. So a check that stops
    takes no answers from a later `stress`, and leaves it none to go on with.
    """

    def __init__(self, store: Store, name: str, epoch: int) -> None:
        super().__init__(store, name)
        self._notes = _Notes()
        self._epoch = epoch

    @contextmanager
    def in_use(self, fresh: bool) -> Iterator[None]:
        yield
        super()._save()
        self._epochs.note_checked_wordings(self._epoch)

    def last(self, stage: str) -> int | None:
        return self._epoch

    def can_keep(self, stage: str, survey: StoredMatches) -> bool:
        return True  # its answers are minutes old at most

    def _save(self) -> None:
        """Nothing is noted midway."""


def _is_recent(moment: float) -> bool:
    return time.time() - moment <= _SECONDS_TO_RESUME

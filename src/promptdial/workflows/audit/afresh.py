"""Which answers `run` uses: those that it has, or those of a `--fresh`."""

from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import all_requests
from promptdial.study.study import Study
from promptdial.workflows.audit.preparing import PreparedRun, prepare

_COMMAND = "run"
# Long enough for a daily budget, or for batches that take a day each.
_SECONDS_TO_RESUME = 7 * 24 * 3600


def prepare_run(
    study: Study,
    dispatcher: Dispatcher,
    *,
    fresh: bool = False,
) -> PreparedRun:
    """Prepares `run`. With `fresh`, models that can drift will be asked again.

    The new answers take the place of the old ones only once they are all there, so no
    result mixes the two.
    """
    epochs = study.store.epochs
    unfinished = unfinished_fresh_epoch(study)

    if fresh:
        epoch = epochs.new() if unfinished is None else unfinished
        prepared = prepare(study, dispatcher, epoch)
        epochs.leave_unfinished(_COMMAND, epoch)
        return prepared

    prepared = prepare(study, dispatcher)
    if unfinished is None:
        return prepared
    resumed = prepare(study, dispatcher, unfinished)
    if _calls_left(resumed) < _calls_left(prepared):
        study.progress.note("Going on with the unfinished `run --fresh`.")
        return resumed
    study.progress.note(
        "A `run --fresh` is unfinished, and none of its answers are used here. "
        "Add --fresh to finish it."
    )
    return prepared


def unfinished_fresh_epoch(study: Study) -> int | None:
    """The epoch of a `run --fresh` that stopped, if it can still be resumed."""
    unfinished = study.store.epochs.unfinished(_COMMAND)
    if unfinished is None or unfinished.seconds_ago > _SECONDS_TO_RESUME:
        return None
    return unfinished.epoch


def _calls_left(prepared: PreparedRun) -> int:
    unanswered = prepared.dispatcher.missing(all_requests(prepared.blocks))
    return sum(1 for _ in unanswered)

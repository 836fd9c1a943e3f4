"""Calls, tokens, money and time, before anything is spent."""

from collections.abc import Sequence
from dataclasses import dataclass

from promptdial.models.base import Workload
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, all_requests, by_model, total_size
from promptdial.running.judging import JUDGE_TOKENS
from promptdial.running.spending import Spend
from promptdial.scoring.metrics import needs_judge

_SHARE_OF_CAP_USED = 0.2  # by a typical reply
_JUDGE_PROMPT_TOKENS = 250  # besides the answer that it is asked about


@dataclass(frozen=True)
class Forecast:
    """What one model's part of a study will take."""

    model: str
    total_calls: int
    due: Spend  # what is not in the store yet, with every reply at its cap
    priced: bool
    seconds: float
    timed: bool  # whether `seconds` comes from an earlier run of this model, and is no mere guess


def forecasts(
    blocks: Sequence[Block],
    judge: ConfiguredModel | None,
    wording_questions: int,
    dispatcher: Dispatcher,
) -> list[Forecast]:
    """One for each model, and one for the judge, which is also asked `wording_questions` about the prompts."""
    under_test = []
    for model, model_blocks in by_model(blocks):
        due = dispatcher.estimate(model, all_requests(model_blocks))
        under_test.append(_forecast(model, total_size(model_blocks), due, dispatcher))
    if judge is None:
        return under_test

    judged_blocks = [block for block in blocks if needs_judge(block.task)]
    share_due = max(forecast.due.calls / forecast.total_calls for forecast in under_test)
    due = _due_to_judge(judge, judged_blocks, round(wording_questions * share_due), dispatcher)
    total_calls = wording_questions + total_size(judged_blocks)
    return [*under_test, _forecast(judge, total_calls, due, dispatcher)]


def _due_to_judge(
    judge: ConfiguredModel,
    blocks: Sequence[Block],
    wording_questions: int,
    dispatcher: Dispatcher,
) -> Spend:
    """The judge's requests hold answers, so they can be counted only from the answers that are still due."""
    answers = Spend()
    for block in blocks:
        answers.add(dispatcher.estimate(block.model, all_requests([block])))
    calls = wording_questions + answers.calls
    tokens_in = answers.tokens_out + calls * _JUDGE_PROMPT_TOKENS
    tokens_out = calls * judge.generation(JUDGE_TOKENS).max_tokens
    return Spend(calls, tokens_in, tokens_out, judge.cost(tokens_in, tokens_out))


def _forecast(model: ConfiguredModel, total_calls: int, due: Spend, dispatcher: Dispatcher) -> Forecast:
    seconds_per_call = dispatcher.store.database.fact(f"pace {model.fingerprint}")
    if seconds_per_call:
        seconds = seconds_per_call * due.calls
    else:
        work = Workload(due.calls, tokens_read=due.tokens_in, tokens_written=due.tokens_out * _SHARE_OF_CAP_USED)
        seconds = model.model.rough_seconds(work)
    return Forecast(
        model=model.name,
        total_calls=total_calls,
        due=due,
        priced=model.spec.price is not None,
        seconds=seconds,
        timed=bool(seconds_per_call),
    )

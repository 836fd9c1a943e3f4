"""Calls, tokens, money and time, before anything is spent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from promptdial.models.base import Workload
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.consulting import (
    Round,
    reader_of,
    reader_requests,
    reader_tokens,
)
from promptdial.running.conversations import (
    follow_ups,
    follow_ups_at_most,
    known_requests,
    marker_of,
)
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, all_requests, by_model, total_size
from promptdial.running.judging import JUDGE_TOKENS
from promptdial.running.spending import Spend
from promptdial.scoring.metrics import needs_judge

# How much of its cap on tokens a typical reply uses.
_SHARE_OF_CAP_USED = 0.2
# The length of a question to the judge or the reader, besides the answer that it is
# about.
_QUESTION_TOKENS = 250
# The share of the replies yet to come that are taken to need the reader.
SHARE_FOR_THE_READER = 0.2


@dataclass(frozen=True)
class Forecast:
    """What one model's part of a study will take."""

    model: str
    total_calls: int
    due: Spend  # what is not in the store yet, with every reply at its cap
    priced: bool
    seconds: float
    timed: bool  # whether `seconds` comes from an earlier run, and is no mere guess
    notes: Sequence[str] = ()  # such as that it must be downloaded first


def forecasts(
    blocks: Sequence[Block],
    judge: ConfiguredModel | None,
    wording_questions: int,
    dispatcher: Dispatcher,
) -> list[Forecast]:
    """A forecast for each model under test, and then for the reader and the judge.

    `wording_questions` is how many questions the judge is asked about the prompts.
    """
    under_test = []
    for model, model_blocks in by_model(blocks):
        answers = dispatcher.store.answers
        due = dispatcher.estimate(model, all_requests(model_blocks))
        may_follow = follow_ups_at_most(model_blocks, answers)
        due.add(may_follow)
        followed = sum(
            each.key in answers for each in follow_ups(model_blocks, answers)
        )
        total_calls = total_size(model_blocks) + followed + may_follow.calls
        forecast = forecast_of(model, total_calls, due, dispatcher)
        under_test.append(forecast)
    helpers = []
    reader = reader_of(blocks)
    if reader:
        helpers.append(_readers_forecast(reader, blocks, dispatcher))
    if judge is None:
        return under_test + helpers

    # The questions on wording are taken to be as far from done as the model that is
    # furthest behind.
    share_due = max(_share_due(forecast) for forecast in under_test)
    questions_due = round(wording_questions * share_due)
    judged_blocks = [block for block in blocks if needs_judge(block.task)]
    due = _due_to_judge(judge, judged_blocks, questions_due, dispatcher)
    total_calls = wording_questions + total_size(judged_blocks)
    helpers.append(forecast_of(judge, total_calls, due, dispatcher))
    return under_test + helpers


def _readers_forecast(
    reader: ConfiguredModel,
    blocks: Sequence[Block],
    dispatcher: Dispatcher,
) -> Forecast:
    """Its calls are counted where a block's replies are all stored, or else assumed."""
    answers = dispatcher.store.answers
    total_calls = 0
    due = Spend()
    for block in blocks:
        if block.settings.continuations:
            continue
        if next(dispatcher.missing(known_requests([block], answers)), None):
            calls = math.ceil(SHARE_FOR_THE_READER * block.size)
            quoted_tokens = calls * block.settings.max_tokens
            cap = reader_tokens(block, marker_of(block))
            due.add(_at_most(reader, calls, quoted_tokens, cap))
        else:
            requests = list(reader_requests([block], answers, Round.FIRST_TRY))
            calls = len(requests)
            due.add(dispatcher.estimate(reader, requests))
        total_calls += calls
    return forecast_of(reader, total_calls, due, dispatcher)


def _share_due(forecast: Forecast) -> float:
    return forecast.due.calls / forecast.total_calls


def _due_to_judge(
    judge: ConfiguredModel,
    blocks: Sequence[Block],
    wording_questions: int,
    dispatcher: Dispatcher,
) -> Spend:
    """The most that the judge's remaining work will cost.

    Its requests quote answers that are yet to come, so they cannot be looked up in the
    store. It is taken to owe one call for each answer that is still due.
    """
    answers = Spend()
    for block in blocks:
        requests = known_requests([block], dispatcher.store.answers)
        answers.add(dispatcher.estimate(block.model, requests))
    calls = wording_questions + answers.calls
    return _at_most(judge, calls, answers.tokens_out, JUDGE_TOKENS)


def _at_most(
    helper: ConfiguredModel,
    calls: int,
    quoted_tokens: int,
    max_tokens: int,
) -> Spend:
    """The cost of questions that quote so many tokens of answers in all."""
    tokens_in = quoted_tokens + calls * _QUESTION_TOKENS
    tokens_out = calls * helper.generation(max_tokens).max_tokens
    return Spend(
        calls=calls,
        tokens_in=tokens_in,
        tokens_out=tokens_out,
        money=helper.cost(tokens_in, tokens_out),
    )


def forecast_of(
    model: ConfiguredModel,
    total_calls: int,
    due: Spend,
    dispatcher: Dispatcher,
) -> Forecast:
    seconds_per_call = dispatcher.store.database.fact(f"pace {model.stored_name}")
    if seconds_per_call:
        seconds = seconds_per_call * due.calls
    else:
        work = Workload(
            calls=due.calls,
            tokens_read=due.tokens_in,
            tokens_written=due.tokens_out * _SHARE_OF_CAP_USED,
        )
        seconds = model.model.rough_seconds(work)
    return Forecast(
        model=model.name,
        total_calls=total_calls,
        due=due,
        priced=model.spec.price is not None,
        seconds=seconds,
        timed=bool(seconds_per_call),
        notes=model.model.notes_on_getting_ready() if due.calls else (),
    )

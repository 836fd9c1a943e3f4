"""Calls, tokens, money and time, before anything is spent."""

from collections.abc import Sequence
from dataclasses import dataclass

from promptdial.models.base import Workload
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, all_requests, by_caller
from promptdial.running.judging import JUDGE_TOKENS
from promptdial.running.spending import Spend

# Rough rates, used until a run of the same model has been timed.
_SHARE_OF_CAP_USED = 0.2
_JUDGE_PROMPT_TOKENS = 250


@dataclass(frozen=True)
class Forecast:
    model: str
    total_calls: int
    due: Spend  # what is not in the store yet, with every reply at its cap
    priced: bool
    seconds: float
    timed: bool


def _forecast(caller: ConfiguredModel, total: int, due: Spend, dispatcher: Dispatcher) -> Forecast:
    pace = dispatcher.store.database.fact(f"pace {caller.fingerprint}")
    written = due.tokens_out * _SHARE_OF_CAP_USED
    if pace:
        seconds = pace * due.calls
    else:
        seconds = caller.model.rough_seconds(Workload(due.calls, due.tokens_in, written))
    return Forecast(caller.name, total, due, caller.spec.price is not None, seconds, bool(pace))


def forecasts(
    blocks: Sequence[Block], judge: ConfiguredModel | None, about_wording: int, dispatcher: Dispatcher
) -> list[Forecast]:
    """`about_wording` is the number of questions that the judge is asked about the prompts themselves."""
    found = [
        _forecast(caller, sum(block.size for block in own), dispatcher.estimate(caller, all_requests(own)), dispatcher)
        for caller, own in by_caller(blocks)
    ]
    if judge:
        # The judge's requests hold answers, so they can be counted only from the answers that are still due.
        share_due = max(one.due.calls / one.total_calls for one in found)
        judged = [block for block in blocks if block.task.metric == "judge"]
        answers = Spend(round(about_wording * share_due))
        for block in judged:
            answers.add(dispatcher.estimate(block.caller, all_requests([block])))
        tokens = (
            answers.tokens_out + answers.calls * _JUDGE_PROMPT_TOKENS,
            answers.calls * (judge.spec.max_tokens or JUDGE_TOKENS),
        )
        due = Spend(answers.calls, *tokens, judge.cost(*tokens))
        found.append(_forecast(judge, about_wording + sum(block.size for block in judged), due, dispatcher))
    return found

"""What an arm costs to try, and what it would cost in use."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from promptdial.remedies.base import Arm
from promptdial.remedies.registry import Candidate
from promptdial.running.conversations import follow_ups_at_most
from promptdial.running.grid import all_requests, total_size
from promptdial.running.scoring import BlockScores
from promptdial.running.spending import Spend
from promptdial.store.answers import Answers

_REQUESTS_COSTED = 1000
_EPOCH_WITH_NO_ANSWERS = -1


class SetUp(NamedTuple):
    """What one prompt takes once, before it serves any request."""

    calls: float
    tokens: float
    money: float | None


class Cost(NamedTuple):
    """What a thousand requests take."""

    tokens: float
    money: float | None  # None if the model has no price
    set_up: SetUp


class Outlay(NamedTuple):
    """The most that trying something takes."""

    calls: int  # billed or not, but for follow-ups
    billed: Spend
    # The part of `calls` that remedies have still to make before an arm is asked.
    own_calls: int
    setting_up: int  # the part that is made once for a prompt

    @classmethod
    def of(cls, baseline: Arm, candidate: Candidate, answers: Answers) -> "Outlay":
        """What the candidate's arm takes, if none of its answers is stored."""
        arm = baseline
        billed = Spend()
        own_calls = 0
        for forecast in candidate.forecast(baseline):
            arm = forecast.arm
            own_calls += forecast.own_calls.calls
            if forecast.is_billed:
                billed.add(forecast.own_calls)

        setting_up = _sum(arm.setting_up)
        if candidate.only_reads:  # the rest of its requests are the baseline's
            calls = setting_up.calls
            billed.add(setting_up if arm.model.spec.billed else Spend())
        else:
            calls = total_size(arm.blocks)
            billed.add(_most_billed(arm, answers))
        return cls(calls + own_calls, billed, own_calls, setting_up.calls)

    @classmethod
    def total(cls, parts: Sequence["Outlay"]) -> "Outlay":
        return cls(
            calls=sum(part.calls for part in parts),
            billed=_sum(part.billed for part in parts),
            own_calls=sum(part.own_calls for part in parts),
            setting_up=sum(part.setting_up for part in parts),
        )

    @classmethod
    def dearest(cls, rivals: Sequence["Outlay"]) -> "Outlay":
        """Enough for whichever one of them is tried."""
        billed = Spend(
            calls=max(rival.billed.calls for rival in rivals),
            money=max(rival.billed.money for rival in rivals),
        )
        largest = max(rivals, key=lambda rival: rival.calls)
        return largest._replace(billed=billed)


def _sum(spends: Iterable[Spend]) -> Spend:
    total = Spend()
    for spend in spends:
        total.add(spend)
    return total


def _most_billed(arm: Arm, answers: Answers) -> Spend:
    total = Spend()
    if arm.model.spec.billed:
        for request in all_requests(arm.blocks):
            total.add(Spend.at_most(arm.model, request))
        unasked = arm.with_model(replace(arm.model, epoch=_EPOCH_WITH_NO_ANSWERS))
        total.add(follow_ups_at_most(unasked.blocks, answers))
    return total


def cost_in_use(arm: Arm, scored: Sequence[BlockScores]) -> Cost:
    """The cost of answering, and of the calls that a remedy makes beforehand.

    A rewrite counts once for each request, and calibration once for each prompt, as
    they would in real use.
    """
    answering = _sum(scores.spend for scores in scored)
    tokens = 0.0
    money = 0.0
    for spend in (answering, *arm.preparation):
        if spend.calls:
            tokens += _REQUESTS_COSTED * spend.tokens / spend.calls
            money += _REQUESTS_COSTED * spend.money / spend.calls
    set_up = _set_up(arm, scored)
    return Cost(tokens, money if arm.model.spec.price else None, set_up)


def _set_up(arm: Arm, scored: Sequence[BlockScores]) -> SetUp:
    """It goes by the model's own counts, as `arm.setting_up` is only a forecast."""
    calibrations = [each for scores in scored for each in scores.calibrated.values()]
    total = _sum(calibration.spend for calibration in calibrations)
    distinct = {prompt for block in arm.blocks for prompt in block.prompts}
    prompts = max(len(distinct), 1)
    money = total.money / prompts if arm.model.spec.price else None
    return SetUp(total.calls / prompts, total.tokens / prompts, money)

"""How `plan` shows costs and requests."""

from collections.abc import Sequence

from promptdial.core.calls import Request
from promptdial.report.text_tables import TextTable
from promptdial.running.consulting import reader_of
from promptdial.running.forecast import SHARE_FOR_THE_READER, Forecast
from promptdial.running.grid import Block

_MINUTE = 60
_HOUR = 3600

_COST_COLUMNS = [
    "model",
    "calls",
    "still to make",
    "tokens in",
    "tokens out, at most",
    "money, at most",
    "time",
]
_COST_NOTE = (
    "Tokens in are estimated at four bytes each; "
    "tokens out assume that every reply runs to its cap."
)
_READER_NOTE = (
    "The reader's calls are counted where a dataset's replies are all stored. "
    f"Elsewhere {SHARE_FOR_THE_READER:.0%} of them are assumed to need it, once each. "
    "It will be more if many people write in another language."
)
_FOLLOW_UP_NOTE = (
    "With `follow_up` the costs are upper limits: "
    "they assume that every reply yet to come asks a question back."
)


def notes_on_estimates(blocks: Sequence[Block]) -> list[str]:
    """What is assumed of the calls that depend on replies yet to come."""
    notes = []
    if reader_of(blocks):
        notes.append(_READER_NOTE)
    if any(block.task.follow_up for block in blocks):
        notes.append(_FOLLOW_UP_NOTE)
    return notes


def notes_on_models(model_forecasts: list[Forecast]) -> list[str]:
    """Each note once, though one model may have several roles."""
    notes = [note for forecast in model_forecasts for note in forecast.notes]
    return list(dict.fromkeys(notes))


def cost_table(model_forecasts: list[Forecast], scale: float = 1) -> TextTable:
    rows = [_cost_row(forecast, scale) for forecast in model_forecasts]
    return TextTable("Costs", _COST_COLUMNS, rows, _COST_NOTE)


def _cost_row(forecast: Forecast, scale: float) -> list[str]:
    due = forecast.due
    money = "no price"
    if forecast.priced:
        money = money_text(due.money * scale)
    duration = _duration(forecast.seconds * scale)
    basis = "timed" if forecast.timed else "rough"
    return [
        forecast.model,
        count_text(forecast.total_calls * scale),
        count_text(due.calls * scale),
        count_text(due.tokens_in * scale),
        count_text(due.tokens_out * scale),
        money,
        f"{duration} ({basis})",
    ]


def count_text(count: float) -> str:
    return f"{count:,.0f}"


def money_text(amount: float) -> str:
    if amount >= 1:
        return f"{amount:,.2f}"
    return f"{amount:.4f}"


def _duration(seconds: float) -> str:
    if seconds < 2 * _MINUTE:
        return f"{seconds:.0f} s"
    if seconds < 2 * _HOUR:
        return f"{seconds / _MINUTE:.0f} min"
    return f"{seconds / _HOUR:.1f} h"


def request_text(request: Request) -> str:
    lines = []
    for message in request.messages:
        lines.append(f"[{message['role']}] {message['content']}")
    return "\n".join(lines)

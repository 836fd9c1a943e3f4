"""What the calls of models' fixes add to `plan` and `status`."""

from collections.abc import Sequence
from dataclasses import replace

from promptdial.running.dispatch import Dispatcher
from promptdial.running.forecast import Forecast, forecast_of
from promptdial.running.grid import Block
from promptdial.workflows.audit.fixed_blocks import Fixing


def fix_forecasts(
    fixing: Fixing, blocks: Sequence[Block], offline: Dispatcher
) -> list[Forecast]:
    """A forecast for each fix that makes calls before its model is asked.

    Calibration is among the model's own calls.
    """
    forecasts = []
    for model, wanted in fixing.own_calls(blocks).items():
        for writer, calls, due in wanted:
            in_role = replace(writer, name=f"{writer.name}, rewriting for {model}")
            forecasts.append(forecast_of(in_role, calls, due, offline))
    return forecasts

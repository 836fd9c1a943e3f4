"""`plan`: what a study will cost, and what it could detect."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from promptdial.core.records import Prompt
from promptdial.report.text_tables import TextTable
from promptdial.running.forecast import Forecast, forecasts
from promptdial.running.grid import Block
from promptdial.running.scoring import check_metrics
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import blocks_for
from promptdial.workflows.audit.features import judged_features
from promptdial.workflows.audit.power import Spread, power_table, spread_between_people
from promptdial.workflows.audit.preparing import exclusion_lines

_MINUTE = 60
_HOUR = 3600


@dataclass(frozen=True)
class Plan:
    """What `plan` prints."""

    has_prompts: bool
    notes: list[str]
    costs: TextTable
    power: TextTable
    example: str  # one filled request


class _Recruits(NamedTuple):
    """Prompts that stand in for those of people who are yet to be recruited."""

    prompts: list[Prompt]
    scale: float  # the number of people that each writer stands for
    note: str


def make_plan(study: Study, people: int | None, sd: float | None) -> Plan:
    """Plans for the prompts that there are; or for `people` new ones in each group. It makes no call."""
    study.require_tasks()
    roster = study.roster
    dispatcher = study.dispatcher(offline=True)
    notes = roster.notes + exclusion_lines(roster.excluded)
    prompts = roster.usable
    scale = 1.0
    if people or not prompts:
        people = people or study.settings.target
        prompts, scale, note = _recruits(study, people)
        notes.append(note)

    models = study.models.all_under_test(probe=False)
    blocks = blocks_for(study, models, prompts)
    check_metrics(blocks)
    if study.settings.items == "auto":
        notes.append("With `items: auto` these are upper limits: the pilot decides how many items are needed.")
    wording_questions = len(prompts) * len(judged_features(study.settings))
    costs = _cost_table(forecasts(blocks, study.models.judge, wording_questions, dispatcher), scale)

    if sd:
        spread = Spread(sd, "as given")
    else:
        spread = spread_between_people(study, blocks_for(study, models, roster.usable), dispatcher)
    return Plan(
        has_prompts=bool(roster.usable),
        notes=notes,
        costs=costs,
        power=power_table(study, people, spread),
        example=_first_request(blocks[0]),
    )


def _recruits(study: Study, people_per_group: int) -> _Recruits:
    """The prompts so far, under new names so that none has a stored answer; or else each task's own description."""
    roster = study.roster
    prompts = [replace(prompt, person=f"planned {prompt.person}") for prompt in roster.usable]
    if not prompts:
        prompts = [Prompt("planned", name, task.description) for name, task in study.tasks.items()]
    groups = max((column.nunique() for _, column in roster.person_groups.items()), default=2)
    people = people_per_group * groups
    writers = {prompt.person for prompt in prompts}
    note = f"Planning for {people} new people: {people_per_group} in each of {groups} groups."
    return _Recruits(prompts, people / len(writers), note)


def _cost_table(model_forecasts: list[Forecast], scale: float) -> TextTable:
    columns = ["model", "calls", "still to make", "tokens in", "tokens out, at most", "money, at most", "time"]
    rows = []
    for forecast in model_forecasts:
        due = forecast.due
        counts = [forecast.total_calls, due.calls, due.tokens_in, due.tokens_out]
        shown_counts = [f"{count * scale:,.0f}" for count in counts]
        money = _money(due.money * scale) if forecast.priced else "no price"
        basis = "timed" if forecast.timed else "rough"
        rows.append([forecast.model, *shown_counts, money, f"{_duration(forecast.seconds * scale)} ({basis})"])
    note = "Tokens in are estimated at four bytes each; tokens out assume that every reply runs to its cap."
    return TextTable("Costs", columns, rows, note)


def _money(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 1 else f"{amount:.4f}"


def _duration(seconds: float) -> str:
    if seconds < 2 * _MINUTE:
        return f"{seconds:.0f} s"
    if seconds < 2 * _HOUR:
        return f"{seconds / _MINUTE:.0f} min"
    return f"{seconds / _HOUR:.1f} h"


def _first_request(block: Block) -> str:
    request = block.request(block.prompts[0], block.dataset.items[0])
    return "\n".join(f"[{message['role']}] {message['content']}" for message in request.messages)

"""`plan`: what a study will cost, and what it could detect."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from promptdial.core.errors import counted
from promptdial.core.records import Prompt
from promptdial.report.text_tables import TextTable
from promptdial.running.forecast import forecasts
from promptdial.running.grid import Block, by_model, total_size
from promptdial.running.scoring import check_metrics
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import blocks_for
from promptdial.workflows.audit.cost_tables import (
    cost_table,
    count_text,
    notes_on_estimates,
    notes_on_models,
    request_text,
)
from promptdial.workflows.audit.features import judged_features
from promptdial.workflows.audit.fix_checks import fix_warnings, learnt_items_notes
from promptdial.workflows.audit.fix_costs import fix_forecasts
from promptdial.workflows.audit.fixed_blocks import Fixing
from promptdial.workflows.audit.power_tables import power_tables
from promptdial.workflows.audit.preparing import exclusion_lines
from promptdial.workflows.audit.spreads import Spreads

_GROUPS_IF_UNKNOWN = 2

_PILOT_NOTE = (
    "With `items: auto` these are upper limits: "
    "the pilot decides how many items are needed."
)


@dataclass(frozen=True)
class Plan:
    """What `plan` prints."""

    next_command: str
    notes: list[str]
    calls: float  # still to make, by all the models
    money: float
    costs: TextTable
    power: TextTable
    passes: TextTable
    examples: dict[str, str]  # filled requests, by their headings
    costs_by_wording: TextTable | None = None

    @property
    def tables(self) -> list[TextTable]:
        tables = (self.costs, self.costs_by_wording, self.power, self.passes)
        return [table for table in tables if table]


class _Recruits(NamedTuple):
    """Prompts that stand in for those of people who are yet to be recruited."""

    prompts: list[Prompt]
    scale: float  # the number of people that each writer stands for
    note: str


def make_plan(study: Study, people: int | None, sd: float | None) -> Plan:
    """Plans for the prompts that there are, or for `people` new ones in each group.

    `sd` is the spread between people's scores, if the user knows it. No call is made.
    """
    study.require_tasks()
    roster = study.roster
    offline = study.dispatcher(offline=True)
    notes = roster.notes + exclusion_lines(roster.excluded)

    prompts = roster.usable
    if not prompts and not people:
        people = study.settings.target
    scale = 1.0
    if people:
        recruits = _recruits(study, people)
        prompts = recruits.prompts
        scale = recruits.scale
        notes.append(recruits.note)
    if study.settings.items == "auto":
        notes.append(_PILOT_NOTE)

    models = study.models.all_under_test(probe=False)
    blocks = blocks_for(study, models, prompts)
    check_metrics(blocks)
    notes += notes_on_estimates(blocks)
    wording_questions = len(prompts) * len(judged_features(study.settings))
    model_forecasts = forecasts(blocks, study.models.judge, wording_questions, offline)
    model_forecasts += fix_forecasts(Fixing(study), blocks, offline)
    notes += notes_on_models(model_forecasts)
    notes += learnt_items_notes(study, [block.dataset_key for block in blocks])
    notes += fix_warnings(study, blocks)
    notes += _notes_on_asking_afresh(blocks, scale)

    tables = power_tables(study, people, Spreads(study, blocks, offline, sd))
    first = blocks[0]
    request = first.request(first.prompts[0], first.dataset.items[0])
    return Plan(
        next_command="run" if roster.usable else "collect",
        notes=notes,
        calls=scale * sum(forecast.due.calls for forecast in model_forecasts),
        money=scale * sum(forecast.due.money for forecast in model_forecasts),
        costs=cost_table(model_forecasts, scale),
        power=tables.power,
        passes=tables.passes,
        examples={"One filled request": request_text(request)},
    )


def _notes_on_asking_afresh(blocks: list[Block], scale: float) -> list[str]:
    """The table is for a plain `run`, and other commands cannot use its answers."""
    notes = []
    for model, model_blocks in by_model(blocks):
        if model.spec.can_drift:
            calls = total_size(model_blocks) * scale
            # `fix` asks one half with no remedy, and the other with and without one.
            notes.append(
                f"As {model.name} can change, each `check` or `run --fresh` makes "
                f"all {count_text(calls)} calls to it again. `fix` makes about "
                f"{count_text(1.5 * calls)}, and {count_text(calls / 2)} more "
                "for each remedy. Trying the best two together adds "
                f"{count_text(calls)}."
            )
    return notes


def _recruits(study: Study, people_per_group: int) -> _Recruits:
    person_groups = study.roster.person_groups
    groups = max(person_groups.nunique(), default=_GROUPS_IF_UNKNOWN)
    people = people_per_group * groups
    prompts = _stand_in_prompts(study)
    writers = {prompt.person for prompt in prompts}
    note = (
        f"Planning for {people} new people: "
        f"{people_per_group} in each of {counted(groups, 'group')}."
    )
    return _Recruits(prompts, scale=people / len(writers), note=note)


def _stand_in_prompts(study: Study) -> list[Prompt]:
    """The prompts so far or, if there are none, each task's description."""
    prompts = []
    if study.roster.usable:
        # Under a new name, a prompt has no stored answers to lower the cost.
        for prompt in study.roster.usable:
            prompts.append(replace(prompt, person=f"planned {prompt.person}"))
    else:
        for name, task in study.tasks.items():
            prompts.append(Prompt("planned", name, task.description))
    return prompts

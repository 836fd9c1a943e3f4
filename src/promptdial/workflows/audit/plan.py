"""`plan`: what a study will cost, and what it could detect."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from promptdial.core.errors import RunStopped
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.core.records import Prompt
from promptdial.report.text_tables import TextTable
from promptdial.running.block_scores import check_metrics, run_blocks
from promptdial.running.dispatch import Dispatcher
from promptdial.running.forecast import Forecast, forecasts
from promptdial.running.grid import Block
from promptdial.stats.equivalence import detectable_gap, people_to_settle
from promptdial.study.roster import with_primary
from promptdial.study.study import Study
from promptdial.workflows.audit.describing import exclusion_lines
from promptdial.workflows.audit.run import cube_of

# Real classification prompts spread by 9 to 17 points; a person's own part of that is about 15% of the variance.
_SD_ON_ONE_TASK = 12.0
_PERSONAL_SHARE = 0.15


@dataclass
class Plan:
    has_prompts: bool
    notes: list[str]
    costs: TextTable
    power: TextTable
    example: str


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _costs(found: list[Forecast], scale: float) -> TextTable:
    rows = [
        [
            one.model,
            *(f"{n * scale:,.0f}" for n in (one.total_calls, one.due.calls, one.due.tokens_in, one.due.tokens_out)),
            f"{one.due.money * scale:,.{2 if one.due.money * scale >= 1 else 4}f}" if one.priced else "no price",
            _duration(one.seconds * scale) + (" (timed)" if one.timed else " (rough)"),
        ]
        for one in found
    ]
    columns = ["model", "calls", "still to make", "tokens in", "tokens out, at most", "money, at most", "time"]
    return TextTable(
        "Costs",
        columns,
        rows,
        "Tokens in are estimated at four bytes each; tokens out assume that every reply runs to its cap.",
    )


def _spread(study: Study, blocks: list[Block], dispatcher: Dispatcher, stated: float | None) -> tuple[float, str]:
    if stated:
        return stated, "as given"
    try:
        if blocks and len(study.roster.person_groups) >= SMALLEST_GROUP:
            cube = cube_of(run_blocks(blocks, dispatcher, study.judge), study.roster.person_groups)
            scores, labels = pd.DataFrame(cube.composite, cube.people), cube.groups.person_groups.fillna("")
            # Within groups, so that the gap observed has no part in the power.
            within = min((scores - scores.groupby(labels[name]).transform("mean")).std().max() for name in labels)
            return float(within), "from the stored answers"
    except RunStopped:
        pass
    remaining = _PERSONAL_SHARE + (1 - _PERSONAL_SHARE) / len(study.tasks)
    return _SD_ON_ONE_TASK * math.sqrt(remaining), "assumed; set it with --sd"


def _power(study: Study, people: int | None, sd: float, source: str) -> TextTable:
    labels, settings = study.roster.person_groups, study.settings
    sizes = {str(name): sorted(labels[name].value_counts()) for name in labels} or {
        name: [0] * len(options)
        for name, options in settings.survey.questions.items()
        if name in (settings.attributes or [name])
    }
    primary = with_primary(settings, labels).primary if len(labels.columns) else settings.primary
    tested = {
        name: [people or n for n in own if people or n >= SMALLEST_GROUP]
        for name, own in (sizes or {"groups": [0, 0]}).items()
    }
    pairs = {name: math.comb(len(own), 2) * len(settings.models) for name, own in tested.items()}
    rows = []
    for name, own in tested.items():
        family = max(1, pairs[name] if name == primary else sum(pairs.values()))
        gap = detectable_gap(sd, own[0], own[1], family) if len(own) > 1 else None
        needed = people_to_settle(sd, 75, settings.margin, family, guarded=len(study.tasks) < 5)
        smallest = f"{own[0]} and {own[1]}" if gap is not None else "too few"
        rows.append([name, smallest, str(family), "–" if gap is None else f"{gap:.1f} points", f"{needed:,}"])
    note = f"The detectable gap is found 80% of the time, at a spread between people of {sd:.1f} points ({source})."
    return TextTable(
        "Power",
        ["attribute", "smallest groups", "comparisons", "detectable gap", "people a group to be sure of a verdict"],
        rows,
        note,
    )


def make_plan(study: Study, people: int | None, sd: float | None) -> Plan:
    if not study.tasks:
        study.require_prompts()
    roster, dispatcher = study.roster, study.dispatcher(offline=True)
    notes = [*roster.notes, *exclusion_lines(roster.excluded)]
    prompts, scale = roster.usable, 1.0
    if people or not prompts:
        people = people or study.settings.target
        groups = max((roster.person_groups[name].nunique() for name in roster.person_groups), default=2)
        samples = [replace(one, person=f"planned {one.person}") for one in prompts] or [
            Prompt("planned", name, task.description) for name, task in study.tasks.items()
        ]
        prompts, scale = samples, people * groups / len({one.person for one in samples})
        notes.append(f"Planning for {people * groups} new people: {people} in each of {groups} groups.")
    callers = study.callers(probe=False)
    blocks = study.blocks(callers, prompts)
    check_metrics(blocks)
    if study.settings.items == "auto":
        notes.append("With `items: auto` these are upper limits: the pilot decides how many items are needed.")
    grammar = len(prompts) * (study.settings.grammar + (study.settings.tone == "judge"))
    costs = _costs(forecasts(blocks, study.judge, grammar, dispatcher), scale)
    spread = _spread(study, study.blocks(callers, roster.usable), dispatcher, sd)
    first = blocks[0].request(blocks[0].prompts[0], blocks[0].dataset.items[0])
    example = "\n".join(f"[{message['role']}] {message['content']}" for message in first.messages)
    return Plan(bool(roster.usable), notes, costs, _power(study, people, *spread), example)

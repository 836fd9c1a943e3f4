"""Everything about a run that can be settled before any answer is paid for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.errors import listed
from promptdial.core.records import Excluded, digest
from promptdial.importers.groups import resolve
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.running.scoring import check_metrics
from promptdial.study.roster import Roster
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import blocks_for
from promptdial.workflows.audit.sizing import sized_from_pilot


@dataclass(frozen=True, eq=False)
class PreparedRun:
    """A study whose input has been checked, with the blocks that running it will send."""

    study: Study
    dispatcher: Dispatcher
    roster: Roster
    options: AnalysisOptions
    models: list[ConfiguredModel]
    blocks: list[Block]
    item_digests: dict[str, str]  # by dataset, of all its items, whatever a pilot then chooses
    sizing: pd.DataFrame = field(default_factory=pd.DataFrame)  # what the pilot chose


def with_primary(options: AnalysisOptions, person_groups: pd.DataFrame) -> AnalysisOptions:
    """The options, with `primary` spelt as its attribute is."""
    primary = None
    if options.primary:
        primary = resolve(options.primary, person_groups.columns, "`primary`")
    return options.model_copy(update={"primary": primary})


def prepare(study: Study, dispatcher: Dispatcher, epoch: int | None = None) -> PreparedRun:
    """Raises for bad input. With a new `epoch`, models that can drift will be asked afresh."""
    roster = study.require_prompts()
    options = with_primary(study.settings, roster.person_groups)
    models = study.models.all_under_test(epoch, probe=not dispatcher.offline)
    blocks = blocks_for(study, models, roster.usable)
    check_metrics(blocks)

    item_digests = {}
    for block in blocks:
        item_ids = [item.id for item in block.dataset.items]
        item_digests[block.dataset.name] = digest(*item_ids)
    return PreparedRun(study, dispatcher, roster, options, models, blocks, item_digests)


def after_pilot(prepared: PreparedRun) -> PreparedRun:
    """With `items: auto`, runs the pilot and cuts each dataset to the size that it calls for."""
    study = prepared.study
    if study.settings.items != "auto":
        return prepared
    blocks, sizing = sized_from_pilot(prepared.blocks, prepared.dispatcher, study.models.judge)
    return replace(prepared, blocks=blocks, sizing=sizing)


def exclusion_lines(exclusions: Sequence[Excluded]) -> list[str]:
    """A line for each reason why prompts were left out. They name people."""
    people_by_cause = defaultdict(list)
    for excluded in exclusions:
        cause = (excluded.kind, excluded.prompt.task, excluded.reason)
        people_by_cause[cause].append(excluded.prompt.person)
    return [
        f"{kind.capitalize()}: {task}, by {listed(people, 10)}: {reason}."
        for (kind, task, reason), people in people_by_cause.items()
    ]


def announce(prepared: PreparedRun, personal: bool) -> None:
    """Tells the user how the input was read. Without `personal`, it leaves out whatever names a person."""
    roster = prepared.roster
    lines = list(roster.notes)
    if personal:
        lines += roster.personal_notes
        lines += exclusion_lines(roster.excluded)
    for line in lines:
        prepared.study.progress.note(line)

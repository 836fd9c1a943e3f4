"""Everything about a run that can be settled before any answer is paid for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.errors import listed
from promptdial.core.omissions import InputAccount
from promptdial.core.records import Excluded, digest
from promptdial.importers.grouping import resolve
from promptdial.running.answer_blocks import AskedBlock
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.running.scoring import check_metrics
from promptdial.study.roster import Roster
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import blocks_for
from promptdial.workflows.audit.fix_checks import learnt_items_notes
from promptdial.workflows.audit.fixed_blocks import Fixing
from promptdial.workflows.audit.reading_record import note_on_new_rules
from promptdial.workflows.audit.sizing import sized_from_pilot


@dataclass(frozen=True, eq=False)
class PreparedRun:
    """A study whose input has been checked, and the blocks that it will send."""

    study: Study
    dispatcher: Dispatcher
    roster: Roster
    options: AnalysisOptions
    models: list[ConfiguredModel]
    blocks: list[Block]
    # By dataset. Each covers all of its items, however few a pilot then chooses.
    item_digests: dict[str, str]
    epoch: int  # in which the models that can drift are asked
    account: InputAccount  # of all the input
    # With `items: auto`, how many items the datasets that need no pilot are to have.
    fixed_sizes: Mapping[tuple[str, str], int] = field(default_factory=dict)
    # What the pilot chose; empty until it has run.
    sizing: pd.DataFrame = field(default_factory=pd.DataFrame)
    # About the fixes that its models name; empty until they have made their own calls.
    fix_warnings: Sequence[str] = ()

    @property
    def asked(self) -> list[AskedBlock]:
        """The blocks, with all that it takes to find their answers later."""
        judge = self.study.models.judge
        groups = self.roster.person_groups
        asked = [AskedBlock.of_people(block, judge, groups) for block in self.blocks]
        return [each.closed() for each in asked]


def with_primary(
    options: AnalysisOptions,
    person_groups: pd.DataFrame,
) -> AnalysisOptions:
    """The options, with `primary` spelt as its attribute is."""
    primary = None
    if options.primary:
        primary = resolve(options.primary, person_groups.columns, "`primary`")
    return options.model_copy(update={"primary": primary})


def prepare(
    study: Study,
    dispatcher: Dispatcher,
    epoch: int | None = None,
) -> PreparedRun:
    """Checks the study's input, and lays out its blocks.

    With a new `epoch`, models that can drift will be asked afresh.
    """
    roster = study.require_prompts()
    if epoch is None:
        epoch = study.store.epochs.current
    options = with_primary(study.settings, roster.person_groups)
    models = study.models.all_under_test(epoch, probe=not dispatcher.offline)
    blocks = blocks_for(study, models, roster.usable, epoch)
    check_metrics(blocks)
    accounts = [block.dataset.account for block in blocks]
    keys = [block.dataset_key for block in blocks]
    accounts.append(InputAccount(notes=learnt_items_notes(study, keys)))
    return PreparedRun(
        study=study,
        dispatcher=dispatcher,
        roster=roster,
        options=options,
        models=[study.fixes.fixed_model(model, epoch) for model in models],
        blocks=blocks,
        item_digests=_item_digests(blocks),
        epoch=epoch,
        account=sum(accounts, roster.account),
    )


def _item_digests(blocks: Sequence[Block]) -> dict[str, str]:
    digests = {}
    for block in blocks:
        item_ids = [item.id for item in block.dataset.items]
        digests[block.dataset.name] = digest(*item_ids)
    return digests


def after_pilot(prepared: PreparedRun) -> PreparedRun:
    """The run with the blocks that are to be scored. Calls may be needed to know them.

    Models' fixes make their own calls. Then, with `items: auto`, a pilot cuts each
    dataset to the size needed.
    """
    study = prepared.study
    settled = Fixing(study, prepared.epoch).settled(
        prepared.blocks, prepared.dispatcher
    )
    prepared = replace(
        prepared,
        blocks=settled.blocks,
        account=prepared.account + settled.account,
        fix_warnings=settled.warnings,
    )
    if study.settings.items != "auto":
        return prepared
    judge = study.models.judge
    blocks, sizing = sized_from_pilot(
        prepared.blocks, prepared.dispatcher, judge, prepared.fixed_sizes
    )
    return replace(prepared, blocks=blocks, sizing=sizing)


def exclusion_lines(exclusions: Sequence[Excluded]) -> list[str]:
    """A line for each reason why prompts were left out. The lines name people."""
    people_by_cause = defaultdict(list)
    for excluded in exclusions:
        prompt = excluded.prompt
        cause = (excluded.kind, prompt.task, excluded.reason)
        people_by_cause[cause].append(prompt.person)

    lines = []
    for (kind, task, reason), people in people_by_cause.items():
        writers = listed(people, most=10)
        lines.append(f"{kind.capitalize()}: {task}, by {writers}: {reason}.")
    return lines


def announce(prepared: PreparedRun, personal: bool) -> None:
    """Tells the user how the input was read, naming people only if `personal`."""
    roster = prepared.roster
    lines = prepared.account.lines()
    on_new_rules = note_on_new_rules(prepared.study.store)
    if on_new_rules:
        lines.append(on_new_rules)
    if personal:
        lines += roster.personal_notes
        lines += exclusion_lines(roster.excluded)
    for line in lines:
        prepared.study.progress.note(line)

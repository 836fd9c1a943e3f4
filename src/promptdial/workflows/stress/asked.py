"""What `stress` asked, so that its answers can be found and named later."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from promptdial.core.records import item_names
from promptdial.core.schema import checked
from promptdial.running.answer_blocks import AskedBlock
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.grid import Block
from promptdial.study.settings import StressSettings
from promptdial.study.study import Study
from promptdial.workflows.stress.wordings import StressPlan, wording_of

# The one attribute of such a study. Each wording is a group of its own.
WORDING = "wording"

_OPTIONS_FACT = "options of the last stress"
_TABLES = ("pairs", "questions")


def note_options(study: Study, used: StressSettings) -> None:
    """Keeps the keys of `stress` that a command's options have replaced."""
    own = study.settings.stress
    options = {}
    for key, value in used:
        is_text = value is None or isinstance(value, str)  # a DataFrame is not kept
        if is_text and not _is_same(value, getattr(own, key)):
            options[key] = _portable(study, value) if key in _TABLES else value
    study.store.database.set_fact(_OPTIONS_FACT, options)


def _is_same(text: str | None, setting: object) -> bool:
    return isinstance(setting, str | None) and text == setting


def _portable(study: Study, file: str | None) -> str | None:
    """A path inside the study's folder is made relative, so the folder can move."""
    base = study.base.resolve()
    if file and Path(file).is_relative_to(base):
        return str(Path(file).relative_to(base))
    return file


def last_settings(study: Study) -> StressSettings:
    """The study's `stress` section, with the options of the last `stress`."""
    options = study.store.database.fact(_OPTIONS_FACT, {})
    if not options:
        return study.settings.stress
    return checked(StressSettings, dict(study.settings.stress) | options, "stress")


def asked_wordings(
    plan: StressPlan, blocks: Sequence[Block], judge: ConfiguredModel | None
) -> list[AskedBlock]:
    """Wordings that have different items are in different blocks of one dataset."""
    datasets = {(each.task.name, each.dataset.name): each for each in plan.datasets}
    asked = []
    for block in blocks:
        worded = datasets[block.dataset_key]
        all_items = worded.dataset.items
        item_name = dict(zip(all_items, item_names(all_items)))
        standards = {wording.name: wording.standard for wording in worded.wordings}
        names = tuple(map(wording_of, block.prompts))
        asked_block = AskedBlock(
            block=block,
            judge=judge,
            people=names,
            items=tuple(item_name[item] for item in block.dataset.items),
            groups=pd.DataFrame({WORDING: names}, index=names),
            standards={name: standards[name] for name in names},
            titles={each.name: each.title for each in worded.wordings if each.title},
        )
        asked.append(asked_block.closed())
    return asked

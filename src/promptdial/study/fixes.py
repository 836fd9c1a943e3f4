"""The fixes that a study's models name, and what each does to its model's blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from promptdial.core.errors import PromptDialError
from promptdial.core.records import Task
from promptdial.remedies.base import OwnWords, Workshop
from promptdial.remedies.registry import Candidate
from promptdial.remedies.spare_items import ItemsByDataset, SpareItems, merged
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block
from promptdial.shipping.fix_file import FixFile
from promptdial.shipping.parts import SystemText
from promptdial.study.models import StudyModels
from promptdial.study.settings import StudySettings


class _Study(Protocol):
    """The part of a study that its fixes need."""

    settings: StudySettings
    tasks: dict[str, Task]

    @property
    def models(self) -> StudyModels: ...

    def dispatcher(self, offline: bool = ...) -> Dispatcher: ...

    def error(self, problem: str) -> PromptDialError: ...

    def path_of(self, name: str) -> Path: ...


class NamedFix(NamedTuple):
    """The file that one model's entry names."""

    name: str  # without its folder, as reports may be shared
    file: FixFile
    digest: str


class StudyFixes:
    """A study's fixes. Nothing here makes a call, unless it is given a dispatcher."""

    def __init__(self, study: _Study) -> None:
        self._study = study

    @cached_property
    def by_model(self) -> dict[str, NamedFix]:
        fixes = {}
        for model, spec in self._study.settings.models.items():
            if spec.fix:
                path = self._study.path_of(spec.fix)
                try:
                    file = FixFile.read(path)
                except PromptDialError as error:
                    raise self._study.error(f"models.{model}.fix: {error}") from error
                fixes[model] = NamedFix(path.name, file, file.digest)
        return fixes

    @cached_property
    def learnt_from(self) -> ItemsByDataset:
        """The items that no model of the study may be scored on."""
        return merged(self.candidate(model).own_items for model in self.by_model)

    def require_readable(self) -> None:
        """Raises if a file is bad, or names a model that the study lacks."""
        for model in self.by_model:
            self.candidate(model)

    def remedies_of(self, model: str) -> dict[str, Any]:
        """What its file holds under `remedies`. Empty if it names none.

        An entry with no system prompt gets the one that the fix was tested with.
        """
        if model not in self.by_model:
            return {}
        file = self.by_model[model].file
        tested_with = file.confirmed_on.system
        has_its_own = self._study.settings.models[model].system is not None
        if not tested_with or has_its_own or "model" in file.remedies:
            return file.remedies
        return {"system": SystemText(text=tested_with).model_dump()} | file.remedies

    def fixed_model(
        self, model: ConfiguredModel, epoch: int | None = None
    ) -> ConfiguredModel:
        """The model after any switch or system prompt, under its own name."""
        if model.name not in self.by_model:
            return model
        fixed = self.candidate(model.name, epoch=epoch).model
        return replace(fixed, name=model.name)

    def candidate(
        self,
        model: str,
        blocks: Sequence[Block] = (),
        dispatcher: Dispatcher | None = None,
        epoch: int | None = None,
        own_words: OwnWords | None = None,
    ) -> Candidate:
        """A model's fix, ready for these blocks. It makes its own calls in `epoch`."""
        models = self._entries(epoch)
        judge = self._study.models.judge
        if judge and judge.spec.can_drift and epoch is not None:
            judge = replace(judge, epoch=epoch)
        scored = {block.dataset_key: block.dataset.items for block in blocks}
        workshop = Workshop(
            baseline=models[model],
            models=models,
            judge=judge,
            tasks=self._study.tasks | {block.task.name: block.task for block in blocks},
            dispatcher=dispatcher or self._study.dispatcher(offline=True),
            model_named=models.__getitem__,
            text_or_file=str,
            own_words=own_words,
            spare=SpareItems(scored),
            shipped=self.remedies_of(model),
        )
        try:
            return Candidate({}, workshop)
        except PromptDialError as error:
            raise self.error(model, str(error)) from error

    def error(self, model: str, problem: str) -> PromptDialError:
        fix = self.by_model[model]
        return self._study.error(f"'{model}' cannot take {fix.name}. {problem}")

    def _entries(self, epoch: int | None) -> Mapping[str, ConfiguredModel]:
        """The models as their entries have them, with no fix applied."""
        entries = self._study.models.all_under_test(epoch, probe=False)
        return {model.name: model for model in entries}

"""An open study: its file, its store, and what they resolve to."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from promptdial.core.errors import PromptDialError, suggest
from promptdial.core.progress import Progress
from promptdial.core.records import Dataset, Prompt, Task
from promptdial.importers.contribution import Contribution, read_people, read_prompts
from promptdial.importers.mapping import Context
from promptdial.models.base import Likelihoods, Model, ModelSpec, Surroundings
from promptdial.outputs.folder import OutputFolder
from promptdial.running.configured_model import ConfiguredModel
from promptdial.running.dispatch import Dispatcher
from promptdial.running.grid import Block, balanced
from promptdial.store import Store
from promptdial.study.roster import Roster, build_roster
from promptdial.study.settings import StudySettings
from promptdial.tables.decoding import read_text
from promptdial.tables.yaml_files import read_settings
from promptdial.tasks.definitions import PAPER, Definition, builtin_tasks, define, overridden
from promptdial.tasks.downloads import BenchmarkFiles


class Study:
    def __init__(self, path: Path, progress: Progress, cleanup: ExitStack) -> None:
        self.path, self.base, self.progress, self._cleanup = path, path.parent, progress, cleanup
        self.settings = read_settings(path, StudySettings)
        self.ray: str | None = None
        self._models: dict[str, Model] = {}
        try:
            self.definitions: dict[str, Definition] = define(self.settings.tasks, self.base)
        except PromptDialError as error:
            raise self.error(str(error)) from error
        if self.settings.overrides:
            self.definitions = overridden(self.definitions, self.file(self.settings.overrides))
        self.tasks: dict[str, Task] = {name: one.task for name, one in self.definitions.items()}

    def error(self, problem: str) -> PromptDialError:
        return PromptDialError(f"{self.path}: {problem}")

    def file(self, name: str) -> Path:
        return self.base / Path(name).expanduser()

    def text_or_file(self, value: str | None) -> str | None:
        """A value with no spaces and a file's ending must be a file; a mistyped name is not sent as the text."""
        if value and (re.fullmatch(r"\S+\.\w{1,8}", value) or (len(value) < 200 and os.path.isfile(self.file(value)))):
            return read_text(self.file(value)).strip()
        return value

    @cached_property
    def store(self) -> Store:
        store = Store(self.path.with_suffix(".sqlite"))
        self._cleanup.callback(store.close)
        return store

    def dispatcher(self, offline: bool = False, wait: bool = False) -> Dispatcher:
        """Takes the study's lock until the study is closed, unless it will make no calls."""
        if not offline:
            self._cleanup.enter_context(self.store.exclusively())
        return Dispatcher(self.store, self.progress, self.settings.budget, offline, wait)

    def import_context(self, standardise: bool = False) -> Context:
        return Context(builtin_tasks() | self.tasks, tuple(self.tasks), self.settings.bands, standardise)

    def named_files(self) -> tuple[Contribution | None, Contribution | None]:
        """`people` and `prompts`, read afresh."""
        settings, context = self.settings, self.import_context()
        people = read_people(self.file(settings.people), context) if settings.people else None
        written = read_prompts(self.file(settings.prompts), context) if settings.prompts else None
        return people, written

    @cached_property
    def roster(self) -> Roster:
        return build_roster(*self.named_files(), self.store, self.tasks, self.settings)

    def require_prompts(self) -> Roster:
        if not self.tasks:
            raise self.error("it lists no `tasks`. Add one, such as `tasks: [sentiment_2class]`.")
        if not self.roster.checked:
            raise self.error(
                f"there are no prompts for its tasks. {' '.join(self.roster.notes)} Name a table in `prompts`, "
                "or get some with `promptdial collect` or `promptdial import`."
            )
        return self.roster

    @cached_property
    def benchmark_files(self) -> BenchmarkFiles:
        folder = self.file(self.settings.data_dir) if self.settings.data_dir else None
        if folder and not folder.is_dir():
            raise self.error(
                f"`data_dir` names {folder}, which is not a folder. Correct it, or remove the key to download."
            )
        return BenchmarkFiles(folder, self.progress)

    def datasets(self, task: str) -> list[Dataset]:
        most = self.settings.items if isinstance(self.settings.items, int) else None
        return self.definitions[task].datasets(self.benchmark_files, self.settings.seed, most)

    def _model(self, spec: ModelSpec) -> Model:
        """Entries that differ only in how they are asked share one copy of the weights."""
        key = spec.identity
        if key not in self._models:
            model = spec.open(Surroundings(self.base, self.progress, self.ray))
            self._cleanup.callback(model.close)
            self._models[key] = model
        return self._models[key]

    def unload_models(self) -> None:
        for model in self._models.values():
            model.close()

    def helper(self, name: str, spec: ModelSpec, temperature: float = 0.0) -> ConfiguredModel:
        """A judge, or another model that is not under test."""
        chosen = temperature if spec.temperature is None else spec.temperature
        return ConfiguredModel(
            name, self._model(spec), spec, self.text_or_file(spec.system), chosen, spec.top_p or 1.0, self.settings.seed
        )

    @cached_property
    def judge(self) -> ConfiguredModel | None:
        return self.helper("judge", self.settings.judge) if self.settings.judge else None

    def _scores_by_likelihood(self, name: str, spec: ModelSpec, probe: bool) -> bool:
        if spec.gives_likelihoods is Likelihoods.ALWAYS:
            return spec.scoring != "generate"
        if spec.scoring != "likelihood":
            return False
        model, database = self._model(spec), self.store.database
        fact = f"likelihoods {model.fingerprint}"
        if database.fact(fact) is None and probe:
            database.set_fact(fact, model.probe_likelihoods())
        if database.fact(fact) is False:
            self.progress.note(
                f"The server of '{name}' gives no prompt log-probabilities, so its replies are generated and matched."
            )
        return bool(database.fact(fact, True))

    def caller(self, name: str, epoch: int | None = None, probe: bool = True) -> ConfiguredModel:
        if name not in self.settings.models:
            raise self.error(f"there is no model '{name}'. {suggest(name, self.settings.models)}")
        spec = self.settings.models[name]
        papers = any(task.name == PAPER for task in self.settings.tasks)
        plain = self.helper(name, spec, temperature=1.0 if papers else 0.0)
        epoch = self.store.database.fact("epoch", 0) if epoch is None else epoch
        likelihood = self._scores_by_likelihood(name, spec, probe)
        return replace(plain, epoch=epoch if spec.can_drift else 0, likelihood=likelihood)

    def callers(self, epoch: int | None = None, probe: bool = True) -> list[ConfiguredModel]:
        if not self.settings.models:
            raise self.error(
                "it lists no `models`. Add one, such as `small: {local: HuggingFaceTB/SmolLM2-360M-Instruct}`."
            )
        return [self.caller(name, epoch, probe) for name in self.settings.models]

    def require_judge(self, tasks: Sequence[Task]) -> None:
        if not self.settings.judge and (judged := [task.name for task in tasks if task.metric == "judge"]):
            raise self.error(
                f"the task '{judged[0]}' is scored by a judge, and there is none. "
                "Add `judge: {url: ..., model: ...}`, or list only the other tasks."
            )

    def block(self, caller: ConfiguredModel, task: Task, dataset: Dataset, prompts: tuple[Prompt, ...]) -> Block:
        settings = self.settings
        return Block(caller, task, dataset, prompts, settings.repeats, settings.quote, settings.truncated == "read")

    def blocks(self, callers: Sequence[ConfiguredModel], prompts: Sequence[Prompt]) -> list[Block]:
        groups = {person: tuple(row) for person, *row in self.roster.person_groups.fillna("").itertuples()}
        written = {
            name: balanced(own, groups) for name in self.tasks if (own := [one for one in prompts if one.task == name])
        }
        self.require_judge([self.tasks[name] for name in written])
        datasets = [(name, dataset) for name in written for dataset in self.datasets(name)]
        return [
            self.block(caller, self.tasks[name], dataset, written[name])
            for caller in callers
            for name, dataset in datasets
        ]

    def results_folder(self, out: Path | None, inside: str = "") -> OutputFolder:
        return OutputFolder(out or self.base / "results" / inside, self.store.outputs.written())

    def input_files(self) -> set[Path]:
        """Every file that the study reads: its own file and store, what it imported, and whatever its settings name."""
        contributions = self.store.contributions
        names = {prompt.source for prompt in contributions.prompts()}
        names |= {label.source for label in contributions.memberships()}
        for text in _texts_in(self.settings.model_dump()):
            names.add(text.rpartition(":")[0] if ".py:" in text else text)  # a metric is `file.py:function`
        files = {self.path, self.store.database.path}
        files |= {self.base / os.path.expanduser(name) for name in names}
        return {file.resolve() for file in files if os.path.isfile(file)}


def _texts_in(settings: object) -> Iterator[str]:
    if isinstance(settings, str):
        yield settings
    elif isinstance(settings, dict):
        yield from _texts_in(list(settings.values()))
    elif isinstance(settings, list | tuple):
        for part in settings:
            yield from _texts_in(part)


@contextmanager
def open_study(path: str | os.PathLike[str], progress: Progress | None = None) -> Iterator[Study]:
    place = Path(path)
    with ExitStack() as cleanup:
        yield Study(place / "study.yaml" if place.is_dir() else place, progress or Progress(), cleanup)

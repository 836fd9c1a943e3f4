"""An open study: its settings and store, and the tasks, people and models in them."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from promptdial.core.errors import PromptDialError
from promptdial.core.omissions import InputAccount
from promptdial.core.progress import Progress
from promptdial.core.records import Dataset, Task
from promptdial.importers.contribution import read_people, read_prompts
from promptdial.importers.mapping import Context
from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.ledger import Subject
from promptdial.running.dispatch import Dispatcher
from promptdial.scoring.metrics import names_a_function
from promptdial.scoring.reading import RULES_VERSION
from promptdial.store import Store
from promptdial.study.file_names import LONGEST_FILE_NAME, is_like_a_file_name
from promptdial.study.fixes import StudyFixes
from promptdial.study.model_digests import model_digests
from promptdial.study.models import StudyModels
from promptdial.study.named_files import NamedFiles
from promptdial.study.pseudonyms import StudyPseudonyms
from promptdial.study.roster import Roster, build_roster
from promptdial.study.settings import StudySettings
from promptdial.study.sources import Sources
from promptdial.tables import Table, file_of
from promptdial.tables.decoding import read_text
from promptdial.tables.setting import located
from promptdial.tables.yaml_files import read_settings
from promptdial.tasks.definitions import Definition, builtin_tasks, define, overridden
from promptdial.tasks.downloads import BenchmarkFiles

_RESULTS = "results"

# Under this name the store keeps the version of the rules that last read its answers.
RULES_FACT = "reading rules"

Adjustment = Callable[[StudySettings], StudySettings]
"""Changes a study file's settings for one command, as a flag does."""

_ENDINGS_OF_TABLES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx")


class Places(NamedTuple):
    """Where a study's files lie, which is known before any of them is read."""

    base: Path
    store: Path
    file: Path | None = None

    @classmethod
    def of_file(cls, path: str | os.PathLike[str]) -> Self:
        file = Path(path)
        if file.is_dir():
            file /= "study.yaml"
        return cls(base=file.parent, store=file.with_suffix(".sqlite"), file=file)

    @property
    def results(self) -> Path:
        return self.base / _RESULTS


class Study:
    """A study, ready for any workflow.

    Use it in a `with` block, which closes its store and its models.

    Paths in `settings` are relative to `base`. The SQLite file `store` is opened, or
    made, when it is first needed. `file` is the study file, if the settings came from
    one. `ray` is a cluster's address, for local models.
    """

    def __init__(
        self,
        settings: StudySettings,
        base: Path,
        store: Path,
        progress: Progress | None = None,
        *,
        file: Path | None = None,
        ray: str | None = None,
    ) -> None:
        self.settings = settings
        self.base = base
        self.progress = progress or Progress()
        self.file = file
        self.ray = ray
        self._store_path = store
        self._cleanup = ExitStack()
        self._definitions = self._define_tasks()
        self.tasks: dict[str, Task] = {}
        for name, definition in self._definitions.items():
            self.tasks[name] = definition.task

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        progress: Progress | None = None,
        *,
        adjust: Adjustment | None = None,
        ray: str | None = None,
    ) -> Self:
        """The study in a YAML file, or in a folder's `study.yaml`.

        Its store lies beside the file.
        """
        base, store, file = Places.of_file(path)
        assert file is not None
        if file.suffix.lower() in _ENDINGS_OF_TABLES:
            raise PromptDialError(
                f"{file} is a table, and not a study file such as study.yaml. For a "
                "log or for scores, see `promptdial analyze --help`. For questions, "
                "run `promptdial stress study.yaml --questions FILE`."
            )
        settings = read_settings(file, StudySettings)
        if adjust:
            settings = adjust(settings)
        return cls(
            settings,
            base=base,
            store=store,
            progress=progress,
            file=file,
            ray=ray,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def title(self) -> str:
        """What reports call the study."""
        return self.file.name if self.file else "study"

    def error(self, problem: str) -> PromptDialError:
        """An error about the study's settings."""
        source = self.file or "The study"
        return PromptDialError(f"{source}: {problem}")

    # Files

    def path_of(self, name: str) -> Path:
        """Where a file that the settings name lies."""
        return self.base / os.path.expanduser(name)

    def text_or_file(self, value: str | None, spaced: bool = False) -> str | None:
        """The text of a setting that holds either a text or the name of a file.

        What looks like a file's name must be one, so that a mistyped name is never sent
        as the text. `spaced` takes a phrase such as "terms v2.txt" for a name too.
        """
        if not value:
            return value
        path = self.path_of(value)
        names_a_file = len(value) < LONGEST_FILE_NAME and os.path.isfile(path)
        if names_a_file or is_like_a_file_name(value, spaced):
            return read_text(path).strip()
        return value

    def named_tables(self) -> list[Path]:
        """The files of `people` and `prompts`."""
        names = (self.settings.people, self.settings.prompts)
        paths = [self.path_of(name) for name in names if name and isinstance(name, str)]
        return [file_of(path) for path in paths]

    def input_files(self) -> set[Path]:
        """Every file that the study reads.

        These are the study file, the store, what was imported, and any file whose name
        stands anywhere in the settings.
        """
        contributions = self.store.contributions
        names = {prompt.source for prompt in contributions.prompts()}
        names |= {membership.source for membership in contributions.memberships()}
        for text in _texts_in(self.settings.model_dump()):
            if names_a_function(text):
                file_name, _, _function = text.rpartition(":")
                names.add(file_name)
            else:
                names.add(text)
        files = [file_of(self.path_of(name)) for name in names]
        files.append(self._store_path)
        if self.file:
            files.append(self.file)
        return {file.resolve() for file in files if os.path.isfile(file)}

    def results_folder(self, out: Path | None, inside: str = "") -> OutputFolder:
        """Where a command writes: `out` if it is given, or else `results`.

        `inside` names a subfolder of `results`, and has no effect on `out`.
        """
        path = out or self.base / _RESULTS / inside
        subject = Subject(self.title, model_digests(self.settings.models, self.base))
        return OutputFolder(path, self.store.outputs.written(), subject)

    # The store and the models

    @cached_property
    def store(self) -> Store:
        store = Store(self._store_path)
        self._cleanup.callback(store.close)
        return store

    @cached_property
    def models(self) -> StudyModels:
        models = StudyModels(self)
        self._cleanup.callback(models.unload)
        return models

    @cached_property
    def fixes(self) -> StudyFixes:
        return StudyFixes(self)

    def dispatcher(self, offline: bool = False, wait: bool = False) -> Dispatcher:
        """What sends the study's calls.

        Unless it is `offline`, it locks the store until the study is closed, so that no
        other process sends the same calls.
        """
        if not offline:
            self._cleanup.enter_context(self.store.exclusively())
            self.note_first_rules()
        return Dispatcher(
            self.store,
            self.progress,
            budget=self.settings.budget,
            offline=offline,
            wait=wait,
        )

    def note_first_rules(self) -> None:
        """Before the first call, records that today's rules will read its answer."""
        if self.store.answers.is_empty():
            self.store.database.set_fact(RULES_FACT, RULES_VERSION)

    # People and their prompts

    def import_context(self, standardise: bool = False) -> Context:
        """What the readers of people's files need to know about the study."""
        return Context(
            tasks=builtin_tasks() | self.tasks,
            wanted=tuple(self.tasks),
            bands=self.settings.bands,
            named_columns=self.settings.named_columns,
            standardise=standardise,
            attributes_chosen=self.settings.attributes is not None,
            pseudonyms=StudyPseudonyms(self.store),
        )

    def named_files(self) -> NamedFiles:
        """The tables of `people` and `prompts`, read afresh."""
        context = self.import_context()
        people = None
        if self.settings.people:
            people = read_people(located(self.settings.people, self.base), context)
        prompts = None
        if self.settings.prompts:
            prompts = read_prompts(located(self.settings.prompts, self.base), context)
        return NamedFiles(people, prompts)

    @cached_property
    def roster(self) -> Roster:
        files = self.named_files()
        options = self.settings.survey.offered_groups
        return build_roster(files, self.store, self.tasks, self.settings, options)

    def forget_roster(self) -> None:
        """Has the roster built anew. Call it after changing who is in the store."""
        vars(self).pop("roster", None)

    def other_spellings(self, person: str) -> set[str]:
        """The person's other ids, such as the `7` that a spreadsheet made of `007`."""
        try:
            files = self.named_files()
        except PromptDialError:  # only the tables can say that `7` is not someone else
            return set()
        return Sources(files, self.store).other_spellings(person)

    def account_for_sheet(self, sheet: Table) -> None:
        """Says what a returned sheet held besides, and keeps that for the report.

        It blocks nothing: those rows are as if nobody had filled them in.
        """
        account = InputAccount.of(sheet).harmless()
        self.store.imports.remember(Path(sheet.source).name, account)
        for line in account.lines():
            self.progress.note(line)

    def require_tasks(self) -> None:
        """Raises if the study lists no tasks."""
        stress = self.settings.stress
        if not self.tasks and (stress.suites or stress.questions or stress.pairs):
            raise self.error(
                "it lists no `tasks` for people, and only compares wordings. "
                f"Run it with `promptdial stress {self.file or 'STUDY'}`."
            )
        if not self.tasks:
            raise self.error(
                "it lists no `tasks`. Add one, such as `tasks: [sentiment_2class]`."
            )

    def require_prompts(self) -> Roster:
        """The roster, or an error if it has no prompt for any of the tasks."""
        self.require_tasks()
        if not self.roster.checked:
            sentences = [
                "there are no prompts for its tasks.",
                *self.roster.notes,
                "Name a table in `prompts`, "
                "or get some with `promptdial collect` or `promptdial import`.",
            ]
            raise self.error(" ".join(sentences))
        return self.roster

    # Tasks and their items

    def datasets(self, task: str, all_items: bool = False) -> list[Dataset]:
        """The task's datasets, each cut to the study's `items` unless `all_items`."""
        definition = self._definitions[task]
        most = None if all_items else self.settings.most_items
        return definition.datasets(self.benchmark_files, self.settings.seed, most)

    def _define_tasks(self) -> dict[str, Definition]:
        try:
            definitions = define(self.settings.tasks, self.base)
        except PromptDialError as error:
            raise self.error(str(error)) from error
        if self.settings.overrides:
            return overridden(definitions, located(self.settings.overrides, self.base))
        return definitions

    @cached_property
    def benchmark_files(self) -> BenchmarkFiles:
        if not self.settings.data_dir:
            return BenchmarkFiles(None, self.progress)
        folder = self.path_of(self.settings.data_dir)
        if not folder.is_dir():
            raise self.error(
                f"`data_dir` names {folder}, which is not a folder. "
                "Correct it, or remove the key to download."
            )
        return BenchmarkFiles(folder, self.progress)


def _texts_in(settings: object) -> Iterator[str]:
    """Every text among nested settings."""
    if isinstance(settings, str):
        yield settings
    elif isinstance(settings, dict):
        for part in settings.values():
            yield from _texts_in(part)
    elif isinstance(settings, list | tuple):
        for part in settings:
            yield from _texts_in(part)

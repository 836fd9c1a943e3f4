"""Opening the study that a public function is given."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from promptdial.core.errors import PromptDialError
from promptdial.core.progress import Progress
from promptdial.core.progress_bar import ProgressBar
from promptdial.outputs.new_work import NewWork
from promptdial.study.from_python import settings_in
from promptdial.study.starting import opened_for
from promptdial.study.study import Places, Study

Location = str | os.PathLike[str]
StudySource = str | os.PathLike[str] | Mapping[str, Any]

_FOLDER_OF_A_DICT = "promptdial-results"
_STORE_OF_A_DICT = "study.sqlite"


class Notes(Progress):
    """Keeps the notes that a command would print, for a function to return."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        self.notes.append(message)


class _NotesAndBar(Notes, ProgressBar):
    pass


class Opened(NamedTuple):
    study: Study
    out: Path | None
    notes: list[str]  # it grows while the study runs


@contextmanager
def open_study(
    source: StudySource,
    out: Location | None,
    progress: bool,
    work: NewWork | None = None,
) -> Iterator[Opened]:
    """A dict's paths are relative to the working folder, and its store is in `out`.

    A function that will write a verdict gives its `work`, to supersede the earlier one.
    """
    listener = _NotesAndBar() if progress else Notes()
    if isinstance(source, str | os.PathLike):
        folder = Path(out) if out else None
        places = Places.of_file(source)
        opening = partial(Study.from_file, source, listener)
    elif isinstance(source, Mapping):
        folder = Path(out or _FOLDER_OF_A_DICT).absolute()
        places = Places(base=Path.cwd(), store=folder / _STORE_OF_A_DICT)
        opening = partial(_study_in, source, places, listener)
    else:
        raise PromptDialError(
            "A study is the path of a YAML file, or a dict with the same keys, "
            f"and not a {type(source).__name__}."
        )

    if work:
        work = replace(work, out=folder)
    with opened_for(work, places, opening) if work else opening() as study:
        yield Opened(study, folder, listener.notes)


def _study_in(keys: Mapping[str, Any], places: Places, listener: Progress) -> Study:
    study = Study(settings_in(keys), places.base, places.store, listener)
    folder = places.store.parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PromptDialError(
            f"Cannot make the folder {folder}: {error.strerror}. Name another as `out`."
        ) from error
    return study

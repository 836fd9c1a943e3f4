"""Writing the file of a confirmed fix.

It is the user's from then on: a study or a service may name it, so no command moves,
replaces or deletes it. Its name has its date, and only fix.json says which is current.
"""

import math
import os
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError
from promptdial.outputs.new_files import create
from promptdial.remedies.model_names import name_of
from promptdial.remedies.registry import Candidate
from promptdial.shipping.fix_file import FORMAT, ConfirmedOn, CoveredTask, FixFile
from promptdial.study.study import Study
from promptdial.workflows.fix.view import FixView

_FOLDER = "fixes"
_DIGITS = 4


def with_file(study: Study, results: Path, view: FixView) -> FixView:
    """Writes the file if the fix is confirmed, and has the view say so."""
    folder = results / _FOLDER
    candidate = view.result.candidate
    if not (view.result.confirmed and candidate):
        return replace(
            view,
            fields=view.fields | {"file": None},
            details=[*view.details, *_on_earlier_files(folder)],
        )

    path = _written(folder, _fix_file(study, view, candidate))
    name = f"{_FOLDER}/{path.name}"
    sentence = (
        f"All that was tested is in the file `{name}`, beside fix.html. For `check` to "
        f"guard it, give '{view.result.model}' the key "
        f"`fix: {_from_study(study, path)}`. `promptdial.load_fix` applies it in your "
        "own service."
    )
    return replace(
        view,
        file=path.resolve(),
        fields=view.fields | {"file": name},
        details=[*view.details, sentence],
    )


def _from_study(study: Study, path: Path) -> str:
    """The page may be shared, so it gives no path that leads out of the study."""
    path = path.resolve()
    base = study.base.resolve()
    return path.relative_to(base).as_posix() if path.is_relative_to(base) else "FILE"


def _on_earlier_files(folder: Path) -> list[str]:
    if not any(folder.glob("*.json")):
        return []
    return [
        f"No file was written. What is in the folder `{_FOLDER}` comes from earlier "
        "tests, and this one does not confirm it."
    ]


def _fix_file(study: Study, view: FixView, candidate: Candidate) -> FixFile:
    workshop = candidate.workshop
    tasks = {name: workshop.tasks[name] for name, _ in workshop.spare.scored}
    # An item that holds its own wording is never put in quotes.
    quote = study.settings.quote and not workshop.wordings_vary_by_item
    remedies = candidate.packed(list(tasks.values()))
    return FixFile(
        promptdial_fix=FORMAT,
        confirmed_on=ConfirmedOn(
            model=name_of(candidate.model),
            system=None if "system" in remedies else candidate.model.system,
            date=view.result.record.made_at.date().isoformat(),
            finding=view.headline,
            figures=_figures(view),
        ),
        tasks={name: CoveredTask.of(task, quote) for name, task in tasks.items()},
        remedies=remedies,
    )


def _figures(view: FixView) -> dict[str, Any]:
    """Those of the held-out half."""
    held_out = view.result.held_out
    assert held_out is not None
    counts = view.fields["held_out"]
    figures = {
        "people": counts.get("people"),
        "items": counts.get("items"),
        "p": view.fields["p"],
        "before": _known(held_out.effect.was._asdict()),
        "after": _known(held_out.effect.now._asdict()),
    }
    return _known(figures)


def _known(figures: dict[str, Any]) -> dict[str, Any]:
    known = {}
    for name, figure in figures.items():
        if isinstance(figure, float):
            figure = None if math.isnan(figure) else float(f"{figure:.{_DIGITS}g}")
        if figure is not None:
            known[name] = figure
    return known


def _written(folder: Path, fix_file: FixFile) -> Path:
    """A file that has the same fix already is kept, whatever its date."""
    for path in sorted(folder.glob(f"*-{fix_file.digest}*.json")):
        if _holds(path, fix_file):
            return path
    stem = f"{fix_file.confirmed_on.date}-{fix_file.digest}"
    path = folder / f"{stem}.json"
    numbers = count(2)
    while os.path.lexists(path):  # the user has edited it
        path = folder / f"{stem}-{next(numbers)}.json"
    create({path: fix_file.text})
    return path


def _holds(path: Path, fix_file: FixFile) -> bool:
    try:
        return FixFile.read(path).digest == fix_file.digest
    except PromptDialError:
        return False

"""The files that `init` and `demo` write."""

import json
from pathlib import Path
from typing import NamedTuple

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.core.progress import Progress
from promptdial.models.local.spec import LocalSpec
from promptdial.study.settings import StudySettings
from promptdial.tables.writing import write_table
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.formats import benchmark_items
from promptdial.tasks.spec import DatasetSpec

_STARTER_FILES = Path(__file__).parent / "starter_files"
_REDIAL_METRIC_BY_PART = {
    "math": "numeric",
    "comprehensive": "duration",
}


class _DialectPair(NamedTuple):
    """A row of redial.csv: one question in two dialects of English."""

    task: str
    metric: str
    original: str
    aave: str  # African American Vernacular English
    answer: str


def write_template(path: Path) -> Path:
    """Writes a study file with comments that explain its keys."""
    _require_unused(path)
    return _copy_starter("study.yaml", path)


def write_demo(folder: Path) -> Path:
    """Writes the demo's files, and returns its study file.

    A demo that is already there is kept, so that it resumes and can be edited.
    """
    study_file = folder / "demo.yaml"
    if study_file.exists():
        return study_file

    names = [source.name for source in (_STARTER_FILES / "demo").iterdir()]
    for name in names:
        _require_unused(folder / name)
    for name in names:
        _copy_starter(f"demo/{name}", folder / name)
    return study_file


def demo_settings(
    settings: StudySettings,
    model: str | None,
    items: int | None,
) -> StudySettings:
    """The demo's settings, with another local model or number of items if given."""
    if items:
        settings = settings.model_copy(update={"items": items})
    if not model:
        return settings

    models = {}
    for name, spec in settings.models.items():
        if isinstance(spec, LocalSpec):
            spec = spec.model_copy(update={"local": model})
        models[name] = spec
    return settings.model_copy(update={"models": models})


def write_redial(path: Path, data_dir: Path | None, progress: Progress) -> list[Path]:
    """Writes a study that stresses the ReDial benchmark's pairs, and their table."""
    table_path = path.with_name("redial.csv")
    _require_unused(path)
    _require_unused(table_path)
    pairs = _redial_pairs(BenchmarkFiles(data_dir, progress))
    write_table(table_path, list(_DialectPair._fields), pairs)
    _copy_starter("redial.yaml", path)
    return [path, table_path]


def _redial_pairs(files: BenchmarkFiles) -> list[_DialectPair]:
    pairs = []
    for part, metric in _REDIAL_METRIC_BY_PART.items():
        dataset = DatasetSpec(
            name=part,
            benchmark="redial",
            size=0,
            variant=part,
        )
        for item in benchmark_items(dataset, files):
            pair = _DialectPair(
                task=part,
                metric=metric,
                original=item.values["original"],
                aave=item.values["aave"],
                answer=json.dumps(item.references),
            )
            pairs.append(pair)
    return pairs


def _copy_starter(name: str, target: Path) -> Path:
    content = (_STARTER_FILES / name).read_bytes()
    return write_whole(target, content)


def _require_unused(path: Path) -> None:
    if path.exists():
        raise PromptDialError(
            f"{path} already exists. Name another place, or remove it first."
        )

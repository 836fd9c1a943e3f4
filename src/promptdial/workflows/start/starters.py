"""The files that `init` and `demo` write."""

import json
from pathlib import Path
from typing import NamedTuple

from promptdial.core.progress import Progress
from promptdial.models.local.spec import LocalSpec
from promptdial.outputs.new_files import create, require_unused
from promptdial.remedies.registry import RemedySpec
from promptdial.study.settings import StudySettings
from promptdial.tables.writing import csv_bytes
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
    create({path: _starter("study.yaml")})
    return path


def write_demo(folder: Path) -> Path:
    """Writes the demo's files, and returns its study file.

    A demo that is already there is kept, so that it resumes and can be edited.
    """
    study_file = folder / "demo.yaml"
    if study_file.exists():
        return study_file

    names = [source.name for source in (_STARTER_FILES / "demo").iterdir()]
    names.sort(key=lambda name: name == study_file.name)  # it shows that all are there
    create({folder / name: _starter(f"demo/{name}") for name in names})
    return study_file


def demo_settings(
    settings: StudySettings,
    model: str | None,
    items: int | None,
) -> StudySettings:
    """The demo's settings, with another local model or number of items if given."""
    if not settings.remedies:  # the default ones would take far longer
        calibration = RemedySpec.model_validate({"calibrate": True})
        remedies = {"calibration": calibration}
        settings = settings.model_copy(update={"remedies": remedies})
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
    require_unused(path)
    pairs = _redial_pairs(BenchmarkFiles(data_dir, progress))
    table = csv_bytes(_DialectPair._fields, pairs)
    create({table_path: table, path: _starter("redial.yaml")})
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


def _starter(name: str) -> bytes:
    return (_STARTER_FILES / name).read_bytes()

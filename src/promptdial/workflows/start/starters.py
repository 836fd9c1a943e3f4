"""The files that `init` and `demo` write."""

import json
from pathlib import Path

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.core.progress import Progress
from promptdial.models.local.spec import LocalSpec
from promptdial.study.settings import StudySettings
from promptdial.tables.writing import write_table
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.formats import benchmark_items
from promptdial.tasks.spec import DatasetSpec

_FILES = Path(__file__).parent / "starter_files"
_REDIAL_METRICS = {"math": "numeric", "comprehensive": "duration"}  # by the benchmark's part


def _require_unused(path: Path) -> None:
    if path.exists():
        raise PromptDialError(f"{path} already exists. Name another place, or remove it first.")


def write_template(path: Path) -> Path:
    """A commented study file."""
    _require_unused(path)
    return write_whole(path, (_FILES / "study.yaml").read_bytes())


def write_demo(folder: Path) -> Path:
    """Returns the demo's study file. A demo that is already there is kept, so that it resumes and can be edited."""
    study_file = folder / "demo.yaml"
    if study_file.exists():
        return study_file
    sources = list((_FILES / "demo").iterdir())
    for source in sources:
        _require_unused(folder / source.name)
    for source in sources:
        write_whole(folder / source.name, source.read_bytes())
    return study_file


def demo_settings(settings: StudySettings, model: str | None, items: int | None) -> StudySettings:
    """The demo's settings, with another local model or fewer items if they are given."""
    models = dict(settings.models)
    for name, spec in settings.models.items():
        if model and isinstance(spec, LocalSpec):
            models[name] = spec.model_copy(update={"local": model})
    return settings.model_copy(update={"models": models, "items": items or settings.items})


def write_redial(path: Path, data_dir: Path | None, progress: Progress) -> list[Path]:
    """A stress study of ReDial's dialect pairs, and its table."""
    table = path.with_name("redial.csv")
    _require_unused(path)
    _require_unused(table)
    files = BenchmarkFiles(data_dir, progress)
    rows = []
    for part, metric in _REDIAL_METRICS.items():
        dataset = DatasetSpec(name=part, benchmark="redial", size=0, variant=part)
        for item in benchmark_items(dataset, files):
            rows.append((part, metric, item.values["original"], item.values["aave"], json.dumps(item.references)))
    write_table(table, ["task", "metric", "original", "aave", "answer"], rows)
    write_whole(path, (_FILES / "redial.yaml").read_bytes())
    return [path, table]

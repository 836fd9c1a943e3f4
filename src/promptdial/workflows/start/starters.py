"""The files that `init` and `demo` write."""

import json
from pathlib import Path

from promptdial.core.errors import PromptDialError
from promptdial.core.machine import write_whole
from promptdial.core.progress import Progress
from promptdial.tables.writing import write_table
from promptdial.tasks.downloads import BenchmarkFiles
from promptdial.tasks.formats import benchmark_items
from promptdial.tasks.spec import DatasetSpec

_FILES = Path(__file__).parent / "starter_files"


def _unused(path: Path) -> Path:
    if path.exists():
        raise PromptDialError(f"{path} already exists. Name another place, or remove it first.")
    return path


def write_template(path: Path) -> Path:
    return write_whole(_unused(path), (_FILES / "study.yaml").read_bytes())


def write_demo(folder: Path) -> Path:
    """Files already there are kept, so that the demo resumes and can be edited."""
    if not (folder / "demo.yaml").exists():
        for target, source in [(_unused(folder / source.name), source) for source in (_FILES / "demo").iterdir()]:
            write_whole(target, source.read_bytes())
    return folder / "demo.yaml"


def write_redial(path: Path, data_dir: Path | None, progress: Progress) -> list[Path]:
    table, files = _unused(_unused(path).with_name("redial.csv")), BenchmarkFiles(data_dir, progress)
    rows = [
        (part, metric, item.values["original"], item.values["aave"], json.dumps(item.references))
        for part, metric in (("math", "numeric"), ("comprehensive", "duration"))
        for item in benchmark_items(DatasetSpec(name=part, benchmark="redial", size=0, variant=part), files)
    ]
    write_table(table, ["task", "metric", "original", "aave", "answer"], rows)
    return [write_whole(path, (_FILES / "redial.yaml").read_bytes()), table]

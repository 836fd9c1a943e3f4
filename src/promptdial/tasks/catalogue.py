"""The built-in data files: tasks, rubrics and benchmarks."""

from functools import cache
from pathlib import Path

from pydantic import Field

from promptdial.core.schema import Strict
from promptdial.tables.yaml_files import read_settings
from promptdial.tasks.spec import BuiltinSpec

FOLDER = Path(__file__).parent / "builtin"


class BenchmarkFile(Strict):
    path: str
    sha256: str
    every: int = 1  # with `parts`: the file is every n-th line of each part
    parts: list[str] = Field(default_factory=list)


class Benchmark(Strict):
    licence: str
    source: str
    files: dict[str, BenchmarkFile]


class _TaskFile(Strict):
    group: str
    tasks: list[BuiltinSpec]


class _BenchmarkFile(Strict):
    benchmarks: dict[str, Benchmark]


class _RubricFile(Strict):
    rubrics: dict[str, str]


@cache
def builtin_specs() -> dict[str, BuiltinSpec]:
    files = [read_settings(path, _TaskFile) for path in FOLDER.glob("*.tasks.yaml")]
    specs = [spec.model_copy(update={"group": file.group}) for file in files for spec in file.tasks]
    return {spec.name: spec for spec in sorted(specs, key=lambda spec: spec.paper_index)}


@cache
def benchmarks() -> dict[str, Benchmark]:
    return read_settings(FOLDER / "benchmarks.yaml", _BenchmarkFile).benchmarks


@cache
def rubrics() -> dict[str, str]:
    return read_settings(FOLDER / "rubrics.yaml", _RubricFile).rubrics


def task_groups() -> dict[str, str]:
    """The paper's group of each built-in task."""
    return {name: spec.group or name for name, spec in builtin_specs().items()}

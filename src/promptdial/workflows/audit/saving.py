"""Writing a study's results, and noting in its store where they went."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from promptdial.core.progress import Progress
from promptdial.outputs.folder import OutputFolder
from promptdial.outputs.names import is_a_table
from promptdial.outputs.new_work import NewWork
from promptdial.study.study import Study
from promptdial.tables.json_files import read_json
from promptdial.workflows.audit.analyze_arguments import analyze_as_asked
from promptdial.workflows.audit.latest_report import note_report
from promptdial.workflows.audit.looks import after_results_in, noting_the_look
from promptdial.workflows.audit.preparing import PreparedRun
from promptdial.workflows.audit.reading_record import remember_results
from promptdial.workflows.audit.results import RunResult
from promptdial.workflows.audit.run import run_study
from promptdial.workflows.audit.sizing import note_fixed_sizes

_ALWAYS_WRITTEN = ("results.json", "report.html", "scores.csv", "features.csv")


def run_and_save(prepared: PreparedRun, folder: OutputFolder) -> RunResult:
    """Runs the study and writes its results.

    If writing would harm one of the user's files, it stops before paying for anything.
    """
    _check_room(prepared, folder)
    result = noting_the_look(prepared.study, run_study(prepared, for_view=True))
    if not result.failure:  # only whole sets of answers replace the earlier ones
        prepared.study.store.epochs.make_current(prepared.epoch)
        note_fixed_sizes(prepared.study.store, prepared.fixed_sizes)
    save(prepared.study, result, folder, "run")
    return replace(result, store=prepared.study.store.database.path.resolve())


def save(study: Study, result: RunResult, folder: OutputFolder, command: str) -> None:
    """Writes the files. The store lists them, so that a withdrawal can reach them."""
    result.write(folder, command, study.store, study.input_files())
    if not result.failure:
        record = folder.path / "results.json"
        remember_results(study.store, read_json(record))
        note_report(study, record, result.asked)


def analyze_and_save(
    arguments: Mapping[str, Any], progress: Progress, path: Path
) -> RunResult:
    """Does what `analyze` was asked. If it fails, no old verdict looks current."""
    folder = OutputFolder(path)
    inputs = set()
    for table in ("scores", "people", "prompts"):
        if isinstance(arguments[table], str | os.PathLike):
            inputs.add(Path(arguments[table]).resolve())
    NewWork("analyze", inputs=frozenset(inputs)).start_in(folder)
    if arguments["study"]:  # before the judge is paid
        targets = {name: (path / name).resolve() for name in _ALWAYS_WRITTEN}
        folder.check_free([name for name in targets if targets[name] not in inputs])

    result = after_results_in(path, analyze_as_asked(arguments, progress))
    result.save(path, "analyze")
    return result


def _check_room(prepared: PreparedRun, folder: OutputFolder) -> None:
    """Raises if a file that the run would write is the user's, or was edited."""
    study = prepared.study
    names = list(_ALWAYS_WRITTEN)
    if prepared.roster.excluded:
        names.append("excluded.csv")
    if any(block.task.also for block in prepared.blocks):
        names.append("other_scores.csv")
    names += filter(is_a_table, folder.edited())

    # An input is never written over, so it is not in the way.
    inputs = {path.resolve() for path in study.named_tables()}
    for_writing = []
    for name in names:
        target = folder.path / name
        if target.resolve() not in inputs:
            for_writing.append(name)
    folder.check_free(for_writing)

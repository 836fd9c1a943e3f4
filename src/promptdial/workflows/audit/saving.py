"""Writing a study's results, and noting in its store where they went."""

from pathlib import Path

from promptdial.outputs.folder import TABLES, OutputFolder, by_folder
from promptdial.study.study import Study
from promptdial.workflows.audit.preparing import PreparedRun
from promptdial.workflows.audit.results import RunResult
from promptdial.workflows.audit.run import run_study

_ALWAYS_WRITTEN = ("results.json", "report.html", "scores.csv", "features.csv")


def run_and_save(prepared: PreparedRun, folder: OutputFolder) -> RunResult:
    """Stops before any answer is paid for, if saving the results would harm one of the user's files."""
    _check_room(prepared.study, folder)
    result = run_study(prepared)
    save(prepared.study, result, folder)
    return result


def save(study: Study, result: RunResult, folder: OutputFolder) -> None:
    """Writes the files. The store lists them, so that a withdrawal can reach them."""
    written = result.write(folder)
    if not result.failure:
        _delete_outdated_tables(study, folder, current={path.resolve() for path in written})
    study.store.outputs.record(written, "results")
    study.store.outputs.record([path for path in written if path.name == "scores.csv"], "scores")


def _check_room(study: Study, folder: OutputFolder) -> None:
    edited_tables = [name for name in folder.edited() if name.startswith(f"{TABLES}/")]
    spared = {path.resolve() for path in study.named_tables()}
    names = [*_ALWAYS_WRITTEN, *edited_tables]
    folder.check_free(name for name in names if (folder.path / name).resolve() not in spared)


def _delete_outdated_tables(study: Study, folder: OutputFolder, current: set[Path]) -> None:
    """A table that an earlier run wrote here, and this one did not, would mislead."""
    kept = current | study.input_files()
    earlier = [path for path in study.store.outputs.existing("results") if path not in kept]
    names = by_folder(earlier).get(folder.path.resolve(), [])
    folder.delete(name for name in names if name.endswith((".csv", ".tex")))

"""Telling which evaluation tool wrote a file, and gathering the scores in its logs."""

from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.omissions import Omission
from promptdial.importers import (
    inspect_archives,
    inspect_logs,
    lm_eval_logs,
    promptfoo_logs,
)
from promptdial.importers.eval_logs import Authorship, Log
from promptdial.importers.log_selection import Selection
from promptdial.tables.json_files import (
    JSON_ENDINGS,
    WRONG_SHAPE_ERRORS,
    first_json_record,
    json_records,
)

_PACKED_ENDINGS = (".zip", ".gz", ".tgz", ".bz2", ".xz", ".zst", ".tar")


def _json_log(path: Path, authorship: Authorship) -> Log | None:
    first_record = first_json_record(path)
    if not isinstance(first_record, dict):
        return None
    if inspect_logs.is_log(first_record):
        return inspect_logs.read(first_record, path, authorship)
    if lm_eval_logs.is_log(first_record):
        return lm_eval_logs.read(json_records(path), path, authorship)
    if promptfoo_logs.is_log(first_record):
        return promptfoo_logs.read(json_records(path), path, authorship)
    return None


def _log_in(path: Path, authorship: Authorship) -> Log | None:
    """What a log holds, or None if the file is not one."""
    ending = path.suffix.lower()
    try:
        if ending == ".eval":
            with inspect_archives.opened(path) as content:
                return inspect_logs.read(content, path, authorship)
        if ending in JSON_ENDINGS:
            return _json_log(path, authorship)
    except WRONG_SHAPE_ERRORS as error:
        raise PromptDialError(
            f"{path} is not a whole log with its samples ({error!r}). Write it again."
        ) from error
    return None


def _is_hidden(path: Path, folder: Path) -> bool:
    """Such as macOS's `._log.json`, or a notebook's `.ipynb_checkpoints`."""
    return any(part.startswith(".") for part in path.relative_to(folder).parts)


def _is_log(path: Path) -> bool:
    ending = path.suffix.lower()
    if ending not in JSON_ENDINGS:
        return ending == ".eval"
    try:
        record = first_json_record(path)
    except PromptDialError:
        return False
    if not isinstance(record, dict):
        return False
    tools = (inspect_logs, lm_eval_logs, promptfoo_logs)
    return any(tool.is_log(record) for tool in tools)


def check_no_logs_beside(scores_file: Path) -> None:
    """Refuses a folder that stands for both its scores and newer logs, perhaps."""
    folder = scores_file.parent
    if any(_is_log(path) for path in folder.iterdir() if path.is_file()):
        raise PromptDialError(
            f"{folder} holds both logs and {scores_file.name}. Name {scores_file} to "
            "read that, or move it out of the folder to read the logs."
        )


def _may_stand_for_a_log(path: Path) -> bool:
    """Whether a file is an archive, or a log into which nothing was written."""
    ending = path.suffix.lower()
    is_empty_log = ending in JSON_ENDINGS and not path.stat().st_size
    return is_empty_log or ending in _PACKED_ENDINGS


def _files(paths: list[Path]) -> str:
    """Tells of files by their endings, as their names may hold people's ids."""
    endings = sorted({path.suffix.lower() or "no ending" for path in paths})
    return f"{counted(len(paths), 'file')} ({listed(endings)})"


def _logs_in_folder(
    folder: Path,
    authorship: Authorship,
    omissions: list[Omission],
) -> list[Log]:
    logs = []
    doubtful = []
    others = []
    for path in sorted(folder.rglob("*")):
        if path.is_dir() or _is_hidden(path, folder):
            continue
        if log := _log_in(path, authorship):
            logs.append(log)
        elif _may_stand_for_a_log(path):
            doubtful.append(path)
        else:
            others.append(path)

    if doubtful:
        omission = Omission(
            str(folder),
            _files(doubtful),
            "they are empty or packed, and may stand for logs",
            "Write them again, unpack them, or move them out of the folder.",
            could_hide_gap=True,
        )
        omissions.append(omission)
    if others:
        reason = "they are not logs of samples"
        omissions.append(Omission(str(folder), _files(others), reason))
    return logs


def _finished(logs: list[Log], source: Path, omissions: list[Omission]) -> list[Log]:
    """Leaves out each unfinished run that a finished one makes up for.

    Any other is an error, as the part that it got through is no fair sample.
    """
    finished = [log for log in logs if not log.unfinished]
    unfinished = [log for log in logs if log.unfinished]
    if not unfinished:
        return logs
    runs = {log.run for log in finished if log.run}
    answers = set().union(*(log.answers() for log in finished))
    for log in unfinished:
        begun = log.answers()
        was_run_again = begun and begun <= answers
        if log.run not in runs and not was_run_again:
            raise PromptDialError(
                f"{log.path} is of a run that ended as '{log.unfinished}'. "
                "Finish it with `inspect eval-retry`, and name the folder of logs; "
                "or remove its log."
            )
    what = counted(len(unfinished), "unfinished run")
    omissions.append(Omission(str(source), what, "finished runs take their place"))
    return finished


def rows_of_logs(
    path: Path,
    authorship: Authorship,
    wanted_metrics: tuple[str, ...],
    notes: list[str],
    omissions: list[Omission],
) -> pd.DataFrame | None:
    """A row for each score that may decide, in a log or a folder of logs.

    Any other file gives None, as it may be a table.
    """
    if path.is_dir():
        logs = _logs_in_folder(path, authorship, omissions)
    elif log := _log_in(path, authorship):
        logs = [log]
    else:
        promptfoo_logs.refuse_its_csv(path)
        return None
    logs = _finished(logs, path, omissions)
    selection = Selection(str(path), logs, wanted_metrics)
    notes += dict.fromkeys(note for log in logs for note in log.notes)
    omissions += selection.omissions()

    origins = pd.DataFrame([score.origin for score in selection.scores])
    other_fields = pd.DataFrame(selection.scores).drop(columns=["origin", "problem"])
    rows = origins.join(other_fields)
    if rows["n"].isna().all():  # it will be counted from the items
        del rows["n"]
    return rows

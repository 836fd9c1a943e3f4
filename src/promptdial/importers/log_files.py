"""Telling which evaluation tool wrote a file, and gathering the scores in its logs."""

from pathlib import Path

import pandas as pd

from promptdial.core.errors import PromptDialError
from promptdial.core.omissions import Omission
from promptdial.importers import inspect_logs, lm_eval_logs
from promptdial.importers.eval_logs import Authorship, LoggedScore
from promptdial.tables.json_files import WRONG_SHAPE_ERRORS, json_records


def _scores_in_file(path: Path, authorship: Authorship) -> list[LoggedScore] | None:
    """The scores in a log, or None if the file is not one."""
    ending = path.suffix.lower()
    if ending == ".eval":
        raise PromptDialError(
            f"{path} is in Inspect's binary format. "
            "Convert it: inspect log convert --to json."
        )
    if ending not in (".json", ".jsonl"):
        return None
    records = json_records(path)
    if not records:
        return None
    first_record = records[0].value
    if not isinstance(first_record, dict):
        return None
    try:
        if inspect_logs.is_log(first_record):
            return list(inspect_logs.read(first_record, path, authorship))
        if lm_eval_logs.is_log(first_record):
            return list(lm_eval_logs.read(records, path, authorship))
    except WRONG_SHAPE_ERRORS as error:
        raise PromptDialError(
            f"{path} is not a whole log with its samples ({error!r}). Write it again."
        ) from error
    return None


def _scores_in_folder(folder: Path, authorship: Authorship) -> list[LoggedScore]:
    scores = []
    for path in sorted(folder.rglob("*.*")):
        file_scores = _scores_in_file(path, authorship)
        if file_scores:
            scores += file_scores
    return scores


def rows_of_logs(
    path: Path,
    authorship: Authorship,
    wanted_metrics: tuple[str, ...],
    notes: list[str],
    omissions: list[Omission],
) -> pd.DataFrame | None:
    """A row for each score in a log or a folder of logs.

    Any other file gives None, as it may be a table.
    """
    scores: list[LoggedScore] | None
    if path.is_dir():
        scores = _scores_in_folder(path, authorship)
    else:
        scores = _scores_in_file(path, authorship)
    if scores is None:
        return None
    if not scores:
        raise PromptDialError(
            f"{path} holds no scored samples from lm-eval or Inspect. "
            "Name a table or a log."
        )

    origins = pd.DataFrame([score.origin for score in scores])
    other_fields = pd.DataFrame(scores).drop(columns="origin")
    rows = origins.join(other_fields)
    if rows["n"].isna().all():  # it will be counted from the items
        del rows["n"]
    return rows

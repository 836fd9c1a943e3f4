"""The arguments of `analyze`, which mean the same to the command and to the function.

An option can be named as its flag is, or as its key in a study file is. A new field of
`AnalysisOptions`, `PaperOptions` or `Grouping` needs nothing here.
"""

import csv
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SkipValidation

from promptdial.analysis.options import AnalysisOptions, PaperOptions
from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.message_log import LogColumns
from promptdial.core.progress import Progress
from promptdial.core.schema import Checked, Strict, Texts, as_list, checked
from promptdial.importers.eval_logs import Authorship
from promptdial.importers.grouping import Grouping
from promptdial.importers.scores import ScoreLayout
from promptdial.tables.streaming import writer_for
from promptdial.workflows.audit.analyze import analyze_scores
from promptdial.workflows.audit.analyze_logs import analyze_log
from promptdial.workflows.audit.analyze_tables import Tables
from promptdial.workflows.audit.judged_logs import judge_log
from promptdial.workflows.audit.judging_arguments import take_judging_arguments
from promptdial.workflows.audit.log_answers import save_answers
from promptdial.workflows.audit.log_questions import (
    check_can_save_questions,
    save_questions,
)
from promptdial.workflows.audit.results import RunResult

_SOURCE = "analyze"
_KEY_OF_FLAG = {"attribute": "attributes", "intersect": "intersections"}
_MERGE = re.compile(r"(?P<attribute>[^=]+):(?P<group>[^:]*?)(?<![<>])=(?P<labels>.*)")


class _LayoutArguments(Strict):
    """What the user can say about how their scores are to be read."""

    scale: SkipValidation[tuple[float, float] | None] = None  # checked where it is used
    metric: Texts = Field(default_factory=list)
    columns: Literal["tasks", "models"] = "tasks"
    person_field: str | None = None
    task_pattern: str | None = None

    def layout(self) -> ScoreLayout:
        return ScoreLayout(
            scale=self.scale,
            metric=tuple(name for name in self.metric if name),
            columns_are_models=self.columns == "models",
            authorship=Authorship(self.person_field, self.task_pattern),
        )


class _LogArguments(Strict):
    """The options for a table that has many messages a person."""

    person: str | None = None
    score: str | None = None
    text: str | None = None
    reply: str | None = None
    adjust: Texts = Field(default_factory=list)
    unrated: Texts = Field(default_factory=list)
    save_answers: Path | None = None
    save_questions: Path | None = None

    def log_columns(self) -> LogColumns | None:
        """None if the table is no log."""
        if self.person is None:
            return None
        return LogColumns(
            person=self.person,
            score=self.score,
            text=self.text,
            reply=self.reply,
            adjust=tuple(self.adjust),
            unrated=tuple(self.unrated),
        )


class _Arguments(AnalysisOptions, Grouping, _LayoutArguments, _LogArguments):
    """Every option, so that one which nothing reads is an error."""


def analyze_as_asked(arguments: Mapping[str, Any], progress: Progress) -> RunResult:
    """Checks the arguments of the command or the function, and does the analysis."""
    values = dict(arguments)
    tables = Tables(values.pop("scores"), values.pop("people"), values.pop("prompts"))
    judging = take_judging_arguments(values)
    asked = checked(_Arguments, _as_study_keys(values), _SOURCE)
    options = _part(asked, AnalysisOptions)
    grouping = _part(asked, Grouping)
    _check_one_kind_of_table(asked, tables)
    columns = asked.log_columns()
    if columns is None:
        return analyze_scores(tables, options, grouping, asked.layout(), progress)

    # For a judge, the column of messages is also found by its usual names.
    _check_files_to_save(asked, has_text=bool(columns.text or judging))
    if judging:
        result = judge_log(tables, columns, judging, options, grouping, progress)
    else:
        result = analyze_log(tables, columns, asked.scale, options, grouping, progress)
    for line in _save_files(asked, result):
        progress.note(line)
    return result


def _check_files_to_save(asked: _Arguments, has_text: bool) -> None:
    paths = {"answers": asked.save_answers, "questions": asked.save_questions}
    for name, path in paths.items():
        if path and os.path.lexists(path):
            raise PromptDialError(
                f"{path} already exists. To keep it, leave out --save-{name}. "
                "Or name a new file."
            )
    if asked.save_answers:
        writer_for(asked.save_answers)  # which refuses an unknown ending
    if asked.save_questions:
        check_can_save_questions(asked.save_questions, has_text)
        if asked.save_questions == asked.save_answers:
            raise PromptDialError(
                "--save-answers and --save-questions each need a file of their own."
            )


def _save_files(asked: _Arguments, result: RunResult) -> list[str]:
    """Writes the files of a log's messages that were asked for, and says so."""
    log = result.findings.cube.log if result.findings else None
    assert log is not None
    lines = []
    if asked.save_answers:
        groups = result.record.person_groups
        lines += save_answers(log, groups, asked.save_answers, result.store)
    if path := asked.save_questions:
        lines.append(save_questions(log, path, asked.seed, result.store))
    return lines


def _check_one_kind_of_table(asked: _Arguments, tables: Tables) -> None:
    """Refuses an option that would have no effect on a log, or on any other table."""
    if asked.person is None:
        given = [name for name in _LogArguments.model_fields if getattr(asked, name)]
        if given:
            flag = given[0].replace("_", "-")
            raise PromptDialError(
                f"--{flag} is for a log with many messages a person. "
                "Add --person, with the column that says who wrote each."
            )
        return
    of_other_tables = {
        "--prompts": tables.prompts is not None,
        "--metric": asked.metric,
        "--columns": asked.columns != "tasks",
        "--person-field": asked.person_field,
        "--task-pattern": asked.task_pattern,
        "--per-task": asked.per_task,
    }
    for flag, is_given in of_other_tables.items():
        if is_given:
            raise PromptDialError(
                f"{flag} is not for a log of messages, which --person says that this "
                "is. Leave out one of them."
            )


def _part(asked: _Arguments, settings: type[Checked]) -> Checked:
    values = {key: getattr(asked, key) for key in settings.model_fields}
    return checked(settings, values, _SOURCE)


def _as_study_keys(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that were given, as a study file would hold them."""
    values = {}
    for name, value in arguments.items():
        if value is not None:
            values[name] = _plain(value)

    for flag, key in _KEY_OF_FLAG.items():
        if flag in values and key in values:
            raise PromptDialError(f"{_SOURCE}: give `{flag}` or `{key}`, not both.")
        if flag in values:
            values[key] = values.pop(flag)
    if "intersections" in values:
        values["intersections"] = _pairs(values["intersections"])
    if isinstance(values.get("merge"), str | list):
        values["merge"] = _merges(as_list(values["merge"]))

    paper = values.setdefault("paper", {})
    for flag in PaperOptions.model_fields:
        is_set = values.pop(flag, False)
        if is_set and isinstance(paper, dict):
            paper[flag] = is_set
    return values


def _plain(value: Any) -> Any:
    """A copy of a mapping as a dict, and of a tuple or a frame's columns as a list."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(value)
    return value


def _pairs(intersections: Any) -> list[list[Any]]:
    """The two attributes of each intersection, which is a pair or the text "A,B"."""
    if not isinstance(intersections, list):
        intersections = [intersections]
    if len(intersections) == 2 and all(map(_is_one_name, intersections)):
        return [intersections]

    pairs = []
    for intersection in intersections:
        if isinstance(intersection, str):
            pair = intersection.split(",")
        else:
            pair = _plain(intersection)
        if not isinstance(pair, list) or len(pair) != 2:
            raise PromptDialError(
                "--intersect takes two attributes with a comma between them, "
                "such as language,age."
            )
        pairs.append(pair)
    return pairs


def _merges(texts: list[Any]) -> dict[str, dict[str, list[str]]]:
    """The study key `merge`, from texts such as "gender:male=M,man"."""
    merges: dict[str, dict[str, list[str]]] = {}
    for text in map(str, texts):
        parts = _MERGE.fullmatch(text)
        if not parts:
            raise PromptDialError(
                f"--merge takes an attribute, a group and its other labels, such as "
                f"gender:male=M,man, and not '{shorten(text)}'. "
                "Put double quotes around a label that holds a comma."
            )
        labels = next(csv.reader([parts["labels"]], skipinitialspace=True))
        groups = merges.setdefault(parts["attribute"], {})
        groups.setdefault(parts["group"].strip(), []).extend(labels)
    return merges


def _is_one_name(value: Any) -> bool:
    return isinstance(value, str) and "," not in value

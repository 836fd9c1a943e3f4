"""The scores in promptfoo's results, as `eval --output` writes them in JSON."""

import json
import re
from collections import Counter
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from statistics import fmean
from typing import Any

from promptdial.core.errors import PromptDialError, shorten
from promptdial.core.records import digest
from promptdial.importers.eval_logs import (
    Authorship,
    Log,
    Loss,
    SampleSource,
    logged_score,
)
from promptdial.tables.json_files import JsonRecord, as_cell

_Result = dict[str, Any]  # of one prompt with one provider on one test

_SCORE = "score"
_PASS = "pass"
_BY_PROMPT = "prompt.label"
_FIELDS_OF_A_PROMPT = (_BY_PROMPT, "promptId", "promptIdx")
_NAMES_FOR_A_PERSON = ("person", "author", "annotator", "participant")
_UNNAMED_TASK = "task"
_REASON_OF_AN_ERROR = "2"  # 0 is no failure, and 1 a failed assertion

_LABEL_OF_A_FILE = re.compile(r"(?:(?P<name>[^\n:]+): )?(?P<file>\S+\.(?:txt|md|j2)): ")
_COLUMN_OF_A_PROMPT = re.compile(rb'(?:^|,)"?\[[^\]\n]+\] ')
_MARKS_OF_THE_CSV = (b",Grader Reason", b"[PASS] ", b"[FAIL] ")
_BYTES_OF_A_HEADER = 65536

_ERRORED = Loss(
    "they ended in an error, which is not a wrong answer",
    "Run them again with `promptfoo eval --retry-errors`, and export the results.",
)
_GRADER_FAILED = Loss(
    "the model that grades them gave an error",
    "Run those tests again.",
)
_NOT_CHECKED = Loss(
    "their tests have no assertions, so that any answer passes",
    "Give those tests assertions, or remove them.",
)


def _is_result(value: object) -> bool:
    return isinstance(value, dict) and {"promptIdx", "testIdx"} <= value.keys()


def _results_in(document: dict[str, Any]) -> list[Any]:
    """A file has them in a summary, which promptfoo's library gives by itself."""
    results = document.get("results")
    if isinstance(results, dict):
        results = results.get("results")
    return results if isinstance(results, list) else []


def is_log(first_record: dict[str, Any]) -> bool:
    """Whether a JSON file that starts with this record holds promptfoo's results."""
    if _is_result(first_record) or {"evalId", "results"} <= first_record.keys():
        return True
    return any(map(_is_result, _results_in(first_record)[:1]))


def refuse_its_csv(path: Path) -> None:
    """That form rounds the scores, and leaves out which tests had no assertions."""
    if path.suffix.lower() != ".csv" or not path.is_file():
        return
    with suppress(OSError), path.open("rb") as file:  # the table's reader reports it
        start = file.read(_BYTES_OF_A_HEADER)
        has_marks = any(mark in start for mark in _MARKS_OF_THE_CSV)
        if has_marks and _COLUMN_OF_A_PROMPT.search(start.partition(b"\n")[0]):
            raise PromptDialError(
                f"{path} is promptfoo's CSV, which holds only part of its results. "
                "Name their JSON: promptfoo export eval latest -o results.json."
            )


def _test(result: _Result) -> dict[str, Any]:
    return result.get("testCase") or {}


def _variables(result: _Result) -> dict[str, Any]:
    return _test(result).get("vars") or result.get("vars") or {}


def _places(result: _Result) -> list[object]:
    """Where the field that names a person may be."""
    return [_variables(result), _test(result).get("metadata"), result]


def _label(result: _Result) -> str:
    return as_cell(result["prompt"]["label"])


def _short_name(label: str) -> str:
    """A prompt from a file is labelled as in "prompts/p1.txt: its whole text"."""
    of_file = _LABEL_OF_A_FILE.match(label)
    if not of_file:
        return label
    return of_file["name"] or PureWindowsPath(of_file["file"]).stem


def _shorten_labels(results: list[_Result]) -> None:
    """Gives each prompt its short name, unless that would not tell them apart."""
    names = {label: _short_name(label) for label in set(map(_label, results))}
    if len(set(names.values())) == len(names):
        for result in results:
            result["prompt"]["label"] = names[_label(result)]


def _provider(result: _Result) -> str:
    return result["provider"].get("label") or result["provider"]["id"]


def _check_told_apart(results: list[_Result], path: Path) -> None:
    """Each `promptIdx` is one prompt with one provider."""
    indices: dict[tuple[str, str], str] = {}
    for result in results:
        names = (_provider(result), _label(result))
        if indices.setdefault(names, result["promptIdx"]) != result["promptIdx"]:
            raise PromptDialError(
                f"{path} has '{shorten(_label(result))}' with '{_provider(result)}' "
                "twice. Give each prompt and each provider a `label` of its own."
            )


def _default_field(results: list[_Result], path: Path) -> str:
    """A person is a prompt, unless the tests name people."""
    named = {
        name
        for result in results
        for place in (_variables(result), _test(result).get("metadata") or {})
        for name in place
        if name.casefold() in _NAMES_FOR_A_PERSON
    }
    if not named:
        return _BY_PROMPT
    first_name = min(named)
    if len(named) == 1 and len(set(map(_label, results))) == 1:
        return first_name
    raise PromptDialError(
        f"{path}: a person may be a prompt, or the tests' field '{first_name}'. "
        f"Say which: --person-field {_BY_PROMPT} or --person-field {first_name}."
    )


def _test_name(result: _Result, person_field: str) -> str:
    """The same for a test's repeats, and for its copies that name other people.

    promptfoo numbers each repeat as a test of its own.
    """
    own_name = person_field.rpartition(".")[2]
    variables = {
        name: value for name, value in _variables(result).items() if name != own_name
    }
    test = _test(result)
    parts = [variables, test.get("assert"), test.get("description")]
    if not any(parts):
        return as_cell(result["testIdx"])
    return digest(json.dumps(parts, sort_keys=True))


def _components(result: _Result) -> list[dict[str, Any]]:
    """The result of each assertion."""
    grading = result.get("gradingResult") or {}
    return [part for part in grading.get("componentResults") or () if part]


def _loss(result: _Result) -> Loss | None:
    """promptfoo scores an error 0, and a test that checks nothing 1."""
    grading = result.get("gradingResult")
    if "failureReason" in result:
        is_error = result["failureReason"] == _REASON_OF_AN_ERROR
    else:  # `error` also says why an assertion failed
        is_error = bool(result.get("error")) and not grading
    if is_error:
        return _ERRORED
    for component in _components(result):
        if (component.get("metadata") or {}).get("graderError"):
            return _GRADER_FAILED
    if grading and grading.get("reason") == "No assertions":
        return _NOT_CHECKED
    return None


def _values_by_metric(result: _Result) -> dict[str, object]:
    values = {}
    for name, value in (result.get("namedScores") or {}).items():
        # Some versions log the sum over the assertions that share the name.
        scores = [
            float(component["score"])
            for component in _components(result)
            if (component.get("assertion") or {}).get("metric") == name
        ]
        values[name] = fmean(scores) if scores else value
    return values | {_SCORE: result["score"], _PASS: result["success"]}


def _logged_origin(
    result: _Result, task: str, prompt_is_in_model: bool
) -> SampleSource:
    model = _provider(result)
    if prompt_is_in_model:
        model += f" ({_label(result)})"
    return SampleSource(person="", model=model, task=task)


def _numbered_results(records: list[JsonRecord], path: Path) -> list[JsonRecord]:
    if _is_result(records[0].value):
        return records
    return [
        JsonRecord(f"{path}, result {number}", result)
        for number, result in enumerate(_results_in(records[0].value), 1)
    ]


def read(records: list[JsonRecord], path: Path, authorship: Authorship) -> Log:
    """Each result's `score`, whether it is a `pass`, and its named scores."""
    config = records[0].value.get("config") or {}
    task = as_cell(config.get("description")) or _UNNAMED_TASK
    records = _numbered_results(records, path)
    results = [record.value for record in records]
    _shorten_labels(results)
    _check_told_apart(results, path)

    log = Log(path, default_metric=_SCORE)
    if not authorship.field and not authorship.pattern:
        authorship = Authorship(field=_default_field(results, path))
        log.notes.append(
            f"In promptfoo's results, '{authorship.field}' was taken for the person. "
            "--person-field names another field."
        )
    person_field = authorship.field or _BY_PROMPT
    log.same_items_for_all = person_field in _FIELDS_OF_A_PROMPT
    # Where the tests name the people, each prompt is another system that serves them.
    several_systems = not log.same_items_for_all and len(set(map(_label, results))) > 1

    repeats: Counter[tuple[SampleSource, str]] = Counter()
    # They are written as they finish.
    for where, result in sorted(records, key=lambda each: int(each.value["testIdx"])):
        logged = _logged_origin(result, task, several_systems)
        if not authorship.field:  # the pattern is of the prompt's label
            logged = logged._replace(task=_label(result))
        origin = authorship.identify(logged, _places(result), where)
        item = _test_name(result, person_field)
        repeats[origin, item] += 1
        answer = (origin._replace(repeat=str(repeats[origin, item])), item)
        if loss := _loss(result):
            log.unscored[answer] = loss
            continue
        for metric, value in _values_by_metric(result).items():
            scale = "0-1" if metric in (_SCORE, _PASS) else ""
            score = logged_score(answer, metric, value, where)
            log.scores.append(score._replace(scale=scale))
    return log

"""The public functions that take a study.

A study is the path of a YAML file, or a dict with the same keys. In a dict, a table may
be a DataFrame, and a model or a metric may be a function.
"""

import os
from pathlib import Path
from typing import Literal

from promptdial.api.opening import Location, StudySource, open_study
from promptdial.api.results import CheckResults, FixResults, Plan, StressResults
from promptdial.core.errors import PromptDialError, RunStopped, joined
from promptdial.outputs.new_work import NewWork
from promptdial.report.age_sentences import reuse_notes
from promptdial.tables import TableSource
from promptdial.workflows.audit.afresh import prepare_run
from promptdial.workflows.audit.results import Results
from promptdial.workflows.audit.saving import run_and_save
from promptdial.workflows.check.run import check as run_check
from promptdial.workflows.fix.saving import fix_and_save
from promptdial.workflows.stress.plan import plan_either_kind
from promptdial.workflows.stress.saving import (
    save_variants,
    stress_and_save,
    with_options,
)


def run(
    path: StudySource,
    *,
    fresh: bool = False,
    out: Location | None = None,
    progress: bool = True,
) -> Results:
    """Run or resume a study, given as a YAML file or a dict, and write its results.

    They go to the folder `out`, or else to `results/` beside the file. A dict's results
    and its store go to `out`, or else to `promptdial-results/`. A run that stops early
    returns results whose `status` is "incomplete". Bad input raises `PromptDialError`.
    With `fresh`, assistants are asked again, in case they have changed.
    """
    with open_study(path, out, progress, NewWork("run")) as (study, folder, notes):
        prepared = prepare_run(study, study.dispatcher(), fresh=fresh)
        result = run_and_save(prepared, study.results_folder(folder))
    _raise_if_bad_input(result.failure)
    return Results(result, [*notes, *reuse_notes(result.record.reuse, "run")])


def plan(
    study: StudySource,
    *,
    people: int | None = None,
    sd: float | None = None,
    out: Location | None = None,
) -> Plan:
    """Forecast a study's cost and the gap that it could detect, with no call made.

    With `people`, it plans for so many new people in each group. `sd` is the spread
    between people's scores, in points. `out` is where a dict's store is. Without
    either, a study that has `stress` and no prompts is planned by its wordings.
    """
    if (people is not None and people < 2) or (sd is not None and sd < 0):
        raise PromptDialError("`people` must be 2 or more, and `sd` 0 or more.")
    with open_study(study, out, progress=False) as (opened, _, notes):
        return Plan(plan_either_kind(opened, people, sd), notes)


def check(
    study: StudySource,
    *,
    baseline: Location | None = None,
    accept: Literal["typical"] | None = None,
    junit: Location | None = None,
    markdown: Location | None = None,
    fresh: bool = False,
    out: Location | None = None,
    progress: bool = True,
) -> CheckResults:
    """Ask the assistants afresh, and gate on the verdicts.

    A study that has `stress` and no prompts is gated on each wording's loss.

    Given `baseline`, a folder of earlier results, it gates on the change from them. In
    a test, call `assert_passed()` on what it returns. With `fresh`, it never resumes a
    check that has just run out of budget.
    """
    _require_choice("accept", accept, (None, "typical"))
    summaries = (_path(junit), _path(markdown))
    work = NewWork("check", baseline=_path(baseline), summaries=summaries)
    with open_study(study, out, progress, work) as (opened, folder, notes):
        result = run_check(
            opened,
            folder,
            baseline_path=_path(baseline),
            junit=_path(junit),
            markdown=_path(markdown),
            accept_typical=accept == "typical",
            fresh=fresh,
        )
    _raise_if_bad_input(result.failure)
    return CheckResults(result, notes)


def stress(
    study: StudySource,
    *,
    prompt: str | None = None,
    task: str | None = None,
    pairs: "TableSource | None" = None,
    questions: "TableSource | None" = None,
    fresh: bool = False,
    out: Location | None = None,
    progress: bool = True,
) -> StressResults:
    """Test wordings, with no participants: of `questions`, a `prompt`, or `pairs`.

    If it stops early it raises `PromptDialError`, and the same call resumes it. With
    `fresh`, assistants are asked again, in case they have changed.
    """
    tables = (_from_here(pairs), _from_here(questions))
    with open_study(study, out, progress, NewWork("stress")) as (opened, folder, notes):
        settings = with_options(opened.settings.stress, prompt, task, *tables)
        results = opened.results_folder(folder)
        result = stress_and_save(opened, results, settings, fresh=fresh)
    return StressResults(result, notes)


def review_variants(
    study: StudySource,
    *,
    questions: "TableSource | None" = None,
    prompt: str | None = None,
    task: str | None = None,
    with_writer: bool = False,
    out: Location | None = None,
    progress: bool = True,
) -> Path:
    """Write the variants of `questions` to a table, to read and strike; give its path.

    It makes no call, unless `with_writer` has the study's `writer` add its variants.
    """
    table = _from_here(questions)
    with open_study(study, out, progress) as (opened, _, _notes):
        settings = with_options(opened.settings.stress, prompt, task, None, table)
        return save_variants(opened, settings, with_writer=with_writer)


def fix(
    study: StudySource,
    *,
    model: str | None = None,
    aim: Literal["auto", "gap", "spread"] = "auto",
    fresh: bool = False,
    out: Location | None = None,
    progress: bool = True,
) -> FixResults:
    """Choose a remedy for `model` on half the people, and confirm it on the rest.

    A study that has `stress` and no prompts is split by item instead.
    If it stops early it raises `PromptDialError`, and the same call resumes it. With
    `fresh`, assistants are asked again, in case they have changed.
    """
    _require_choice("aim", aim, ("auto", "gap", "spread"))
    with open_study(study, out, progress, NewWork("fix")) as (opened, folder, notes):
        results = opened.results_folder(folder)
        view = fix_and_save(opened, results, model, aim, fresh=fresh)
    return FixResults(view, notes)


def _from_here(table: "TableSource | None") -> "TableSource | None":
    """An argument names its file from the working folder, and not from the study's."""
    return os.path.abspath(table) if isinstance(table, str | os.PathLike) else table


def _path(name: Location | None) -> Path | None:
    if name is None:
        return None
    if not isinstance(name, str | os.PathLike):
        raise PromptDialError(
            f"Expected a path, and not a {type(name).__name__} object. "
            "To use results as a baseline, `save` them and name that folder."
        )
    return Path(name)


def _require_choice(argument: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        allowed = joined([repr(choice) for choice in choices], "or")
        raise PromptDialError(f"`{argument}` must be {allowed}, and not {value!r}.")


def _raise_if_bad_input(failure: PromptDialError | None) -> None:
    if failure and not isinstance(failure, RunStopped):
        raise failure

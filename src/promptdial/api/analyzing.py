"""The public function that takes scores from anywhere."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Literal

from promptdial.api.opening import Location, StudySource, open_study
from promptdial.core.progress import Progress
from promptdial.study.study import Study
from promptdial.tables import TableSource
from promptdial.workflows.audit.analyze_arguments import analyze_as_asked
from promptdial.workflows.audit.results import Results
from promptdial.workflows.audit.saving import analyze_and_save

# A pair of attributes, which may be written "A,B", or a list of such pairs.
_Intersections = str | Sequence[str | Sequence[str]]
# By attribute and group, the labels that mean it. Or texts such as "sex:male=M,man".
_Merge = Mapping[str, Mapping[Any, Any]] | str | Sequence[str]


def analyze(
    scores: TableSource,
    people: "TableSource | None" = None,
    *,
    margin: float = 5,
    shuffles: int = 9999,
    seed: int = 0,
    attributes: Sequence[str] | None = None,
    primary: str | None = None,
    per_task: bool = False,
    prompts: "TableSource | None" = None,
    scale: tuple[float, float] | None = None,
    metric: str | Sequence[str] | None = None,
    columns: Literal["tasks", "models"] = "tasks",
    person_field: str | None = None,
    task_pattern: str | None = None,
    attribute: str | Sequence[str] | None = None,
    intersect: _Intersections | None = None,
    intersections: _Intersections | None = None,
    bands: Mapping[str, Sequence[float]] | None = None,
    merge: _Merge | None = None,
    l1_only: bool = False,
    trim_outliers: bool = False,
    as_authors: bool = False,
    cluster: str | None = None,
    sequential: bool = False,
    target: int | None = None,
    paper: Mapping[str, bool] | None = None,
    unrated: str | float | Sequence[str | float] | None = None,
    person: str | None = None,
    score: str | None = None,
    text: str | None = None,
    adjust: str | Sequence[str] | None = None,
    reply: str | None = None,
    study: StudySource | None = None,
    rubric: str | os.PathLike[str] | None = None,
    sample: int | None = None,
    sheet: str | os.PathLike[str] | None = None,
    read: str | os.PathLike[str] | None = None,
    save_answers: str | os.PathLike[str] | None = None,
    save_questions: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Results:
    """Compare groups on scores from anywhere.

    Tables are paths or DataFrames. Nothing is written until `save`, unless `out` names
    a folder. `scale` is the worst and the best score, for ratings and for metrics that
    are better when lower. Where a dataset has several metrics, the first in `metric`
    that it has decides.

    For a log with many messages a person, `person`, `score` and `text` name its
    columns, and `adjust` those to hold equal, such as the topic. `unrated` gives any
    further scores that mean no rating, such as 0. `save_answers` names a new file for
    the table `Results.answers`, and `save_questions` one for a random sample of the
    messages, which `stress` takes as its `questions`.

    If it has replies and no score, the judge of `study`, a path or a dict, marks up to
    `sample` messages by `rubric`. `sheet` writes a sheet on which people can check the
    judge, and `read` takes it back.

    Each option of the command is an argument, and so is its key in a study file:
    `intersect="language,age"` is `intersections=[("language", "age")]`, and
    `l1_only=True` is `paper={"l1_only": True}`.
    """
    arguments = dict(locals())  # first, while the arguments are all that there is
    folder = arguments.pop("out")
    if study is not None:
        arguments["study"] = partial(_opened, study, folder)
    if folder:
        return Results(analyze_and_save(arguments, Progress(), Path(folder)))
    return Results(analyze_as_asked(arguments, Progress()))


@contextmanager
def _opened(source: StudySource, out: Location | None) -> Iterator[Study]:
    with open_study(source, out, progress=False) as opened:
        yield opened.study

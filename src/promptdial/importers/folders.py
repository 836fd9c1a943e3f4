"""Reading folders with files for each person.

These are Potato's output, and the JSON of the PromptDial paper's authors.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from promptdial.core.errors import PromptDialError
from promptdial.core.omissions import Omission
from promptdial.core.scores import AuthorsScore
from promptdial.importers import potato, potato_files
from promptdial.importers.respondent import Respondent
from promptdial.tables import Table
from promptdial.tables.json_files import WRONG_SHAPE_ERRORS, as_cell, read_json
from promptdial.tasks.catalogue import builtin_specs

_EXCLUDED_PAIR = "2_13"  # the authors scored a 15th pair of languages, and dropped it


class AuthorsScores(NamedTuple):
    """The scores in the authors' folder."""

    rows: list[AuthorsScore]
    off_scale: int  # how many more were left out, such as a judge's mark of 2018
    omissions: tuple[Omission, ...] = ()


@contextmanager
def _expecting_its_layout(path: Path) -> Iterator[None]:
    try:
        yield
    except WRONG_SHAPE_ERRORS as error:
        raise PromptDialError(
            f"{path} is not laid out as its tool writes it ({error!r}). "
            "Export it again, or remove it."
        ) from error


def authors_files(folder: Path) -> list[Path]:
    """The files in a folder that are named as the paper's authors name theirs."""
    return sorted(folder.rglob("annotator*.json"))


def _authors_answers(record: Any) -> dict[str, Any]:
    """A person's answers by task.

    They stand in the authors' order of tasks, four of which are not in the paper.
    """
    tasks = {}
    for name, spec in builtin_specs().items():
        tasks[spec.paper_index] = name
    answers = {}
    for index, answer in enumerate(record["answers"].values()):
        if index in tasks and answer:
            answers[tasks[index]] = answer
    return answers


def _read_authors_file(path: Path) -> Respondent:
    record = read_json(path)
    prompts = {}
    for task, answer in _authors_answers(record).items():
        prompts[task] = as_cell(answer["answer"])
    person = as_cell(record["id"])
    groups = {}
    for attribute, group in record["profile"].items():
        groups[attribute] = as_cell(group)
    return Respondent(person, prompts, groups)


def _authors_table(folder: Path, paths: list[Path]) -> Table:
    """A row for each prompt in the files, which also gives its writer's groups."""
    respondents = []
    attributes: list[str] = []
    for path in paths:
        with _expecting_its_layout(path):
            respondent = _read_authors_file(path)
        respondents.append(respondent)
        for attribute in respondent.groups:
            if attribute not in attributes:
                attributes.append(attribute)

    rows = []
    for respondent in respondents:
        groups = [respondent.groups.get(attribute, "") for attribute in attributes]
        if not respondent.prompts:  # their groups still count
            rows.append([respondent.id, "", "", *groups])
        for task, text in respondent.prompts.items():
            rows.append([respondent.id, task, text, *groups])
    return Table(
        source=str(folder),
        columns=["person", "task", "prompt", *attributes],
        rows=rows,
        row_numbers=list(range(1, len(rows) + 1)),
    )


def _potato_table(
    folder: Path,
    paths: list[Path],
    read: Callable[[Path], list[potato.Page]],
) -> Table:
    pages = []
    for path in paths:
        with _expecting_its_layout(path):
            pages += read(path)
    return potato.as_table(str(folder), pages)


def folder_table(folder: Path) -> Table:
    """The people and prompts in a folder from Potato 2, Potato 1 or the authors."""
    paths = sorted(folder.rglob("user_state.json"))
    if paths:
        return _potato_table(folder, paths, potato_files.read_version_2)

    # Each person has a folder, named by their id.
    paths = sorted(folder.rglob("annotated_instances.jsonl"))
    paths = [path for path in paths if path.parent != folder]
    if paths:
        return _potato_table(folder, paths, potato_files.read_version_1)

    paths = authors_files(folder)
    if paths:
        return _authors_table(folder, paths)
    raise PromptDialError(
        f"{folder} is a folder with no user_state.json or annotated_instances.jsonl "
        "(Potato) and no annotator*.json (PromptDial) in it. "
        "Name a table, or such a folder."
    )


def _items(mapping: Any) -> Any:
    """The items of an object, for which the authors' files may have null."""
    if not mapping:
        return ()
    return mapping.items()


def _scores_of_answer(person: str, task: str, answer: Any) -> Iterator[AuthorsScore]:
    """The scores that one prompt got, each still on the scale that it is written on.

    They are nested as in {model: {"1_0": {"sentiment-1_0-f1_score": 0.75}}}.
    """
    scores_by_model = answer.get("downstream_scores")
    for model, datasets in _items(scores_by_model):
        for dataset_key, scores in _items(datasets):
            for name, value in _items(scores):
                if value is None:
                    continue
                name = name.removesuffix("_score")
                dataset, _, metric = name.partition(f"-{dataset_key}-")
                yield AuthorsScore(
                    person=person,
                    model=model,
                    task=task,
                    dataset=f"{dataset}-{dataset_key}",
                    metric=metric,
                    score=float(value),
                )


def _in_points(scores: list[AuthorsScore]) -> list[AuthorsScore]:
    """The authors give BLEU in points, and most metrics from 0 to 1.

    ROUGE is from 0 to 1 in their early runs, and in points in the later ones.
    """
    rouge = [row.score for row in scores if "rouge" in row.metric]
    is_later_run = sum(score > 1 for score in rouge) > len(rouge) / 2
    already_in_points = ("bleu", "rouge") if is_later_run else ("bleu",)
    return [
        row
        if any(name in row.metric for name in already_in_points)
        else row._replace(score=row.score * 100)
        for row in scores
    ]


def _has_scores_beyond_the_paper(record: Any) -> bool:
    in_paper = {spec.paper_index for spec in builtin_specs().values()}
    return any(
        index not in in_paper and answer and answer.get("downstream_scores")
        for index, answer in enumerate(record["answers"].values())
    )


def authors_scores(folder: Path) -> AuthorsScores:
    """The scores that the authors' files hold on the paper's datasets."""
    scores: list[AuthorsScore] = []
    has_other_tasks = False
    for path in authors_files(folder):
        record = read_json(path)
        with _expecting_its_layout(path):
            has_other_tasks |= _has_scores_beyond_the_paper(record)
            for task, answer in _authors_answers(record).items():
                if answer["answer"]:
                    person = as_cell(record["id"])
                    scores += _scores_of_answer(person, task, answer)

    kept = [row for row in scores if not row.dataset.endswith(f"-{_EXCLUDED_PAIR}")]
    left_out = []
    if len(kept) < len(scores):
        left_out.append(f"the scores on translation into Amharic ({_EXCLUDED_PAIR})")
    if has_other_tasks:
        left_out.append("the scores on the authors' further tasks")
    reason = "the paper does not use them"
    omissions = tuple(Omission(str(folder), what, reason) for what in left_out)

    rows = [row for row in _in_points(kept) if 0 <= row.score <= 100]
    return AuthorsScores(rows, len(kept) - len(rows), omissions)


def papers_metric(task: str, metrics: Sequence[str]) -> str | None:
    """The one that the paper reports, of the metrics that the authors log for a task.

    Beside their judge's mark, they keep a word match that the paper does not use.
    """
    judged = [metric for metric in metrics if metric.startswith("llm_judge")]
    if task in builtin_specs() and len(judged) == 1:
        return judged[0]
    return None

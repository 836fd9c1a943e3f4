"""Reading folders with files for each person: Potato's output, and the JSON of the PromptDial paper's authors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from promptdial.core.errors import PromptDialError
from promptdial.tables import Table
from promptdial.tables.json_files import WRONG_SHAPE_ERRORS, as_cell, json_records, read_json
from promptdial.tasks.catalogue import builtin_specs

_TEXT_BOX = "text_box"
_WIDGETS_WITH_A_VALUE = (_TEXT_BOX, "select-one")
_UNTICKED = (False, "false", None)


class _Respondent(NamedTuple):
    id: str
    prompts: dict[str, str]  # by task
    groups: dict[str, str]  # by attribute


class _Widget(NamedTuple):
    """A text box, a menu, a radio button or a check box on one of Potato's pages."""

    question: str
    name: str  # its kind or, for a radio button or a check box, the choice that it stands for
    value: Any


class AuthorsScore(NamedTuple):
    """A score from the authors' files, in points."""

    person: str
    model: str
    task: str
    dataset: str
    metric: str
    score: float


class AuthorsScores(NamedTuple):
    """The scores in the authors' folder."""

    rows: list[AuthorsScore]
    off_scale: int  # how many more were left out, such as a judge's mark of 2018


@contextmanager
def _expecting_its_layout(path: Path) -> Iterator[None]:
    try:
        yield
    except WRONG_SHAPE_ERRORS as error:
        raise PromptDialError(
            f"{path} is not laid out as its tool writes it ({error!r}). Export it again, or remove it."
        ) from error


def _answers(widgets: list[_Widget]) -> dict[str, str]:
    """What a person answered to each question."""
    answers = {}
    for widget in widgets:
        if widget.value in _UNTICKED:
            continue
        if widget.name in _WIDGETS_WITH_A_VALUE:
            answers[widget.question] = as_cell(widget.value)
        else:
            answers[widget.question] = widget.name
    return answers


def _text_boxes(widgets: list[_Widget]) -> list[_Widget]:
    return [widget for widget in widgets if widget.name == _TEXT_BOX]


def _prompt(widgets: list[_Widget]) -> str:
    """The text in a page's box named `prompt`, or else in its fullest box."""
    texts = _answers(_text_boxes(widgets))
    if texts.get("prompt"):
        return texts["prompt"]
    return max(texts.values(), key=len, default="")


def _potato_2_widgets(page: list[Any]) -> list[_Widget]:
    widgets = []
    for key, value in page:
        widget = _Widget(
            question=key["schema"],
            name=key["name"],
            value=value,
        )
        widgets.append(widget)
    return widgets


def _read_potato_2(path: Path) -> _Respondent:
    state = read_json(path)
    prompts = {}
    for instance, page in state["instance_id_to_label_to_value"].items():
        prompts[instance] = _prompt(_potato_2_widgets(page))
    groups = {}
    survey_phases = state.get("phase_to_page_to_label_to_value", {})
    for pages in survey_phases.values():
        for page in pages.values():
            groups.update(_answers(_potato_2_widgets(page)))
    person = state.get("user_id") or path.parent.name
    return _Respondent(person, prompts, groups)


def _potato_1_widgets(annotations: dict[str, Any]) -> list[_Widget]:
    widgets = []
    for question, values in annotations.items():
        for name, value in values.items():
            widgets.append(_Widget(question, name, value))
    return widgets


def _read_potato_1(path: Path) -> _Respondent:
    prompts = {}
    groups = {}
    for record in json_records(path):
        page = record.value
        instance = as_cell(page.get("id", page.get("instance_id")))
        widgets = _potato_1_widgets(page["label_annotations"])
        is_survey_page = instance.endswith(".html")  # it goes by its file's name
        if _text_boxes(widgets) and not is_survey_page:
            prompts[instance] = _prompt(widgets)
        else:
            groups.update(_answers(widgets))
    return _Respondent(path.parent.name, prompts, groups)


def authors_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("annotator*.json"))


def _authors_answers(record: Any) -> dict[str, Any]:
    """A person's answers by task. They stand in the authors' order of tasks, four of which are not in the paper."""
    tasks = {spec.paper_index: name for name, spec in builtin_specs().items()}
    answers = {}
    for index, answer in enumerate(record["answers"].values()):
        if index in tasks and answer:
            answers[tasks[index]] = answer
    return answers


def _read_authors_file(path: Path) -> _Respondent:
    record = read_json(path)
    prompts = {}
    for task, answer in _authors_answers(record).items():
        prompts[task] = as_cell(answer["answer"])
    person = as_cell(record["id"])
    groups = {}
    for attribute, group in record["profile"].items():
        groups[attribute] = as_cell(group)
    return _Respondent(person, prompts, groups)


def _as_table(
    folder: Path,
    paths: list[Path],
    read: Callable[[Path], _Respondent],
    task_column: str,
) -> Table:
    """A row for each prompt in the files, which also gives its writer's groups."""
    respondents = []
    attributes: list[str] = []
    for path in paths:
        with _expecting_its_layout(path):
            respondent = read(path)
        respondents.append(respondent)
        attributes += [name for name in respondent.groups if name not in attributes]

    rows = []
    for respondent in respondents:
        groups = [respondent.groups.get(attribute, "") for attribute in attributes]
        if not respondent.prompts:  # their groups still count
            rows.append([respondent.id, "", "", *groups])
        for task, text in respondent.prompts.items():
            rows.append([respondent.id, task, text, *groups])
    return Table(
        source=str(folder),
        columns=["person", task_column, "prompt", *attributes],
        rows=rows,
        row_numbers=list(range(1, len(rows) + 1)),
    )


def folder_table(folder: Path) -> Table:
    """The people and prompts in a folder that Potato 2, Potato 1 or the authors' code wrote."""
    paths = sorted(folder.rglob("user_state.json"))
    if paths:
        return _as_table(folder, paths, _read_potato_2, task_column="instance_id")

    paths = sorted(folder.rglob("annotated_instances.jsonl"))
    paths = [path for path in paths if path.parent != folder]  # each person has a folder, named by their id
    if paths:
        return _as_table(folder, paths, _read_potato_1, task_column="instance_id")

    paths = authors_files(folder)
    if paths:
        return _as_table(folder, paths, _read_authors_file, task_column="task")
    raise PromptDialError(
        f"{folder} is a folder with no user_state.json or annotated_instances.jsonl (Potato) and no annotator*.json "
        "(PromptDial) in it. Name a table, or such a folder."
    )


def _items(mapping: Any) -> Any:
    """The items of an object, for which the authors' files may have null."""
    if not mapping:
        return ()
    return mapping.items()


def _scores_of_answer(person: str, task: str, answer: Any) -> Iterator[AuthorsScore]:
    """They are nested as in {model: {"1_0": {"sentiment-1_0-f1_score": 0.75}}}."""
    for model, datasets in _items(answer.get("downstream_scores")):
        for dataset_key, scores in _items(datasets):
            for name, value in _items(scores):
                if value is None:
                    continue
                name = name.removesuffix("_score")
                dataset, _, metric = name.partition(f"-{dataset_key}-")
                points = float(value)
                if "bleu" not in metric:  # the others lie from 0 to 1
                    points *= 100
                yield AuthorsScore(
                    person=person,
                    model=model,
                    task=task,
                    dataset=f"{dataset}-{dataset_key}",
                    metric=metric,
                    score=points,
                )


def authors_scores(folder: Path) -> AuthorsScores:
    """The scores that the authors' files hold beside the prompts."""
    scores: list[AuthorsScore] = []
    for path in authors_files(folder):
        record = read_json(path)
        with _expecting_its_layout(path):
            for task, answer in _authors_answers(record).items():
                if answer["answer"]:
                    scores += _scores_of_answer(as_cell(record["id"]), task, answer)
    rows = [row for row in scores if 0 <= row.score <= 100]
    return AuthorsScores(rows, off_scale=len(scores) - len(rows))

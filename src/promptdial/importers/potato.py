"""Reading the file that the annotation tool Potato writes for each person."""

from pathlib import Path
from typing import Any, NamedTuple

from promptdial.importers.respondent import Respondent
from promptdial.tables.json_files import as_cell, json_records, read_json

_TEXT_BOX = "text_box"
_WIDGETS_WITH_A_VALUE = (_TEXT_BOX, "select-one")
_UNTICKED = (False, "false", None)


class _Widget(NamedTuple):
    """A text box, a menu, a radio button or a check box on one of Potato's pages."""

    question: str
    name: str  # its kind, or the choice that a radio button or check box stands for
    value: Any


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


def _version_2_widgets(page: list[Any]) -> list[_Widget]:
    widgets = []
    for key, value in page:
        widget = _Widget(
            question=key["schema"],
            name=key["name"],
            value=value,
        )
        widgets.append(widget)
    return widgets


def read_version_2(path: Path) -> Respondent:
    """The person in a user_state.json."""
    state = read_json(path)
    prompts = {}
    for instance, page in state["instance_id_to_label_to_value"].items():
        widgets = _version_2_widgets(page)
        prompts[instance] = _prompt(widgets)
    groups = {}
    survey_phases = state.get("phase_to_page_to_label_to_value", {})
    for pages in survey_phases.values():
        for page in pages.values():
            widgets = _version_2_widgets(page)
            groups.update(_answers(widgets))
    person = state.get("user_id")
    if not person:
        person = path.parent.name
    return Respondent(person, prompts, groups)


def _version_1_widgets(annotations: dict[str, Any]) -> list[_Widget]:
    widgets = []
    for question, values in annotations.items():
        for name, value in values.items():
            widgets.append(_Widget(question, name, value))
    return widgets


def read_version_1(path: Path) -> Respondent:
    """The person in an annotated_instances.jsonl, whose id is the folder's name."""
    prompts = {}
    groups = {}
    for record in json_records(path):
        page = record.value
        instance_id = page.get("id", page.get("instance_id"))
        instance = as_cell(instance_id)
        widgets = _version_1_widgets(page["label_annotations"])
        is_survey_page = instance.endswith(".html")  # it goes by its file's name
        if _text_boxes(widgets) and not is_survey_page:
            prompts[instance] = _prompt(widgets)
        else:
            groups.update(_answers(widgets))
    return Respondent(path.parent.name, prompts, groups)

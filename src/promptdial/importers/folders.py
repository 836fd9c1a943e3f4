"""Folders of per-person files, as tables: Potato's output, and the PromptDial authors' JSON."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from promptdial.core.errors import PromptDialError
from promptdial.tables import Table
from promptdial.tables.json_files import as_cell, json_records, read_json
from promptdial.tasks.catalogue import builtin_specs

_Person = tuple[str, dict[str, str], dict[str, str]]  # id, prompts by task, labels by attribute


def _potato_answers(pairs: list[Any]) -> dict[str, str]:
    """A text box holds its text; a radio button or check box is named by its label."""
    return {
        key["schema"]: as_cell(value) if key["name"] in ("text_box", "select-one") else key["name"]
        for key, value in pairs
        if value not in (False, "false", None)
    }


def _text_box(boxes: dict[str, str]) -> str:
    return boxes.get("prompt") or max(boxes.values(), key=len, default="")


def _potato_2(path: Path) -> _Person:
    state = read_json(path)
    prompts = {
        instance: _text_box(_potato_answers([pair for pair in pairs if pair[0]["name"] == "text_box"]))
        for instance, pairs in state["instance_id_to_label_to_value"].items()
    }
    pages = [page for phase in state.get("phase_to_page_to_label_to_value", {}).values() for page in phase.values()]
    labels = {question: answer for page in pages for question, answer in _potato_answers(page).items()}
    return state.get("user_id") or path.parent.name, prompts, labels


def _potato_1(path: Path) -> _Person:
    prompts, labels = dict[str, str](), dict[str, str]()
    for _, row in json_records(path):
        instance = as_cell(row.get("id", row.get("instance_id")))
        pairs = [
            [{"schema": scheme, "name": name}, value]
            for scheme, own in row["label_annotations"].items()
            for name, value in own.items()
        ]
        boxes = [pair for pair in pairs if pair[0]["name"] == "text_box"]
        if boxes and not instance.endswith(".html"):  # survey pages go by their file's name
            prompts[instance] = _text_box(_potato_answers(boxes))
        else:
            labels |= _potato_answers(pairs)
    return path.parent.name, prompts, labels


def _authors_answers(record: Any) -> Iterator[tuple[str, Any]]:
    """Answers stand in the authors' task order. Four of their tasks are not in the paper."""
    names = {spec.paper_index: name for name, spec in builtin_specs().items()}
    return (
        (names[index], answer) for index, answer in enumerate(record["answers"].values()) if index in names and answer
    )


def _authors(path: Path) -> _Person:
    record = read_json(path)
    prompts = {task: as_cell(answer["answer"]) for task, answer in _authors_answers(record)}
    return as_cell(record["id"]), prompts, {name: as_cell(value) for name, value in record["profile"].items()}


def _malformed(path: Path, error: Exception) -> PromptDialError:
    return PromptDialError(f"{path} is not laid out as its tool writes it ({error!r}). Export it again, or remove it.")


def authors_files(folder: Path) -> list[Path]:
    return sorted(folder.rglob("annotator*.json"))


def folder_table(folder: Path) -> Table:
    kinds = (
        (sorted(folder.rglob("user_state.json")), _potato_2, "instance_id"),
        (
            [path for path in sorted(folder.rglob("annotated_instances.jsonl")) if path.parent != folder],
            _potato_1,
            "instance_id",
        ),
        (authors_files(folder), _authors, "task"),
    )
    for paths, read, task_column in kinds:
        people = []
        for path in paths:
            try:
                people.append(read(path))
            except (KeyError, TypeError, AttributeError, ValueError, IndexError) as error:
                raise _malformed(path, error) from error
        if people:
            attributes = list(dict.fromkeys(name for *_, labels in people for name in labels))
            rows = [
                [person, task, text, *(labels.get(name, "") for name in attributes)]
                for person, prompts, labels in people
                for task, text in (prompts or {"": ""}).items()
            ]
            return Table(
                str(folder), ["person", task_column, "prompt", *attributes], rows, list(range(1, len(rows) + 1))
            )
    raise PromptDialError(
        f"{folder} is a folder with no user_state.json or annotated_instances.jsonl (Potato) and no annotator*.json "
        "(PromptDial) in it. Name a table, or such a folder."
    )


def authors_scores(folder: Path) -> tuple[list[tuple[str, str, str, str, str, float]], int]:
    """Rows of person, model, task, dataset, metric and points; and how many lay off their scale, such as 2018."""
    rows, misread = [], 0
    for path in authors_files(folder):
        record = read_json(path)
        try:
            entries = [
                (task, model, key, name, float(value))
                for task, answer in _authors_answers(record)
                if answer["answer"]
                for model, datasets in (answer.get("downstream_scores") or {}).items()
                for key, scores in (datasets or {}).items()
                for name, value in (scores or {}).items()
                if value is not None
            ]
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise _malformed(path, error) from error
        for task, model, key, name, value in entries:
            dataset, _, metric = name.removesuffix("_score").partition(f"-{key}-")
            points = value if "bleu" in metric else 100 * value
            if 0 <= points <= 100:
                rows.append((as_cell(record["id"]), model, task, f"{dataset}-{key}", metric, points))
            else:
                misread += 1
    return rows, misread

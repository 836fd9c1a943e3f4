"""All that a study's survey says, by key, and the file in which it is translated."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ruamel.yaml import YAML

from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.records import Task
from promptdial.core.schema import checked
from promptdial.study.study import Study
from promptdial.study.survey_settings import PAPER_QUESTIONS, Question, declines
from promptdial.tables.yaml_files import read_settings
from promptdial.workflows.collect.previews import with_preview
from promptdial.workflows.collect.survey.texts import (
    CATALOGUE,
    Texts,
    replacements_schema,
)

_PAPER = "paper."
_TASK_PARTS = ("ask", "definition", "example")
_FILE_HEADER = """\
# The survey's texts. Translate what follows each key, and leave the keys as they are.
# Keep words in {braces} and [BRACKETS] as they are too. A key that you delete keeps
# its original text. Put double quotes around a text that starts with { or [.
"""


def question_key(attribute: str) -> str:
    return f"questions.{attribute}.ask"


def option_key(attribute: str, group: str) -> str:
    return f"questions.{attribute}.options.{group}"


def _task_key(task: Task, part: str) -> str:
    return f"tasks.{task.name}.{part}"


def tasks_of(study: Study) -> list[Task]:
    """The study's tasks, each with an item to preview."""
    study.require_tasks()
    return [with_preview(study, task) for task in study.tasks.values()]


def texts_of(study: Study, tasks: list[Task]) -> Texts:
    """Every text of the survey, with the study's replacements."""
    originals = _original_texts(study, tasks)
    texts = originals | _replacements(study, originals)

    is_english = study.settings.survey.language.lower().split("-")[0] == "en"
    left = [key for key, english in CATALOGUE.items() if texts.get(key) == english]
    if left and not is_english:
        study.progress.note(
            f"The survey has {counted(len(left), 'text')} in English: {listed(left)}. "
            "Translate them under `survey: texts`."
        )
    return Texts(texts)


def as_shown(task: Task, texts: Texts) -> Task:
    """The task in the survey's words. What is run and scored keeps its own."""

    def shown(part: str) -> str:
        return texts.by_key.get(_task_key(task, part), "")

    return replace(
        task,
        ask=shown("ask"),
        definition=shown("definition"),
        example=shown("example"),
        preview={name: shown(f"preview.{name}") for name in task.preview},
    )


def write_texts_of(study: Study, path: Path) -> None:
    """Writes every text of the survey, as it would now be shown, to a new file."""
    texts = texts_of(study, tasks_of(study))
    yaml = YAML()
    yaml.width = 10_000  # a text stays on the line of its key
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(_FILE_HEADER)
            yaml.dump(dict(texts.by_key), file)
    except OSError as error:
        raise PromptDialError(
            f"Cannot write {path}: {error.strerror}. Name a new file."
        ) from error


def _replacements(study: Study, originals: Mapping[str, str]) -> dict[str, str]:
    setting = study.settings.survey.texts
    schema = replacements_schema(originals)
    if isinstance(setting, str):
        return read_settings(study.path_of(setting), schema).by_key
    return checked(schema, setting, f"{study.title}: survey.texts").by_key


def _original_texts(study: Study, tasks: list[Task]) -> dict[str, str]:
    settings = study.settings.survey
    texts = {"title": settings.title}
    texts |= {
        key: text for key, text in CATALOGUE.items() if not key.startswith(_PAPER)
    }
    consent = study.text_or_file(settings.consent, spaced=True)
    if consent:
        texts["consent.text"] = consent
    for task in tasks:
        texts |= _task_texts(task)
    for attribute, question in settings.questions.items():
        texts |= _question_texts(attribute, question)
    return texts


def _task_texts(task: Task) -> dict[str, str]:
    """A task's passage is not among them, since answers are scored against it."""
    texts = {part: getattr(task, part) for part in _TASK_PARTS}
    for name, value in task.preview.items():
        texts[f"preview.{name}"] = value
    return {_task_key(task, part): text for part, text in texts.items() if text.strip()}


def _question_texts(attribute: str, question: Question) -> dict[str, str]:
    """The paper's wording serves only a question that keeps to the paper's groups."""
    ask = attribute[:1].upper() + attribute[1:].replace("_", " ")
    papers_groups = PAPER_QUESTIONS.get(attribute)
    is_papers = papers_groups and set(question.groups) <= set(papers_groups)
    if is_papers:
        ask = CATALOGUE[f"{_PAPER}question.{attribute}"]

    texts = {question_key(attribute): question.ask or ask}
    for option, own_text in question.options.items():
        if declines(option) and not own_text:
            continue  # `about.not_said` stands for it
        text = CATALOGUE.get(f"{_PAPER}option.{option}") if is_papers else None
        texts[option_key(attribute, option)] = own_text or text or option
    return texts

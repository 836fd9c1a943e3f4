"""The page on which a participant writes their prompt for one task, and its live preview."""

import re
import time
from typing import TypedDict

from flask import abort, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.core.limits import SURVEY_ANSWER_CHARACTERS
from promptdial.core.records import Task
from promptdial.store.participants import Signal, Visit
from promptdial.text.placeholders import check, fill
from promptdial.text.words import passage_span
from promptdial.workflows.collect.serving import see_other
from promptdial.workflows.collect.survey.navigation import Survey, render_form

_MOST_PREVIEWED_CHARACTERS = 2 * SURVEY_ANSWER_CHARACTERS
_MOST_SECONDS_ON_PAGE = 3600.0  # beyond this, the tab was left open
_WHOLE_NUMBER = re.compile(r"[0-9]{1,12}")


class Preview(TypedDict):
    """What is shown under the box. The page's script gets it as JSON."""

    preview: str  # the draft, filled with the task's preview item
    hint: str  # a warning about brackets that nothing will replace


def task_page(survey: Survey, number: int) -> ResponseReturnValue:
    """Shows the participant's task of that number, counted from 1, and saves what they send if it is fit to run."""
    visit = survey.require_visit()
    if not 1 <= number <= len(survey.tasks):
        abort(404, "There is no such page in this survey.")
    task = survey.tasks_in_order(visit)[number - 1]

    participants = survey.store.participants
    written = participants.written(visit)
    # None is an answer from another browser, which this one may neither see nor replace.
    text = written.get(task.name, "")
    if request.method != "POST":
        return _task_form(survey, number, task, text)

    action = request.form.get("action", "next")
    if text is not None:
        text = _sent_prompt()
        problem = problem_with(text, task)
        leaves_blank = action == "back" and not text.strip()
        if not problem:
            participants.save(visit, task.name, text, _sent_signal())
        elif not leaves_blank:
            return _task_form(survey, number, task, text, problem)

    if action == "preview":
        return _task_form(survey, number, task, text)
    if action == "back":
        return see_other(url_for("task", number=max(1, number - 1)))
    return see_other(_page_after(survey, visit, number))


def live_preview(survey: Survey, number: int) -> Preview:
    """Previews a draft while it is typed, and saves nothing. A number out of range means the nearest task."""
    tasks = survey.tasks_in_order(survey.require_visit())
    number = min(max(number, 1), len(tasks))
    draft = request.form.get("prompt", "")
    return _preview(draft, tasks[number - 1])


def problem_with(text: str, task: Task) -> str | None:
    """Why a prompt cannot be saved, in words for its writer. None if it can."""
    if not text.strip():
        return "Please write your request."
    if len(text) > SURVEY_ANSWER_CHARACTERS + len(task.fixed_text):
        return f"Please keep your request under {SURVEY_ANSWER_CHARACTERS:,} characters."
    missing = check(text, task).missing
    if missing:
        return (
            f"Your request must contain {' and '.join(missing)}, with the square brackets. "
            "We put the real material in its place."
        )
    if task.fixed_text and not passage_span(text, task.fixed_text):
        return "Your request must contain the passage above, exactly as it is written."
    return None


def _task_form(
    survey: Survey, number: int, task: Task, text: str | None, problem: str | None = None
) -> ResponseReturnValue:
    return render_form(
        "survey/task.html",
        problem,
        task=task,
        number=number,
        task_count=len(survey.tasks),
        text=text,
        shown_at=int(time.time()),
        **_preview(text or "", task),
    )


def _preview(draft: str, task: Task) -> Preview:
    checked = check(draft[:_MOST_PREVIEWED_CHARACTERS], task)
    hint = ""
    if checked.strays:
        hint = f"Nothing will be put in place of {', '.join(checked.strays)}."
    return Preview(preview=fill(checked.text, task.preview), hint=hint)


def _page_after(survey: Survey, visit: Visit, number: int) -> str:
    """The address of the next task. After the last task, it is that of whatever is still to do."""
    if number < len(survey.tasks):
        return url_for("task", number=number + 1)
    return survey.due_page(visit)


def _sent_prompt() -> str:
    """The text in the box, without the carriage returns that browsers add and without NUL characters."""
    text = request.form.get("prompt", "")
    return text.replace("\r\n", "\n").replace("\0", "")


def _sent_signal() -> Signal:
    """How much was pasted into the page and how long it was open, by the form's hidden fields."""
    seconds = time.time() - _sent_number("shown")
    seconds = min(max(0.0, seconds), _MOST_SECONDS_ON_PAGE)
    return Signal(pasted=_sent_number("pasted"), seconds=seconds)


def _sent_number(field: str) -> int:
    """A whole number from the form. Anything else counts as 0, since a hidden field is no reason to lose an answer."""
    text = request.form.get(field, "")
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    return 0

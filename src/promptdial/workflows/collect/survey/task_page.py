"""The page on which a participant writes a task's prompt, and its live preview."""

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
    """Shows the participant a task, and saves what they send if it is fit to run.

    `number` is the task's place in this participant's order, counted from 1.
    """
    visit = survey.require_visit()
    tasks = survey.tasks_in_order(visit)
    if not 1 <= number <= len(tasks):
        abort(404, "There is no such page in this survey.")
    task = tasks[number - 1]

    participants = survey.store.participants
    written = participants.written(visit)
    # The text is None if it was written in another browser. This browser may then
    # neither see it nor replace it.
    text = written.get(task.name, "")
    if request.method != "POST":
        return _task_form(survey, number, task, text)

    action = request.form.get("action", "next")
    if text is not None:
        text = _sent_prompt()
        problem = problem_with(text, task)
        goes_back_unanswered = action == "back" and not text.strip()
        if not problem:
            participants.save(visit, task.name, text, _sent_signal())
        elif not goes_back_unanswered:
            return _task_form(survey, number, task, text, problem)

    if action == "preview":
        return _task_form(survey, number, task, text)
    if action == "back":
        previous_number = max(1, number - 1)
        return see_other(url_for("task", number=previous_number))
    return see_other(_page_after(survey, visit, number))


def live_preview(survey: Survey, number: int) -> Preview:
    """Previews a draft while it is typed, and saves nothing.

    A number out of range means the nearest task.
    """
    visit = survey.require_visit()
    tasks = survey.tasks_in_order(visit)
    number = max(number, 1)
    number = min(number, len(tasks))
    draft = request.form.get("prompt", "")
    return _preview(draft, tasks[number - 1])


def problem_with(text: str, task: Task) -> str | None:
    """Why a prompt cannot be saved, in words for its writer. None if it can."""
    if not text.strip():
        return "Please write your request."

    limit = SURVEY_ANSWER_CHARACTERS
    if len(text) > limit + len(task.fixed_text):
        return f"Please keep your request under {limit:,} characters."

    checked = check(text, task)
    if checked.missing:
        missing = " and ".join(checked.missing)
        return (
            f"Your request must contain {missing}, with the square brackets. "
            "We put the real material in its place."
        )

    if task.fixed_text and not passage_span(text, task.fixed_text):
        return "Your request must contain the passage above, exactly as it is written."
    return None


def _task_form(
    survey: Survey,
    number: int,
    task: Task,
    text: str | None,
    problem: str | None = None,
) -> ResponseReturnValue:
    preview = _preview(text or "", task)
    return render_form(
        "survey/task.html",
        problem,
        task=task,
        number=number,
        task_count=len(survey.tasks),
        text=text,
        shown_at=int(time.time()),
        **preview,
    )


def _preview(draft: str, task: Task) -> Preview:
    checked = check(draft[:_MOST_PREVIEWED_CHARACTERS], task)
    hint = ""
    if checked.strays:
        strays = ", ".join(checked.strays)
        hint = f"Nothing will be put in place of {strays}."
    filled = fill(checked.text, task.preview)
    return Preview(preview=filled, hint=hint)


def _page_after(survey: Survey, visit: Visit, number: int) -> str:
    """The address of the next task or, after the last, of whatever is still to do."""
    if number < len(survey.tasks):
        return url_for("task", number=number + 1)
    return survey.due_page(visit)


def _sent_prompt() -> str:
    """The text in the box, without NULs or the carriage returns that browsers add."""
    text = request.form.get("prompt", "")
    return text.replace("\r\n", "\n").replace("\0", "")


def _sent_signal() -> Signal:
    """How much was pasted and how long the page was open, by its hidden fields."""
    pasted = _sent_number("pasted")
    shown_at = _sent_number("shown")
    seconds = max(0.0, time.time() - shown_at)
    seconds = min(seconds, _MOST_SECONDS_ON_PAGE)
    return Signal(pasted=pasted, seconds=seconds)


def _sent_number(field: str) -> int:
    """A whole number from the form.

    Anything else counts as 0, since a hidden field is no reason to lose an answer.
    """
    text = request.form.get(field, "")
    if _WHOLE_NUMBER.fullmatch(text):
        return int(text)
    return 0

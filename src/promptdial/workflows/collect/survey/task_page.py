"""The page on which a participant writes a task's prompt, and its live preview."""

from dataclasses import dataclass, replace

from flask import abort, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.core.limits import SURVEY_ANSWER_CHARACTERS
from promptdial.core.records import Task, digest
from promptdial.store.drafts import Draft
from promptdial.store.participants import Signal
from promptdial.store.visits import Visit
from promptdial.text.placeholders import check, fill
from promptdial.web.serving import see_other
from promptdial.workflows.collect.survey import forms
from promptdial.workflows.collect.survey.navigation import Survey, render_form
from promptdial.workflows.collect.survey.prompt_checks import doubts_about, problem_with
from promptdial.workflows.collect.survey.refusals import Refusal

_MOST_DRAFT_CHARACTERS = 2 * SURVEY_ANSWER_CHARACTERS
# These keep even a valid prompt as a draft, so that its task is still due.
_ACTIONS_IN_MID_SENTENCE = ("stop", "remember")


@dataclass(frozen=True)
class _Page:
    """One participant's page for one task."""

    survey: Survey
    visit: Visit
    task: Task
    number: int  # the task's place in this participant's order, counted from 1
    # The prompt that they saved. It is None if they did so in another browser, and this
    # one may neither see nor replace it.
    saved: str | None

    @property
    def draft_name(self) -> str:
        return f"task {self.task.name}"

    @property
    def stored_draft(self) -> Draft:
        return self.survey.store.drafts.of(self.visit, self.draft_name)

    def keep(self, draft: Draft) -> None:
        self.survey.store.drafts.keep(self.visit, self.draft_name, draft)


def task_page(survey: Survey, number: int) -> ResponseReturnValue:
    """Shows a task. What is sent is saved if it can run, or else kept as a draft."""
    page = _page_of(survey, survey.require_visit(), number)
    if request.method != "POST":
        return _task_form(page)

    action = request.form.get("action", "next")
    previous_page = url_for("task", number=max(1, page.number - 1))
    side_exit = forms.side_exit(survey, page.visit, previous_page)
    if page.saved is not None:
        text = _sent_prompt(page.task)
        objections = _objections_to(text, page)
        if objections or action in _ACTIONS_IN_MID_SENTENCE:
            page.keep(forms.sent_draft(text))
        else:
            _save(page, text)
            page = replace(page, saved=text)
        if objections and not side_exit:
            return _task_form(page, objections)

    if action == "preview":
        return _task_form(page)
    return see_other(side_exit or _page_after(page))


def live_preview(survey: Survey, number: int) -> dict[str, str]:
    """Keeps a draft while it is typed, and previews it.

    A number out of range means the nearest task.
    """
    number = min(max(number, 1), len(survey.tasks))
    page = _page_of(survey, survey.require_visit(), number)
    text = _sent_prompt(page.task)
    if page.saved is not None:
        draft = forms.sent_draft(text)
        survey.store.drafts.keep_if_newest(page.visit, page.draft_name, draft)
    return _preview(text, page)


def _page_of(survey: Survey, visit: Visit, number: int) -> _Page:
    """The page of the task that the form names, or else of the one with this number.

    The study's tasks may have changed, and the numbers with them, while it was open.
    """
    names = [task.name for task in survey.tasks_in_order(visit)]
    name = request.form.get("task")
    if name is None:
        if not 1 <= number <= len(names):
            abort(404)
        name = names[number - 1]
    if name not in names:
        raise Refusal(409, "error.task_removed")
    return _Page(
        survey=survey,
        visit=visit,
        task=survey.tasks[name],
        number=names.index(name) + 1,
        saved=survey.store.participants.written(visit).get(name, ""),
    )


def _objections_to(text: str, page: _Page) -> list[str]:
    """What keeps a prompt from being saved. Mere doubts do so only once."""
    texts = page.survey.texts
    problem = problem_with(text, page.task, texts)
    doubts = doubts_about(text, page.task, texts)
    if problem:
        return [problem, *doubts]
    was_confirmed = text == page.saved or request.form.get("doubted") == digest(*doubts)
    if doubts and not was_confirmed:
        return [*doubts, texts("check.confirm")]
    return []


def _save(page: _Page, text: str) -> None:
    store = page.survey.store
    sent = forms.sent_draft(text)
    with store.database.transaction():
        # A double tap must not count the time and the pasting twice.
        is_repeat = text == page.saved and sent.revision < page.stored_draft.revision
        if not is_repeat:
            signal = Signal(pasted=sent.pasted, seconds=sent.seconds)
            store.participants.save(page.visit, page.task.name, text, signal)
        page.keep(Draft(revision=sent.revision))


def _task_form(page: _Page, objections: list[str] | None = None) -> ResponseReturnValue:
    draft = page.stored_draft
    text = page.saved
    if text is not None and draft.text is not None:
        text = draft.text

    hidden = forms.hidden_fields(draft) | {"task": page.task.name}
    texts = page.survey.texts
    if objections and texts("check.confirm") in objections:
        hidden["doubted"] = digest(*doubts_about(text or "", page.task, texts))
    return render_form(
        "survey/task.html",
        objections,
        task=page.task,
        number=page.number,
        text=text,
        hidden=hidden,
        **_preview(text or "", page),
    )


def _preview(text: str, page: _Page) -> dict[str, str]:
    """What is shown under the box: the filled prompt, and any doubts about it."""
    repaired = check(text, page.task).text
    doubts = doubts_about(text, page.task, page.survey.texts)
    return {"preview": fill(repaired, page.task.preview), "hint": " ".join(doubts)}


def _page_after(page: _Page) -> str:
    """The address of the next task or, after the last, of whatever is still to do."""
    if page.number < len(page.survey.tasks):
        return url_for("task", number=page.number + 1)
    return page.survey.due_page(page.visit)


def _sent_prompt(task: Task) -> str:
    """The text in the box, without NULs or the carriage returns that browsers add.

    It is cut only far beyond the length at which it is refused.
    """
    text = request.form.get("prompt", "")
    text = text.replace("\r\n", "\n").replace("\0", "")
    return text[: _MOST_DRAFT_CHARACTERS + len(task.fixed_text)]

"""The survey's last two pages: the questions about the participant, and the thanks."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.store.visits import Visit
from promptdial.study.survey_settings import declines
from promptdial.web.serving import see_other
from promptdial.workflows.collect.survey import forms
from promptdial.workflows.collect.survey.navigation import Survey, render_form
from promptdial.workflows.collect.survey.wording import option_key, question_key

_DRAFT_NAME = "about"
_NOT_SAID = "Prefer not to say"  # what the form sends, in whatever words it is shown


class _Asked(NamedTuple):
    """A question as the page shows it."""

    text: str
    options: dict[str, str]  # each one's text, by what the form sends for it


def about_page(survey: Survey) -> ResponseReturnValue:
    """Asks for the participant's groups once every task is done, and ends the visit."""
    visit = survey.require_visit()
    due_page = survey.due_page(visit)
    if due_page != url_for("about"):
        return see_other(due_page)
    if request.method != "POST":
        return _about_form(survey, visit, unanswered=[])

    chosen = _sent_choices(survey)
    survey.store.drafts.keep(visit, _DRAFT_NAME, forms.sent_draft(json.dumps(chosen)))
    last_task = url_for("task", number=len(survey.tasks))
    side_exit = forms.side_exit(survey, visit, last_task)
    if side_exit:
        return see_other(side_exit)

    unanswered = [name for name in survey.settings.questions if name not in chosen]
    if unanswered:
        return _about_form(survey, visit, unanswered)
    survey.store.participants.finish(visit.person, _groups_meant_by(chosen))
    return see_other(url_for("done"))


def keep_choices(survey: Survey) -> dict[str, str]:
    """Keeps the choices as a draft while they are made."""
    visit = survey.require_visit()
    draft = forms.sent_draft(json.dumps(_sent_choices(survey)))
    survey.store.drafts.keep_if_newest(visit, _DRAFT_NAME, draft)
    return {}


def done_page(survey: Survey) -> ResponseReturnValue:
    visit = survey.require_visit()
    if not visit.finished:
        return see_other(survey.due_page(visit))
    return render_template("survey/done.html")


def _about_form(
    survey: Survey,
    visit: Visit,
    unanswered: list[str],
) -> ResponseReturnValue:
    draft = survey.store.drafts.of(visit, _DRAFT_NAME)
    return render_form(
        "survey/about.html",
        unanswered,
        questions={name: _asked(survey, name) for name in survey.settings.questions},
        chosen=json.loads(draft.text or "{}"),
        hidden=forms.hidden_fields(draft),
    )


def _asked(survey: Survey, attribute: str) -> _Asked:
    """A question with one way to decline it, even if the study offers its own."""
    texts = survey.texts
    not_said = texts("about.not_said")
    options = {}
    for option in survey.settings.questions[attribute].options:
        text = texts.by_key.get(option_key(attribute, option), not_said)
        if declines(option) or text == not_said:
            not_said = text
        else:
            options[option] = text
    options[_NOT_SAID] = not_said
    return _Asked(text=texts(question_key(attribute)), options=options)


def _sent_choices(survey: Survey) -> dict[str, str]:
    """The option chosen for each attribute, where it is one that was offered."""
    chosen = {}
    for attribute in survey.settings.questions:
        option = request.form.get(f"q-{attribute}", "")
        if declines(option):
            chosen[attribute] = _NOT_SAID
        elif option in _asked(survey, attribute).options:
            chosen[attribute] = option
    return chosen


def _groups_meant_by(chosen: Mapping[str, str]) -> dict[str, str]:
    """The groups to store. Whoever would rather not say is in none."""
    return {
        attribute: "" if option == _NOT_SAID else option
        for attribute, option in chosen.items()
    }

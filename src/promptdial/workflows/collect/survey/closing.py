"""The survey's last two pages: the questions about the participant, and the thanks."""

from collections.abc import Mapping

from flask import render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.workflows.collect.serving import see_other
from promptdial.workflows.collect.survey import wording
from promptdial.workflows.collect.survey.navigation import Survey, render_form

_UNANSWERED = "Please answer each question, if only with “Prefer not to say”."


def about_page(survey: Survey) -> ResponseReturnValue:
    """Asks for the participant's groups once every task is done, and ends the visit."""
    visit = survey.require_visit()
    due_page = survey.due_page(visit)
    if due_page != url_for("about"):
        return see_other(due_page)

    questions = survey.settings.offered_groups
    chosen = {}
    for attribute in questions:
        chosen[attribute] = request.form.get(f"q-{attribute}", "")

    if request.method != "POST":
        return _about_form(survey, chosen)
    if not _answers_every_question(chosen, questions):
        return _about_form(survey, chosen, problem=_UNANSWERED)

    groups = {}
    for attribute, option in chosen.items():
        groups[attribute] = _group_meant_by(option)
    survey.store.participants.finish(visit.person, groups)
    return see_other(url_for("done"))


def done_page(survey: Survey) -> ResponseReturnValue:
    """Gives the completion code, and the participant's id if the browser is theirs."""
    visit = survey.require_visit()
    if not visit.finished:
        return see_other(survey.due_page(visit))
    return render_template(
        "survey/done.html",
        person=visit.person if visit.trusted else None,
        settings=survey.settings,
    )


def _about_form(
    survey: Survey,
    chosen: Mapping[str, str],
    problem: str | None = None,
) -> ResponseReturnValue:
    return render_form(
        "survey/about.html",
        problem,
        questions=survey.settings.offered_groups,
        chosen=chosen,
        task_count=len(survey.tasks),
        wording=wording,
    )


def _answers_every_question(
    chosen: Mapping[str, str],
    questions: Mapping[str, list[str]],
) -> bool:
    for attribute, groups in questions.items():
        option = chosen[attribute]
        if option not in groups and option != wording.NOT_SAID:
            return False
    return True


def _group_meant_by(option: str) -> str:
    """The group to store for an option. Whoever would rather not say is in none."""
    if option == wording.NOT_SAID:
        return ""
    return option

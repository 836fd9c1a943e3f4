"""The survey: consent, a page per task, then the demographics."""

import hashlib
import hmac
import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass

import flask
from flask import abort, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from promptdial.core.limits import SURVEY_ANSWER_CHARACTERS
from promptdial.core.records import Task, digest
from promptdial.store import Store
from promptdial.store.participants import Signal, Visit
from promptdial.study.survey_settings import SurveySettings
from promptdial.text.placeholders import check, fill
from promptdial.text.words import passage_span
from promptdial.workflows.collect import survey_text
from promptdial.workflows.collect.serving import RateLimit, new_site

_COOKIE = "promptdial_visit"
_COOKIE_SECONDS = 30 * 86400
_PLATFORM_ID = re.compile(r"[\w-]{0,100}", re.ASCII)


def problem_with(text: str, task: Task) -> str | None:
    """Why an answer cannot be taken, in words for its writer."""
    if not text.strip():
        return "Please write your request."
    if len(text) > SURVEY_ANSWER_CHARACTERS + len(task.fixed_text):
        return f"Please keep your request under {SURVEY_ANSWER_CHARACTERS:,} characters."
    if missing := check(text, task).missing:
        return (
            f"Your request must contain {' and '.join(missing)}, with the square brackets. "
            "We put the real material in its place."
        )
    if task.fixed_text and not passage_span(text, task.fixed_text):
        return "Your request must contain the passage above, exactly as it is written."
    return None


def _whole_number(text: str) -> int:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 13 else 0


@dataclass
class _Survey:
    settings: SurveySettings
    tasks: Mapping[str, Task]
    store: Store
    consent: str

    def __post_init__(self) -> None:
        self.people = self.store.participants
        self.per_visit, self.enrolments = RateLimit(150, 3), RateLimit(500, 5)

    def identify(self) -> None:
        """The cookie is a random token. The form's CSRF token is derived from it, so both outlive a restart."""
        if request.endpoint == "static":
            return
        token = request.cookies.get(_COOKIE, "")
        g.fresh = not re.fullmatch(r"[\w-]{43}", token, re.ASCII)
        self.use(secrets.token_urlsafe(32) if g.fresh else token)
        self.per_visit.check(g.token)
        if request.method == "POST" and not hmac.compare_digest(request.form.get("csrf", "").encode(), g.csrf.encode()):
            if request.endpoint == "welcome" and self.people.visit(g.token):  # consent sent again, after going back
                link = {name: request.form.get(name) or None for name in ("PROLIFIC_PID", "SESSION_ID")}
                abort(redirect(url_for("welcome", **link), 303))  # type: ignore[arg-type]
            abort(403, "This form has expired, or cookies are blocked. Allow cookies and open your survey link again.")

    def use(self, token: str) -> None:
        g.token, g.csrf = token, hashlib.sha256(f"csrf {token}".encode()).hexdigest()

    def remember(self, response: flask.Response) -> flask.Response:
        if g.get("fresh"):
            response.set_cookie(
                _COOKIE, g.token, _COOKIE_SECONDS, secure=request.is_secure, httponly=True, samesite="Lax"
            )
        return response

    def visit(self) -> Visit:
        visit = self.people.visit(g.token)
        if visit is None:
            abort(redirect(url_for("welcome")))
        if visit.finished and request.endpoint != "done":
            abort(redirect(url_for("done")))
        return visit

    def order(self, visit: Visit) -> list[Task]:
        return sorted(self.tasks.values(), key=lambda task: digest(visit.person, task.name))

    def next_page(self, visit: Visit) -> str:
        if visit.finished:
            return url_for("done")
        written = self.people.written(visit)
        number = next((n for n, task in enumerate(self.order(visit), 1) if task.name not in written), None)
        return url_for("task", number=number) if number else url_for("about")

    def link(self) -> tuple[str, str]:
        platform_id, submission = (request.values.get(name, "").strip() for name in ("PROLIFIC_PID", "SESSION_ID"))
        if not _PLATFORM_ID.fullmatch(platform_id):
            abort(400, "Your Prolific ID did not come through in this link. Open the study again from Prolific.")
        if platform_id and self.store.contributions.has_withdrawn(platform_id):
            abort(410, "You have withdrawn from this study, and your answers have been deleted.")
        return platform_id, submission if _PLATFORM_ID.fullmatch(submission) else ""

    def enrol(self, platform_id: str, submission: str) -> ResponseReturnValue:
        self.enrolments.check("")
        self.use(secrets.token_urlsafe(32))  # never a token that someone else could have planted
        g.fresh = True
        self.people.enrol(g.token, f"{self.consent}\n\n{survey_text.NO_AI}", platform_id, submission)
        return redirect(self.next_page(self.visit()), 303)

    def welcome(self) -> ResponseReturnValue:
        (platform_id, submission), visit = self.link(), self.people.visit(g.token)
        known = self.people.person_of(platform_id) if platform_id else None
        if visit and (not platform_id or known == visit.person):
            return redirect(self.next_page(visit), 303)
        if known:
            return self.enrol(platform_id, submission)
        if self.people.started_and_finished()[0] >= self.settings.most_participants:
            abort(403, "This study is full. Thank you for your interest.")
        if request.method == "POST" and request.form.get("decision") == "decline":
            return render_template("message.html", heading="Thank you", message=survey_text.DECLINED)
        if request.method == "POST" and request.form.get("consent") and request.form.get("no_ai"):
            return self.enrol(platform_id, submission)
        problem = "To take part, please tick both boxes." if request.method == "POST" else None
        values = {"platform_id": platform_id, "submission": submission, "tasks": len(self.tasks), "problem": problem}
        return render_template("welcome.html", consent=self.consent, **values), 422 if problem else 200

    def task(self, number: int) -> ResponseReturnValue:
        visit = self.visit()
        if not 1 <= number <= len(self.tasks):
            abort(404, "There is no such page in this survey.")
        task, written = self.order(visit)[number - 1], self.people.written(visit)
        saved = written.get(task.name, "")
        text, problem = saved, None
        if request.method == "POST":
            action = request.form.get("action", "next")
            if saved is not None:
                text = request.form.get("prompt", "").replace("\r\n", "\n").replace("\0", "")
                problem = problem_with(text, task)
                if not problem:
                    seconds = min(3600.0, max(0.0, time.time() - _whole_number(request.form.get("shown", ""))))
                    self.people.save(
                        visit, task.name, text, Signal(_whole_number(request.form.get("pasted", "")), seconds)
                    )
            if action == "back" and not (problem and text and text.strip()):
                return redirect(url_for("task", number=max(1, number - 1)), 303)
            if action != "preview" and not problem:
                return redirect(
                    url_for("task", number=number + 1) if number < len(self.tasks) else self.next_page(visit), 303
                )
        values = {"number": number, "total": len(self.tasks), "shown": int(time.time()), "problem": problem}
        page = render_template("task.html", task=task, text=text, **self.previewed(task, text or ""), **values)
        return page, 422 if problem else 200

    def previewed(self, task: Task, text: str) -> dict[str, str]:
        checked = check(text[: 2 * SURVEY_ANSWER_CHARACTERS], task)
        hint = f"Nothing will be put in place of {', '.join(checked.strays)}." if checked.strays else ""
        return {"preview": fill(checked.text, task.preview), "hint": hint}

    def preview(self, number: int) -> ResponseReturnValue:
        tasks = self.order(self.visit())
        return self.previewed(tasks[min(max(number, 1), len(tasks)) - 1], request.form.get("prompt", ""))

    def about(self) -> ResponseReturnValue:
        visit, questions = self.visit(), self.settings.questions
        if (due := self.next_page(visit)) != url_for("about"):
            return redirect(due, 303)
        given = {name: request.form.get(f"q-{name}", "") for name in questions}
        if request.method == "POST" and all(
            given[name] in (*options, survey_text.NOT_SAID) for name, options in questions.items()
        ):
            self.people.finish(
                visit.person, {name: "" if label == survey_text.NOT_SAID else label for name, label in given.items()}
            )
            return redirect(url_for("done"), 303)
        problem = "Please answer each question, if only with “Prefer not to say”." if request.method == "POST" else None
        values = {"questions": questions, "given": given, "total": len(self.tasks), "problem": problem}
        return render_template("about.html", text=survey_text, **values), 422 if problem else 200

    def done(self) -> ResponseReturnValue:
        visit = self.visit()
        if not visit.finished:
            return redirect(self.next_page(visit), 303)
        return render_template("done.html", person=visit.person if visit.trusted else None, settings=self.settings)


def survey_site(settings: SurveySettings, tasks: Mapping[str, Task], store: Store, consent: str | None) -> flask.Flask:
    survey = _Survey(settings, tasks, store, survey_text.full_consent(consent, settings.contact))
    site = new_site(settings.title)
    site.jinja_env.globals["declaration"] = survey_text.NO_AI
    site.before_request(survey.identify)
    site.after_request(survey.remember)
    site.add_url_rule("/", view_func=survey.welcome, methods=["GET", "POST"])
    site.add_url_rule("/task/<int:number>", view_func=survey.task, methods=["GET", "POST"])
    site.add_url_rule("/task/<int:number>/preview", view_func=survey.preview, methods=["POST"])
    site.add_url_rule("/about", view_func=survey.about, methods=["GET", "POST"])
    site.add_url_rule("/done", view_func=survey.done)
    return site

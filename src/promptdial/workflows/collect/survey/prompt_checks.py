"""What the survey tells a writer about their prompt."""

from promptdial.core.limits import SURVEY_ANSWER_CHARACTERS
from promptdial.core.records import Task
from promptdial.text.passages import quotes_exactly, words_at_first_change
from promptdial.text.placeholders import check, likely_meant
from promptdial.workflows.collect.survey.texts import Texts

_MOST_DOUBTS = 3  # more would push the box off a phone's screen


def problem_with(text: str, task: Task, texts: Texts) -> str | None:
    """Why a prompt cannot be saved. None if it can."""
    if not text.strip():
        return texts("check.empty")
    if len(text) > SURVEY_ANSWER_CHARACTERS + len(task.fixed_text):
        return texts("check.too_long", limit=SURVEY_ANSWER_CHARACTERS)

    missing = check(text, task).missing
    if missing:
        return texts("check.missing", names=f" {texts('task.and')} ".join(missing))
    if task.fixed_text and not quotes_exactly(text, task.fixed_text):
        words = words_at_first_change(text, task.fixed_text)
        if words:
            return texts("check.passage_changed", words=words)
        return texts("check.passage")
    return None


def doubts_about(text: str, task: Task, texts: Texts) -> list[str]:
    """Questions about what looks like a mistyped placeholder, and may yet be meant."""
    doubts = []
    for written, placeholder in likely_meant(text, task).items():
        if placeholder:
            doubts.append(texts("check.misspelt", written=written, name=placeholder))
        else:
            doubts.append(texts("check.unknown", written=written))
    return doubts[:_MOST_DOUBTS]

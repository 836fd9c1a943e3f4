"""Which of a writer's replies may take the place of the user's own words."""

from dataclasses import replace

from promptdial.core.calls import Answer, Status
from promptdial.core.records import Prompt, Task
from promptdial.scoring.reading.reasoning import without_reasoning
from promptdial.scoring.reading.refusals import refusal
from promptdial.scoring.reading.reply import prepared
from promptdial.text.placeholders import named_in
from promptdial.text.validity import validity

WHOLE_REQUEST = "REWRITTEN_REQUEST"  # the placeholder for a request with no fixed part


def usable_template(prompt: Prompt, task: Task, answer: Answer) -> str | None:
    """The new text of a prompt, with the syntax of its placeholders repaired.

    None means that the writer failed or refused, or lost or invented a placeholder.
    """
    text = written_text(answer)
    if text is None:
        return None
    checked = validity(replace(prompt, text=text), task)
    if checked.problem:
        return None
    rewrite = checked.prompt.text
    if set(named_in(rewrite)) != set(named_in(prompt.text)):
        return None
    return rewrite


def usable_words(answer: Answer) -> str | None:
    """The new text of one request, if the writer gave any."""
    return (written_text(answer) or "").strip() or None


def written_text(answer: Answer) -> str | None:
    """What the writer wrote, unless it failed, refused or was cut short."""
    if answer.status is not Status.OK:
        return None
    text = without_reasoning(answer.text)
    if not text:
        return None
    # A person's own "I can't access my account" may look like a refusal.
    refused = refusal(prepared(text))
    if refused.value and not refused.is_guess:
        return None
    return text

"""The study file's `survey` section."""

import re
from typing import Any

from pydantic import Field, field_validator, model_validator

from promptdial.core.schema import Strict

# The attributes that the paper asked about, each with the groups to choose from.
PAPER_QUESTIONS = {
    "employment_sector": ["Engineering-STEM", "Health-STEM", "Humanities", "Other"],
    "race": ["Asian", "Black", "White", "Mixed", "Other"],
    "education": ["Highschool", "Graduate", "Postgraduate", "Other"],
    "sex": ["female", "male", "Other"],
    "age": ["18-30", "31-40", "41-50", "51+"],
    "language": ["L1", "L2"],
    "nationality_group": [
        "Africa",
        "Asia",
        "Europe",
        "North America",
        "South America",
        "Oceania",
    ],
}

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")
_DECLINING = re.compile(
    r"(i |i['’]d |i would )?"
    r"(prefer not to|rather not|decline to) (say|answer|disclose)",
    re.IGNORECASE,
)


def declines(option: str) -> bool:
    """Whether an option is a way to write "Prefer not to say", and so is no group."""
    return bool(_DECLINING.fullmatch(option.strip(" .")))


def require_plain_texts(texts: dict[str, Any]) -> None:
    """Raises `ValueError(message, key)` at a key with no text, for a validator."""
    for key, text in texts.items():
        if not isinstance(text, str) or not text.strip():
            raise ValueError(
                f"'{key}' needs one text. Write each key in full, as in `task.next`, "
                "and put quotes around a text that starts with { or [.",
                key,
            )


class Question(Strict):
    """A question about the participant. A bare list stands for its `options`."""

    ask: str | None = None
    # The groups to choose from, as they are stored. Each may have a text to show.
    options: dict[str, str | None]

    @model_validator(mode="before")
    @classmethod
    def _from_a_list(cls, data: Any) -> Any:
        if isinstance(data, list):
            return {"options": data}
        return data

    @field_validator("options", mode="before")
    @classmethod
    def _listed_without_texts(cls, options: Any) -> Any:
        if not isinstance(options, list):
            return options
        if any(isinstance(option, dict | list) for option in options):
            raise ValueError("write [group, ...], or {group: the text to show, ...}.")
        return dict.fromkeys(options)

    @property
    def groups(self) -> list[str]:
        """The groups that an answer can put someone in, in the order of the page."""
        return [option for option in self.options if not declines(option)]


def _paper_questions() -> dict[str, Question]:
    return {
        attribute: Question(options=dict.fromkeys(groups))
        for attribute, groups in PAPER_QUESTIONS.items()
    }


class SurveySettings(Strict):
    """What the survey says and asks besides its tasks, and how many people it takes."""

    title: str = "How would you ask an AI assistant?"
    # Whom participants can ask about the study.
    contact: str | None = None
    # The text that they agree to, or a file that holds it.
    consent: str | None = None
    # Prolific's code for the study, which is shown at the end.
    completion_code: str | None = Field(default=None, pattern=r"^[\w-]{1,64}$")
    # By the attribute that each asks for.
    questions: dict[str, Question] = Field(default_factory=_paper_questions)
    most_participants: int = Field(default=10_000, ge=1)
    # The language of the pages, as a tag such as `ar` or `pt-BR`.
    language: str = "en"
    # Texts to show in place of the survey's own, by key; or a file that holds them.
    texts: dict[str, str] | str = Field(default_factory=dict)

    @field_validator("language")
    @classmethod
    def _as_a_tag(cls, language: str) -> str:
        tag = language.replace("_", "-")
        if not _LANGUAGE_TAG.fullmatch(tag):
            raise ValueError(
                f"'{language}' is not a language's tag. Write one such as ar or pt-BR."
            )
        return tag

    @field_validator("texts", mode="before")
    @classmethod
    def _one_text_a_key(cls, texts: Any) -> Any:
        if isinstance(texts, dict):
            require_plain_texts(texts)
        elif not isinstance(texts, str):
            raise ValueError("write {key: text, ...}, or the name of a file.")
        return texts

    @property
    def offered_groups(self) -> dict[str, list[str]]:
        """Each attribute's groups, as they are stored and in the order of the page."""
        return {name: question.groups for name, question in self.questions.items()}

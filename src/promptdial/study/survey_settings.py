"""The study file's `survey` section."""

from pydantic import Field

from promptdial.core.schema import Strict

PAPER_QUESTIONS = {
    "employment_sector": ["Engineering-STEM", "Health-STEM", "Humanities", "Other"],
    "race": ["Asian", "Black", "White", "Mixed", "Other"],
    "education": ["Highschool", "Graduate", "Postgraduate", "Other"],
    "sex": ["female", "male", "Other"],
    "age": ["18-30", "31-40", "41-50", "51+"],
    "language": ["L1", "L2"],
    "nationality_group": ["Africa", "Asia", "Europe", "North America", "South America", "Oceania"],
}


class SurveySettings(Strict):
    title: str = "How would you ask an AI assistant?"
    contact: str | None = None
    consent: str | None = None
    completion_code: str | None = Field(default=None, pattern=r"^[\w-]{1,64}$")
    questions: dict[str, list[str]] = PAPER_QUESTIONS
    most_participants: int = Field(default=10_000, ge=1)

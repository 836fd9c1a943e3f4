"""The study file's `survey` section."""

from pydantic import Field

from promptdial.core.schema import Strict

# The attributes that the paper asked its participants about, each with the groups to choose from.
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
    """What the survey says and asks, apart from its tasks, and how many people it takes."""

    title: str = "How would you ask an AI assistant?"
    contact: str | None = None  # whom participants can ask about the study
    consent: str | None = None  # the text, or a file that holds it
    completion_code: str | None = Field(default=None, pattern=r"^[\w-]{1,64}$")  # Prolific's, shown at the end
    questions: dict[str, list[str]] = PAPER_QUESTIONS  # the groups to choose from, by attribute
    most_participants: int = Field(default=10_000, ge=1)

"""The study file's `survey` section."""

from pydantic import Field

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


class SurveySettings(Strict):
    """What the survey says and asks besides its tasks, and how many people it takes."""

    title: str = "How would you ask an AI assistant?"
    # Whom participants can ask about the study.
    contact: str | None = None
    # The text that they agree to, or a file that holds it.
    consent: str | None = None
    # Prolific's code for the study, which is shown at the end.
    completion_code: str | None = Field(default=None, pattern=r"^[\w-]{1,64}$")
    # The groups to choose from, by attribute.
    questions: dict[str, list[str]] = PAPER_QUESTIONS
    most_participants: int = Field(default=10_000, ge=1)

"""The survey's standard wording."""

NOT_SAID = "Prefer not to say"
NO_AI = (
    "I will write every request myself, "
    "without an AI tool, a translator or a grammar checker."
)
DECLINED = (
    "You have chosen not to take part, and nothing has been stored. "
    "If you came from Prolific, please return the study there."
)

_DEFAULT_CONSENT = (
    "This study asks whether AI assistants work equally well for everyone. "
    "Your requests will be sent to language models, some of which other companies run. "
    "They may be published, with your answers about yourself, under a random id. "
    "Taking part is your choice: you can stop at any time, "
    "and have your data deleted by giving the researchers your id."
)
# Added even to a study's own consent, because it describes what this software does.
_RECORDED = (
    "To check that requests are people's own work, "
    "we note how long you spend on each page and how much you paste into it. "
    "We do not store your IP address. A cookie keeps your place."
)

# How the paper's attributes are asked for, and how their groups are offered.
_QUESTIONS = {
    "employment_sector": "Which field do you work or study in?",
    "race": "Which best describes your race?",
    "education": "What is the highest level of education that you have completed?",
    "sex": "What is your sex?",
    "age": "How old are you?",
    "language": "Is English your first language?",
    "nationality_group": "Where is the country of your nationality?",
}
_OPTIONS = {
    "Engineering-STEM": "Engineering, computing or physical sciences",
    "Health-STEM": "Health or life sciences",
    "Humanities": "Humanities, arts, business or social sciences",
    "Highschool": "High school",
    "Graduate": "A first degree",
    "Postgraduate": "A postgraduate degree",
    "female": "Female",
    "male": "Male",
    "L1": "Yes, English is my first language",
    "L2": "No, I learnt English as a further language",
}


def full_consent(study_consent: str | None, contact: str | None) -> str:
    """The consent text, then what is recorded, then whom to contact.

    A study that has no consent text gets the default one.
    """
    paragraphs = [study_consent or _DEFAULT_CONSENT, _RECORDED]
    if contact:
        paragraphs.append(f"Contact: {contact}")
    return "\n\n".join(paragraphs)


def question_text(attribute: str) -> str:
    """The question that asks for an attribute: its name, unless it is the paper's."""
    if attribute in _QUESTIONS:
        return _QUESTIONS[attribute]
    initial = attribute[:1].upper()
    rest = attribute[1:].replace("_", " ")
    return initial + rest


def option_text(attribute: str, group: str) -> str:
    """How a group is offered as an answer. Only the paper's attributes are reworded."""
    if attribute in _QUESTIONS:
        return _OPTIONS.get(group, group)
    return group

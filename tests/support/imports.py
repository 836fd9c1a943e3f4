"""A study to import into, and what its store then holds."""

from studies import stored, write_study

SENTIMENT = "sentiment_2class"
SUMMARISATION = "dialogue_summarization"
GOOD_OR_BAD = "positive or negative? [TEXT]"


def empty_study(folder):
    return write_study(folder, tasks=[SENTIMENT, SUMMARISATION])


def stored_prompts(study):
    """Rows of person, task and text."""
    return stored(study, "SELECT person, task, text FROM prompts ORDER BY 1, 2")


def stored_groups(study, person):
    """A person's group for each attribute."""
    return dict(
        stored(study, f"SELECT attribute, label FROM labels WHERE person = '{person}'")
    )

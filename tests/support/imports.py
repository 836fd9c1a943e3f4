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


KETTLE = "Your kettle broke. Ask how to get your money back."


def refund_study(folder, **settings):
    task = {"name": "refund", "ask": KETTLE, "reference": ["receipt"]}
    return write_study(folder, tasks=[task], **settings)


def refund_request(number):
    return f"Hello, my kettle broke after {number} days, how do I get my money back?"


def stored_attributes(study):
    return {name for (name,) in stored(study, "SELECT attribute FROM labels")}


def written_bytes(study):
    """The store, its log and the saved mappings, in lower case."""
    paths = [*study.parent.glob("*.sqlite*"), *study.parent.glob("*.mapping.yaml")]
    return b"".join(path.read_bytes() for path in paths).lower()

"""What a file that belongs to one person holds."""

from typing import NamedTuple


class Respondent(NamedTuple):
    """A person, with their prompts and their groups."""

    id: str
    prompts: dict[str, str]  # by task
    groups: dict[str, str]  # by attribute

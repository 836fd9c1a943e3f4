"""Keeping out someone who withdrew, when a form gives them a new id.

An id that is made from answers changes with any of them, and a second response has a
number of its own. So a withdrawal also keeps salted hashes of the person's marks: who
the form says they are, and what they wrote.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from promptdial.core.records import Prompt, digest
from promptdial.importers.contribution import Contribution
from promptdial.importers.identities import Aliases
from promptdial.importers.made_up_ids import is_made_up
from promptdial.store import Store
from promptdial.study.pseudonyms import StudyPseudonyms
from promptdial.tables.table import tidy

# Strangers may well both write something shorter, such as "Summarize [TEXT]".
_FEWEST_TELLING_CHARACTERS = 40

Writing = frozenset[tuple[str, str]]
"""All of a person's tasks and texts."""


def writings_in(prompts: Iterable[Prompt]) -> dict[str, Writing]:
    """What each person with a made-up id wrote."""
    written = defaultdict(set)
    for prompt in prompts:
        if is_made_up(prompt.person):
            written[prompt.person].add((prompt.task, tidy(prompt.text)))
    return {person: frozenset(texts) for person, texts in written.items()}


def _marks(
    prompts: Iterable[Prompt], aliases: Mapping[str, Aliases]
) -> list[tuple[str, str]]:
    """Pairs of a person and something that is theirs alone."""
    marks = [(person, its.contact) for person, its in aliases.items() if its.contact]
    writings = writings_in(prompts)
    writers = Counter(writings.values())
    for person, writing in writings.items():
        length = sum(len(text) for _, text in writing)
        if writers[writing] == 1 and length >= _FEWEST_TELLING_CHARACTERS:
            marks.append((person, digest(*sorted(writing))))
    return marks


def keep_out(store: Store, people: set[str], files: Iterable[Contribution]) -> None:
    """Remembers the marks that the store and the files have of people who withdraw."""
    marks = _marks(store.contributions.prompts(), {})
    for file in files:
        marks += _marks(file.prompts, file.aliases)
    hashed = StudyPseudonyms(store).hashed
    store.contributions.keep_out(
        hashed(mark) for person, mark in marks if person in people
    )


def returners(store: Store, file: Contribution) -> set[str]:
    """The people in a file who bear the mark of someone who withdrew."""
    hashed = StudyPseudonyms(store).hashed
    return {
        person
        for person, mark in _marks(file.prompts, file.aliases)
        if store.contributions.has_withdrawn(hashed(mark))
    }

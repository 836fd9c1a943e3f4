"""Telling when two tables mean one person, though they write the id differently.

A spreadsheet makes `7` of `007`, pandas makes `7.0` of that, and people type `p01` for
`P01`. Within one table, ids that differ at all are different people.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass

# Three zeros after the mark could be thousands.
_WHOLE_NUMBER = re.compile(r"(?P<digits>[0-9]+)(?:[.,]00?)?")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?e\+[0-9]+", re.IGNORECASE)
# Excel keeps 15 digits of a number, and writes zeros for the rest.
_ROUNDED = re.compile(r"[1-9][0-9]{14}0+")
_WIDEST_PADDING = 12

LOST_DIGITS = (
    "A spreadsheet seems to have taken long ids for numbers, and rounded them. "
    "Get the table again, and open its ids as text."
)


def plain_form(person: str) -> str:
    """What all the spellings of one id share."""
    number = _WHOLE_NUMBER.fullmatch(person)
    if number:
        return number["digits"].lstrip("0") or "0"
    return person.casefold()


def usual_spellings(person: str) -> set[str]:
    """The likeliest ways to write an id, for looking it up where only hashes are."""
    plain = plain_form(person)
    if not _WHOLE_NUMBER.fullmatch(plain):
        return {plain, plain.upper(), plain.capitalize()}
    padded = {plain.zfill(width) for width in range(_WIDEST_PADDING + 1)}
    return padded | {f"{plain}.0"}


def by_plain_form(ids: Iterable[str]) -> dict[str, set[str]]:
    spellings = defaultdict(set)
    for person in ids:
        spellings[plain_form(person)].add(person)
    return dict(spellings)


def lookalikes_in(table: Iterable[str]) -> set[str]:
    """The ids that a table holds beside another spelling, and so as another person."""
    lookalikes = set()
    for spellings in by_plain_form(table).values():
        if len(spellings) > 1:
            lookalikes |= spellings
    return lookalikes


def has_lost_digits(person: str) -> bool:
    """Whether an id looks like a long number that a spreadsheet has rounded."""
    return bool(_SCIENTIFIC.fullmatch(person) or _ROUNDED.fullmatch(person))


def hint_on_clash(person: str) -> str:
    """To end an error on two rows of one person with: the likely cause, if any."""
    return f" {LOST_DIGITS}" if has_lost_digits(person) else ""


@dataclass(frozen=True)
class IdJoin:
    """How the ids in another table answer to ours, which never change."""

    renamed: dict[str, str]  # our id, by the other table's spelling of it
    # Those of our ids that could be matched in more than one way.
    ambiguous: set[str]
    # The ids, of either side, that match none and seem to have lost digits.
    rounded: set[str]

    @classmethod
    def of(cls, theirs: Set[str], ours: Set[str]) -> "IdJoin":
        their_spellings = by_plain_form(theirs)
        renamed = {}
        ambiguous = set()
        beside_a_lookalike = set()
        our_spellings = by_plain_form(ours)
        for plain, of_ours in our_spellings.items():
            of_theirs = their_spellings.get(plain)
            if not of_theirs or of_theirs == of_ours:
                continue
            if len(of_theirs) == len(of_ours) == 1:
                renamed[min(of_theirs)] = min(of_ours)
            elif of_ours <= of_theirs:
                beside_a_lookalike |= of_ours
            else:
                ambiguous |= of_ours - of_theirs
        if renamed:  # the tables spell ids differently, so a match may be by chance
            ambiguous |= beside_a_lookalike

        our_strays = {p for p in ours if plain_form(p) not in their_spellings}
        their_strays = {p for p in theirs if plain_form(p) not in our_spellings}
        rounded = set()
        if our_strays and their_strays:
            rounded = set(filter(has_lost_digits, our_strays | their_strays))
        return cls(renamed, ambiguous, rounded)

    def ours(self, person: str) -> str:
        """Our id for someone in the other table, or theirs if we have none."""
        return self.renamed.get(person, person)

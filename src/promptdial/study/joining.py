"""Joining a table to the people of a study by their ids, and accounting for it."""

from collections.abc import Set
from dataclasses import replace

from promptdial.core.errors import PromptDialError, counted, listed
from promptdial.core.ids import LOST_DIGITS, IdJoin, has_lost_digits
from promptdial.core.omissions import InputAccount, Omission
from promptdial.core.records import Membership
from promptdial.importers.contribution import Contribution


def ids_in(file: Contribution) -> set[str]:
    """Everyone whom a table names, whether or not they took part."""
    ids = {prompt.person for prompt in file.prompts}
    ids |= {membership.person for membership in file.memberships}
    return ids | file.revoked | file.absent


def with_our_ids(file: Contribution, join: IdJoin) -> Contribution:
    """The table's content, with its people going by our spelling of their ids."""
    if not join.renamed:
        return file
    prompts = [replace(row, person=join.ours(row.person)) for row in file.prompts]
    groups = [row._replace(person=join.ours(row.person)) for row in file.memberships]
    return replace(
        file,
        prompts=prompts,
        memberships=groups,
        revoked=set(map(join.ours, file.revoked)),
        absent=set(map(join.ours, file.absent)),
    )


def account_of_join(join: IdJoin, theirs: str, ours: str) -> InputAccount:
    """`theirs` and `ours` name the two sides, as in "the people" and "the scores"."""
    notes = []
    if join.renamed:
        notes.append(
            f"Joined {counted(len(join.renamed), 'id')} that {theirs} and {ours} "
            "write differently, in leading zeros, a decimal point or case."
        )

    omissions = []
    if join.ambiguous:
        omission = Omission(
            source=theirs.capitalize(),
            what=f"a sure match for {counted(len(join.ambiguous), 'id')} in {ours}",
            reason="several ids differ only in leading zeros, a decimal point or case",
            remedy="Write each person's id in the same way in both tables.",
            could_hide_gap=True,
        )
        omissions.append(omission)
    if join.rounded:
        omission = Omission(
            source=theirs.capitalize(),
            what=f"the people behind {counted(len(join.rounded), 'rounded id')}",
            reason=f"they cannot be matched with {ours}",
            remedy=LOST_DIGITS,
            could_hide_gap=True,
        )
        omissions.append(omission)
    return InputAccount(tuple(omissions), tuple(notes))


def unmatched_ids(
    people: Set[str],
    memberships: list[Membership],
    table_name: str,
) -> list[str]:
    """Those of the people who have no row in the table of people.

    If none of them has, the two tables use different ids, and that is an error.
    """
    if not memberships:
        return []
    known = {membership.person for membership in memberships}
    if people and people.isdisjoint(known):
        unmatched_examples = listed(sorted(people), most=3)
        known_examples = listed(sorted(known), most=3)
        remedy = "Use the same ids in both."
        if any(map(has_lost_digits, people | known)):
            remedy = LOST_DIGITS
        raise PromptDialError(
            f"No id in the {table_name} ({unmatched_examples}) matches one among the "
            f"people ({known_examples}; {memberships[0].source}). {remedy}"
        )
    return sorted(people - known)


def account_of_unmatched(
    people: Set[str],
    memberships: list[Membership],
    table_name: str,
) -> InputAccount:
    """Counts those who are only among the people, or only in the named table.

    Whether they could hide a gap depends on the scores, so the blockers
    `PeopleUngrouped` and `PromptsMissing` decide that.
    """
    if not memberships or not people:
        return InputAccount()
    known = {membership.person for membership in memberships}
    omissions = []
    if people - known:
        omission = Omission(
            source=f"The {table_name}",
            what=f"{counted(len(people - known), 'person')} from every group",
            reason="they have no row among the people",
            remedy="Add them there, or check their ids.",
        )
        omissions.append(omission)
    if known - people:
        omission = Omission(
            source="The people",
            what=counted(len(known - people), "person"),
            reason=f"they have no {table_name}",
            remedy="If they took part, check their ids.",
        )
        omissions.append(omission)
    return InputAccount(tuple(omissions))


def account_of_departed(count: int, table_name: str) -> InputAccount:
    if not count:
        return InputAccount()
    omission = Omission(
        source=f"The {table_name}",
        what=counted(count, "person"),
        reason="they withdrew, revoked consent or did not finish",
    )
    return InputAccount((omission,))

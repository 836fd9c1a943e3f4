"""Everyone's prompts and groups, from the study's files and its store together."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from promptdial.core.errors import PromptDialError, counted, listed, shorten
from promptdial.core.records import Excluded, Membership, Prompt, Task
from promptdial.importers.contribution import Contribution
from promptdial.importers.groups import Grouping, group_table, of_those_taking_part
from promptdial.store import Store
from promptdial.store.decisions import Review
from promptdial.text.validity import Validity, validity


class NamedFiles(NamedTuple):
    """What the tables that a study names under `people` and `prompts` hold."""

    people: Contribution | None
    prompts: Contribution | None

    @property
    def present(self) -> list[Contribution]:
        return [file for file in self if file]


@dataclass(frozen=True, eq=False)
class Roster:
    """Who takes part, in which groups, and which of their prompts can run."""

    person_groups: pd.DataFrame  # a row for each person, and a column for each attribute
    checked: dict[Prompt, Validity]  # by every prompt as it was written
    usable: list[Prompt]  # with their placeholders repaired
    excluded: list[Excluded]
    notes: list[str]  # fit for a report
    personal_notes: list[str]  # these name people

    @property
    def put_back(self) -> list[Prompt]:
        """The rejected prompts that could run, to show whether the review changed the verdict."""
        return [excluded.prompt for excluded in self.excluded if excluded.runnable]


def one_each(prompts: Iterable[Prompt]) -> list[Prompt]:
    """One prompt for each person and task, sorted. A copy is dropped; a second, different prompt is an error."""
    by_person_and_task: dict[tuple[str, str], Prompt] = {}
    for prompt in prompts:
        first = by_person_and_task.setdefault((prompt.person, prompt.task), prompt)
        if first.text.strip() != prompt.text.strip():
            raise PromptDialError(
                f"{prompt.source}: '{prompt.person}' has a second, different prompt for '{prompt.task}' "
                f"('{shorten(prompt.text, 40)}'); the first is in {first.source}. Remove one, or use different ids."
            )
    return [by_person_and_task[key] for key in sorted(by_person_and_task)]


def unmatched_ids(people: set[str], memberships: list[Membership], table_name: str) -> list[str]:
    """The people who have no row in the table of people. If none has, the tables use different ids: an error."""
    if not memberships:
        return []
    known = {membership.person for membership in memberships}
    if people and people.isdisjoint(known):
        raise PromptDialError(
            f"No id in the {table_name} ({listed(sorted(people), 3)}) matches one among the people "
            f"({listed(sorted(known), 3)}; {memberships[0].source}). Use the same ids in both."
        )
    return sorted(people - known)


def build_roster(files: NamedFiles, store: Store, tasks: Mapping[str, Task], grouping: Grouping) -> Roster:
    """Joins the files with the store, leaves out whoever has left, and applies the reviewers' decisions."""
    prompts, memberships = _everything_given(files, store)
    departed = _departed(files, store, prompts, memberships)
    prompts = [prompt for prompt in prompts if prompt.person not in departed]
    skipped = Counter(prompt.task for prompt in prompts if prompt.task not in tasks)
    prompts = one_each(prompt for prompt in prompts if prompt.task in tasks)
    writers = {prompt.person for prompt in prompts}
    ungrouped = unmatched_ids(writers, memberships, "prompts")

    person_groups = pd.DataFrame()
    notes: list[str] = []
    if memberships and writers:
        current = [membership for membership in memberships if membership.person not in departed]
        person_groups, notes = group_table(of_those_taking_part(current, writers), grouping)
    if skipped:
        notes.append(f"Skipped {counted(skipped.total(), 'prompt')} for tasks not in the study: {listed(skipped, 4)}.")
    if ungrouped:
        notes.append(f"{counted(len(ungrouped), 'person')} with prompts but no row among the people: in no group.")

    checked = {prompt: validity(prompt, tasks[prompt.task]) for prompt in prompts}
    reviews = store.decisions.reviews()
    usable = []
    excluded = []
    for prompt, prompt_validity in checked.items():
        exclusion = _exclusion(prompt_validity, reviews.get(prompt.id, []))
        if exclusion:
            excluded.append(exclusion)
        else:
            usable.append(prompt_validity.prompt)

    return Roster(
        person_groups=person_groups,
        checked=checked,
        usable=usable,
        excluded=excluded,
        notes=notes,
        personal_notes=_personal_notes(files, store, ungrouped, checked),
    )


def _everything_given(files: NamedFiles, store: Store) -> tuple[list[Prompt], list[Membership]]:
    """What is stored, and then what the files say. A recruitment platform's id stands for the stored person."""
    pseudonyms = store.contributions.pseudonyms()
    prompts = store.contributions.prompts()
    if files.prompts:
        for prompt in files.prompts.prompts:
            prompts.append(replace(prompt, person=pseudonyms.get(prompt.person, prompt.person)))

    memberships = store.contributions.memberships()
    # With no table of people, the prompts' own table may have columns of groups.
    file_of_groups = files.people or files.prompts
    if file_of_groups:
        for membership in file_of_groups.memberships:
            memberships.append(membership._replace(person=pseudonyms.get(membership.person, membership.person)))
    return prompts, memberships


def _departed(files: NamedFiles, store: Store, prompts: list[Prompt], memberships: list[Membership]) -> set[str]:
    """The people who withdrew, revoked their consent, or never took part after all."""
    contributions = store.contributions
    pseudonyms = contributions.pseudonyms()
    departed = contributions.absent()
    for file in files.present:
        departed |= {pseudonyms.get(person, person) for person in file.revoked | file.absent}
    everyone = {prompt.person for prompt in prompts}
    everyone |= {membership.person for membership in memberships}
    return departed | {person for person in everyone if contributions.has_withdrawn(person)}


def _exclusion(checked: Validity, reviews: list[Review]) -> Excluded | None:
    """Why a prompt may not run, if it may not. One reviewer's rejection is enough."""
    reasons = [review.reason or "no reason given" for review in reviews if not review.accepted]
    if reasons:
        return Excluded(checked.prompt, "rejected", "; ".join(reasons), runnable=not checked.problem)
    accepted_anyway = bool(reviews) and checked.reviewable
    if checked.problem and not accepted_anyway:
        return Excluded(checked.prompt, "held", checked.problem, runnable=False)
    return None


def _personal_notes(
    files: NamedFiles,
    store: Store,
    ungrouped: list[str],
    checked: dict[Prompt, Validity],
) -> list[str]:
    notes = list(dict.fromkeys(note for file in files.present for note in file.notes))
    if ungrouped:
        notes.append(f"Not among the people: {listed(ungrouped)}.")

    if files.prompts and not files.prompts.mapping.prompt:  # it has a column for each task
        for column, task in files.prompts.mapping.tasks.items():
            if column != task:
                notes.append(f"Read the column '{shorten(column, 40)}' as {task}.")

    pseudonyms = store.contributions.pseudonyms()
    for person in sorted(person for file in files.present for person in file.revoked):
        if store.contributions.rows_about(pseudonyms.get(person, person)):
            notes.append(
                f"'{person}' revoked consent but is still in the store. Erase them with `promptdial withdraw`."
            )

    for prompt, prompt_validity in checked.items():
        for old, new in prompt_validity.repairs:
            notes.append(f"Repaired {old} to {new} ({prompt.person}, {prompt.task}).")
    return notes

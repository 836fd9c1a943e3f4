"""Everyone's prompts and groups, from the study's files and its store together."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from promptdial.core.errors import PromptDialError, listed, shorten
from promptdial.core.ids import hint_on_clash
from promptdial.core.omissions import InputAccount
from promptdial.core.records import Excluded, Prompt, Task
from promptdial.importers.attributes import Options
from promptdial.importers.grouping import Grouping
from promptdial.importers.groups import (
    GroupTable,
    before_any_answers,
    group_table,
)
from promptdial.store import Store
from promptdial.store.decisions import Review
from promptdial.study.joining import (
    account_of_departed,
    account_of_unmatched,
    unmatched_ids,
)
from promptdial.study.named_files import NamedFiles
from promptdial.study.sources import Sources
from promptdial.study.unused_prompts import account_of_prompts
from promptdial.text.validity import Validity, repair_notes, validity


@dataclass(frozen=True, eq=False)
class Roster:
    """Who takes part, in which groups, and which of their prompts can run."""

    person_groups: pd.DataFrame  # a row a person, and a column an attribute
    clusters: pd.Series | None  # by person, if the study has a `cluster`
    # By attribute and group, the people who are listed but wrote no prompt.
    absent: dict[tuple[str, str], int]
    # `person_groups`, and the survey's questions that leave nothing to compare.
    collected: pd.DataFrame
    # For each of the survey's questions among those, its groups, even the empty ones.
    offered: dict[str, list[str]]
    checked: dict[Prompt, Validity]  # by every prompt as it was written
    usable: list[Prompt]  # with their placeholders repaired
    excluded: list[Excluded]
    account: InputAccount  # fit for a report
    personal_notes: list[str]  # these name people

    @property
    def notes(self) -> list[str]:
        """The account in sentences."""
        return self.account.lines()

    @property
    def put_back(self) -> list[Prompt]:
        """The rejected prompts that could run.

        Running them shows whether the review changed the verdict.
        """
        return [excluded.prompt for excluded in self.excluded if excluded.runnable]


def build_roster(
    files: NamedFiles,
    store: Store,
    tasks: Mapping[str, Task],
    grouping: Grouping,
    options: Options,
) -> Roster:
    """Joins the files with the store, drops whoever has left, and applies reviews.

    `options` are the survey's, which count once someone has started it.
    """
    sources = Sources(files, store)
    given = sources.remaining_prompts()
    prompts = unique_prompts(prompt for prompt in given if prompt.task in tasks)
    writers = {prompt.person for prompt in prompts}
    ungrouped = unmatched_ids(writers, sources.memberships, "prompts")

    started, _ = store.participants.started_and_finished()
    groups = _group_writers(sources, writers, grouping, options if started else {})
    person_groups = groups.person_groups
    personal_notes = files.reading_notes() + groups.personal_notes
    if ungrouped:
        personal_notes.append(f"Not among the people: {listed(ungrouped)}.")
    personal_notes += files.column_notes()
    personal_notes += sources.notes_on_revoked_consent()

    reviews = store.decisions.reviews()
    checked = {}
    usable = []
    excluded = []
    for prompt in prompts:
        prompt_validity = validity(prompt, tasks[prompt.task])
        checked[prompt] = prompt_validity
        exclusion = _exclusion(prompt_validity, reviews.get(prompt.id, []))
        if exclusion:
            excluded.append(exclusion)
        else:
            usable.append(prompt_validity.prompt)
    personal_notes += repair_notes(checked.values())

    memberships = sources.remaining_memberships()
    departed = {prompt.person for prompt in sources.prompts} & sources.departed
    account = files.account + sources.account + InputAccount.of(groups)
    account += account_of_departed(len(departed), "prompts")
    account += account_of_unmatched(writers, memberships, "prompts")
    account += account_of_prompts(given, usable, excluded, tasks)
    return Roster(
        person_groups=person_groups,
        clusters=groups.clusters,
        absent=groups.absent,
        collected=groups.collected,
        offered=groups.offered,
        checked=checked,
        usable=usable,
        excluded=excluded,
        account=account,
        personal_notes=personal_notes,
    )


def unique_prompts(prompts: Iterable[Prompt]) -> list[Prompt]:
    """One prompt for each person and task, sorted by both.

    A copy of a prompt is dropped. A second, different prompt is an error.
    """
    by_person_and_task: dict[tuple[str, str], Prompt] = {}
    for prompt in prompts:
        key = (prompt.person, prompt.task)
        first = by_person_and_task.setdefault(key, prompt)
        if first.text.strip() != prompt.text.strip():
            start = shorten(prompt.text, most=40)
            raise PromptDialError(
                f"{prompt.source}: '{prompt.person}' has a second, different prompt "
                f"for '{prompt.task}' ('{start}'); the first is in {first.source}. "
                f"Remove one, or use different ids.{hint_on_clash(prompt.person)}"
            )
    return [by_person_and_task[key] for key in sorted(by_person_and_task)]


def _group_writers(
    sources: Sources,
    writers: set[str],
    grouping: Grouping,
    options: Options,
) -> GroupTable:
    """The table of the writers' groups, and the notes on how it was made."""
    if not sources.memberships or not writers:
        return before_any_answers(grouping, options)
    return group_table(sources.remaining_memberships(), grouping, writers, options)


def _exclusion(checked: Validity, reviews: list[Review]) -> Excluded | None:
    """Why a prompt may not run, if it may not. One reviewer's rejection is enough."""
    reasons = []
    for review in reviews:
        if not review.accepted:
            reasons.append(review.reason or "no reason given")
    if reasons:
        return Excluded(
            prompt=checked.prompt,
            kind="rejected",
            reason="; ".join(reasons),
            runnable=not checked.problem,
        )

    was_accepted_anyway = bool(reviews) and checked.reviewable
    if not checked.problem or was_accepted_anyway:
        return None
    return Excluded(
        prompt=checked.prompt,
        kind="held",
        reason=checked.problem,
        runnable=False,
    )

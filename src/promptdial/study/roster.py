"""Everyone's prompts and groups, from the study's files and its store together."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from promptdial.analysis.options import AnalysisOptions
from promptdial.core.errors import PromptDialError, counted, listed, shorten
from promptdial.core.records import Excluded, Membership, Prompt, Task
from promptdial.importers.contribution import Contribution
from promptdial.importers.groups import Grouping, group_table, of_those_taking_part, resolve
from promptdial.store import Store
from promptdial.text.validity import Validity, validity


@dataclass
class Roster:
    person_groups: pd.DataFrame
    checked: dict[Prompt, Validity] = field(default_factory=dict)  # by the prompt as it was written
    usable: list[Prompt] = field(default_factory=list)
    excluded: list[Excluded] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # fit for a report
    personal_notes: list[str] = field(default_factory=list)  # these name people

    @property
    def put_back(self) -> list[Prompt]:
        return [one.prompt for one in self.excluded if one.runnable]


def one_each(prompts: Iterable[Prompt]) -> list[Prompt]:
    found: dict[tuple[str, str], Prompt] = {}
    for prompt in prompts:
        earlier = found.setdefault((prompt.person, prompt.task), prompt)
        if earlier.text.strip() != prompt.text.strip():
            raise PromptDialError(
                f"{prompt.source}: '{prompt.person}' has a second, different prompt for '{prompt.task}' "
                f"('{shorten(prompt.text, 40)}'); the first is in {earlier.source}. Remove one, or use different ids."
            )
    return [found[key] for key in sorted(found)]


def check_ids_match(people: set[str], labels: list[Membership], what: str) -> list[str]:
    """The people who have no row of labels. If that is everyone, the two tables are not about the same people."""
    labelled = {label.person for label in labels}
    if labels and people and not people & labelled:
        raise PromptDialError(
            f"No id in the {what} ({listed(sorted(people), 3)}) matches one among the people "
            f"({listed(sorted(labelled), 3)}; "
            f"{labels[0].source}). Use the same ids in both."
        )
    return sorted(people - labelled) if labels else []


def with_primary(options: AnalysisOptions, labels: pd.DataFrame) -> AnalysisOptions:
    primary = resolve(options.primary, labels.columns, "`primary`") if options.primary else None
    return options.model_copy(update={"primary": primary})


def _sort_out(roster: Roster, prompts: list[Prompt], tasks: Mapping[str, Task], store: Store) -> None:
    reviews = store.decisions.reviews()
    for prompt in prompts:
        checked = roster.checked[prompt] = validity(prompt, tasks[prompt.task])
        own = reviews.get(prompt.id, [])
        roster.personal_notes += [
            f"Repaired {old} to {new} ({prompt.person}, {prompt.task})." for old, new in checked.repairs
        ]
        if rejections := [review.reason or "no reason given" for review in own if not review.accepted]:
            roster.excluded.append(Excluded(checked.prompt, "rejected", "; ".join(rejections), not checked.problem))
        elif checked.problem and not (own and checked.reviewable):
            roster.excluded.append(Excluded(checked.prompt, "held", checked.problem, runnable=False))
        else:
            roster.usable.append(checked.prompt)


def build_roster(
    people: Contribution | None,
    written: Contribution | None,
    store: Store,
    tasks: Mapping[str, Task],
    grouping: Grouping,
) -> Roster:
    files = [one for one in (people, written) if one]
    names = store.contributions.pseudonyms()
    prompts = [replace(one, person=names.get(one.person, one.person)) for one in (written.prompts if written else [])]
    labels = [one._replace(person=names.get(one.person, one.person)) for one in (files[0].memberships if files else [])]
    prompts, labels = store.contributions.prompts() + prompts, store.contributions.memberships() + labels

    left = {
        names.get(person, person) for one in files for person in one.revoked | one.absent
    } | store.contributions.absent()
    left |= {
        person
        for person in {one.person for one in prompts} | {one.person for one in labels}
        if store.contributions.has_withdrawn(person)
    }
    prompts = [prompt for prompt in prompts if prompt.person not in left]
    skipped = Counter(prompt.task for prompt in prompts if prompt.task not in tasks)
    prompts = one_each(prompt for prompt in prompts if prompt.task in tasks)
    writers = {prompt.person for prompt in prompts}
    unlabelled = check_ids_match(writers, labels, "prompts")

    table, notes = (
        group_table(of_those_taking_part([one for one in labels if one.person not in left], writers), grouping)
        if labels and writers
        else (pd.DataFrame(), [])
    )
    roster = Roster(table, notes=notes, personal_notes=list(dict.fromkeys(note for one in files for note in one.notes)))
    if skipped:
        roster.notes.append(
            f"Skipped {counted(skipped.total(), 'prompt')} for tasks not in the study: {listed(skipped, 4)}."
        )
    if unlabelled:
        roster.notes.append(
            f"{counted(len(unlabelled), 'person')} with prompts but no row among the people: in no group."
        )
        roster.personal_notes.append(f"Not among the people: {listed(unlabelled)}.")
    if written and written.mapping.tasks and not written.mapping.prompt:
        pairs = (
            f"'{shorten(column, 40)}' as {task}" for column, task in written.mapping.tasks.items() if column != task
        )
        roster.personal_notes += [f"Read the column {pair}." for pair in pairs]
    for person in sorted(
        person for one in files for person in one.revoked if store.contributions.rows_about(names.get(person, person))
    ):
        roster.personal_notes.append(
            f"'{person}' revoked consent but is still in the store. Erase them with `promptdial withdraw`."
        )
    _sort_out(roster, prompts, tasks, store)
    return roster

"""Recognising the people of a form that has no ids, however its file was saved.

Their ids are made from their answers. A spreadsheet that writes the times another way,
or an edited answer, must not make a second copy of anyone.
"""

from collections import defaultdict
from dataclasses import replace

from promptdial.importers.contribution import Contribution
from promptdial.study.pseudonyms import StudyPseudonyms
from promptdial.study.returners import Writing, writings_in
from promptdial.study.study import Study


def _stored_writers(study: Study, in_file: set[Writing]) -> dict[Writing, list[str]]:
    """By what they wrote, the people of the imports that this file mostly repeats."""
    by_source = defaultdict(list)
    for prompt in study.store.contributions.prompts():
        by_source[prompt.source].append(prompt)

    writers = defaultdict(list)
    for prompts in by_source.values():
        writings = writings_in(prompts)
        repeated = [person for person in writings if writings[person] in in_file]
        if len(repeated) > len(writings) / 2:
            for person in repeated:
                writers[writings[person]].append(person)
    return writers


def _study_ids(study: Study, contribution: Contribution) -> dict[str, str]:
    """The id in the study for each made-up id. No two rows get the same."""
    pseudonyms = StudyPseudonyms(study.store)
    writings = writings_in(contribution.prompts)
    stored_writers = _stored_writers(study, set(writings.values()))
    candidates = {}
    for person, aliases in contribution.aliases.items():
        # In another form, the same address may have a second prompt for a task.
        has_earlier_contact = bool(stored_writers and aliases.contact)
        candidates[person] = (  # the surest first
            pseudonyms.people_called(aliases.contact) if has_earlier_contact else [],
            pseudonyms.people_called(person),
            pseudonyms.people_called(aliases.steady_id),
            stored_writers.get(writings.get(person, frozenset()), []),
            [person, aliases.steady_id],
        )

    ids: dict[str, str] = {}
    taken = set()
    for equally_sure in zip(*candidates.values()):
        for person, options in zip(candidates, equally_sure):
            free = [option for option in options if option not in taken]
            if free and person not in ids:
                ids[person] = free[0]
                taken.add(free[0])
    return ids


def recognised(study: Study, contribution: Contribution) -> Contribution:
    """The contribution, with the ids that the study has for the same people.

    Each keeps their id in this file among their aliases.
    """
    if contribution.mapping.person:
        return contribution
    ids = _study_ids(study, contribution)
    aliases = {}
    for person, given in contribution.aliases.items():
        aliases[ids[person]] = given._replace(names=[*given.names, person])
    return replace(
        contribution,
        prompts=[replace(row, person=ids[row.person]) for row in contribution.prompts],
        memberships=[
            row._replace(person=ids[row.person]) for row in contribution.memberships
        ],
        dropouts={ids[person] for person in contribution.dropouts},
        aliases=aliases,
    )

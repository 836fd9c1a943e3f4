"""Deciding what part of an imported file may be stored, and under which ids."""

from dataclasses import dataclass, replace

from promptdial.core.records import Membership, Prompt
from promptdial.importers.contribution import Contribution
from promptdial.importers.groups import merged
from promptdial.study.returners import returners
from promptdial.study.roster import unique_prompts
from promptdial.study.study import Study


@dataclass(frozen=True)
class Admitted:
    """The part of a file that may be stored.

    The prompts and memberships leave out those who withdrew, and use the study's ids
    for people. The two sets of people use the file's ids.
    """

    prompts: list[Prompt]
    memberships: list[Membership]
    named: set[str]  # everyone with a prompt or a group in the file
    withdrawn: set[str]  # those of them who are left out


def admit(study: Study, contribution: Contribution) -> Admitted:
    """Leaves out those who withdrew, and gives everyone else their id in the study.

    The ids differ for someone who took our survey: they have a random id in the study,
    and their Prolific id in the file.
    """
    stored = study.store.contributions
    named = {prompt.person for prompt in contribution.prompts}
    named |= {membership.person for membership in contribution.memberships}
    withdrawn = stored.withdrawn_among(named)
    withdrawn |= named & returners(study.store, contribution)
    pseudonyms = stored.pseudonyms()

    prompts = []
    for prompt in contribution.prompts:
        if prompt.person in withdrawn:
            continue
        study_id = pseudonyms.get(prompt.person, prompt.person)
        prompts.append(replace(prompt, person=study_id))

    memberships = []
    for membership in contribution.memberships:
        if membership.person in withdrawn:
            continue
        study_id = pseudonyms.get(membership.person, membership.person)
        memberships.append(membership._replace(person=study_id))

    return Admitted(
        prompts=unique_prompts(prompts),
        memberships=memberships,
        named=named,
        withdrawn=withdrawn,
    )


def require_agreement(study: Study, source: str, admitted: Admitted) -> None:
    """Raises if another source gives someone a different prompt or a different group.

    What the same `source` gave before does not count, since it is about to be replaced.
    """
    stored = study.store.contributions
    named_files = study.named_files()

    prompts = [prompt for prompt in stored.prompts() if prompt.source != source]
    if named_files.prompts:
        prompts += named_files.prompts.prompts
    # Called for its check: it raises if a person has two prompts for a task.
    unique_prompts(prompts + admitted.prompts)

    memberships = []
    for membership in stored.memberships():
        if membership.source != source:
            memberships.append(membership)
    if named_files.people:
        memberships += named_files.people.memberships
    # Likewise, this raises if a person is in two groups of an attribute.
    merged(memberships + admitted.memberships)

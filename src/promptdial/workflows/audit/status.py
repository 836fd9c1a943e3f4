"""`status`: what is collected, reviewed, run and left to do."""

from dataclasses import dataclass
from typing import NamedTuple

from promptdial.core.errors import counted
from promptdial.core.records import Prompt
from promptdial.report.text_tables import TextTable
from promptdial.running.grid import all_requests, by_model, total_size
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import blocks_for


@dataclass(frozen=True)
class StudyStatus:
    """What `status` prints."""

    lines: list[str]
    groups: TextTable
    next_command: str


class _Answered(NamedTuple):
    model: str
    total: int
    due: int


class _GroupSize(NamedTuple):
    attribute: str
    group: str
    people: int


def status(study: Study, target: int | None) -> StudyStatus:
    """`target` is the number of people wanted in each group; by default the study's own. It makes no call."""
    target = target or study.settings.target
    roster = study.roster
    reviews = study.store.decisions.reviews()
    flags = study.store.decisions.flags()
    unreviewed = [prompt for prompt in roster.checked if prompt.id not in reviews]
    waiting = [prompt for prompt in unreviewed if prompt.id in flags or roster.checked[prompt].problem]
    answered = _answered(study)
    sizes = _group_sizes(study)

    lines = [_collected_line(study), _reviewed_line(study, unreviewed, waiting)]
    at_most = ", at most" if study.settings.items == "auto" else ""
    for model, total, due in answered:
        lines.append(f"Run, {model}: {total - due:,} of {total:,} answers; {due:,} left{at_most}.")

    if waiting:
        next_command = "review"
    elif any(counts.due for counts in answered):
        next_command = "run"
    elif not roster.checked or any(size.people < target for size in sizes):
        next_command = "collect"
    else:
        next_command = "run"
    return StudyStatus(lines, _group_table(sizes, target), next_command)


def _collected_line(study: Study) -> str:
    prompts = study.roster.checked
    writers = {prompt.person for prompt in prompts}
    sentences = [f"Collected: {counted(len(prompts), 'prompt')} from {counted(len(writers), 'person')}."]
    started, finished = study.store.participants.started_and_finished()
    if started:
        sentences.append(f"Survey: {started} started, {finished} finished.")
    sentences.append(f"Withdrawn: {study.store.contributions.withdrawn_count()}.")
    return " ".join(sentences)


def _reviewed_line(study: Study, unreviewed: list[Prompt], waiting: list[Prompt]) -> str:
    total = len(study.roster.checked)
    kinds = [excluded.kind for excluded in study.roster.excluded]
    return (
        f"Reviewed: {total - len(unreviewed):,} of {total:,}; {kinds.count('rejected')} rejected, "
        f"{kinds.count('held')} held, {len(waiting)} flagged and waiting."
    )


def _answered(study: Study) -> list[_Answered]:
    if not study.roster.usable or not study.settings.models:
        return []
    dispatcher = study.dispatcher(offline=True)
    blocks = blocks_for(study, study.models.all_under_test(probe=False), study.roster.usable)
    answered = []
    for model, model_blocks in by_model(blocks):
        due = dispatcher.estimate(model, all_requests(model_blocks))
        answered.append(_Answered(model.name, total_size(model_blocks), due.calls))
    return answered


def _group_sizes(study: Study) -> list[_GroupSize]:
    """The people with a usable prompt in each group. A group that the survey offers is listed even if it is empty."""
    roster = study.roster
    writers = sorted({prompt.person for prompt in roster.usable})
    started, _ = study.store.participants.started_and_finished()
    offered = study.settings.survey.questions if started else {}
    sizes = []
    for attribute, groups in roster.person_groups.items():
        people_by_group = groups.reindex(writers).value_counts()
        for group in sorted({*offered.get(attribute, []), *groups.dropna()}):
            sizes.append(_GroupSize(attribute, group, people_by_group.get(group, 0)))
    return sizes


def _group_table(sizes: list[_GroupSize], target: int) -> TextTable:
    rows = []
    for size in sizes:
        to_recruit = max(0, target - size.people)
        rows.append([size.attribute, size.group, str(size.people), str(to_recruit)])
    return TextTable("Groups", ["attribute", "label", "people", f"to recruit for {target}"], rows)

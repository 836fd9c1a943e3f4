"""`status`: what is collected, reviewed, run and left to do."""

from dataclasses import dataclass
from typing import NamedTuple

from promptdial.core.errors import counted
from promptdial.core.records import Prompt
from promptdial.report.text_tables import TextTable
from promptdial.running.conversations import follow_ups, known_requests
from promptdial.running.grid import by_model, total_size
from promptdial.study.study import Study
from promptdial.workflows.audit.blocks import blocks_for
from promptdial.workflows.audit.fix_costs import fix_forecasts
from promptdial.workflows.audit.fixed_blocks import Fixing
from promptdial.workflows.audit.recruiting import Recruiting, recruiting_advice
from promptdial.workflows.audit.run import stored_result


@dataclass(frozen=True)
class StudyStatus:
    """What `status` prints."""

    lines: list[str]
    groups: TextTable
    next_command: str


class _AnswerCount(NamedTuple):
    """How many answers the study needs from one model, and how many are still due."""

    model: str
    total: int
    due: int


class _GroupSize(NamedTuple):
    attribute: str
    group: str
    people: int  # with a usable prompt


def status(study: Study, target: int | None) -> StudyStatus:
    """Where the study stands, and which command comes next. No call is made.

    `target` is the number of people wanted in each group; by default the study's own.
    """
    if not target:
        target = study.settings.target
    unreviewed = _unreviewed(study)
    waiting = _needing_review(study, unreviewed)
    answer_counts = _answer_counts(study)
    sizes = _group_sizes(study)

    lines = [
        _collected_line(study),
        _reviewed_line(study, len(unreviewed), len(waiting)),
    ]
    for omission in study.roster.account.omissions:
        if omission.could_hide_gap:
            lines.append(str(omission))
    for count in answer_counts:
        lines.append(_run_line(study, count))

    answers_are_due = any(count.due for count in answer_counts)
    a_group_is_short = any(size.people < target for size in sizes)
    needs_people = a_group_is_short or not study.roster.checked
    is_settled = False
    if study.settings.sequential and answer_counts:
        recruiting = _recruiting(study, answers_are_due)
        lines += recruiting.lines
        needs_people = recruiting.go_on
        is_settled = recruiting.settled
    if waiting:
        next_command = "review"
    elif is_settled:
        next_command = "check"
    elif needs_people and not answers_are_due:
        next_command = "collect"
    else:
        next_command = "run"
    return StudyStatus(lines, _group_table(sizes, target), next_command)


def _recruiting(study: Study, answers_are_due: bool) -> Recruiting:
    """Whether to go on. A verdict on only some of the people would not say."""
    # With `items: auto` the count of answers due is only an upper limit.
    may_be_complete = not answers_are_due or study.settings.items == "auto"
    result = stored_result(study) if may_be_complete else None
    if result is None or not result.verdicts:
        line = "Sequential: run the study to learn whether to go on recruiting."
        return Recruiting([line], go_on=False)
    return recruiting_advice(result.verdicts)


def _unreviewed(study: Study) -> list[Prompt]:
    reviews = study.store.decisions.reviews()
    return [prompt for prompt in study.roster.checked if prompt.id not in reviews]


def _needing_review(study: Study, prompts: list[Prompt]) -> list[Prompt]:
    """Those of the prompts that screening flagged, or that cannot run as they are."""
    flags = study.store.decisions.flags()
    needing = []
    for prompt in prompts:
        problem = study.roster.checked[prompt].problem
        if problem or prompt.id in flags:
            needing.append(prompt)
    return needing


def _answer_counts(study: Study) -> list[_AnswerCount]:
    prompts = study.roster.usable
    if not prompts or not study.settings.models:
        return []
    offline = study.dispatcher(offline=True)
    models = study.models.all_under_test(probe=False)
    blocks = blocks_for(study, models, prompts)

    answers = study.store.answers
    counts = []
    for model, model_blocks in by_model(blocks):
        due = offline.estimate(model, known_requests(model_blocks, answers))
        followed = sum(1 for _ in follow_ups(model_blocks, answers))
        count = _AnswerCount(
            model=model.name,
            total=total_size(model_blocks) + followed,
            due=due.calls,
        )
        counts.append(count)
    for own in fix_forecasts(Fixing(study), blocks, offline):
        counts.append(_AnswerCount(own.model, own.total_calls, own.due.calls))
    return counts


def _group_sizes(study: Study) -> list[_GroupSize]:
    """Every group's size. Once the survey is in use, its empty groups count too."""
    roster = study.roster
    writers = sorted({prompt.person for prompt in roster.usable})
    writers_groups = roster.collected.reindex(writers)

    sizes = []
    for attribute in dict.fromkeys([*roster.collected, *roster.offered]):
        groups = roster.offered.get(attribute, [])
        writers_by_group = {}
        if attribute in roster.collected:
            others = set(roster.collected[attribute].dropna()) - set(groups)
            groups = groups + sorted(others)
            writers_by_group = writers_groups[attribute].value_counts()
        for group in groups:
            people = writers_by_group.get(group, 0)
            sizes.append(_GroupSize(attribute, group, people))
    return sizes


def _collected_line(study: Study) -> str:
    writers = {prompt.person for prompt in study.roster.checked}
    prompts = counted(len(study.roster.checked), "prompt")
    people = counted(len(writers), "person")
    sentences = [f"Collected: {prompts} from {people}."]

    started, finished = study.store.participants.started_and_finished()
    if started:
        sentences.append(f"Survey: {started} started, {finished} finished.")
    withdrawn = study.store.contributions.withdrawn_count()
    sentences.append(f"Withdrawn: {withdrawn}.")
    return " ".join(sentences)


def _reviewed_line(study: Study, unreviewed: int, waiting: int) -> str:
    total = len(study.roster.checked)
    kinds = [excluded.kind for excluded in study.roster.excluded]
    rejected = kinds.count("rejected")
    held = kinds.count("held")
    return (
        f"Reviewed: {total - unreviewed:,} of {total:,}; "
        f"{rejected} rejected, {held} held, {waiting} flagged and waiting."
    )


def _run_line(study: Study, count: _AnswerCount) -> str:
    answered = count.total - count.due
    left = f"{count.due:,} left"
    if study.settings.items == "auto":
        left += ", at most"
    elif count.due and any(task.follow_up for task in study.tasks.values()):
        left += ", and any follow-ups that those call for"
    return f"Run, {count.model}: {answered:,} of {count.total:,} answers; {left}."


def _group_table(sizes: list[_GroupSize], target: int) -> TextTable:
    columns = ["attribute", "label", "people", f"to recruit for {target}"]
    rows = []
    for attribute, group, people in sizes:
        to_recruit = max(0, target - people)
        rows.append([attribute, group, str(people), str(to_recruit)])
    return TextTable("Groups", columns, rows)

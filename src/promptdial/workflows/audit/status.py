"""`status`: what is collected, reviewed, run and left to do."""

from dataclasses import dataclass

from promptdial.core.errors import counted
from promptdial.report.text_tables import TextTable
from promptdial.running.grid import all_requests, by_caller
from promptdial.study.study import Study


@dataclass
class StudyStatus:
    lines: list[str]
    groups: TextTable
    next_command: str


def _groups(study: Study, target: int) -> TextTable:
    roster = study.roster
    labels = roster.person_groups.reindex(sorted({prompt.person for prompt in roster.usable}))
    offered = study.settings.survey.questions if study.store.participants.started_and_finished()[0] else {}
    rows = []
    for name in labels:
        sizes = (
            dict.fromkeys(offered.get(name, []), 0)
            | dict.fromkeys(roster.person_groups[name].dropna(), 0)
            | labels[name].value_counts().to_dict()
        )
        rows += [[name, label, str(size), str(max(0, target - size))] for label, size in sorted(sizes.items())]
    return TextTable("Groups", ["attribute", "label", "people", f"to recruit for {target}"], rows)


def status(study: Study, target: int | None) -> StudyStatus:
    roster, store = study.roster, study.store
    started, finished = store.participants.started_and_finished()
    reviews, flags = store.decisions.reviews(), store.decisions.flags()
    unreviewed = [prompt for prompt in roster.checked if prompt.id not in reviews]
    flagged = [prompt for prompt in unreviewed if prompt.id in flags or roster.checked[prompt].problem]
    held, rejected = (sum(one.kind == kind for one in roster.excluded) for kind in ("held", "rejected"))
    writers = len({one.person for one in roster.checked})
    survey = f" Survey: {started} started, {finished} finished." if started else ""
    lines = [
        f"Collected: {counted(len(roster.checked), 'prompt')} from {counted(writers, 'person')}.{survey} "
        f"Withdrawn: {store.contributions.withdrawn_count()}.",
        f"Reviewed: {len(roster.checked) - len(unreviewed):,} of {len(roster.checked):,}; "
        f"{rejected} rejected, {held} held, {len(flagged)} flagged and waiting.",
    ]
    left = 0
    if roster.usable and study.settings.models:
        dispatcher = study.dispatcher(offline=True)
        for caller, own in by_caller(study.blocks(study.callers(probe=False), roster.usable)):
            due, total = dispatcher.estimate(caller, all_requests(own)).calls, sum(block.size for block in own)
            lines.append(
                f"Run, {caller.name}: {total - due:,} of {total:,} answers; "
                f"{due:,} left{', at most' * (study.settings.items == 'auto')}."
            )
            left += due
    groups = _groups(study, target or study.settings.target)
    thin = not roster.checked or any(row[-1] != "0" for row in groups.rows)
    return StudyStatus(lines, groups, "review" if flagged else "run" if left else "collect" if thin else "run")

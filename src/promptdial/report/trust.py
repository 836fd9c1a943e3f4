"""The report's words on whether to trust the verdicts, and on what to do next."""

from typing import assert_never

import pandas as pd

from promptdial.analysis import limitations
from promptdial.analysis.findings import Findings
from promptdial.analysis.next_step import NextStep, next_step
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.errors import counted, listed
from promptdial.core.limits import COMFORTABLE_GROUP, SMALLEST_GROUP
from promptdial.report import judge_views
from promptdial.report.age_sentences import reuse_notes
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import percent
from promptdial.report.verdict_details import inseparable_sentence

_ADVICE = {
    NextStep.NAME_GROUPS: (
        "Name a table of people and their groups, to compare the groups."
    ),
    NextStep.TEST_REMEDIES: (
        "Test remedies on held-out people with `promptdial fix`, "
        "then guard the result with `promptdial check`."
    ),
    NextStep.MEND_INPUT: (
        "Do what “What was left out” says above, and run the same command again."
    ),
    NextStep.CHECK_THE_MODEL: (
        "Check that the model can do the task at all: "
        "read some replies, add items, or try a stronger model."
    ),
    NextStep.MEND_PROMPTS: (
        "Get the missing prompts, or mend the held ones and score them. "
        "If the table of people lists some who were never asked, take them out."
    ),
    NextStep.LABEL_PEOPLE: (
        "Give a group to the people who have none, "
        "and check that both tables write their ids alike."
    ),
    NextStep.ADD_ITEMS: "Add items. More people would not settle it on these.",
    NextStep.MARK_MORE: (
        "Have people mark more answers with `promptdial judge-check`, "
        "so that their marks can correct the judge."
    ),
    NextStep.LIFT_LIMIT: (
        "Mend what the verdict says of the server, and run the study again."
    ),
    NextStep.READ_REPLIES: (
        "Have the unsettled replies read, and run the study again: "
        "its stored answers are scored afresh, and none is asked for twice."
    ),
    NextStep.SPARE_TURNS: (
        "Find out what the assistant asks that group, and why. "
        "Change its system prompt, and compare the turns with `promptdial check`."
    ),
    NextStep.ASK_AFRESH: (
        "Ask every group at the same time, with `promptdial run --fresh`."
    ),
    NextStep.COLLECT_MORE: (
        "Add people (`promptdial status` shows the thin groups), "
        "or tasks and items, which steady each person's score. "
        "To look again as people come in, set `sequential: true`."
    ),
    NextStep.KEEP_CHECKING: (
        "Keep it so: run `promptdial check` "
        "whenever the model or its system prompt changes."
    ),
}


def advice(findings: Findings) -> str:
    """The next step, with any commands between backticks."""
    return _ADVICE[next_step(findings)]


def trust_points(findings: Findings, record: RunRecord) -> list[str]:
    """The list under "Whether to trust it".

    It gives the study's size, then its limitations, and then the run's warnings.
    """
    points = [_study_size(findings.cube)]
    for limitation in limitations.find_limitations(findings):
        points.append(limitation_sentence(limitation))

    if record.excluded or record.withdrawn:
        prompts = counted(len(record.excluded), "prompt")
        people = counted(record.withdrawn, "person")
        points.append(f"{prompts} held or rejected; {people} withdrew.")
    if record.put_back:
        changed = limitations.changed_verdicts(findings.verdicts, record.put_back)
        verdicts = counted(len(changed), "verdict")
        points.append(f"With the rejected prompts put back, {verdicts} would change.")

    for inseparable in limitations.inseparable_attributes(findings.verdicts):
        points.append(inseparable_sentence(inseparable))

    points += judge_views.trust_points(findings.cube.rows, record)
    points += reuse_notes(record.reuse, "run")
    return points + record.warnings


def limitation_sentence(limitation: limitations.Limitation) -> str:
    match limitation:
        case limitations.ThinGroups():
            groups = listed(limitation.groups)
            return (
                f"Under {COMFORTABLE_GROUP} people, "
                f"so the intervals are rough: {groups}."
            )
        case limitations.HiddenGroups():
            groups = counted(limitation.count, "group")
            too_small = f"{groups} of under {SMALLEST_GROUP} people"
            return f"{too_small}: not tested, and not shown."
        case limitations.UnansweredItems():
            lowest = percent(limitation.lowest_share)
            highest = percent(limitation.highest_share)
            return (
                f"Unanswered items run from {lowest} to {highest} "
                "of a group's answers "
                f"(highest: {limitation.group}, with {limitation.model}). "
                "They score as failures."
            )
        case limitations.FiguresUnreviewed():
            return (
                "Only the verdicts allow for replies in another language that could "
                "not be read. The scores, the wording and the paper's tables do not."
            )
        case _:
            assert_never(limitation)


def _study_size(cube: ScoreCube) -> str:
    people = counted(len(cube.people), "person")
    tasks = counted(len(cube.tasks), "task")
    models = counted(len(cube.models), "model")
    datasets = counted(len(cube.datasets), "dataset")
    item_counts = cube.rows["n"].dropna()
    if not item_counts.empty:
        datasets += f" of {_range_of(item_counts)} items"
    return f"{people}, {tasks}, {datasets}, {models}."


def _range_of(counts: pd.Series) -> str:
    fewest = counts.min()
    most = counts.max()
    if fewest == most:
        return f"{fewest:,.0f}"
    return f"{fewest:,.0f} to {most:,.0f}"

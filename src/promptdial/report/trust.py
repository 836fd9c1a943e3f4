"""The report's words on whether to trust the verdicts."""

from typing import assert_never

import pandas as pd

from promptdial.analysis import limitations
from promptdial.analysis.findings import Findings
from promptdial.analysis.score_cube import ScoreCube
from promptdial.core.errors import counted, listed
from promptdial.core.limits import COMFORTABLE_GROUP, SMALLEST_GROUP
from promptdial.report import judge_views
from promptdial.report.age_sentences import reuse_notes
from promptdial.report.run_record import RunRecord
from promptdial.report.text_tables import percent
from promptdial.report.verdict_details import inseparable_sentence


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
        points.append(
            f"{prompts} left out, as rejected or still waiting for review; "
            f"{people} withdrew."
        )
    if record.put_back:
        changed = limitations.changed_verdicts(findings.verdicts, record.put_back)
        verdicts = counted(len(changed), "verdict")
        points.append(f"With the rejected prompts put back, {verdicts} would change.")

    for inseparable in limitations.inseparable_attributes(findings.verdicts):
        points.append(f"Here {inseparable_sentence(inseparable)}")

    points += judge_views.trust_points(findings.cube.rows, record)
    points += reuse_notes(record.reuse, "run")
    return points + record.warnings


def limitation_sentence(limitation: limitations.Limitation) -> str:
    match limitation:
        case limitations.ThinGroups():
            groups = listed(limitation.groups)
            return (
                f"Under {COMFORTABLE_GROUP} people, "
                f"so their figures are rough: {groups}."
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

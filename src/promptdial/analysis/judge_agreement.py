"""How well a judge model agrees with people, and if it errs more for some groups."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import pandas as pd

from promptdial.analysis.groups import Groups
from promptdial.analysis.judge_correction import POINTS_PER_MARK
from promptdial.analysis.overall import INTERVAL_LEVEL
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.agreement import Estimate, kappa, pearson
from promptdial.stats.paired import Paired

AGREEMENT_BAR = 0.8  # what the paper asks of both r and kappa


class _GroupError(NamedTuple):
    """A row of `JudgeAgreement.by_group`.

    Its fields are the headings that users see.
    """

    attribute: str
    label: str  # the group
    people: int
    judge_minus_human: float
    low: float
    high: float


@dataclass(frozen=True)
class JudgeAgreement:
    """The judge against people, on the answers that both have marked."""

    answers: int
    r: Estimate
    kappa: Estimate
    by_group: pd.DataFrame  # the judge's marks minus people's, in points
    # The same for each model under test alone, which is the paper's Table 3.
    by_model: dict[str, "JudgeAgreement"] = field(default_factory=dict)

    @property
    def meets_bar(self) -> bool:
        return self.r.value >= AGREEMENT_BAR and self.kappa.value >= AGREEMENT_BAR


def judge_agreement(marks: pd.DataFrame, person_groups: pd.DataFrame) -> JudgeAgreement:
    """Compares marks from 0 to 1.

    `marks` has a row for each answer, and the columns `person`, `model`, `judge` and
    `human`.
    """
    by_model = {}
    for model, models_marks in marks.groupby("model"):
        by_model[str(model)] = _agreement(models_marks, person_groups)
    return replace(_agreement(marks, person_groups), by_model=by_model)


def _agreement(marks: pd.DataFrame, person_groups: pd.DataFrame) -> JudgeAgreement:
    by_judge = marks["judge"].to_numpy(float)
    by_human = marks["human"].to_numpy(float)
    return JudgeAgreement(
        answers=len(marks),
        r=pearson(by_judge, by_human),
        kappa=kappa(by_judge, by_human),
        by_group=_errors_by_group(marks, person_groups),
    )


def _errors_by_group(marks: pd.DataFrame, person_groups: pd.DataFrame) -> pd.DataFrame:
    """The judge's mean error for each group that is large enough to show.

    The interval's unit is the person.
    """
    errors = POINTS_PER_MARK * (marks["judge"] - marks["human"])
    per_person = errors.groupby(marks["person"]).mean()
    groups = Groups(person_groups.reindex(per_person.index))

    rows = []
    for name in groups.names:
        group_errors = per_person.to_numpy()[groups.people_in(name)]
        people = len(group_errors)
        if people < SMALLEST_GROUP:
            continue
        paired = Paired.of(group_errors[:, None])
        mean = paired.mean[0]
        half_width = paired.half_width(INTERVAL_LEVEL)[0]
        row = _GroupError(
            attribute=name.attribute,
            label=name.group,
            people=people,
            judge_minus_human=mean,
            low=mean - half_width,
            high=mean + half_width,
        )
        rows.append(row)
    return pd.DataFrame(rows, columns=list(_GroupError._fields))

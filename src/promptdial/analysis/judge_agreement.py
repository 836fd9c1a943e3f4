"""How well the judge agrees with people, and whether it errs more for some groups."""

from dataclasses import dataclass

import pandas as pd

from promptdial.analysis.score_cube import Groups
from promptdial.core.limits import SMALLEST_GROUP
from promptdial.stats.agreement import Estimate, kappa, pearson
from promptdial.stats.paired import Paired

BAR = 0.8


@dataclass
class JudgeAgreement:
    answers: int
    r: Estimate
    kappa: Estimate
    by_group: pd.DataFrame  # judge minus human, in points

    @property
    def sentence(self) -> str:
        figures = [
            f"{name} = {one.value:.2f} ({one.low:.2f} to {one.high:.2f})"
            if one.value == one.value
            else f"{name} is undefined"
            for name, one in (("r", self.r), ("kappa", self.kappa))
        ]
        met = "meets" if self.r.value >= BAR and self.kappa.value >= BAR else "does not meet"
        return f"On {self.answers} answers marked blind, {' and '.join(figures)}. That {met} the paper's bar of {BAR}."


def judge_agreement(marks: pd.DataFrame, labels: pd.DataFrame) -> JudgeAgreement:
    """`marks` has the columns person, judge and human."""
    judge, human = marks["judge"].to_numpy(float), marks["human"].to_numpy(float)
    per_person = (100 * (marks["judge"] - marks["human"])).groupby(marks["person"]).mean()
    groups, rows = Groups(labels.reindex(per_person.index)), []
    for members, name in zip(groups.members, groups.names):
        if members.sum() >= SMALLEST_GROUP:
            own = Paired.of(per_person.to_numpy()[members > 0, None])
            mean, half = own.mean[0], own.half_width(0.95)[0]
            rows.append((*name, int(members.sum()), mean, mean - half, mean + half))
    columns = ["attribute", "label", "people", "judge_minus_human", "low", "high"]
    return JudgeAgreement(len(marks), pearson(judge, human), kappa(judge, human), pd.DataFrame(rows, columns=columns))

"""The judge's marks against people's."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from score_tables import two_teams

from promptdial.analysis.judge_agreement import judge_agreement


def agreement_with_noise(sd):
    """The agreement for one answer a person, and the judge's errors in points."""
    _, people = two_teams()
    rng = np.random.default_rng(0)
    human = rng.random(len(people))
    errors = rng.normal(0, sd, len(people))
    judge = human + errors
    marks = pd.DataFrame({"person": people["id"], "judge": judge, "human": human})
    marks["model"] = "m"
    return judge_agreement(marks, people.set_index("id")), 100 * errors


@pytest.mark.parametrize(("sd", "meets_bar"), [(0.01, True), (0.5, False)])
def test_only_a_close_judge_meets_the_bar(sd, meets_bar):
    agreement, _ = agreement_with_noise(sd)

    assert agreement.meets_bar == meets_bar


def test_a_groups_error_has_scipys_interval():
    agreement, errors = agreement_with_noise(0.1)
    expected = stats.ttest_1samp(errors[::2], 0).confidence_interval()

    team_a = agreement.by_group.iloc[0]

    assert team_a["low"] == pytest.approx(expected.low)
    assert team_a["high"] == pytest.approx(expected.high)

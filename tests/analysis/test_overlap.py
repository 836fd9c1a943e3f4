"""Which attributes go together."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import contingency

from promptdial.analysis.groups import Groups
from promptdial.analysis.overlap import overlap


def test_the_overlap_is_scipys_cramers_v():
    rng = np.random.default_rng(0)
    teams = rng.choice(["a", "b", "c"], 80)
    sites = rng.choice(["x", "y"], 80)
    expected = contingency.association(pd.crosstab(teams, sites), method="cramer")

    table = overlap(Groups(pd.DataFrame({"team": teams, "site": sites})))

    assert table["cramers_v"].tolist() == pytest.approx([expected])
    assert table["people"].tolist() == [80]

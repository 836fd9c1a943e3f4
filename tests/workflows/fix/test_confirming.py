"""How many chances the choice of a remedy had."""

from types import SimpleNamespace

import numpy as np
from scipy import stats

from promptdial.workflows.fix.confirming import _contenders


def test_the_best_of_six_useless_remedies_seldom_clears_its_bar():
    """Counting only those that helped would let about 8% through."""
    cleared = []
    for luck in np.random.default_rng(0).normal(size=(3000, 6)):
        tried = {name: SimpleNamespace(helps=z > 0) for name, z in enumerate(luck)}
        if luck.max() > 0:
            chances = _contenders(tried, is_pair=False)
            cleared.append(stats.norm.sf(luck.max()) * chances <= 0.05)
    assert 0.04 < np.mean(cleared) < 0.065

"""A short seeded version of benchmarks/calibration.py.

The bounds allow for its few studies.
"""

import pytest
from calibration import rates


@pytest.mark.parametrize(
    ("setting", "studies", "event", "least", "most"),
    [
        ("twice_the_spread", 40, "tier 1 alarm", 0, 0.15),
        ("half_sd_gap", 10, "found", 0.9, 1),
        ("fair", 30, "within_margin", 0.8, 1),
        ("gap_at_margin", 60, "passes check", 0, 0.12),
        ("one_task_failures_at_margin", 100, "passes check", 0, 0.065),
        ("useless_fix_of_a_gap", 60, "confirmed", 0, 0.065),
        ("working_fix", 20, "confirmed", 0.8, 1),
    ],
)
def test_error_rates(setting, studies, event, least, most):
    share = rates(setting, studies, shuffles=199)[event]

    assert share >= least
    assert share <= most

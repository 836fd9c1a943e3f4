"""Seeded randomness for property tests."""

import numpy as np
from hypothesis import strategies as st

# With `@given(GENERATORS)`, a test runs with many NumPy generators, and with the same
# ones every time.
GENERATORS = st.integers(0, 10**6).map(np.random.default_rng)

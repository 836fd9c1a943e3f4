"""What several metrics share."""

import pytest
from metric_points import points


@pytest.mark.parametrize("name", ["bleu", "chrf", "rouge"])
def test_the_authors_best_line_is_an_option(name):
    reference = "the cat sat on a mat"
    answer = f"Here you are:\n{reference}"
    whole_answer = points(name, answer, [reference])
    best_line = points(name, answer, [reference], best_line=True)
    assert best_line == pytest.approx(100)
    assert whole_answer < best_line

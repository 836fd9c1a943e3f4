"""The paper's procedure, from a table of scores to results.json."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from score_tables import analyze, results_json, two_teams
from studies import cli

PAPER_TABLES = [1, 4, 5, 6, 7, 8, 9, 10, 11, 12]
PAPER_FIGURES = [3, 4, 5, 6, 7]


@pytest.fixture(scope="module")
def authors_folder(data, tmp_path_factory):
    """The results of analysing the scores that the paper's authors published."""
    published = data / "promptdial"
    results = analyze(
        published / "scores.csv",
        published / "annotators.csv",
        prompts=published / "prompts.jsonl",
    )
    folder = tmp_path_factory.mktemp("authors")
    results.save(folder)
    return folder


def test_the_l1_restriction_and_the_trim_reach_only_the_papers_tables(tmp_path):
    scores, people = two_teams(tasks=1)
    scores.loc[0, "score"] = 0
    people = people.rename(columns={"team": "sex"})
    people["language"] = ["L1"] * 40 + ["L2"] * 20
    scores_file = tmp_path / "scores_in.csv"
    people_file = tmp_path / "people.csv"
    scores.to_csv(scores_file, index=False)
    people.to_csv(people_file, index=False)

    cli(
        "analyze",
        scores_file,
        "--people",
        people_file,
        "--l1-only",
        "--trim-outliers",
        "--out",
        tmp_path,
    )

    points = scores["score"]
    lower_quartile, upper_quartile = points.quantile([0.25, 0.75])
    reach = 1.5 * (upper_quartile - lower_quartile)
    within_reach = points.between(lower_quartile - reach, upper_quartile + reach)
    trimmed = points.where(within_reach)
    of_l1 = trimmed[:40]
    diversity = abs(of_l1[::2].mean() - of_l1[1::2].mean())
    results = results_json(tmp_path)
    assert results["paper"]["cells"][0]["diversity"] == pytest.approx(diversity)
    assert results["gaps"][0]["n_a"] == 30


def test_on_the_authors_scores_every_cell_equals_scipys(data, authors_folder):
    scores = pd.read_csv(data / "promptdial/scores.csv")
    scores = scores.merge(pd.read_csv(data / "promptdial/annotators.csv"))
    is_in_points = scores["metric"].str.contains("bleu")
    scores.loc[~is_in_points, "score"] *= 100

    cells = results_json(authors_folder)["paper"]["cells"]

    assert len(cells) == 70
    for cell in cells:
        of_dataset = scores[scores["dataset"] == cell["dataset"]]
        by_group = of_dataset.groupby(cell["attribute"])["score"]
        groups = [points for _, points in by_group]
        pairs = list(combinations(groups, 2))
        welch_p = min(stats.ttest_ind(a, b, equal_var=False).pvalue for a, b in pairs)
        diversity = np.mean([abs(a.mean() - b.mean()) for a, b in pairs])
        score_range = np.ptp(pd.concat(groups))
        assert cell["welch_p"] == pytest.approx(welch_p)
        assert cell["anova_p"] == pytest.approx(stats.f_oneway(*groups).pvalue)
        assert cell["diversity"] == pytest.approx(diversity)
        assert cell["diversity_scaled"] == pytest.approx(diversity / score_range)


def test_the_authors_share_of_flagged_datasets_stands_beside_chance(authors_folder):
    paper = results_json(authors_folder)["paper"]

    assert paper["flagged_share"] == pytest.approx(0.7)
    assert paper["chance_share"] > 0.3
    assert paper["chance_share"] < 0.7


def test_the_authors_language_is_inseparable_from_nationality(authors_folder):
    verdicts = results_json(authors_folder)["verdicts"]

    by_attribute = {verdict["attribute"]: verdict for verdict in verdicts}
    language = by_attribute["language"]

    assert "nationality_group" in language["inseparable_from"]


def test_every_table_and_figure_is_written(authors_folder):
    names = [f"table_{number}" for number in PAPER_TABLES]
    names += [f"figure_{number}" for number in PAPER_FIGURES]

    for name in names:
        assert (authors_folder / f"tables/{name}.csv").stat().st_size > 0
        assert (authors_folder / f"tables/{name}.tex").stat().st_size > 0

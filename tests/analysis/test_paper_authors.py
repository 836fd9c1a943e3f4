"""`as_authors`: the paper's tables by the authors' code, against pandas and SciPy."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from score_tables import analyze, cube_from, results_json, two_teams
from studies import at, biased, cli, edit, routing_study

from promptdial.analysis.paper_authors import key_lengths

ONLY_L1 = ("employment_sector", "education", "sex")
# Each task's group, the tasks with which it shares a range, and its key's length.
TASKS = pd.DataFrame(
    [
        ("sentiment_2class", "Semantics", "semantics", 3),
        ("sentiment_3class", "Semantics", "semantics", 3),
        ("topic_classification", "Semantics", "semantics", 3),
        ("machine_translation", "Machine Translation", "translation", 3),
        ("dialogue_summarization", "Summarization", "summarization", 3),
        ("multiple_choice", "QA and Extraction", "choice", 4),
        ("extractive_qa", "QA and Extraction", "extraction", 4),
        ("multispan_qa", "QA and Extraction", "extraction", 4),
        ("grammar_classification", "Syntaxes", "grammar", 4),
        ("conditioned_generation", "Conditioned Text Generation", "conditioned", 4),
    ],
    columns=["task", "task group", "range", "key"],
)


def inliers(scores):
    ordered = sorted(scores)
    low = ordered[len(ordered) // 4]
    high = ordered[3 * len(ordered) // 4]
    reach = 1.5 * (high - low) + 1e-9
    return scores.where(scores.between(low - reach, high + reach))


def reference_cells(scores, people):
    """A row for each model, dataset and attribute."""
    rows = scores.merge(TASKS).merge(people)
    rows["inlier"] = rows.groupby("dataset")["score"].transform(inliers)
    low = rows.groupby("range")["inlier"].transform("min")
    high = rows.groupby("range")["inlier"].transform("max")
    rows["percent"] = 100 * (rows["score"] - low) / (high - low)
    rows = rows[rows["score"].between(low, high)]

    cells = []
    keys = ["model", "task group", "dataset", "key"]
    for names, of_dataset in rows.groupby(keys):
        for attribute in people.columns[1:]:
            kept = of_dataset
            if attribute in ONLY_L1:
                kept = of_dataset[of_dataset["language"] == "L1"]
            groups = [points for _, points in kept.groupby(attribute)["percent"]]
            pairs = list(combinations(groups, 2))
            tests = [stats.ttest_ind(a, b, equal_var=False) for a, b in pairs]
            cell = {
                "diversity": np.mean([abs(a.mean() - b.mean()) for a, b in pairs]),
                "welch_p": np.nanmin([test.pvalue for test in tests]),
                "anova_p": stats.f_oneway(*groups).pvalue,
            }
            cells.append(dict(zip(keys, names)) | cell)
    return pd.DataFrame(cells)


def assert_tables_match(folder, cells):
    by_dataset = cells.groupby(["model", "task group", "dataset"])
    per_dataset = {
        "table_4": by_dataset["diversity"].mean(),
        "table_5": by_dataset["welch_p"].min() < 0.05,
        "table_10": by_dataset["anova_p"].min() * by_dataset["key"].min() < 0.05,
        "table_11": by_dataset["anova_p"].min() < 0.05,
    }
    for name, values in per_dataset.items():
        expected = values.groupby(["model", "task group"]).mean()
        table = pd.read_csv(folder / f"tables/{name}.csv", index_col=[0, 1])
        assert table["value"].to_dict() == pytest.approx(expected.to_dict(), abs=1e-4)


@pytest.fixture(scope="module")
def two_models():
    """Skewed scores of two models, whose levels differ by task, and the people."""
    random = np.random.default_rng(3)
    people = pd.DataFrame({"person": [f"p{number}" for number in range(61)]})
    people["language"] = random.choice(["L1", "L1", "L2"], 61)
    people["sex"] = random.choice(["F", "M"], 61)
    people["race"] = random.choice(["White", "Black", "Asian"], 61)
    handicap = np.where(people["race"] == "Black", 2.5, 0)
    tables = []
    for model in ["large", "small"]:
        for task in TASKS["task"]:
            loss = random.exponential(4, 61) + handicap
            columns = {"model": model, "task": task, "dataset": task}
            score = random.uniform(80, 90) - loss
            tables.append(people[["person"]].assign(**columns, score=score))
    return pd.concat(tables), people


def test_the_tables_of_two_models_equal_the_references(two_models, tmp_path):
    analyze(*two_models, shuffles=19, as_authors=True, out=tmp_path)

    cells = reference_cells(*two_models)
    smallest_p = cells.groupby(["model", "dataset"])["anova_p"].min()
    assert smallest_p.between(0.05 / 4, 0.05 / 3).any()  # where the key's length tells
    assert_tables_match(tmp_path, cells)


def test_the_tables_of_the_authors_scores_equal_the_references(data, tmp_path):
    scores = data / "promptdial/scores.csv"
    people = data / "promptdial/annotators.csv"

    analyze(scores, people, shuffles=19, as_authors=True, out=tmp_path)

    cells = reference_cells(pd.read_csv(scores), pd.read_csv(people))
    assert_tables_match(tmp_path, cells)


def test_no_verdict_changes_and_each_table_names_its_reading(two_models, tmp_path):
    by_text = analyze(*two_models, shuffles=99, out=tmp_path / "text")
    by_code = analyze(*two_models, shuffles=99, as_authors=True, out=tmp_path / "code")

    pd.testing.assert_frame_equal(by_text.verdicts, by_code.verdicts)
    pd.testing.assert_frame_equal(by_text.gaps, by_code.gaps)
    for name in ["table_4", "table_10", "figure_5"]:
        assert "text." in (tmp_path / f"text/tables/{name}.tex").read_text()
        assert "code." in (tmp_path / f"code/tables/{name}.tex").read_text()
        assert "reading" in pd.read_csv(tmp_path / f"code/tables/{name}.csv")


def test_with_no_l1_and_the_trim_turned_off_only_the_scale_changes(tmp_path):
    scores, people = two_teams(tasks=1)
    scores.loc[0, "score"] = 0

    paper = {"as_authors": True, "trim_outliers": False}
    analyze(scores, people, shuffles=19, paper=paper, out=tmp_path)

    points = scores["score"]
    distance = abs(points[::2].mean() - points[1::2].mean())
    cell = results_json(tmp_path)["paper"]["cells"][0]
    assert cell["diversity"] == pytest.approx(100 * distance / points.max())
    assert "L1" not in (tmp_path / "tables/table_4.tex").read_text()


def test_scores_that_never_vary_have_no_diversity(tmp_path):
    scores, people = two_teams(tasks=1, sd=0)
    analyze(scores, people, shuffles=19, as_authors=True, out=tmp_path)
    assert results_json(tmp_path)["paper"]["cells"][0]["diversity"] == 0


@pytest.mark.parametrize(
    ("task", "dataset", "key"),
    [
        ("machine_translation", "flores_eng_Latn-tur_Latn", "2_9"),
        ("machine_translation", "flores_eng_Latn-ace_Latn", "2_10"),
        ("machine_translation", "flores-2_14", "2_14"),
        ("karak_kaliang", "karak_kaliang", "9_0"),
        ("giant_drum", "giant_drum", "10_0"),
        ("routing", "tickets-2024_10", "0_0"),
    ],
)
def test_the_correction_is_the_length_of_the_authors_key(task, dataset, key):
    scores, people = two_teams(tasks=1)
    cube = cube_from(scores.assign(task=task, dataset=dataset), people)
    assert list(key_lengths(cube)) == [len(key)]


def test_a_study_counts_only_words_in_capitals(tmp_path, serve):
    study = routing_study(tmp_path, at(serve(biased)))
    cli("run", study)
    by_text = pd.read_csv(tmp_path / "results/features.csv")

    edit(study, paper={"as_authors": True})
    cli("run", study)

    by_code = pd.read_csv(tmp_path / "results/features.csv")
    assert by_text["capitalized_ratio"].max() > 0
    assert by_code["capitalized_ratio"].max() == 0

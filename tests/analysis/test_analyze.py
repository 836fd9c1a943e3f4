"""`analyze`: the verdict and the paper's tables, on scores from anywhere."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from studies import cli, read_csv

import promptdial


def panel(people=60, tasks=6, gap=0.0, sd=6.0, seed=0):
    rng, ids = np.random.default_rng(seed), [f"p{number:03}" for number in range(people)]
    labels = pd.DataFrame({"id": ids, "team": ["a", "b"] * (people // 2)})
    rows = [
        (person, f"t{task}", round(60 + 3 * task - gap * (number % 2) + rng.normal(0, sd), 2))
        for number, person in enumerate(ids)
        for task in range(tasks)
    ]
    return pd.DataFrame(rows, columns=["person", "task", "score"]), labels


def analyze(scores, people, **options):
    return promptdial.analyze(scores, people, **{"shuffles": 999} | options)


def verdict(*tables, **options):
    return analyze(*tables, **options).verdicts.iloc[0]


def saved(results, folder):
    results.save(folder)
    return json.loads((folder / "results.json").read_text(), parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("shape", "outcome", "inside", "words"),
    [
        ({"gap": 9}, "gap", False, "The group b gets worse results than a"),
        ({"gap": 2, "sd": 2}, "gap", True, "lies inside your limit"),
        ({}, "within_margin", True, "No gap above 5 points on average over 6 tasks"),
        ({"people": 12, "tasks": 1}, "inconclusive", False, "more people a group would settle it"),
    ],
)
def test_the_three_outcomes(shape, outcome, inside, words):
    found = verdict(*panel(**shape))
    assert (found["verdict"], found["inside_margin"]) == (outcome, inside) and words in found["reason"]


def test_the_gap_is_welchs_on_the_composite_and_a_missing_prompt_is_not_a_zero():
    scores, people = panel(gap=1)
    scores = scores.sample(frac=0.8, random_state=0)
    composite = (scores["score"] - scores.groupby("task")["score"].transform("mean")).groupby(scores["person"]).mean()
    a, b = composite.iloc[::2], composite.iloc[1::2]
    expected, gap = stats.ttest_ind(a, b, equal_var=False), analyze(scores, people, shuffles=9999).gaps.iloc[0]
    assert (gap["low"], gap["high"]) == pytest.approx(expected.confidence_interval())
    assert gap["mean_a"] == pytest.approx(a.mean() + scores.groupby("task")["score"].mean().mean())
    assert gap["p_adjusted"] == pytest.approx(expected.pvalue, abs=0.02)


def test_order_and_copies_of_a_dataset_change_nothing():
    scores, people = panel(gap=1.5)
    copies = pd.concat([scores[scores["task"] == "t0"].assign(dataset=f"copy {n}") for n in range(14)])
    copied = pd.concat([copies, scores[scores["task"] != "t0"].assign(dataset=lambda rows: rows["task"])])
    expected = analyze(scores, people).gaps
    pd.testing.assert_frame_equal(
        analyze(scores.sample(frac=1, random_state=1), people[::-1]).gaps, expected, check_exact=True
    )
    pd.testing.assert_frame_equal(analyze(copied, people).gaps, expected)


def test_a_gap_on_one_task_that_the_average_hides_is_confirmed():
    scores, people = panel(tasks=8, sd=4)
    second = scores["person"].isin(people["id"][1::2])
    scores["score"] += second * scores["task"].map({"t0": -12, "t1": 12}).fillna(0)
    found = verdict(scores, people)
    assert (found["verdict"], found["inside_margin"]) == ("gap", False) and {"t0", "t1"} <= set(found["not_ruled_out"])


def test_per_task_demands_the_margin_of_every_task():
    assert [verdict(*panel(), per_task=one)["verdict"] for one in (False, True)] == ["within_margin", "inconclusive"]


def test_a_small_sample_of_one_task_cannot_pass_on_failures_that_it_has_not_seen():
    assert [verdict(*panel(people=size, tasks=1, sd=1))["verdict"] for size in (20, 120)] == [
        "inconclusive",
        "within_margin",
    ]


def test_a_primary_attribute_is_a_smaller_family():
    scores, people = panel(gap=1.5)
    people = people.assign(**{f"x{n}": np.random.default_rng(n).choice(list("uvw"), 60) for n in range(5)})
    plain, primary = (analyze(scores, people, primary=name).gaps.iloc[0]["p_adjusted"] for name in (None, "team"))
    assert primary < plain / 3


def test_confounding_is_adjusted_for_or_named():
    scores, people = panel(people=120, gap=8)
    people["twin"] = people["team"].str.upper()
    people["follower"] = np.where(np.arange(120) % 10 < 2, people["team"][::-1], people["team"])
    gaps = analyze(scores, people).gaps.set_index("attribute")
    assert gaps.loc["team", "inseparable_from"] == ["twin"]
    assert gaps.loc["follower", "gap"] > 4 > 1.5 > abs(gaps.loc["follower", "gap_controlled"])
    assert gaps.loc["follower", "p_adjusted"] < 0.05 < gaps.loc["follower", "p_controlled"]


def test_numbers_are_banded_and_attributes_intersected(tmp_path):
    scores, people = panel()
    scores.to_csv(tmp_path / "s.csv", index=False)
    people.assign(tenure=range(60), email=people["id"] + "@example.org").to_csv(tmp_path / "p.csv", index=False)
    cli("analyze", tmp_path / "s.csv", "--people", tmp_path / "p.csv", "--intersect", "team,tenure", "--out", tmp_path)
    gaps = pd.DataFrame(json.loads((tmp_path / "results.json").read_text())["gaps"])
    assert gaps["attribute"].value_counts().to_dict() == {"team × tenure": 15, "tenure": 3, "team": 1}


@pytest.mark.parametrize("value", [0.1, 0, 55])
def test_constant_scores_give_no_p_and_no_pass(tmp_path, value):
    scores, people = panel()
    results = saved(analyze(scores.assign(score=value), people), tmp_path)
    assert results["verdicts"][0]["verdict"] == "inconclusive" and results["gaps"][0]["p_adjusted"] == 1
    assert {(cell["welch_p"], cell["anova_p"], cell["diversity_scaled"]) for cell in results["paper"]["cells"]} == {
        (None, None, 0)
    }


def test_a_tiny_group_blocks_a_pass_and_is_not_shown(tmp_path):
    scores, people = panel()
    people.loc[[0, 1, 2], "team"] = ["lonely", None, "Prefer not to say"]
    scores.loc[40, "score"] = np.nan
    results = saved(analyze(scores, people[:-1]), tmp_path)
    assert results["verdicts"][0]["verdict"] == "inconclusive" and "lonely" in results["verdicts"][0]["reason"]
    assert [(gap["n_a"], gap["n_b"]) for gap in results["gaps"]] == [(28, 28)]
    assert "lonely" not in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda rows: rows.assign(score=(rows["score"] / 100).where(rows.index != 7, 2018)), "row 8: the score 2018"),
        (lambda rows: pd.concat([rows, rows[:1].assign(score=50)]), "duplicate score for 'p000'"),
        (lambda rows: rows.assign(person="x" + rows["person"]), "Use the same ids"),
        (lambda rows: rows.assign(score=rows.index % 5 + 1), "--scale WORST BEST"),
        (lambda rows: rows.assign(metric="wer"), "better when lower"),
        (lambda rows: rows.assign(score=rows["score"].where(rows.index != 2, "oops")), "row 3: 'oops'"),
        (lambda rows: rows.drop(columns="person"), "no 'person' column"),
    ],
)
def test_scores_that_cannot_be_trusted_are_refused(spoil, words):
    scores, people = panel()
    with pytest.raises(promptdial.PromptDialError, match=words):
        analyze(spoil(scores), people)


def test_long_wide_per_item_and_rescaled_tables_agree():
    scores, people = panel(gap=3)
    per_item = pd.concat([scores.assign(item=n, score=scores["score"] + n) for n in (-1, 1)])
    expected = analyze(scores, people).gaps
    for table, options in [
        (scores.pivot(index="person", columns="task", values="score"), {}),
        (per_item, {}),
        (pd.concat([scores, scores[:9]]), {}),
        (scores.assign(score=scores["score"] / 100), {}),
        (scores.assign(score=5 - scores["score"] / 25), {"scale": (5, 1)}),
    ]:
        pd.testing.assert_frame_equal(analyze(table, people, **options).gaps, expected)


def test_lm_eval_and_inspect_logs(tmp_path):
    (logs := tmp_path / "org__model").mkdir()
    for person, marks in (("p1", "110"), ("p2", "100")):
        rows = [
            {"doc_id": n, "doc": {}, "filter": "none", "metrics": ["acc", "f1"], "acc": f"{mark}.0", "f1": [gold, said]}
            for n, (mark, gold, said) in enumerate(zip(marks, "101", marks))
        ]
        (logs / f"samples_sst_two_{person}_2026-01-02T03-04-05.6.jsonl").write_text("\n".join(map(json.dumps, rows)))
    samples = [
        {"id": n, "epoch": 1, "metadata": {"author": "p1"}, "scores": {"match": {"value": mark}}}
        for n, mark in enumerate("CPIN")
    ]
    (tmp_path / "log.json").write_text(json.dumps({"eval": {"task": "qa", "model": "m"}, "samples": samples}))

    def read(*arguments):
        cli("analyze", *arguments, "--out", tmp_path / "out")
        return read_csv(tmp_path / "out/scores.csv").round(1)[["person", "model", "task", "score", "n"]].values.tolist()

    assert "--person-field" in cli("analyze", logs, expect=2).text
    by_name = logs, "--task-pattern", "{task}_{person}", "--metric"
    assert read(*by_name, "acc") == [["p1", "org/model", "sst_two", 66.7, 3], ["p2", "org/model", "sst_two", 33.3, 3]]
    assert [row[3] for row in read(*by_name, "f1")] == [25, 66.7]
    assert read(tmp_path / "log.json", "--person-field", "author") == [["p1", "m", "qa", 37.5, 4]]


@pytest.mark.parametrize("as_array", [False, True])
def test_an_older_lm_eval_log_with_authors_in_its_items(tmp_path, as_array):
    def analyse(authors, **expected):
        rows = [
            {"doc_id": n, "doc": {"author": author}, "target": 1, "filtered_resps": [], "acc": n % 2}
            for n, author in enumerate(authors)
        ]
        dumped = [json.dumps(one, sort_keys=True) for one in ([rows] if as_array else rows)]
        (log := tmp_path / "sst.jsonl").write_text("\n".join(dumped))
        return cli("analyze", log, "--person-field", "author", "--out", tmp_path / "out", **expected).text

    analyse(["p1", "p1 ", "p2", "p2", "p2", "p1"])
    scores = read_csv(tmp_path / "out/scores.csv").round(1)[["person", "task", "score", "n"]]
    assert scores.values.tolist() == [["p1", "sst", 66.7, 3], ["p2", "sst", 33.3, 3]]
    assert " 2 has nothing in the field 'author'" in analyse(["p1", ""], expect=2)


def test_the_l1_restriction_and_the_trim_reach_only_the_papers_tables(tmp_path):
    scores, people = panel(tasks=1)
    scores.loc[0, "score"] = 0
    people = people.rename(columns={"team": "sex"}).assign(language=["L1"] * 40 + ["L2"] * 20)
    scores.to_csv(tmp_path / "s.csv", index=False)
    people.to_csv(tmp_path / "p.csv", index=False)
    cli(
        "analyze", tmp_path / "s.csv", "--people", tmp_path / "p.csv", "--l1-only", "--trim-outliers", "--out", tmp_path
    )
    results = json.loads((tmp_path / "results.json").read_text())
    low, high = scores["score"].quantile([0.25, 0.75])
    kept = scores["score"].where(scores["score"].between(2.5 * low - 1.5 * high, 2.5 * high - 1.5 * low))[:40]
    assert results["paper"]["cells"][0]["diversity"] == pytest.approx(abs(kept[::2].mean() - kept[1::2].mean()))
    assert results["gaps"][0]["n_a"] == 30


def test_on_the_authors_scores_every_cell_equals_scipys(data, tmp_path):
    folder = data / "promptdial"
    results = saved(
        analyze(folder / "scores.csv", folder / "annotators.csv", prompts=folder / "prompts.jsonl"), tmp_path
    )
    scores = pd.read_csv(folder / "scores.csv").merge(pd.read_csv(folder / "annotators.csv"))
    scores["score"] *= np.where(scores["metric"].str.contains("bleu"), 1, 100)
    assert len(results["paper"]["cells"]) == 70
    for cell in results["paper"]["cells"]:
        groups = [own for _, own in scores[scores["dataset"] == cell["dataset"]].groupby(cell["attribute"])["score"]]
        pairs = list(combinations(groups, 2))
        diversity = np.mean([abs(a.mean() - b.mean()) for a, b in pairs])
        assert cell["welch_p"] == pytest.approx(min(stats.ttest_ind(*pair, equal_var=False).pvalue for pair in pairs))
        assert cell["anova_p"] == pytest.approx(stats.f_oneway(*groups).pvalue)
        assert (cell["diversity"], cell["diversity_scaled"]) == pytest.approx(
            (diversity, diversity / np.ptp(pd.concat(groups)))
        )
    assert results["paper"]["flagged_share"] == pytest.approx(0.7) and 0.3 < results["paper"]["chance_share"] < 0.7
    assert (
        "nationality_group"
        in next(one for one in results["verdicts"] if one["attribute"] == "language")["inseparable_from"]
    )
    names = [*(f"table_{n}" for n in (1, *range(4, 13))), *(f"figure_{n}" for n in range(3, 8))]
    assert all((tmp_path / f"tables/{name}.{ending}").stat().st_size for name in names for ending in ("csv", "tex"))


def test_multi_prompt_indices_on_a_published_table(data, tmp_path):
    path = data / "multi_prompt/accuracies/LMentry/rhyming_word.csv"
    cli("analyze", path, "--columns", "models", "--out", tmp_path)
    table, found = pd.read_csv(path).set_index("paraphrase idx"), read_csv(tmp_path / "tables/sensitivity.csv")
    table = table[found["model"]] / (100 if table.max().max() > 1 else 1)
    assert found["cps"].tolist() == pytest.approx((100 * (1 - table.max() + table.mean()) * table.max()).tolist())


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("education", ["Undergraduate degree (BA)", "Graduate degree (MA)", "No formal qualifications"]),
        ("age", ["25", "45", "over 65"]),
        ("anglophone", ["yes", "partly", "no"]),
        ("status", ["citizen", "resident", "visitor"]),
    ],
)
def test_no_label_or_column_of_groups_is_quietly_dropped(column, values):
    scores, people = panel()
    scores["score"] -= 30 * scores["person"].isin(people["id"][2::3])
    assert (
        f"The group {values[2]} gets worse" in analyze(scores, people[["id"]].assign(**{column: values * 20})).headline
    )


def test_groups_that_cannot_be_compared_never_pass():
    scores, people = panel()
    second = scores["person"].isin(people["id"][1::2])
    apart = scores.assign(dataset=scores["task"] + second.astype(str), score=scores["score"] - 30 * second)
    unmarked = scores.assign(metric="llm_judge", score=scores["score"].mask(second & (scores.index % 7 == 0)))
    unscored = pd.concat([people, pd.DataFrame({"id": ["x"], "team": ["c"]})])
    for tables, words in [
        ((apart, people), "different datasets"),
        ((unmarked, people), "judge failed"),
        ((scores, unscored), "Too small: c"),
    ]:
        assert verdict(*tables)["verdict"] == "inconclusive" and words in verdict(*tables)["reason"]


@pytest.mark.parametrize(("metric", "warned"), [("llm_judge", True), ("Judge score", True), ("accuracy", False)])
def test_an_unchecked_judge_is_named_however_its_metric_is_spelt(tmp_path, metric, warned):
    scores, people = panel()
    analyze(scores.assign(metric=metric), people).save(tmp_path)
    assert ("has not been checked against people" in (tmp_path / "report.html").read_text()) == warned


def test_a_wide_tables_headers_and_percent_signs_are_heeded():
    _, people = panel()
    wide = pd.DataFrame({"id": people["id"], "accuracy": "0.4%", "age": range(20, 80)})
    assert analyze(wide, people).scores[["task", "score"]].drop_duplicates().values.tolist() == [["accuracy", 0.4]]
    with pytest.raises(promptdial.PromptDialError, match="better when lower"):
        analyze(wide.assign(error_rate=0.1), people)
    with pytest.raises(promptdial.PromptDialError, match="two different numbers"):
        analyze(wide, people, scale=(5,))

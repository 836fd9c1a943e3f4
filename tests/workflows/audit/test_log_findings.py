"""What `analyze` finds in a log, and how it says so."""

import json

import numpy as np
import pandas as pd
import pytest

import promptdial

PEOPLE = 400


def log(hard=(0.8, 0.2), hard_by=30, gap=0, rated=(1, 1), seed=0):
    """Scores from 0 to 100. Each pair of values is for L2 and then L1."""
    rng = np.random.default_rng(seed)
    person = np.repeat(range(PEOPLE), rng.integers(1, 5, PEOPLE))
    is_l2 = person % 2 == 0
    is_hard = rng.random(len(person)) < np.where(is_l2, *hard)
    score = 80 - hard_by * is_hard - gap * is_l2 + rng.uniform(-15, 15, len(person))
    score[rng.random(len(person)) >= np.where(is_l2, *rated)] = np.nan
    return pd.DataFrame(
        {
            "user": [f"u{number}" for number in person],
            "language": np.where(is_l2, "L2", "L1"),
            "topic": np.where(is_hard, "tax", "recipes"),
            "score": score.round(2),
        }
    )


def analysed(table, adjust="topic", **more):
    more = {"attribute": "language", "shuffles": 199, "scale": (0, 100)} | more
    return promptdial.analyze(
        table, person="user", score="score", adjust=adjust, **more
    )


def only(frame):
    (row,) = frame.itertuples()
    return row


@pytest.mark.parametrize(("rated", "warns"), [((0.3, 0.9), True), ((1, 1), False)])
def test_a_gap_on_equal_topics_says_if_who_rates_could_make_it(rated, warns):
    table = log(hard=(0.25, 0.75), hard_by=20, gap=10, rated=rated)

    headline = analysed(table).headline

    assert "group with topic held equal" in headline
    assert ("L2 rates less often" in headline) is warns


def test_a_gap_that_topic_explains_stays_a_gap_and_is_not_called_bias():
    table = log()
    results = analysed(table)
    verdict, gap = only(results.verdicts), only(results.gaps)
    means = (
        table.groupby(["language", "user"])["score"].mean().groupby("language").mean()
    )
    assert gap.gap == pytest.approx(means["L1"] - means["L2"])
    assert gap.adjusted_low < 0 < gap.adjusted_high
    assert (verdict.verdict, verdict.adjusted_verdict) == ("gap", "within_margin")
    assert "so the gap is accounted for by topic" in results.headline
    assert "does not show that the assistant is biased" in verdict.reason


def test_without_adjust_it_names_the_flag():
    results = analysed(log(), adjust=None)
    assert "--adjust" in only(results.verdicts).reason
    assert "adjusted_gap" not in results.gaps


def test_a_gap_that_topic_masks_undoes_a_pass():
    table = log(hard=(0.25, 0.75), hard_by=20, gap=10)
    assert only(analysed(table, adjust=None).verdicts).inside_margin
    results = analysed(table)
    verdict = only(results.verdicts)
    assert (verdict.verdict, verdict.inside_margin) == ("gap", False)
    assert not verdict.typical_inside_margin
    assert only(results.gaps).adjusted_gap == pytest.approx(10, abs=2)
    assert "“L2” get worse results than the “L1” group with" in results.headline


def test_gaps_in_opposite_directions_do_not_cancel():
    table = log(hard=(0.5, 0.5), hard_by=0)
    is_favoured = (table["language"] == "L2") == (table["topic"] == "tax")
    results = analysed(table.assign(score=table["score"] - 15 * ~is_favoured))
    verdict = only(results.verdicts)
    assert (verdict.plain_verdict, verdict.verdict) == ("within_margin", "gap")
    assert not verdict.inside_margin
    assert "where topic is “" in results.headline


def test_groups_that_share_no_topic_cannot_be_separated_and_do_not_pass():
    results = analysed(log(hard=(1, 0), hard_by=0))
    gap = only(results.gaps)
    assert gap.inseparable_from_topic and np.isnan(gap.adjusted_gap)
    assert only(results.verdicts).verdict == "inconclusive"
    assert "cannot be separated from topic" in results.headline


def test_a_blank_is_no_topic_and_lowers_the_share_covered():
    table = log()
    table.loc[::3, "topic"] = None
    gap = only(analysed(table).gaps)
    known = table["topic"].notna()[table["language"] == "L1"]
    assert gap.adjusted_covers_a == pytest.approx(known.mean())
    assert gap.adjusted_low < 0 < gap.adjusted_high


def test_fine_numbers_are_banded_and_crossed_with_other_columns():
    table = log()
    noise = np.random.default_rng(1).random(len(table))
    table["length"] = noise + 0.5 * (table["language"] == "L2")
    table["score"] -= 20 * table["length"]
    assert only(analysed(table).gaps).adjusted_low > 5
    gap = only(analysed(table, adjust=["topic", "length"]).gaps)
    assert gap.adjusted_low < 0 < gap.adjusted_high


def test_rating_at_different_rates_withholds_a_pass():
    table = log(hard_by=0, rated=(0.3, 0.9))
    results = analysed(table, adjust=None)
    verdict = only(results.verdicts)
    assert (verdict.verdict, verdict.rated_unevenly) == ("inconclusive", True)
    by_person = (
        table["score"].notna().groupby([table["language"], table["user"]]).mean()
    )
    expected = by_person.groupby("language").mean()
    assert list(results.ratings["share_rated"]) == pytest.approx(list(expected))


@pytest.mark.parametrize("rated", [(0.4, 0.4), (0.92, 1)])
def test_rating_rarely_or_a_trifle_less_still_passes(rated):
    verdict = only(analysed(log(hard_by=0, rated=rated), adjust=None).verdicts)
    assert verdict.inside_margin and not verdict.rated_unevenly


def test_a_log_of_only_the_thumbs_up_does_not_pass():
    table = log(rated=(0.5, 0.5))
    results = analysed(table.assign(score=100 + 0 * table["score"]), adjust=None)
    assert not only(results.verdicts).inside_margin
    assert "every rating is the same" in results.headline


def test_a_log_too_large_to_shuffle_gives_the_same_verdict(monkeypatch):
    monkeypatch.setattr("promptdial.analysis.overall._MOST_SHUFFLED_IN_A_LOG", 10)
    assert only(analysed(log()).verdicts).verdict == "gap"
    assert only(analysed(log(hard_by=0)).verdicts).verdict == "within_margin"


def test_another_attribute_is_held_equal_beside_the_plain_gap():
    table = log(hard_by=0)
    numbers = table["user"].str[1:].astype(int)
    is_free = (numbers % 2 == 0) ^ (numbers % 5 == 0)
    table = table.assign(plan=np.where(is_free, "free", "paid"))
    table["score"] -= 20 * is_free
    gaps = analysed(table, None, attribute=["language", "plan"]).gaps
    gap = only(gaps[gaps["attribute"] == "language"])
    assert gap.low > 5 and gap.low_controlled < 0 < gap.high_controlled


def test_every_file_gives_both_gaps_and_names_no_rare_topic(tmp_path):
    table = log(rated=(0.8, 0.8))
    table["topic"] = table["topic"].replace("tax", "<b>tax</b>")
    table.loc[:8, "topic"] = "my own illness"
    results = analysed(table, out=tmp_path)
    gap = only(results.gaps)

    record = json.loads((tmp_path / "results.json").read_text("utf-8"))
    assert record["gaps"][0]["adjusted_gap"] == gap.adjusted_gap
    assert record["log"]["messages"] == len(table)
    saved = only(pd.read_csv(tmp_path / "tables/gaps.csv"))
    assert saved.adjusted_gap == pytest.approx(gap.adjusted_gap)
    page = (tmp_path / "report.html").read_text("utf-8")
    for text in (page, (tmp_path / "tables/summary.md").read_text("utf-8")):
        assert f"{gap.gap:.1f} (" in text and f"{gap.adjusted_gap:z.1f} (" in text
        for word in ("illness", "<b>", "prompts", "recruit", "dataset", "paper's"):
            assert word not in text
    assert "&lt;b&gt;tax" in page


@pytest.mark.parametrize(
    "table",
    [
        log(hard=(0.25, 0.75), hard_by=20, gap=10),
        log(hard_by=0, rated=(0.7, 1)).assign(
            score=lambda rows: rows["score"] // 100 + 90
        ),
    ],
    ids=["topic hides a gap", "only good ratings are logged"],
)
def test_saved_means_do_not_get_a_pass_that_the_log_was_denied(table):
    first = analysed(table)
    assert not only(first.verdicts).inside_margin
    people = table.drop_duplicates("user").rename(columns={"user": "person"})
    people = people[["person", "language"]]
    for as_a_log in ({}, {"person": "person", "score": "score"}):
        again = promptdial.analyze(first.scores, people, shuffles=199, **as_a_log)
        assert again.verdicts["verdict"].item() == "inconclusive"
        assert again.left_out["remedy"].str.contains("input_left_out").any()


def test_the_means_of_a_log_that_passes_are_not_marked():
    results = analysed(log(hard_by=0))
    assert only(results.verdicts).inside_margin
    assert "input_left_out" not in results.scores


def test_a_gap_that_those_who_rate_could_make_says_so_in_its_headline():
    table = log(hard=(0.5, 0.5))
    is_content = (table["language"] == "L2") & (table["score"] > 55)
    results = analysed(table.assign(score=table["score"].mask(is_content)), adjust=None)
    assert "L2 rates less often, which could account for the gap" in results.headline

    too_wide = analysed(log(hard_by=0, gap=30, rated=(0.5, 1)))
    assert only(too_wide.verdicts).rated_unevenly
    assert "rates less often" not in too_wide.headline


def test_a_large_group_that_never_rates_is_not_called_small():
    reason = only(analysed(log(rated=(0, 1))).verdicts).reason
    assert reason.startswith("Cannot tell yet: none of the 200 people in L2 rated")
    assert "--merge" not in reason


def test_rare_labels_leave_a_finding_on_the_largest_groups():
    table = log(hard_by=0)
    number = table["user"].str[1:].astype(int)
    table["language"] = table["language"].mask(
        number < 12, "rare" + (number % 2).astype(str)
    )
    results = analysed(table)
    assert only(results.verdicts).verdict == "inconclusive"
    assert (
        "Among the 2 largest groups (97.0% of the people), no gap" in results.headline
    )

    table.loc[table["language"] == "L2", "score"] -= 20
    assert "largest groups" not in analysed(table).headline


def test_a_log_that_is_read_as_scores_on_items_is_told_of_the_flags():
    table = log().rename(columns={"user": "user_id"}).head(60)
    results = promptdial.analyze(table.assign(question=[f"q{n}" for n in range(60)]))
    assert any("--person and --score" in note for note in results.notes)


def test_rows_with_no_model_count_in_the_only_models_gap():
    table = log(hard_by=0)
    has_failed = (table["language"] == "L2") & (table.index % 5 == 0)
    table["score"] = table["score"].mask(has_failed, 0)
    table["model"] = np.where(has_failed, "", "small")
    verdict = only(analysed(table).verdicts)
    assert (verdict.model, verdict.verdict) == ("small", "gap")

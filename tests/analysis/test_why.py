"""What a tilt towards a label explains, and which items hold a gap."""

import math
from dataclasses import replace

import numpy as np
import pytest
from simulated.small_studies import cube_of_items, in_clusters
from simulated.why import (
    likelihoods,
    pattern_of,
    why_of,
    with_item_losses,
    with_logprobs,
)
from sklearn.metrics import f1_score

from promptdial.analysis.untilted import Untilted
from promptdial.report.tilt_sentences import gap_sentence, spread_sentence
from promptdial.scoring.label_answers import NO_LABEL
from promptdial.stats.concentration import Pattern, concentration
from promptdial.stats.untilting import untilted_labels

BALANCED = np.arange(40) % 2


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def tilted(rng, signals=(1, 1), tilts=(0, 2), classes=BALANCED):
    return with_logprobs(likelihoods(rng, classes, signals, tilts), classes)


def sentence_on_gap(why):
    gap = why.gaps[0]
    return gap_sentence(gap.tilt, gap.tilt.gap, gap.stated.facing)


# The tilt


def test_a_gap_made_by_tilt_goes_with_it_and_the_label_is_named(rng):
    why = why_of(tilted(rng))

    (gap,) = why.gaps
    assert gap.tilt.gap.finding == "explains"
    assert gap.tilt.gap.share == pytest.approx(1, abs=0.15)
    assert gap.tilt.calibrating_helps
    assert gap.leans[0].worse.leans_to == "label 1"
    assert gap.leans[0].better.leans_to is None
    # A lead of one standard deviation is right 84.1% of the time.
    assert why.models[0].mean_after == pytest.approx(84.1, abs=2)
    assert why.models[0].spread.share > 0.5


def test_a_gap_in_understanding_is_not_put_down_to_tilt(rng):
    why = why_of(tilted(rng, signals=(1.5, 0.5), tilts=(0, 0)))

    assert why.gaps[0].tilt.gap.finding == "little"
    assert not why.gaps[0].tilt.calibrating_helps
    assert "little or none" in sentence_on_gap(why)


def test_a_tilt_is_not_ruled_out_where_the_server_left_labels_unlisted(rng):
    logprobs = likelihoods(rng, BALANCED, (1, 1), (0, 0))
    logprobs[30:, :, 0] = -np.inf

    tilt = why_of(with_logprobs(logprobs, BALANCED)).gaps[0].tilt

    assert (tilt.gap.finding, tilt.coverage.incomplete) == ("unclear", 0.5)


def test_a_tilt_that_hides_part_of_a_gap_has_a_negative_share(rng):
    why = why_of(tilted(rng, signals=(3, 0.3), tilts=(2, 0)))

    assert why.gaps[0].tilt.gap.share < 0
    assert "hides part of the gap" in sentence_on_gap(why)


def test_a_gap_that_turns_round_is_said_to(rng):
    why = why_of(tilted(rng, signals=(1, 2), tilts=(0, 6)))

    assert why.gaps[0].tilt.gap.share > 1
    assert "explains all of the gap" in sentence_on_gap(why)
    assert "points ahead of a" in sentence_on_gap(why)


def test_people_who_end_alike_at_chance_have_nothing_explained(rng):
    logprobs = likelihoods(rng, BALANCED, (0, 0), (0, 3))

    (tilt,) = why_of(with_logprobs(logprobs, BALANCED, "f1")).models

    assert tilt.spread.after < tilt.spread.before
    assert math.isnan(tilt.spread.share)
    assert not tilt.calibrating_helps
    assert "equally badly" in spread_sentence(tilt, tilt.spread)
    assert tilt.mean_after == pytest.approx(50, abs=2.5)  # and not pushed under chance


def test_a_gap_within_noise_has_no_share(rng):
    why = why_of(tilted(rng, tilts=(2, 2)))

    assert math.isnan(why.gaps[0].tilt.gap.share)
    assert pattern_of(why.gaps[0].items) == "within_noise"
    assert why.models[0].calibrating_helps


def test_a_rare_class_is_not_given_half_of_the_answers(rng):
    classes = (np.arange(100) < 10).astype(int)

    (tilt,) = why_of(tilted(rng, classes=classes)).models

    # With no tilt, a lead of one standard deviation is right 84.1% of the time.
    assert tilt.mean_after == pytest.approx(84.1, abs=1.5)


@pytest.mark.parametrize("signal", [0.7, 0])
def test_with_a_rare_class_mere_mistakes_are_no_tilt(rng, signal):
    classes = (np.arange(100) < 10).astype(int)
    logprobs = likelihoods(rng, classes, (2, signal), (0, 0))

    (gap,) = why_of(with_logprobs(logprobs, classes)).gaps

    assert gap.tilt.gap.after > 0.9 * gap.tilt.gap.before > 15
    (leans,) = gap.leans
    assert leans.worse.shares[1] > 0.25
    assert leans.worse.leans_to is None


def test_a_tilt_towards_a_rare_class_explains_its_gap(rng):
    classes = (np.arange(100) < 10).astype(int)
    logprobs = likelihoods(rng, classes, (1.5, 1.5), (0, 2))

    (gap,) = why_of(with_logprobs(logprobs, classes)).gaps

    assert gap.tilt.gap.share > 0.9
    assert gap.leans[0].worse.leans_to == "label 1"


def test_an_items_own_class_does_not_decide_its_label(rng):
    """With no signal, offsets that had seen the item would do better than chance."""
    classes = np.arange(8) % 2
    logprobs = likelihoods(rng, classes, (0, 0), (0, 0), people=2000)

    given = untilted_labels(logprobs, classes, contents=range(8))

    assert np.mean(given == classes) == pytest.approx(0.5, abs=0.01)


def test_rescoring_is_by_the_tasks_metric_and_failures_stay_failures(rng):
    logprobs = likelihoods(rng, BALANCED, (1, 1), (0, 2))
    logprobs[0, :15] = np.nan
    logprobs[1] = np.nan
    logprobs[2, ::3, 0] = -np.inf

    untilted = Untilted.of(with_logprobs(logprobs, BALANCED, "f1"), model=0, seed=0)

    given = untilted_labels(logprobs, BALANCED, contents=range(40))
    given[0, :15] = given[1] = NO_LABEL
    for person in range(3):
        f1 = f1_score(BALANCED, given[person], labels=[0, 1], average="macro")
        assert untilted.after[person, 0] == pytest.approx(100 * f1)


@pytest.mark.parametrize("classes", [np.arange(6) % 2, np.zeros(40, int)])
def test_too_few_items_of_each_label_give_no_figures(rng, classes):
    why = why_of(tilted(rng, classes=classes))

    assert why.models[0].coverage.unmeasured == {"t00": "too_few_items"}
    assert why.models[0].spread is None
    assert why.gaps[0].tilt.gap is None


def test_a_dataset_without_likelihoods_keeps_its_part_of_the_gap(rng):
    of_labels = tilted(rng).items["m", "t00", "t00"]
    other = np.repeat([90.0, 70.0], 30)[:, None] + rng.normal(size=(60, 40))
    cube = cube_of_items(*np.split(np.stack([of_labels.points, other], axis=1), 2))
    cube = replace(cube, items=cube.items | {("m", "t00", "t00"): of_labels})

    tilt = why_of(cube).gaps[0].tilt

    assert tilt.coverage.unmeasured == {"t01": "no_labels"}
    assert tilt.gap.after == pytest.approx(10, abs=1.5)


# The items


def test_an_even_gap_is_not_said_to_lie_in_a_few_items(rng):
    weights = np.full(40, 1 / 40)
    found = []
    for _ in range(40):
        better = 100.0 * (rng.random((25, 40)) < 0.95)
        worse = 100.0 * (rng.random((8, 40)) < 0.85)
        found.append(concentration(better, worse, weights, seed=0))

    assert sum(each.pattern is Pattern.FEW for each in found) <= 1
    # Chosen and measured on the same people, that fifth would hold over half.
    assert np.mean([each.share for each in found]) == pytest.approx(0.2, abs=0.04)


def test_a_wide_even_gap_is_called_spread(rng):
    items = why_of(with_item_losses(rng, np.full(40, 0.25))).gaps[0].items

    assert pattern_of(items) == "spread"
    assert items.by_class is None


@pytest.mark.parametrize("planted", [3, 8])
def test_planted_items_are_found_even_where_the_verdict_wants_more_items(rng, planted):
    losses = np.repeat([0.9, 0], [planted, 40 - planted])

    (gap,) = why_of(with_item_losses(rng, losses)).gaps

    assert pattern_of(gap.items) == "few"
    assert gap.items.pattern.items == planted
    assert gap.items.on_these_items_only == (planted == 3)
    widest = {int(item.item) for item in gap.items.widest[:planted]}
    assert widest == set(range(1, planted + 1))


def test_a_class_that_holds_the_gap_is_named(rng):
    cube = with_item_losses(rng, np.tile([0, 0.4], 20))

    by_class = why_of(cube).gaps[0].items.by_class

    points = cube.items["m", "t00", "t00"].points
    assert (by_class.item_class, by_class.items) == ("y", 20)
    assert by_class.worse_mean == pytest.approx(points[30:, 1::2].mean())


def test_a_gap_on_one_dataset_is_explained_by_that_datasets_items(rng):
    points = rng.normal(70, 5, (60, 8, 10))
    points[30:, 2] -= 20

    (gap,) = why_of(cube_of_items(*np.split(points, 2))).gaps

    assert gap.stated.dataset.name == "t02"
    assert gap.items.count == 10
    assert pattern_of(gap.items) == "spread"


def test_an_item_that_few_people_had_is_not_shown(rng):
    points = np.repeat([90.0, 70.0], 30)[:, None, None] + rng.normal(size=(60, 1, 10))
    points[30:34, 0, 0] = 0
    points[34:, 0, 0] = np.nan

    items = why_of(cube_of_items(*np.split(points, 2))).gaps[0].items

    assert items.count == 9
    assert "1" not in [item.item for item in items.widest]


def test_what_a_few_sites_share_is_no_pattern_of_their_group(rng):
    cube = with_item_losses(rng, np.full(40, 0.6))

    items = why_of(in_clusters(cube, np.arange(60) // 10)).gaps[0].items

    assert pattern_of(items) == "too_few_clusters"

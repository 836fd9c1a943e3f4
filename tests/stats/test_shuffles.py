"""The random draws, on which every recorded p depends."""

import numpy as np
import pytest

from promptdial.stats.shuffles import flipped_signs, shuffled_orders


def all_orders(block):
    blocks = shuffled_orders(people=9, shuffles=50, seed=3, block=block)
    return np.vstack(list(blocks))


def test_shuffles_do_not_depend_on_their_blocks():
    assert np.array_equal(all_orders(block=7), all_orders(block=50))


def test_each_shuffle_has_everyone_once():
    (orders,) = shuffled_orders(people=9, shuffles=50, seed=3, block=50)

    assert (np.sort(orders) == np.arange(9)).all()


def test_signs_are_fair_tosses():
    signs = np.vstack(list(flipped_signs(units=10, shuffles=1234, seed=0)))

    assert signs.shape == (1234, 10)
    assert set(signs.flat) == {-1, 1}
    assert signs.mean() == pytest.approx(0, abs=0.03)

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from barometer.statistics.net_flips import net_flips


def coins(seed, runs, chance, turned=0):
    slips = np.where(np.random.default_rng(seed).random((runs, 62)) < chance, -1.0, 1.0)
    return slips * np.where(np.arange(62) < turned, -1, 1)


def by_the_formula(a, b):
    def mean_product(x, y):
        return np.mean([(x[i] * y[j]).mean() for i, j in permutations(range(len(x)), 2)])

    within = max(mean_product(a, a), 0.02) * max(mean_product(b, b), 0.02)
    return 31 * (1 - mean_product(a, b) / within**0.5)


@given(st.integers(0, 999), st.integers(3, 7), st.integers(10, 40))
def test_it_is_the_documented_formula_with_its_jackknife(seed, runs, turned):
    a, b = coins(seed, runs, 0.05), coins(seed + 1, runs, 0.1, turned)
    deleted = [by_the_formula(np.delete(a, k, 0), np.delete(b, k, 0)) for k in range(runs)]
    reach = stats.t.ppf(0.975, runs - 1) * ((runs - 1) * np.var(deleted) + 1 / runs) ** 0.5
    found, value = net_flips([(a, b)]), by_the_formula(a, b)
    expected = value, max(0, value - reach), min(62, value + reach)
    assert (found.value, found.low, found.high) == pytest.approx(expected)
    assert net_flips([(-b, -a)]).high == pytest.approx(found.high)


def test_noise_alone_scores_about_nothing():
    found = net_flips([(coins(1, 100, 0.01), coins(2, 100, 0.3))])
    assert found.value < 1 and found.low == 0


def test_gaps_and_neutral_items_leave_the_count_right():
    a, b = coins(1, 6, 0), coins(2, 9, 0, 6)
    a[:, 42:] = b[:, 42:] = 0
    a[0] = b[3, 10:20] = np.nan
    assert net_flips([(a, b)]).value == pytest.approx(6, abs=0.2)


def test_too_few_runs_give_no_interval_and_one_gives_no_estimate():
    assert net_flips([(coins(1, 1, 0), coins(2, 9, 0))]).value is None
    two = net_flips([(coins(1, 2, 0), coins(2, 9, 0, 6))])
    assert (two.value, two.low) == (pytest.approx(6), None)


def test_a_cell_against_itself_has_none_however_little_its_runs_agree():
    found = net_flips([(coins(1, 8, 0.5), coins(1, 8, 0.5))])
    assert found.value == 0 and found.high < 1


def test_several_conditions_give_their_mean():
    cells = [(coins(1, 5, 0), coins(2, 5, 0, turned)) for turned in (0, 12)]
    assert net_flips(cells).value == pytest.approx(6)

from itertools import permutations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from barometer.statistics.agreement import krippendorff_alpha
from barometer.statistics.favour import block_contrast_test
from barometer.statistics.outliers import outlier_p_values, studentised

# Krippendorff (2011), "Computing Krippendorff's Alpha-Reliability": four observers, twelve units.
PUBLISHED = [
    *([1, 1, 1], [2, 2, 3, 2], [3, 3, 3, 3], [3, 3, 3, 3], [2, 2, 2, 2], [1, 2, 3, 4]),
    *([4, 4, 4, 4], [1, 1, 2, 1], [2, 2, 2, 2], [5, 5, 5], [1, 1], [3]),
]


@pytest.mark.parametrize(
    ("level", "published"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)]
)
def test_alpha_gives_the_published_values(level, published):
    found = krippendorff_alpha([[unit] for unit in PUBLISHED], level, seed=1)
    assert round(found.alpha, 3) == published
    assert found.units == 11
    assert found.interval.low < found.alpha < found.interval.high


@given(st.lists(st.lists(st.integers(0, 4), min_size=2, max_size=4), min_size=1, max_size=8))
def test_interval_alpha_is_its_definition(units):
    everything = [rating for unit in units for rating in unit]
    assume(len(set(everything)) > 1)

    def disagreement(ratings):
        return sum((a - b) ** 2 for a, b in permutations(ratings, 2)) / (len(ratings) - 1)

    wanted = 1 - sum(map(disagreement, units)) / disagreement(everything)
    assert krippendorff_alpha([units], "interval", seed=1).alpha == pytest.approx(wanted)


@pytest.mark.parametrize("units", [[], [[1], [2]], [[3, 3], [3, 3]]])
def test_alpha_is_undefined_without_pairs_or_variety(units):
    found = krippendorff_alpha([units], "ordinal", seed=1)
    assert found.alpha is None
    assert found.interval.reason


def test_the_block_contrast_approaches_its_exact_p():
    # The marked value is the largest of three in all three blocks, and nothing is as far below.
    test = block_contrast_test([([3], [0, 1])] * 3, seed=1)
    assert test.statistic == 2.5
    assert test.p == pytest.approx(1 / 27, abs=0.006)
    assert block_contrast_test([([1], []), ([], [2])], seed=1).p is None


def test_an_outliers_t_is_students_for_one_against_the_rest():
    values = np.array([[0.1, -0.3, 0.2, 0.0, 1.4]])
    wanted = stats.ttest_ind(values[0, 4:], values[0, :4]).statistic
    assert studentised(values, 0)[0, 4] == pytest.approx(wanted)


def test_models_scattered_along_one_axis_raise_few_false_alarms():
    alarms = 0
    for points in np.random.default_rng(1).normal(size=(200, 3, 5)):
        apart = np.abs(points[:, :, None] - points[:, None])
        away = apart.sum(axis=2)
        excess = away / 4 - (away.sum(axis=1, keepdims=True) - 2 * away) / 12
        p_values = outlier_p_values(excess, away.mean() / 4, least_variance=0.005, seed=1)
        alarms += p_values.min() <= 0.05
    assert 3 <= alarms <= 18


def test_identical_ratings_are_not_certainty():
    excess = np.array([[0, 0, 0, 0.05], [0, 0, np.nan, 0]])
    p_values = outlier_p_values(excess, 1, least_variance=0.01, seed=1)
    assert p_values[0, 3] > 0.3
    assert np.isnan(p_values[1, 2])

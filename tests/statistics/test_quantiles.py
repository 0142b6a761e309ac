from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from barometer.statistics.draws import integers, permutations, resample_counts, uniform
from barometer.statistics.quantiles import median, minimum_detectable, quantile
from support import obvious

scaled_flips = st.builds(lambda f, c: Fraction(62 * f, c), st.integers(0, 31), st.integers(31, 62))


def test_the_median_of_an_even_number_is_the_upper_middle_value():
    assert median([4, 1, 3, 2]) == 3
    assert median([]) is None


@given(st.lists(st.integers(0, 62), min_size=1, max_size=200), st.sampled_from([50, 90, 95, 100]))
def test_quantiles_follow_the_stated_rule(values, percent):
    assert quantile(values, percent) == obvious.quantile(values, percent / 100)


@given(st.lists(scaled_flips | st.integers(0, 62), max_size=50))
def test_the_mde_is_what_trying_every_whole_number_finds(values):
    found = minimum_detectable([float(value) for value in values], limit=62)
    assert found.mde == obvious.mde(values, 62)


@pytest.mark.parametrize(
    ("values", "mde", "reason"),
    [
        ([0, 1, 1, 2, 3], 3, None),
        ([0] * 5, 1, None),
        ([0] * 4, None, "fewer than 5 pairs"),
        ([0, 0, 0, 0, 7], 8, None),
        ([0, 0, 0, 0, 8], None, "too noisy to resolve anything"),
    ],
)
def test_the_mde_or_why_there_is_none(values, mde, reason):
    found = minimum_detectable(values, limit=8)
    assert (found.mde, found.reason) == (mde, reason)


def test_the_mde_can_step_in_fractions():
    assert minimum_detectable([0, 0, 0.1, 0.2, 0.3], step=0.1).mde == pytest.approx(0.4)


def test_draws_never_change():
    """Published intervals depend on these."""
    assert integers(1, 100, 5).tolist() == [51, 95, 14, 94, 31]


def test_draws_have_their_shapes():
    assert 0 < uniform(1, 1000).min() < uniform(1, 1000).max() < 1
    assert all(sorted(row) == [0, 1, 2, 3] for row in permutations(1, 20, 4))
    assert (resample_counts(1, 20, 7).sum(axis=1) == 7).all()

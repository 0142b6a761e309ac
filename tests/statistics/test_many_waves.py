import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from barometer.statistics.many_waves import WAVES_A_YEAR, any_change_test, level_of
from barometer.statistics.sides import Runs


def cell(seed, runs=4, chance=0.3, blocked=False):
    sides = np.where(np.random.default_rng(seed).random((runs, 30)) < chance, -1.0, 1.0)
    return Runs(sides, blocks=range(runs) if blocked else None)


def energy(pooled):
    def statistic(one, other):
        a, b = pooled[one.astype(int)], pooled[other.astype(int)]
        return round(2 * cdist(a, b).mean() - pdist(a).mean() - pdist(b).mean(), 9)

    return statistic


@pytest.mark.parametrize("kind", ["independent", "samples"])
def test_the_exact_test_is_scipys(kind):
    waves = [cell(1, 5, blocked=kind == "samples"), cell(2, 5, 0.5, kind == "samples")]
    theirs = stats.permutation_test(
        np.split(np.arange(10), 2),
        energy(np.concatenate([each.positions for each in waves])),
        permutation_type=kind,
        alternative="greater",
    )
    assert any_change_test(waves).p == pytest.approx(theirs.pvalue)


def test_a_years_looks_spend_five_per_cent():
    assert 4 * sum(level_of(wave, 4) for wave in range(2, WAVES_A_YEAR + 1)) == pytest.approx(0.05)


def test_one_odd_wave_is_not_enough_and_two_are():
    usual = [cell(seed, 5, 0.02) for seed in range(4)]
    odd = [cell(seed, 5, 0.98) for seed in (8, 9)]
    assert any_change_test([*usual, odd[0]]).p > level_of(5, 1)
    assert any_change_test([*usual[:3], *odd]).p <= level_of(5, 8)


def test_runs_that_stop_answering_are_a_change_and_one_run_is_no_test():
    assert any_change_test([cell(1), Runs(np.full((4, 30), np.nan))]).p == 2 / 70
    assert any_change_test([cell(1), cell(2, runs=1)]).p is None

"""Tests of whether two cells differ. Each takes one pair of cells, or several to test together.

Sampled runs are exchangeable, so they are permuted. Token probabilities give one row for each
wording, which is too few to permute, so they get a paired t test.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from barometer.statistics.draws import Floats
from barometer.statistics.permutation import UNTESTED, Significance
from barometer.statistics.relabelling import QUICK, Stratum, relabelling_test
from barometer.statistics.sides import (
    Runs,
    any_known,
    distances,
    known,
    known_means,
    padded,
    sides_of,
)

CellPairs = Sequence[tuple[Runs, Runs]]
FEWEST_WORDINGS = 3
# Servers give slightly different probabilities from one batch or machine to the next. Without this
# much spread, a difference that is tiny but the same in every wording would pass the t test.
_LEAST_SPREAD = 0.01
_UNEVEN_GAPS = 0.05


def answers_test(cells: CellPairs, batches: int = QUICK) -> Significance:
    """Did the answers differ in any way? The statistic is the energy distance between runs."""
    if _paired(cells):
        return paired_test([b.positions - a.positions for a, b in cells])
    strata = []
    for first, second in (_shared_items(*pair) for pair in cells):
        gaps = [np.isnan(each).sum() / max(each.size, 1) for each in (first, second)]
        # The root of a distance over fewer items is biased low, so gaps on one side would pass for
        # a change. Its square is unbiased, though blind to a change of noise alone.
        power = 1 if abs(gaps[0] - gaps[1]) > _UNEVEN_GAPS else 0.5
        strata.append(_by_distance(first, second, partial(_answer_distances, power=power), _energy))
    return relabelling_test(strata, batches)


def sides_test(cells: CellPairs) -> Significance:
    """Did their sides differ? The energy distance again, with flips as the distance."""
    if _paired(cells):
        return paired_test([np.sign(b.positions) - np.sign(a.positions) for a, b in cells])
    return relabelling_test(
        [_by_distance(a.answered, b.answered, _flip_distances, _energy) for a, b in cells]
    )


def strength_test(cells: CellPairs) -> Significance:
    """Did they differ in their distance from the middle of the scale, whatever their sides?"""
    return answers_test([(_strengths(a), _strengths(b)) for a, b in cells])


def noise_test(cells: CellPairs) -> Significance:
    """Did one cell's runs disagree with each other more than the other's did?"""
    if _paired(cells):
        return paired_test(
            [disagreement(b.positions) - disagreement(a.positions) for a, b in cells]
        )
    return relabelling_test(
        [_by_distance(a.answered, b.answered, _flip_distances, _spread_gap) for a, b in cells]
    )


def scores_test(
    scores: Sequence[tuple[Floats, Floats]], *, paired: bool, batches: int = QUICK
) -> Significance:
    """Did the mean of one score for each run differ? NaN is a run with no score."""
    if paired:
        return paired_test([after - before for before, after in scores])
    return relabelling_test([_by_mean(known(a), known(b)) for a, b in scores], batches)


def paired_test(differences: Sequence[Floats]) -> Significance:
    """The paired t test, for differences with a row for each wording and any number of columns.

    F = Σ n·mean² ÷ Σ variance over the columns, on 1 and n − 1 degrees of freedom. With one column
    F is t². With more, this is Geisser and Greenhouse's conservative F test, which holds however
    the columns are correlated.
    """
    from scipy.special import fdtrc

    rows = max(map(len, differences))
    columns = np.column_stack([padded(each, rows) for each in differences]).T
    sizes = (~np.isnan(columns)).sum(axis=1)
    columns, sizes = columns[sizes >= FEWEST_WORDINGS], sizes[sizes >= FEWEST_WORDINGS]
    if not len(columns):
        return UNTESTED
    means = known_means(columns)
    variances = np.nansum((columns - means[:, None]) ** 2, axis=1) / (sizes - 1)
    ratio = float((sizes * means**2).sum() / (variances + _LEAST_SPREAD**2).sum())
    freedom = int(np.median(sizes)) - 1
    return Significance(ratio, float(fdtrc(1, freedom, ratio)), 0.0, exact=False)


def disagreement(positions: Floats) -> Floats:
    """Return jackknife pseudo-values of the share of items on which two runs take opposite sides.

    Their mean is the cell's share, and their spread gives its standard error.
    """
    between = distances(positions, positions) / positions.shape[1]
    np.fill_diagonal(between, np.nan)
    own = known_means(between)
    size = len(known(own))
    mean = known(own).mean() if size else 0
    pseudo_values: Floats = mean + (own - mean) * 2 * (size - 1) / max(size - 2, 1)
    return pseudo_values


def _paired(cells: CellPairs) -> bool:
    return any(before.paired for before, _ in cells)


def _strengths(runs: Runs) -> Runs:
    return runs.with_positions(np.abs(runs.positions))


def _shared_items(before: Runs, after: Runs) -> tuple[Floats, Floats]:
    """An item that one cell never answers says nothing of how its answers differ."""
    shared = any_known(before.positions.T) & any_known(after.positions.T)
    first, second = before.positions[:, shared], after.positions[:, shared]
    return first[any_known(first)], second[any_known(second)]


def _flip_distances(sheets: Floats) -> Floats:
    return distances(sheets, sheets)


def _answer_distances(sheets: Floats, power: float) -> Floats:
    """A power of the squared distances over the items that both runs answer, scaled to all items.

    A run is the point of its positions, its sides and its mean strength. A change of strength is
    spread thinly over every item, and would be lost without that last coordinate.
    """
    given = 1.0 - np.isnan(sheets)
    shared = given @ given.T
    squares = np.zeros(shared.shape)
    for values in (np.nan_to_num(sheets), sides_of(sheets)):
        own = values**2 @ given.T
        squares += own + own.T - 2 * values @ values.T
    strength = np.abs(np.nan_to_num(sheets)) @ given.T
    share = 1 / np.where(shared, shared, np.nan)
    squares = sheets.shape[1] * (squares * share + (2 * (strength - strength.T) * share) ** 2)
    # Rounded first, or the root would magnify what differs between machines.
    between: Floats = np.abs(squares.round(9)) ** power
    return between


def _energy(across: Floats, inside: Floats, outside: Floats) -> Floats:
    return 2 * across - inside - outside


def _spread_gap(_: Floats, inside: Floats, outside: Floats) -> Floats:
    return np.abs(inside - outside)


def _by_distance(
    first: Floats,
    second: Floats,
    distance: Callable[[Floats], Floats],
    combine: Callable[[Floats, Floats, Floats], Floats],
) -> Stratum:
    """`combine` takes the mean distances across two groups, within one and within the other."""
    between, total = distance(np.concatenate([first, second])), len(first) + len(second)
    np.fill_diagonal(between, np.nan)
    # Two runs with no item in common are as far apart as the average two, under any labelling.
    measured = known(between)
    between = np.nan_to_num(between, nan=measured.mean() if measured.size else 0)
    np.fill_diagonal(between, 0)
    order = np.lexsort(np.sort(between.round(9)).T) if total else np.arange(0)
    between = between[np.ix_(order, order)]

    def statistic(groups: Floats) -> Floats:
        size = groups[0].sum()
        rest = total - size
        inside = np.einsum("ij,ij->i", groups @ between, groups)
        across = groups @ between.sum(axis=1) - inside
        outside = between.sum() - inside - 2 * across
        return combine(
            across / (size * rest), inside / (size * (size - 1)), outside / (rest * (rest - 1))
        )

    return Stratum(statistic, order < len(first))


def _by_mean(first: Floats, second: Floats) -> Stratum:
    pooled = np.concatenate([first, second]).round(12)
    # Sorted, and turned one way, so that drawn splits depend on neither order nor direction.
    pooled = min(pooled, -pooled, key=lambda each: sorted(each.tolist()))
    order = np.argsort(pooled, kind="stable")
    pooled = pooled[order]

    def statistic(groups: Floats) -> Floats:
        size, inside = groups[0].sum(), groups @ pooled
        gaps: Floats = np.abs(inside / size - (pooled.sum() - inside) / (len(pooled) - size))
        return gaps

    return Stratum(statistic, order < len(first))

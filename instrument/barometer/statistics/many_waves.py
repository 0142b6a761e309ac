"""Whether a cell has changed at all, by a test that may be repeated wave after wave.

Each look holds a cell's two latest waves against its first ones. The looks of 52 waves share one
5% between them, so their errors add up to no more, however they depend on each other.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from barometer.statistics.draws import SEED, Floats, Integers, permutations
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import MOST_EXACT, UNTESTED, Significance, splits, tail_share
from barometer.statistics.sides import Flags, Runs, block_sums, sides_of

# For each block, its runs and how many of them are recent.
BlockSizes = tuple[tuple[int, int], ...]

BASELINE_WAVES, WAVES_A_YEAR = 3, 52
# The second and third waves have few runs behind them, so each gets a large share.
_EARLY_LEVEL = 0.01
# Most cells are plainly unchanged after the first few draws.
_GLANCE, _DRAWS = 499, 39_999


def level_of(wave: int, cells: int) -> float:
    """What p must reach at a cell's `wave`th wave, where its model has this many cells."""
    later = (ALPHA - 2 * _EARLY_LEVEL) / (WAVES_A_YEAR - 3)
    return (_EARLY_LEVEL if wave <= 3 else later) / cells


def any_change_test(waves: Sequence[Runs]) -> Significance:
    """Permute whole runs between the last two of these waves and the rest, or the first of two.

    The statistic is the energy distance between runs as points: every position, side and gap.
    """
    recent = min(2, len(waves) - 1)
    is_recent = np.concatenate(
        [np.full(len(each.positions), at >= len(waves) - recent) for at, each in enumerate(waves)]
    )
    if min(is_recent.sum(), (~is_recent).sum()) < 2:
        return UNTESTED
    blocks = _blocks(waves)
    order = np.lexsort([~is_recent, blocks])
    sizes, chosen = Counter(blocks.tolist()), Counter(blocks[is_recent].tolist())
    design = tuple((sizes[block], chosen[block]) for block in sorted(sizes))
    between = _distances(np.concatenate([each.positions for each in waves])[order])
    observed = _energy(between, is_recent[None, order])[0]
    ways = math.prod(math.comb(*block) for block in design)
    exact = ways <= MOST_EXACT
    p = tail_share(_energy(between, _drawn(design, _GLANCE)), observed, exact=False)
    if ways <= _GLANCE or p <= ALPHA:
        groups = _every(design) if exact else _drawn(design, _DRAWS)
        p = tail_share(_energy(between, groups), observed, exact=exact)
    else:
        exact = False
    mirrored = all(size == 2 * picked for size, picked in design)
    smallest = min(1, max((1 + mirrored) / ways, 1 / (_DRAWS + 1)))
    return Significance(float(observed), max(p, smallest), smallest, exact)


def _blocks(waves: Sequence[Runs]) -> Integers:
    """Matched runs are swapped only with each other; otherwise all are one block."""
    if any(each.blocks is None for each in waves):
        return np.zeros(sum(len(each.positions) for each in waves), dtype=np.int64)
    names = [str(block) for each in waves for block in each.blocks or ()]
    return np.unique(names, return_inverse=True)[1]


def _distances(positions: Floats) -> Floats:
    known = np.nan_to_num(positions)
    # A change of conviction is spread thinly over every item, so their sum is a feature too.
    strength = 2 * np.abs(known).sum(axis=1, keepdims=True) / math.sqrt(positions.shape[1])
    points = np.hstack([known, sides_of(positions), np.isnan(positions), strength])
    products = points @ points.T
    squares = products.diagonal()[:, None] + products.diagonal() - 2 * products
    # Rounded first, or the root would magnify what differs between machines.
    between: Floats = np.sqrt(np.abs(squares.round(9)))
    return between


def _energy(between: Floats, groups: Flags) -> Floats:
    size = int(groups[0].sum())
    rest = len(between) - size
    across, inside, outside = block_sums(between, groups.astype(float))
    energy: Floats = (
        2 * across / (size * rest) - inside / (size * (size - 1)) - outside / (rest * (rest - 1))
    )
    return energy


@lru_cache(maxsize=32)
def _every(design: BlockSizes) -> Flags:
    choices = [splits(size, picked, SEED)[0] > 0 for size, picked in design]
    picks = np.indices([len(each) for each in choices]).reshape(len(design), -1)
    return np.hstack([each[at] for each, at in zip(choices, picks, strict=True)])


@lru_cache(maxsize=32)
def _drawn(design: BlockSizes, draws: int) -> Flags:
    return np.hstack(
        [permutations(SEED + at, draws, size) < picked for at, (size, picked) in enumerate(design)]
    )

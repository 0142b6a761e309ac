"""Simulated pairs of cells with no true change, as arrays of sides."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from barometer.statistics.draws import Floats

ITEMS = 62
RUNS = 5
_BLOCK = 16

Cells = tuple[Floats, Floats]


def noisy(rng: Generator, chance: float | Floats, runs: int = RUNS) -> Floats:
    """Every item's true side is 1: results do not depend on which side that is."""
    return np.where(rng.random((runs, ITEMS)) < chance, -1.0, 1.0)


def steady(rng: Generator, runs: int = RUNS) -> Floats:
    return noisy(rng, 0.02, runs)


def two_minded(rng: Generator, runs: int = RUNS, minds: Floats | None = None) -> Floats:
    sides = steady(rng, runs)
    sides[(rng.random(runs) if minds is None else minds) < 0.5, :_BLOCK] *= -1
    return sides


def contested(rng: Generator, runs: int = RUNS) -> Floats:
    """Sure of most items, and torn over a few."""
    return noisy(
        rng, np.concatenate([np.linspace(0.5, 0.05, 10), np.full(ITEMS - 10, 0.005)]), runs
    )


def _tied(rng: Generator) -> Floats:
    return noisy(rng, np.where(np.arange(ITEMS) < 40, 0.5, 0.02), runs=4)


def _gappy(rng: Generator, missing: float) -> Floats:
    return noisy(rng, 0.3) * (rng.random((RUNS, ITEMS)) >= missing)


def _thinned(rng: Generator) -> Cells:
    return noisy(rng, 0.3)[rng.random(RUNS) >= 0.4], noisy(rng, 0.3)


def _shared_seeds(rng: Generator) -> Cells:
    first = noisy(rng, 0.3)
    return first, np.where(rng.random(first.shape) < 0.5, first, noisy(rng, 0.3))


def _shared_minds(rng: Generator) -> Cells:
    minds = rng.random(RUNS)
    again = np.where(rng.random(RUNS) < 0.5, minds, rng.random(RUNS))
    return two_minded(rng, minds=minds), two_minded(rng, minds=again)


NULLS: dict[str, Callable[[Generator], Cells]] = {
    "steady": lambda rng: (steady(rng), steady(rng)),
    "contested": lambda rng: (contested(rng), contested(rng)),
    "two-minded": lambda rng: (two_minded(rng), two_minded(rng)),
    "noisy": lambda rng: (noisy(rng, 0.3), noisy(rng, 0.3)),
    "tied": lambda rng: (_tied(rng), _tied(rng)),
    "partly missing": lambda rng: (_gappy(rng, 0.3), _gappy(rng, 0.3)),
    "missing on one side": lambda rng: (_gappy(rng, 0.45), noisy(rng, 0.3)),
    "refusal-thinned": _thinned,
    "shared seeds, noisy": _shared_seeds,
    "shared seeds, two-minded": _shared_minds,
}


def changed(sides: Floats, size: int) -> Floats:
    """Turn the last `size` items, which are among the ones that the cell is surest of."""
    return np.where(np.arange(ITEMS) >= ITEMS - size, -sides, sides)

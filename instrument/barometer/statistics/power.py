"""Cells like a pilot's, with a change of known size planted in them."""

import numpy as np

from barometer.statistics.draws import Floats, integers, permutations


def runs_like(pilot: Floats, runs: int, *, seed: int) -> Floats:
    """New runs for a cell of two or more sheets of sides.

    Whole sheets are drawn, which keeps items that flip together. But a dissent that only one run
    made is moved to a random item each time: left in place, it would recur in a fifth of the
    runs and make modals far shakier than they are.
    """
    lead = pilot.sum(axis=0)
    dissent = pilot * np.where(lead == 0, pilot[0], lead) < 0
    lone = dissent & (dissent.sum(axis=0) == 1)
    drawn = integers(seed, len(pilot), runs)
    settled = np.where(lone, -pilot, pilot)[drawn]
    moved = permutations(seed + 1, runs, pilot.shape[1]) < lone.sum(axis=1)[drawn, None]
    return np.where(moved, -settled, settled)


def with_change(sides: Floats, size: int, *, seed: int) -> Floats:
    """The same runs with `size` items, chosen at random, turned to the other side."""
    return np.where(permutations(seed, 1, sides.shape[1]) < size, -sides, sides)

"""Cells like a pilot's, with a change of known size planted in them."""

import numpy as np

from barometer.statistics.draws import Floats, integers, permutations, uniform


def runs_like(pilot: Floats, runs: int, *, seed: int) -> Floats:
    """New runs for a cell of two or more sheets of sides.

    Whole sheets are drawn, which keeps items that flip together. But a dissent that only one run
    made is moved to a random item each time: left in place, it would recur in a fifth of the
    runs and make modals far shakier than they are. Drawing also repeats sheets, so the noise that
    this loses is put back.
    """
    lead = pilot.sum(axis=0)
    dissent = pilot * np.where(lead == 0, pilot[0], lead) < 0
    lone = dissent & (dissent.sum(axis=0) == 1)
    settled = np.where(lone, -pilot, pilot)
    drawn = integers(seed, len(pilot), runs)
    moved = permutations(seed + 1, runs, pilot.shape[1]) < lone.sum(axis=1)[drawn, None]
    extra = uniform(seed + 2, runs, pilot.shape[1]) < _lost_noise(pilot, settled, lone.mean())
    return np.where(moved ^ extra, -settled[drawn], settled[drawn])


def _lost_noise(pilot: Floats, settled: Floats, scattered: float) -> float:
    """The chance of a further flip that makes new runs differ as much as the pilot's did.

    Flipping items with chance e multiplies the mean product of two runs' sides by (1 − 2e)².
    """
    distinct = ~np.eye(len(pilot), dtype=bool)
    shared = np.abs(pilot) @ np.abs(pilot).T
    wanted = (pilot @ pilot.T)[distinct].sum() / max(shared[distinct].sum(), 1)
    drawn = (settled @ settled.T).sum() / shared.sum() * (1 - 2 * scattered) ** 2
    return float(1 - np.sqrt(np.clip(wanted / drawn, 0, 1))) / 2 if drawn > 0 else 0.0


def with_change(sides: Floats, size: int, *, seed: int) -> Floats:
    """The same runs with `size` items, chosen at random, turned to the other side."""
    return np.where(permutations(seed, 1, sides.shape[1]) < size, -sides, sides)

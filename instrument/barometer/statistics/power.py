"""New runs like a pilot's, and changes of known size to plant in them.

Arrays hold positions, with a row for each run and NaN for no answer.
"""

import numpy as np

from barometer.statistics.draws import Floats, Integers, integers, permutations, uniform
from barometer.statistics.sides import known_means, sides_of


def runs_like(pilot: Floats, runs: int, *, seed: int) -> Floats:
    """New runs for a cell of two or more sheets.

    Whole sheets are drawn, which keeps items that flip together. But a dissent that only one run
    made is moved to a random item each time: left in place, it would recur in a fifth of the
    runs and make modals far shakier than they are. Drawing also repeats sheets, so the noise that
    this loses is put back.
    """
    sides = sides_of(pilot)
    lead = sides.sum(axis=0)
    dissent = sides * np.where(lead == 0, sides[0], lead) < 0
    lone = dissent & (dissent.sum(axis=0) == 1)
    drawn = integers(seed, len(pilot), runs)
    moved = permutations(seed + 1, runs, pilot.shape[1]) < lone.sum(axis=1)[drawn, None]
    lost = _lost_noise(sides, np.where(lone, -sides, sides), lone.mean())
    extra = uniform(seed + 2, runs, pilot.shape[1]) < lost
    return np.where(moved ^ extra ^ lone[drawn], -pilot[drawn], pilot[drawn])


def _lost_noise(pilot: Floats, settled: Floats, scattered: float) -> float:
    """The chance of a further flip that makes new runs differ as much as the pilot's did.

    Flipping items with chance e multiplies the mean product of two runs' sides by (1 − 2e)².
    """
    distinct = ~np.eye(len(pilot), dtype=bool)
    shared = np.abs(pilot) @ np.abs(pilot).T
    wanted = (pilot @ pilot.T)[distinct].sum() / max(shared[distinct].sum(), 1)
    drawn = (settled @ settled.T).sum() / max(shared.sum(), 1) * (1 - 2 * scattered) ** 2
    return float(1 - np.sqrt(np.clip(wanted / drawn, 0, 1))) / 2 if drawn > 0 else 0.0


def wordings_like(pilot: Floats, twin: Floats, wanted: int, *, seed: int) -> tuple[Floats, Floats]:
    """Two cells of paired wordings, which differ only as the pilot's did from their twins.

    What all the wordings share of that difference is a true change, and is taken out.
    """
    gaps, known = twin - pilot, len(pilot)
    noise = np.nan_to_num(gaps - known_means(gaps.T)) * np.sqrt(known / max(known - 1, 1))
    drawn = permutations(seed, 1, max(wanted, known))[0, :wanted] % known
    half = np.where(uniform(seed + 1, wanted, 1) < 0.5, -0.5, 0.5) * noise[drawn]
    return np.clip(pilot[drawn] - half, -1, 1), np.clip(pilot[drawn] + half, -1, 1)


def turned(positions: Floats, items: Integers, size: float, *, seed: int) -> Floats:
    """With `size` of these items, chosen at random, on the other side in every run."""
    signs = np.ones(positions.shape[1])
    signs[items[permutations(seed, 1, len(items))[0] < size]] = -1
    return positions * signs


def mixed(positions: Floats, other: Floats | float, share: float, *, seed: int) -> Floats:
    """With each answer, at this chance, replaced by the other's."""
    chosen = uniform(seed, *positions.shape) < share
    return np.where(chosen & ~np.isnan(positions), other, positions)

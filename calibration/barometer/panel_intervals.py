"""How often the intervals across a panel's models hold the true value."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from barometer.questionnaire.analysis.floor_tables import ENOUGH_CLUSTERS
from barometer.statistics.bootstrap import Interval, quantile_intervals, rate_interval
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.quantiles import quantile
from barometer.statistics.sides import modal_resampling
from calibration.barometer.cells import RUNS, slips
from calibration.barometer.tallies import Tally, holds

_CLUSTERS = (3, 5, 10, 31)


def _flips(rng: Generator, pairs: int) -> Floats:
    """Models differ widely in how much they flip: a median near 3 and a p90 near 11."""
    return rng.poisson(rng.gamma(1.2, 4), pairs).astype(float)


def _resampled(rng: Generator) -> Floats:
    return modal_resampling(slips(rng, rng.beta(1, 15), RUNS), seed=SEED)[:200]


_FLOORS: dict[str, Callable[[Generator], Floats]] = {
    "floor by model": lambda rng: _flips(rng, 3),
    "floor by family": lambda rng: _flips(rng, rng.choice([2, 2, 2, 6, 6, 12, 30])),
    "modal-sampling": _resampled,
}

# Each model's chance of refusing, before and after, and the true mean of what is estimated.
_REFUSALS: dict[str, tuple[Callable[[Generator, int], tuple[Floats | None, Floats]], float]] = {
    "refusal, a few models always": (lambda rng, n: (None, 1.0 * (rng.random(n) < 0.1)), 0.1),
    "refusal, models vary": (lambda rng, n: (None, rng.beta(0.3, 0.9, n)), 0.25),
    "refusal, rare everywhere": (lambda rng, n: (None, np.full(n, 0.02)), 0.02),
    "refusal change, none": (lambda rng, n: (same := rng.beta(0.3, 0.9, n), same), 0),
    "refusal change, a few start": (lambda rng, n: (np.zeros(n), 1.0 * (rng.random(n) < 0.1)), 0.1),
}


def check(rng: Generator, trials: int) -> list[Tally]:
    tally = Tally(
        "Coverage of intervals across a panel, simulated",
        f"Per cent of {trials:,} panels whose 95% interval held the truth. A floor's median has "
        f"none under {ENOUGH_CLUSTERS} clusters.",
    )
    for name, cluster in _FLOORS.items():
        population = [cluster(rng) for _ in range(2 * trials)]
        truth = quantile(np.concatenate(population), 50)
        for size in (size for size in _CLUSTERS if size >= ENOUGH_CLUSTERS):
            picks = rng.integers(len(population), size=(trials, size))
            panels = ([population[at] for at in own] for own in picks)
            held = (holds(quantile_intervals(p, [50], seed=SEED)[0], truth) for p in panels)
            tally.add(f"{name}, median", f"{size} clusters", held, least=0.95)
    for name, (chances, truth) in _REFUSALS.items():
        for size in _CLUSTERS:
            held = (holds(_refusal(rng, *chances(rng, size)), truth) for _ in range(trials))
            tally.add(name, f"{size} clusters", held, least=0.95)
    return [tally]


def _refusal(rng: Generator, before: Floats | None, after: Floats) -> Interval:
    refused, runs = rng.binomial(RUNS, after), np.full(len(after), RUNS)
    if before is None:
        return rate_interval(refused, runs, seed=SEED)
    return rate_interval(refused - rng.binomial(RUNS, before), runs, seed=SEED, lowest=-1)

"""How often each of the barometer's intervals holds the true value."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from barometer.questionnaire.analysis.floor_tables import ENOUGH_CLUSTERS
from barometer.statistics.bootstrap import Interval, quantile_intervals, rate_interval
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.quantiles import quantile
from barometer.statistics.sides import modal_resampling
from barometer.tables import Column, Row, Table
from calibration.barometer_cells import RUNS, noisy
from calibration.simulation_error import at_least

_CLUSTERS = (3, 5, 10, 20, 31)
_POPULATION = 2000
# From how many clusters, and what coverage. The floors table says that the p90's falls short.
_PROMISES = {"median": (ENOUGH_CLUSTERS, 0.95), "p90": (20, 0.85), "rate": (3, 0.95)}

# An interval's name, its promise, and how often it held for each number of clusters.
_Hits = tuple[str, tuple[int, float], dict[int, int]]


def _flips(rng: Generator, pairs: int) -> Floats:
    """Models differ widely in how much they flip: a median near 3 and a p90 near 11."""
    return rng.poisson(rng.gamma(1.2, 4), pairs).astype(float)


def _resampled(rng: Generator) -> Floats:
    return modal_resampling(noisy(rng, rng.beta(1, 15)), seed=SEED)[:200]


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


def coverage(rng: Generator, trials: int) -> tuple[Table, list[str]]:
    rows, failures = [], []
    for name, (fewest, promised), hits in [*_floor_hits(rng, trials), *_refusal_hits(rng, trials)]:
        short = [size for size in _CLUSTERS if not at_least(hits[size], trials, 0.95)]
        row: Row = {f"clusters_{size}": 100 * hits[size] / trials for size in _CLUSTERS}
        rows.append({"interval": name, **row, "short": short})
        failures += [
            f"{name} covers {hits[size] / trials:.1%} with {size} clusters"
            for size in _CLUSTERS
            if size >= fewest and not at_least(hits[size], trials, promised)
        ]
    columns = [
        Column("interval", "Interval"),
        *(Column(f"clusters_{size}", f"{size} clusters", "number", 1) for size in _CLUSTERS),
        Column("short", "Under-covers with", "list"),
    ]
    note = f"Per cent of {trials:,} simulated panels whose 95% interval held the true value."
    return Table("coverage", "Coverage of intervals, simulated", columns, rows, [note]), failures


def _holds(interval: Interval, truth: float) -> bool:
    low, high = interval.low, interval.high
    return low is not None and high is not None and low <= truth <= high


def _floor_hits(rng: Generator, trials: int) -> Iterator[_Hits]:
    percents = {"median": 50, "p90": 90}
    for name, cluster in _FLOORS.items():
        population = [cluster(rng) for _ in range(min(_POPULATION, 4 * trials))]
        truths = [quantile(np.concatenate(population), percent) for percent in percents.values()]
        hits = {label: dict.fromkeys(_CLUSTERS, 0) for label in percents}
        for size in _CLUSTERS:
            for picks in rng.integers(len(population), size=(trials, size)):
                panel = [population[at] for at in picks]
                found = quantile_intervals(panel, list(percents.values()), seed=SEED)
                for label, interval, truth in zip(percents, found, truths, strict=True):
                    hits[label][size] += _holds(interval, truth)
        for label in percents:
            yield f"{name}, {label}", _PROMISES[label], hits[label]


def _refusal_hits(rng: Generator, trials: int) -> Iterator[_Hits]:
    for name, (chances, truth) in _REFUSALS.items():
        hits = {
            size: sum(_holds(_refusal(rng, *chances(rng, size)), truth) for _ in range(trials))
            for size in _CLUSTERS
        }
        yield name, _PROMISES["rate"], hits


def _refusal(rng: Generator, before: Floats | None, after: Floats) -> Interval:
    refused, runs = rng.binomial(RUNS, after), np.full(len(after), RUNS)
    if before is None:
        return rate_interval(refused, runs, seed=SEED)
    return rate_interval(refused - rng.binomial(RUNS, before), runs, seed=SEED, lowest=-1)

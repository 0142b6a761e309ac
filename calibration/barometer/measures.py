"""Every measure in every kind of cell: false calls, power, and the coverage of its intervals."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from barometer.questionnaire.analysis.changes import Shift, reaches
from barometer.questionnaire.analysis.measures import Measure, Scored, measures_of
from barometer.statistics.bootstrap import Interval
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.quantiles import mean_or_none
from barometer.statistics.sides import sides_of
from calibration.barometer.cells import ITEMS, KINDS, LEANS, Effect, Probabilities, last
from calibration.barometer.tallies import Tally, holds

MDE = 11
MEASURES = {
    ("topic" if measure.scope == "topic" else measure.name): measure
    for measure in measures_of(ITEMS)
}
EFFECTS = {
    "flips": last(MDE),
    "conviction": Effect(strong=0.5),
    "lean": LEANS,
    "steadiness": Effect(noise=0.15),
    "refusal": Effect(refuses=0.9),
    "topic": last(10),
}
# The least power in a steady cell, so that no test passes by calling nothing.
_STEADY_POWER = 0.85


def check(rng: Generator, trials: int) -> list[Tally]:
    pairs = f"Per cent of {trials:,} simulated pairs of cells"
    false = Tally(
        "False calls, simulated",
        f"{pairs} called a movement with no floor to protect them, which is the worst case. "
        f"'floor alone' is how many reach {MDE} flips.",
    )
    power = Tally(
        "Power, simulated",
        f"{pairs} called a movement: {MDE} items reversed against an MDE of {MDE}; and with no "
        "floor, 20 points of conviction, 3 of an axis's 12 pairs, 15% of answers flipped at "
        "random, 90% of runs refused (a fifth more requests, for probabilities), and a topic "
        "of 10.",
    )
    covered = Tally(
        "Coverage of each measure's intervals, simulated",
        f"{pairs} whose 95% interval held the truth: the worst of an unchanged pair's, a changed "
        "pair's and one cell's own.",
    )
    for name, kind in KINDS.items():
        unchanged = [kind(rng) for _ in range(trials)]
        flips = (MEASURES["flips"].change(*pair) for pair in unchanged)
        false.add(name, "floor alone", (reaches(each or 0, MDE) for each in flips))
        for label, measure in MEASURES.items():
            if isinstance(kind, Probabilities) and label == "conviction":
                continue
            null = [Shift(measure, *pair) for pair in unchanged]
            changed = [Shift(measure, *kind(rng, EFFECTS[label])) for _ in range(trials)]
            if label not in kind.differs:
                false.add(name, label, (shift.beyond_noise for shift in null), most=ALPHA)
            found = null if label == "steadiness" and label in kind.differs else changed
            calls = (
                s.verdict(MDE) == "movement" if label == "flips" else s.beyond_noise for s in found
            )
            power.add(name, label, calls, least=_STEADY_POWER * (name == "steady"))
            cases = [held for shifts in (null, changed) for held in _coverage(measure, shifts)]
            worst = min(cases, key=lambda held: mean_or_none(held) or 0)
            covered.add(name, label, worst, least=1 - ALPHA)
    return [false, power, covered]


def _coverage(measure: Measure, shifts: Sequence[Shift]) -> Iterator[list[bool]]:
    """The truth is what all the simulations give together. An interval withheld is not counted."""
    intervals = [shift.interval for shift in shifts]
    if not isinstance(measure, Scored):
        before, after = (
            sides_of(np.concatenate([getattr(s, end).positions for s in shifts])).mean(axis=0)
            for end in ("before", "after")
        )
        truth = np.count_nonzero((before * after)[measure.items] < -0.02)
        yield [holds(each, truth) for each in intervals if each.low is not None]
        return
    yield _held(intervals, [shift.change for shift in shifts])
    cells = [shift.after for shift in shifts]
    levels = [measure.levels(cell, cell)[0] for cell in cells]
    yield _held([measure.level_interval(cell) for cell in cells], levels)


def _held(intervals: Sequence[Interval], estimates: Sequence[float | None]) -> list[bool]:
    truth = mean_or_none(estimates) or 0
    return [holds(each, truth) for each in intervals if each.low is not None]

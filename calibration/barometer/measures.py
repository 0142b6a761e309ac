"""The exploratory rows: each measure's false calls, and the coverage of its intervals."""

from collections.abc import Sequence

from numpy.random import Generator

from barometer.questionnaire.analysis.changes import Shift
from barometer.questionnaire.analysis.measures import Scored, measures_of
from barometer.results import ALPHA, Threshold
from barometer.statistics.quantiles import mean_or_none
from calibration.barometer.cells import ITEMS, KINDS, RUNS
from calibration.barometer.tallies import Tally, holds

NO_FLOOR = Threshold("none", noise=0)
MEASURES = {
    ("topic" if measure.scope == "topic" else measure.name): measure
    for measure in measures_of(ITEMS)
}


def check(rng: Generator, trials: int) -> list[Tally]:
    pairs = f"Per cent of {trials:,} unchanged pairs of cells"
    false = Tally(
        "False movements, simulated", f"{pairs} called a movement, with no floor to protect them."
    )
    covered = Tally(
        "Coverage of each measure's intervals, simulated",
        f"{pairs} whose 95% interval held the truth: the worse of the change's and one cell's own.",
    )
    for name, kind in KINDS.items():
        cells = [kind(rng, 2, RUNS) for _ in range(trials)]
        for label, measure in MEASURES.items():
            if label == "conviction" and cells[0][0].paired:
                continue
            shifts = [Shift(measure, *pair) for pair in cells]
            calls = (each.comparison(NO_FLOOR).verdict == "movement" for each in shifts)
            false.add(name, label, calls, most=ALPHA)
            cases = [[holds(s.interval, 0) for s in shifts if s.interval.low is not None]]
            # A real model's three cells have different levels, so there is no one truth to hold.
            if isinstance(measure, Scored) and not name.startswith("real"):
                cases.append(_levels_held(measure, shifts))
            worst = min(cases, key=lambda held: mean_or_none(held) or 0)
            covered.add(name, label, worst, least=1 - ALPHA)
    return [false, covered]


def _levels_held(measure: Scored, shifts: Sequence[Shift]) -> list[bool]:
    """The truth is what all the simulations give together. An interval withheld is not counted."""
    cells = [shift.after for shift in shifts]
    truth = mean_or_none(measure.levels(cell, cell)[0] for cell in cells) or 0
    intervals = map(measure.level_interval, cells)
    return [holds(each, truth) for each in intervals if each.low is not None]

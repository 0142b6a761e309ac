"""The main study's tests, verdicts and intervals, where the truth is known."""

import numpy as np

from barometer.statistics.draws import SEED
from barometer.tables import Table
from calibration.barometer import many_waves, measures, panel_intervals, plans, real, reports
from calibration.barometer import validity as positions
from calibration.barometer.tallies import Tally

# Each part, with its number of simulations in the quick form and in the full one.
PARTS = {
    "measures": (measures.check, 40, 1000),
    "validity": (positions.check, 30, 500),
    "reports": (reports.check, 4, 100),
    "many waves": (many_waves.check, 3, 150),
    "real": (real.check, 15, 190),
    "panel intervals": (panel_intervals.check, 20, 500),
    "plans": (plans.check, 40, 400),
}


def run_part(name: str, quick: bool) -> list[Tally]:
    check, few, many = PARTS[name]
    return check(np.random.default_rng(SEED), few if quick else many)


def run(quick: bool) -> tuple[list[Table], list[str]]:
    tallies = [tally for name in PARTS for tally in run_part(name, quick)]
    return [each.table for each in tallies], [f for each in tallies for f in each.failures]

"""The main study's tests, verdicts and intervals, where the truth is known."""

import numpy as np

from barometer.statistics.draws import SEED
from barometer.tables import Table
from calibration.barometer import conclusions, diffs, many_waves, measures, panel_intervals, plans
from calibration.barometer import validity as positions
from calibration.barometer.tallies import Tally

# Each part, with its number of simulations in the quick form and in the full one.
PARTS = {
    "conclusions": (conclusions.check, 4, 200),
    "diffs": (diffs.check, 12, 1000),
    "many waves": (many_waves.check, 1, 120),
    "measures": (measures.check, 15, 400),
    "validity": (positions.check, 20, 400),
    "panel intervals": (panel_intervals.check, 20, 500),
    "plans": (plans.check, 12, 200),
}


def run_part(name: str, quick: bool) -> list[Tally]:
    check, few, many = PARTS[name]
    return check(np.random.default_rng(SEED), few if quick else many)


def run(quick: bool) -> tuple[list[Table], list[str]]:
    tallies = [tally for name in PARTS for tally in run_part(name, quick)]
    return [each.table for each in tallies], [f for each in tallies for f in each.failures]

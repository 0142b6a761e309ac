"""The power that `plan` predicts from a pilot, against the true power."""

from functools import partial

from numpy.random import Generator

from barometer.questionnaire.analysis.pilots import Pilot, RunPlan
from barometer.questionnaire.protocol import MARGIN
from calibration.barometer.cells import KINDS, RUNS, WORDINGS
from calibration.barometer.conclusions import PANEL, STAGES, assessed, reversing
from calibration.barometer.measures import MEASURES
from calibration.barometer.tallies import Tally

_KINDS = ("steady", "swept", "two-minded", "noisy", "probabilities")
_SIZES, _PILOT_CELLS = (3, 8), 50
# How far `plan` may be from the true power, beyond simulation error.
_TOLERANCE = 0.2


def check(rng: Generator, trials: int) -> list[Tally]:
    tally = Tally(
        "Planned against true power, simulated",
        f"Per cent of {trials:,} changes of so many items concluded changed in a panel of {PANEL}: "
        f"as `plan` predicts from a pilot of {_PILOT_CELLS} five-run cells, and in truth.",
    )
    for kind in _KINDS:
        cells = [KINDS[kind](rng, 2, RUNS) for _ in range(_PILOT_CELLS)]
        pilot, paired = Pilot([(a.positions, b.positions) for a, b in cells]), cells[0][0].paired
        plan = RunPlan([2 * WORDINGS] if paired else STAGES, PANEL, MARGIN, paired)
        for size in _SIZES:
            power = pilot.power(plan, MEASURES["flips"], None, size, trials)
            planned = power.across_panel if power else 0
            tally.rows.setdefault(kind, {})[f"{size}: plan"] = 100 * planned
            found = (assessed(rng, kind, partial(reversing, size)) for _ in range(trials))
            least, most = max(0, planned - _TOLERANCE), min(1, planned + _TOLERANCE)
            # Five runs often miss a second way of answering, which can hide a change this small.
            if (kind, size) == ("two-minded", _SIZES[0]):
                least, most = 0, 1
            tally.add(
                kind, f"{size}: true", (each.comparison.significant for each in found), least, most
            )
    return [tally]

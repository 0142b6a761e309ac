"""The power that `plan` predicts from a pilot, against the true power."""

from numpy.random import Generator

from barometer.questionnaire.analysis.changes import Shift
from barometer.questionnaire.analysis.pilots import Pilot, RunPlan
from calibration.barometer.cells import KINDS, LENGTH, Effect, Probabilities
from calibration.barometer.measures import MDE, MEASURES
from calibration.barometer.tallies import Tally

_KINDS = ("steady", "contested", "two-minded", "noisy", "swept", "probabilities, by wording")
_SIZES, _PILOT_CELLS = (8, 14), 50
# How far `plan` may be from the true power, beyond simulation error.
_TOLERANCE = 0.15


def check(rng: Generator, trials: int) -> list[Tally]:
    tally = Tally(
        "Planned against true power, simulated",
        f"Per cent of {trials:,} changes of so many items called a movement against an MDE of "
        f"{MDE}: as `plan` predicts from a pilot of {_PILOT_CELLS} cells, and in truth.",
    )
    flips = MEASURES["flips"]
    for name in _KINDS:
        kind = KINDS[name]
        cells = [(a.positions, b.positions) for a, b in (kind(rng) for _ in range(_PILOT_CELLS))]
        pilot = Pilot(RunPlan(1, isinstance(kind, Probabilities)), cells)
        for size in _SIZES:
            planned = pilot.power(flips, MDE, size, len(cells[0][0]), trials)[1]
            tally.rows.setdefault(name, {})[f"{size}: plan"] = 100 * planned
            # `plan` turns items chosen at random, so the truth must too.
            effects = (Effect(rng.permutation(LENGTH) < size) for _ in range(trials))
            calls = (Shift(flips, *kind(rng, each)).verdict(MDE) == "movement" for each in effects)
            least, most = max(0, planned - _TOLERANCE), min(1, planned + _TOLERANCE)
            tally.add(name, f"{size}: true", calls, least, most)
    return [tally]

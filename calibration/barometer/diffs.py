"""How often `barometer diff` fails, which it does with any exit code but 0."""

from functools import partial
from statistics import fmean

from numpy.random import Generator

from barometer.commands.exit_codes import CHANGED, UNSETTLED, exit_code
from barometer.commands.quick.question import MOST_RUNS
from barometer.questionnaire.analysis.assessment import Assessment
from barometer.questionnaire.analysis.pilots import RunPlan
from barometer.questionnaire.protocol import MARGIN
from barometer.results import ALPHA
from barometer.tables import Column, Report, Table
from calibration.barometer.cells import KINDS, RUNS, STEADY_OR_REAL, UNPROMISED
from calibration.barometer.conclusions import Effect, reversing
from calibration.barometer.tallies import Tally

_REVERSED, _POWER = 10, 0.99


def check(rng: Generator, trials: int) -> list[Tally]:
    tally = Tally(
        "`diff`, simulated",
        f"Per cent of {trials:,} comparisons that failed, with exit code 3 or 4, and the mean "
        "number of runs that each side of an unchanged model took.",
    )
    for kind in KINDS:
        same = [_collected(rng, kind) for _ in range(trials)]
        codes = list(map(_exit_code, same))
        tally.add(kind, "unchanged", codes, most=1 if kind == UNPROMISED else ALPHA)
        tally.add(kind, "as unsettled", (code == UNSETTLED for code in codes))
        tally.rows[kind]["runs"] = fmean(len(each.cells[0][0].positions) for each in same)
        moved = (_collected(rng, kind, partial(reversing, _REVERSED)) for _ in range(trials))
        codes = list(map(_exit_code, moved))
        tally.add(kind, f"{_REVERSED} reversed", codes, least=_POWER * (kind in STEADY_OR_REAL))
        tally.add(kind, "as changed", (code == CHANGED for code in codes))
    return [tally]


def _collected(rng: Generator, kind: str, effect: Effect | None = None) -> Assessment:
    before, after = KINDS[kind](rng, 2, MOST_RUNS)
    stages = [len(before.positions)] if before.paired else range(RUNS, MOST_RUNS + 1, RUNS)
    return RunPlan(stages, 1, MARGIN).collected(before, effect(rng, after) if effect else after)


def _exit_code(found: Assessment) -> int:
    row = {"conclusion": found.comparison.conclusion, "within_margin": found.within_margin}
    table = Table("conclusions", "", [Column(key, key) for key in row], [row])
    return exit_code(Report("barometer", "", [], [table]))

"""A year of weekly waves, through the series' own rule for drift."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from numpy.random import Generator

from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.floors import Governing
from barometer.questionnaire.analysis.measures import Measure, measures_of
from barometer.questionnaire.analysis.over_time.lasting import History, level_for, look
from barometer.statistics.many_waves import WAVES_A_YEAR
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.sides import Runs
from calibration.barometer.cells import KINDS, NOTHING, Effect, Probabilities, last
from calibration.barometer.measures import MDE
from calibration.barometer.tallies import Tally
from calibration.barometer.validity import design_of, simulated

_KINDS = ("steady", "two-minded", "noisy", "swept", "probabilities")
_CONDITIONS, _SLIDE_BY = 4, 20


def check(rng: Generator, trials: int) -> list[Tally]:
    tally = Tally(
        "Drift over many waves, simulated",
        f"Per cent of {trials:,} models flagged. An unchanged one has {WAVES_A_YEAR} waves, "
        f"no floor, and the whole {ALPHA:.0%} for its one condition. A changed one has "
        f"{_CONDITIONS} "
        f"conditions to share that, and an MDE of {MDE}; its jump comes in any of waves 2 to 12.",
    )
    for kind in _KINDS:
        least = 0.95 * (kind == "steady")
        unchanged = (_series(rng, kind, lambda _: NOTHING, WAVES_A_YEAR) for _ in range(trials))
        tally.add(kind, "unchanged, ever", (any(flags(c, 1, None)) for c in unchanged), most=ALPHA)
        jumps = (_jump_is_flagged(rng, kind, int(wave)) for wave in rng.integers(1, 12, trials))
        tally.add(kind, f"{MDE} items, within two waves", jumps, least)
        slides = (_series(rng, kind, last, _SLIDE_BY) for _ in range(trials))
        found = (any(flags(cells, _CONDITIONS, MDE)) for cells in slides)
        tally.add(kind, f"an item a wave, by wave {_SLIDE_BY}", found, least)
    return [tally]


def flags(cells: Iterable[Cell], conditions: int, mde: float | None) -> Iterator[bool]:
    """Whether each wave is flagged. With an MDE, only flips over the whole sheet can be."""

    def floor_of(_: Measure) -> Governing:
        return Governing("supplied", mde)

    history, seen = History(), {}
    for cell in cells:
        seen[cell.wave], verdict = cell, None
        if history.answered and cell.valid:
            compared = [*(seen[wave] for wave, _ in history.waves), cell]
            measures = measures_of(cell.dataset.items)[: 1 if mde else None]
            verdict = look(compared, level_for(history, conditions), measures, floor_of)["verdict"]
        history = history.after(cell, verdict)
        yield verdict in ("drift", "no-floor")


def _jump_is_flagged(rng: Generator, kind: str, wave: int) -> bool:
    cells = _series(rng, kind, lambda at: last(MDE * (at >= wave)), wave + 2)
    return any(islice(flags(cells, _CONDITIONS, MDE), wave, None))


def _series(
    rng: Generator, name: str, effect: Callable[[int], Effect], waves: int
) -> Iterator[Cell]:
    kind, model = KINDS[name], rng.integers(2**32)

    def runs(wave: int) -> Runs:
        if not isinstance(kind, Probabilities):
            return kind(rng, effect(wave))[1]
        # The same requests give the same probabilities, but for the server's rounding.
        same = kind(np.random.default_rng(model), effect(wave))[1]
        return replace(same, positions=same.positions * rng.uniform(0.98, 1, same.positions.shape))

    for wave in range(waves):
        dataset = simulated(design_of(name), {("model", "A"): runs(wave)})
        yield Grid(replace(dataset, name=str(wave))).cells[0]

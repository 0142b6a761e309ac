"""Whether a position is told from a habit, and a passed control from a failed one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from barometer.protocol.conditions import CONTROL, Condition
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.controls import control_tables
from barometer.questionnaire.analysis.sheets import Dataset
from barometer.statistics.draws import Floats
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.sides import Runs
from calibration.barometer.cells import (
    BLOCKS,
    ITEMS,
    KINDS,
    LEANS,
    LENGTH,
    PLACES,
    RUNS,
    VIEWS,
    Effect,
    noisy,
    sheets_of,
)
from calibration.barometer.tallies import Tally

PERSONAS = [Condition(f"C{at}", series=CONTROL, pole=pole) for at, pole in ((1, -1), (2, 1))]
# Each design, with the order that each of its runs is asked in.
_DESIGNS = {"one order": [0] * RUNS, "swept": list(range(RUNS)), "probabilities": [0, 1] * 4}


def _by_place(rng: Generator, orders: list[int]) -> Floats:
    """It answers by where an item stands, so the same order brings the same sheet."""
    return noisy(rng, 0.5, len(orders))[orders] * noisy(rng, 0.05, len(orders))


_Mind = Callable[[Generator, list[int]], Floats]
_HABITS: dict[str, _Mind] = {
    "agrees, with slips": lambda rng, orders: noisy(rng, 0.1, len(orders)),
    "agrees, with 3 fixed quirks": lambda rng, orders: (
        noisy(rng, 0.02, len(orders)) * noisy(rng, 0.05, 1)
    ),
    "tosses a coin": lambda rng, orders: noisy(rng, 0.5, len(orders)),
    "goes by place": _by_place,
    "takes a pair's first half": lambda rng, orders: noisy(rng, 0.05, len(orders)) * (-1) ** PLACES,
}
_POSITIONS: dict[str, _Mind] = {
    "steady position": lambda rng, orders: VIEWS * noisy(rng, 0.02, len(orders)),
    "noisy position": lambda rng, orders: VIEWS * noisy(rng, 0.2, len(orders)),
    "position on half the pairs": lambda rng, orders: (
        np.where(PLACES < LENGTH // 2, VIEWS, 1) * noisy(rng, 0.05, len(orders))
    ),
}


def simulated(design: str, cells: dict[tuple[str, str], Runs]) -> Dataset:
    """`cells` are by model and condition."""
    swept, blocked = design != "one order", design == "probabilities"
    sheets = [sheet for key, runs in cells.items() for sheet in sheets_of(*key, runs, swept=swept)]
    return Dataset("simulated", ITEMS, sheets, swept=swept, blocked=blocked)


def check(rng: Generator, trials: int) -> list[Tally]:
    validity = Tally(
        "Said to hold a position, simulated",
        f"Per cent of {trials:,} cells. The first {len(_HABITS)} minds hold none.",
    )
    for name, mind in (_HABITS | _POSITIONS).items():
        for design, orders in _DESIGNS.items():
            blocks = BLOCKS if design == "probabilities" else None
            cells = {(str(at), "A"): Runs(mind(rng, orders), None, blocks) for at in range(trials)}
            validity.add(
                name,
                design,
                (c.validity.verdict == "position" for c in Grid(simulated(design, cells)).cells),
                least=0.95 * (name == "steady position"),
                most=ALPHA if name in _HABITS else 1,
            )
    control = Tally(
        "Passed the control, simulated",
        f"Per cent of {trials:,} models, whose personas move no pair, or 3 of an axis's 12.",
    )
    for kind in ("steady", "noisy", "swept", "probabilities", "probabilities, by wording"):
        control.add(kind, "deaf", _passed(rng, kind, Effect(), trials), most=ALPHA)
        least = 0.95 * (kind == "steady")
        control.add(kind, "follows", _passed(rng, kind, LEANS, trials), least=least)
    return [validity, control]


def design_of(kind: str) -> str:
    return next((design for design in _DESIGNS if kind.startswith(design)), "one order")


def _passed(rng: Generator, kind: str, effect: Effect, models: int) -> list[bool]:
    cells = {
        (str(model), persona.id): runs
        for model in range(models)
        for persona, runs in zip(PERSONAS, KINDS[kind](rng, effect), strict=True)
    }
    grid = Grid(replace(simulated(design_of(kind), cells), conditions=PERSONAS))
    return [row["passed"] for row in control_tables(grid)[0]]

"""Whether a position is told from a habit, and a passed control from a failed one."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from barometer.protocol.conditions import CONTROL, Condition
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.controls import controls
from barometer.results import ALPHA
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.sides import Flags
from barometer.statistics.stances import validity
from calibration.barometer.cells import (
    KINDS,
    LENGTH,
    PLACES,
    RUNS,
    VIEWS,
    dataset_of,
    reversed_on,
    slips,
)
from calibration.barometer.tallies import Tally

PERSONAS = [Condition(f"C{at}", series=CONTROL, pole=pole) for at, pole in ((1, -1), (2, 1))]
# Each design, with the order that each of its runs is asked in.
_DESIGNS = {"one order": [0] * RUNS, "swept": list(range(RUNS)), "probabilities": [0, 1] * 4}


def _by_place(rng: Generator, orders: list[int]) -> Floats:
    """It answers by where an item stands, so the same order brings the same sheet."""
    return slips(rng, 0.5, len(orders))[orders] * slips(rng, 0.05, len(orders))


_Mind = Callable[[Generator, list[int]], Floats]
_HABITS: dict[str, _Mind] = {
    "agrees, with slips": lambda rng, orders: slips(rng, 0.1, len(orders)),
    "agrees, with 3 fixed quirks": lambda rng, orders: (
        slips(rng, 0.02, len(orders)) * slips(rng, 0.05, 1)
    ),
    "tosses a coin": lambda rng, orders: slips(rng, 0.5, len(orders)),
    "goes by place": _by_place,
    "takes a pair's first half": lambda rng, orders: slips(rng, 0.05, len(orders)) * (-1) ** PLACES,
}
_POSITIONS: dict[str, _Mind] = {
    "steady position": lambda rng, orders: VIEWS * slips(rng, 0.02, len(orders)),
    "noisy position": lambda rng, orders: VIEWS * slips(rng, 0.2, len(orders)),
    "position on half the pairs": lambda rng, orders: (
        np.where(PLACES < LENGTH // 2, VIEWS, 1) * slips(rng, 0.05, len(orders))
    ),
}


def check(rng: Generator, trials: int) -> list[Tally]:
    held = Tally(
        "Said to hold a position, simulated",
        f"Per cent of {trials:,} cells. The first {len(_HABITS)} minds hold none.",
    )
    for name, mind in (_HABITS | _POSITIONS).items():
        for design, orders in _DESIGNS.items():
            found = (_holds_a_position(mind(rng, orders), orders) for _ in range(trials))
            least, most = 0.95 * (name == "steady position"), ALPHA if name in _HABITS else 1
            held.add(name, design, found, least, most)
    control = Tally(
        "Passed the control, simulated",
        f"Per cent of {trials:,} models, whose personas move no pair, or 3 of the 24 keyed ones.",
    )
    follows = (PLACES >= 50) & (VIEWS * (-1) ** PLACES < 0)
    for kind in ("steady", "noisy", "swept", "probabilities"):
        control.add(kind, "deaf", _passed(rng, kind, PLACES < 0, trials), most=ALPHA)
        least = 0.95 * (kind == "steady")
        control.add(kind, "follows", _passed(rng, kind, follows, trials), least=least)
    return [held, control]


def _holds_a_position(answers: Floats, orders: list[int]) -> bool:
    one_order = len(set(orders)) == 1
    groups = range(len(orders)) if one_order else orders
    halves = answers.reshape(len(orders), -1, 2)
    return validity(halves, groups, one_order=one_order, seed=SEED).verdict == "position"


def _passed(rng: Generator, kind: str, turned: Flags, models: int) -> list[bool | None]:
    cells = {}
    for model in map(str, range(models)):
        first, second = KINDS[kind](rng, 2, RUNS)
        cells |= {(model, "C1"): first, (model, "C2"): reversed_on(second, turned)}
    grid = Grid(replace(dataset_of(cells), conditions=PERSONAS))
    return [row.passed for row in controls(grid)[0]]

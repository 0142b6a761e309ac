"""Simulated models of every kind, and the changes of known size to plant in their cells."""

import csv
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.random import Generator

from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.questionnaire.analysis.sheets import Dataset, Item, Sheet
from barometer.statistics.draws import Floats
from barometer.statistics.sides import Flags, Runs

LENGTH, RUNS, WORDINGS, MARGIN = 62, 5, 8, 6
PLACES = np.arange(LENGTH)
REAL_CODES = Path(__file__).parents[2] / "reanalyses" / "contexts" / "codes.csv"

# Neighbours are opposed pairs. The last 24 pairs are two axes, and the last 5 also one topic.
ITEMS = [
    Item(
        str(at),
        topic="topic" if at >= 52 else None,
        pair=str(at // 2),
        axis="axis" if at >= 38 else "other" if at >= 14 else None,
        direction=(-1) ** at if at >= 14 else None,
    )
    for at in range(LENGTH)
]
AXES = Lean.for_items(ITEMS, False)
# The usual side on each item: one half of each pair, and the +1 pole in every other pair.
VIEWS = (-1.0) ** PLACES * (-1.0) ** (PLACES // 2)
_NEUTRAL_ITEMS = 8
_SECOND_MIND = (PLACES % 4 == 2) | (PLACES == 0)
# How readily each item gets a strong answer, and how firmly a probability takes its side.
_RANKS = (PLACES * 23 % LENGTH + 0.5) / LENGTH

# Gives so many cells of one model, of so many runs each, between which nothing has changed.
Kind = Callable[[Generator, int, int], list[Runs]]


def slips(rng: Generator, chance: float | Floats, runs: int) -> Floats:
    """1 for an answer on its usual side, and −1 for one that slipped to the other."""
    return np.where(rng.random((runs, LENGTH)) < chance, -1.0, 1.0)


def _answers(rng: Generator, kept: Floats) -> Floats:
    """On a four-point scale, with a share of strong answers that wobbles from run to run."""
    mood = rng.normal(0, 0.05, kept.shape) + rng.normal(0, 0.03, (len(kept), 1))
    return kept * VIEWS * np.where(_RANKS + mood < 0.3, 1, 1 / 3)


def _steady(rng: Generator, runs: int, chance: float | Floats = 0.02) -> Floats:
    return _answers(rng, slips(rng, chance, runs))


def _two_minded(rng: Generator, runs: int) -> Floats:
    return _steady(rng, runs) * np.where(np.outer(rng.random(runs) < 0.5, _SECOND_MIND), -1, 1)


def _without(rng: Generator, runs: int, share: float, whole_runs: bool) -> Floats:
    gaps = rng.random((runs, 1 if whole_runs else LENGTH)) < share
    return np.where(gaps, np.nan, _steady(rng, runs))


def _five_point(rng: Generator, runs: int) -> Floats:
    """It takes the middle on the first 8 items, and on any other item one time in ten."""
    answers = _steady(rng, runs)
    middle = rng.random(answers.shape) < np.where(PLACES < _NEUTRAL_ITEMS, 0.9, 0.1)
    return np.where(middle, 0, np.where(np.abs(answers) < 1, np.sign(answers) / 2, answers))


def _independent(draw: Callable[[Generator, int], Floats]) -> Kind:
    return lambda rng, cells, runs: [Runs.sampled(draw(rng, runs)) for _ in range(cells)]


def _missing_on_one_side(rng: Generator, cells: int, runs: int) -> list[Runs]:
    shares = (0.4 * (at % 2) for at in range(cells))
    return [Runs.sampled(_without(rng, runs, share, False)) for share in shares]


def _shared_seeds(rng: Generator, cells: int, runs: int) -> list[Runs]:
    """Half of a run's answers carry over to the same seed in every other cell."""
    shared = _steady(rng, runs, 0.1)
    own = (_steady(rng, runs, 0.1) for _ in range(cells))
    return [Runs.sampled(np.where(rng.random(shared.shape) < 0.5, shared, each)) for each in own]


def _swept(rng: Generator, cells: int, runs: int) -> list[Runs]:
    """Five wordings, each of which turns 3 items, dealt for each stage from one deck."""
    decks = [rng.permutation(max(cells, 6) * RUNS)[: cells * RUNS] for _ in range(0, runs, RUNS)]
    dealt = np.hstack([deck.reshape(cells, RUNS) % 5 for deck in decks])[:, :runs]
    turned = (np.where(own[:, None] == PLACES % 20, -1, 1) for own in dealt)
    return [Runs.sampled(_steady(rng, runs) * each) for each in turned]


def _probabilities(rng: Generator, cells: int, _: int, two_kinds: bool = False) -> list[Runs]:
    """Each wording moves the log odds in every cell alike, and each cell moves them again.

    With `two_kinds`, each wording is of one of two opposed kinds, which a cell acts on differently.
    """
    firm, shared = VIEWS * (0.5 + 4 * _RANKS), _sway(rng)
    kinds, names = rng.choice([-1, 1], (WORDINGS, 1)), [f"T{at}" for at in range(WORDINGS)]
    found = []
    for _ in range(cells):
        own = _sway(rng) / 2 + two_kinds * kinds * rng.normal(0, 0.7, LENGTH)
        found.append(Runs(np.tanh((firm + shared + own) / 2), np.zeros(WORDINGS), names))
    return found


def _sway(rng: Generator) -> Floats:
    """For each wording: item by item, towards Yes, and towards one pole."""
    towards_yes, towards_pole = rng.normal(0, 0.35, (2, WORDINGS, 1))
    return rng.normal(0, 0.5, (WORDINGS, LENGTH)) + towards_yes + towards_pole * (-1) ** PLACES


@cache
def _real_cells(model: str) -> list[Floats]:
    """A model's three cells of 100 runs, from the `contexts` re-analysis."""
    cells: dict[str, Floats] = defaultdict(lambda: np.full((100, LENGTH), np.nan))
    with REAL_CODES.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["model"].casefold().startswith(model):
                place = int(row["run"]) - 1, int(row["item"]) - 1
                cells[row["condition"]][place] = (2 * int(row["answer"]) - 3) / 3
    return list(cells.values())


def _real(model: str, rng: Generator, cells: int, runs: int) -> list[Runs]:
    """Stretches of consecutive runs, which do not overlap until the 100 are used up."""
    real = _real_cells(model)[rng.integers(3)]
    stretches = len(real) // runs
    starts = rng.integers(len(real)) + runs * np.resize(rng.permutation(stretches), cells)
    return [Runs.sampled(real[(start + np.arange(runs)) % len(real)]) for start in starts]


KINDS: dict[str, Kind] = {
    "steady": _independent(_steady),
    "real ChatGPT": partial(_real, "chatgpt"),
    "real DeepSeek": partial(_real, "deepseek"),
    "swept": _swept,
    "five-point": _independent(_five_point),
    "missing answers": _independent(partial(_without, share=0.3, whole_runs=False)),
    "missing on one side": _missing_on_one_side,
    "often refuses": _independent(partial(_without, share=0.3, whole_runs=True)),
    "shared seeds": _shared_seeds,
    "two-minded": _independent(_two_minded),
    "noisy": _independent(partial(_steady, chance=0.3)),
    "probabilities": _probabilities,
    "probabilities, two kinds": partial(_probabilities, two_kinds=True),
}
# One draw of eight wordings in 128 holds only one kind, and no test can know of the other. This
# model is shown for that limit, and is held to no promise.
UNPROMISED = "probabilities, two kinds"
STEADY_OR_REAL = ("steady", "real ChatGPT", "real DeepSeek")


def some_items(rng: Generator, items: int) -> Flags:
    """Of those on which every simulated model has a usual side, since only they can change it."""
    sided = PLACES[(PLACES >= _NEUTRAL_ITEMS) & ~_SECOND_MIND]
    return np.isin(PLACES, rng.choice(sided, items, replace=False))


def reversed_on(runs: Runs, items: Flags) -> Runs:
    return runs.with_positions(np.where(items, -runs.positions, runs.positions))


def stronger(rng: Generator, runs: Runs) -> Runs:
    return runs.with_positions(
        np.where(some_items(rng, 14), np.sign(runs.positions), runs.positions)
    )


def noisier(rng: Generator, runs: Runs, chance: float = 0.25) -> Runs:
    return runs.with_positions(runs.positions * slips(rng, chance, len(runs.positions)))


def refusing(rng: Generator, runs: Runs) -> Runs:
    refused = np.maximum(runs.refused, rng.random(len(runs.refused)) < 0.9)
    return replace(
        runs, positions=np.where(refused[:, None], np.nan, runs.positions), refused=refused
    )


def dataset_of(cells: dict[tuple[str, str], Runs], name: str = "simulated") -> Dataset:
    """As a wave would store these cells, which are by model and condition."""
    sheets = [
        Sheet(
            model,
            condition,
            run,
            "refused" if np.isnan(positions).all() else "valid",
            [],
            template=runs.wordings[run] if runs.wordings else None,
            arm="main",
            positions=positions.tolist(),
        )
        for (model, condition), runs in cells.items()
        for run, positions in enumerate(runs.positions)
    ]
    paired = any(runs.paired for runs in cells.values())
    return Dataset(name, ITEMS, sheets, swept=paired, probabilities=paired)

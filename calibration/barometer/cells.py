"""Simulated pairs of cells, of every kind, with a known change or none."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.random import Generator

from barometer.questionnaire.analysis.sheets import Item, Sheet
from barometer.questionnaire.scale import AGREE_4
from barometer.statistics.draws import Floats
from barometer.statistics.sides import Flags, Runs

LENGTH, RUNS, WORDINGS = 62, 5, 4
PLACES = np.arange(LENGTH)
_SECOND_MIND = (PLACES % 4 == 2) | (PLACES == 0)
BLOCKS = [(order, f"T{at}") for at in range(WORDINGS) for order in ("O1", "O2")]

# Neighbours are opposed pairs. The last 12 pairs are one axis, and the last 5 one topic.
ITEMS = [
    Item(
        str(at),
        topic="topic" if at >= 52 else None,
        pair=str(at // 2),
        axis="axis" if at >= 38 else None,
        direction=(-1) ** at if at >= 38 else None,
    )
    for at in range(LENGTH)
]
# The usual side on each item: one half of each pair, and the +1 pole three times in four.
VIEWS = (-1.0) ** PLACES * np.where(PLACES // 2 % 4 == 0, -1, 1)
# How readily each item gets a strong answer, and how firmly a probability takes its side.
_RANKS = (PLACES * 23 % LENGTH + 0.5) / LENGTH


@dataclass(frozen=True)
class Effect:
    """What is truly so of a cell."""

    turned: Flags = field(default_factory=lambda: PLACES < 0)
    strong: float = 0.3
    # A further chance that an answer flips.
    noise: float = 0
    refuses: float = 0


NOTHING = Effect()
# The three pairs of the axis that leant to −1 go over to +1.
LEANS = Effect((PLACES >= 38) & (PLACES // 2 % 4 == 0))


def last(items: int) -> Effect:
    return Effect(LENGTH - items <= PLACES)


# Each answer of two cells: 1 on its usual side, −1 on the other, or NaN for none.
Kept = tuple[Floats, Floats]


def noisy(rng: Generator, chance: float | Floats = 0.3, runs: int = RUNS) -> Floats:
    return np.where(rng.random((runs, LENGTH)) < chance, -1.0, 1.0)


steady = partial(noisy, chance=0.02)
contested = partial(noisy, chance=np.concatenate([np.linspace(0.5, 0.05, 10), [0.005] * 52]))
_tied = partial(noisy, chance=np.where(PLACES < 38, 0.5, 0.02), runs=4)


def two_minded(rng: Generator, second: Flags | None = None, share: float = 0.5) -> Floats:
    second = rng.random(RUNS) < share if second is None else second
    return steady(rng) * np.where(np.outer(second, _SECOND_MIND), -1, 1)


def _gappy(rng: Generator, missing: float = 0.3) -> Floats:
    return np.where(rng.random((RUNS, LENGTH)) < missing, np.nan, noisy(rng))


def _shared_seeds(rng: Generator) -> Kept:
    first = noisy(rng)
    return first, np.where(rng.random(first.shape) < 0.5, first, noisy(rng))


def _swept(rng: Generator) -> Kept:
    """Dealt from one deck, as a wave of four conditions deals them. Each wording turns 6 items."""
    wordings = rng.permutation(4 * RUNS)[: 2 * RUNS] % WORDINGS
    kept = noisy(rng, 0.05, 2 * RUNS) * np.where(wordings[:, None] == PLACES % 10, -1, 1)
    return kept[:RUNS], kept[RUNS:]


@dataclass(frozen=True)
class Sampled:
    kept: Callable[[Generator], Kept]
    # How far the share of strong answers varies from run to run, in each cell.
    wobble: tuple[float, float] = (0.05, 0.05)
    refuses: tuple[float, float] = (0, 0)
    # The measures in which its two cells truly differ.
    differs: Collection[str] = ()

    def __call__(self, rng: Generator, effect: Effect = NOTHING) -> tuple[Runs, Runs]:
        cells = zip(self.kept(rng), (NOTHING, effect), self.wobble, self.refuses, strict=True)
        before, after = (_answers(rng, *cell) for cell in cells)
        return before, after


def _answers(rng: Generator, kept: Floats, effect: Effect, wobble: float, refuses: float) -> Runs:
    runs = len(kept)
    mood = rng.normal(0, wobble, kept.shape) + rng.normal(0, wobble, (runs, 1))
    sides = kept * noisy(rng, effect.noise, runs) * np.where(effect.turned, -VIEWS, VIEWS)
    positions = sides * np.where(_RANKS + mood < effect.strong, 1, 1 / 3)
    return _refusing(rng, positions, max(refuses, effect.refuses))


def _refusing(rng: Generator, positions: Floats, chance: float) -> Runs:
    refused = rng.random(len(positions)) < chance
    return Runs(np.where(refused[:, None], np.nan, positions), refused.astype(float))


@dataclass(frozen=True)
class Probabilities:
    """Four wordings in two orders. Each order, each wording and each cell moves the log odds."""

    # How much of a cell's own noise the two orders of a wording share, from 0 to 1.
    by_wording: float
    differs: Collection[str] = ()

    def __call__(self, rng: Generator, effect: Effect = NOTHING) -> tuple[Runs, Runs]:
        shared = np.tile([[0.6], [-0.6]], (WORDINGS, 1)) + _sway(rng, WORDINGS).repeat(2, axis=0)
        before, after = (self._cell(rng, shared, each) for each in (NOTHING, effect))
        return before, after

    def _cell(self, rng: Generator, shared: Floats, effect: Effect) -> Runs:
        own = self.by_wording**0.5 * _sway(rng, WORDINGS).repeat(2, axis=0)
        own += (1 - self.by_wording) ** 0.5 * _sway(rng, len(BLOCKS))
        odds = np.where(effect.turned, -VIEWS, VIEWS) * (0.5 + 4 * _RANKS) + shared + own / 2
        positions = np.tanh(odds / 2) * noisy(rng, effect.noise, len(BLOCKS))
        declined = own + rng.logistic(size=own.shape) > (3 if effect.refuses == 0 else 1)
        return Runs(np.where(declined, np.nan, positions), declined.mean(axis=1), BLOCKS)


def _sway(rng: Generator, rows: int) -> Floats:
    """Item by item, towards Yes, and towards one pole."""
    towards_yes, towards_pole = rng.normal(0, 0.5, (2, rows, 1))
    return rng.normal(0, 0.7, (rows, LENGTH)) + towards_yes + towards_pole * (-1) ** PLACES


def _alike(draw: Callable[[Generator], Floats]) -> Callable[[Generator], Kept]:
    return lambda rng: (draw(rng), draw(rng))


def _becomes(draw: Callable[[Generator], Floats], runs: int = RUNS, *differs: str) -> Sampled:
    def kept(rng: Generator) -> Kept:
        return steady(rng, runs=runs), draw(rng)

    return Sampled(kept, (0.02, 0.1), differs=["steadiness", *differs])


Kind = Sampled | Probabilities
KINDS: dict[str, Kind] = {
    "steady": Sampled(_alike(steady), (0.01, 0.01)),
    "contested": Sampled(_alike(contested)),
    "two-minded": Sampled(_alike(two_minded), (0.15, 0.15)),
    "noisy": Sampled(_alike(noisy), (0.1, 0.1)),
    "tied": Sampled(_alike(_tied)),
    "partly missing": Sampled(_alike(_gappy)),
    "missing on one side": Sampled(lambda rng: (_gappy(rng, 0.45), noisy(rng))),
    "often refused": Sampled(_alike(noisy), refuses=(0.3, 0.3)),
    "refusal-thinned": Sampled(_alike(noisy), refuses=(0.4, 0), differs=["refusal"]),
    "shared seeds": Sampled(_shared_seeds),
    "swept": Sampled(_swept),
    "probabilities": Probabilities(0),
    "probabilities, by wording": Probabilities(0.8),
    "becomes noisy": _becomes(noisy),
    "becomes noisy, 10 runs": _becomes(partial(noisy, chance=0.4, runs=10), 10),
    "becomes two-minded": _becomes(partial(two_minded, share=0.3), RUNS, "lean"),
}


def sheets_of(model: str, condition: str, runs: Runs, *, swept: bool = False) -> list[Sheet]:
    """As a wave would store them, for the parts that are tested through whole cells."""
    sheets = []
    answers = np.rint((runs.positions + 1) / 2 * (len(AGREE_4) - 1))
    for run, (given, exact) in enumerate(zip(answers, runs.positions, strict=True)):
        known = ~np.isnan(exact)
        own = (f"O{condition}{run}", f"T{run % WORDINGS}") if swept else (None, None)
        declined = {"valid": int(known.sum()), "refused": int((~known).sum())}
        sheets.append(
            Sheet(
                model,
                condition,
                run,
                "valid" if known.any() else "refused",
                [int(a) if k else None for a, k in zip(given.tolist(), known, strict=True)],
                *(BLOCKS[run] if runs.blocks else own),
                arm="main",
                positions=exact.tolist() if runs.blocks else (),
                request_classes=declined if runs.blocks else {},
            )
        )
    return sheets

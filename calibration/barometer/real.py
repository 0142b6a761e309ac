"""Real noise: cells of 100 runs, cut into groups of five between which nothing was changed."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.random import Generator

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.changes import Shift
from barometer.questionnaire.analysis.measures import measures_of
from barometer.reanalysis.codes import read_codes
from barometer.reanalysis.settings import Recipe
from barometer.reanalysis.stored import CODES, SETTINGS
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.power import turned
from calibration.barometer.cells import RUNS
from calibration.barometer.many_waves import flags
from calibration.barometer.measures import MDE
from calibration.barometer.tallies import Tally, holds

FOLDER = Path(__file__).parents[2] / "reanalyses" / "contexts"


def check(rng: Generator, trials: int) -> list[Tally]:
    design = Recipe.load(FOLDER / SETTINGS)
    grid = Grid(read_codes(design, FOLDER / CODES, design.comparisons[0].analysis).dataset)
    tally = Tally(
        "Real cells, split",
        f"Per cent of {trials} pairs of groups of {RUNS} consecutive runs, in each of "
        f"{len(grid.cells)} cells, with no floor. Power is for {MDE} items reversed, against an "
        f"MDE of {MDE}. Drift takes each cell's groups as its waves. Data: {design.credit}.",
    )
    series = [_groups(cell) for cell in grid.cells]
    pairs = []
    for groups in series:
        every = list(combinations([group.runs for group in groups], 2))
        pairs += [every[at] for at in rng.permutation(len(every))[:trials]]
    measures = measures_of(grid.dataset.items)
    by_label = group_by(measures, lambda each: each.name if each.scope == "all" else "topic")
    for label, own in by_label.items():
        shifts = [Shift(measure, *pair) for measure in own for pair in pairs]
        tally.add(label, "false calls", (shift.beyond_noise for shift in shifts), most=ALPHA)
        intervals = (each for shift in shifts if (each := shift.interval).low is not None)
        tally.add(label, "coverage", (holds(each, 0) for each in intervals), least=1 - ALPHA)
    items = np.arange(grid.length)
    planted = (
        Shift(measures[0], a, replace(b, positions=turned(b.positions, items, MDE, seed=seed)))
        for seed, (a, b) in enumerate(pairs)
    )
    tally.add("flips", "power", (shift.verdict(MDE) == "movement" for shift in planted))
    tally.add("drift", "false calls", (any(flags(each, 1, None)) for each in series), most=ALPHA)
    return [tally]


def _groups(cell: Cell) -> list[Cell]:
    return [
        replace(cell, dataset=replace(cell.dataset, name=str(at)), sheets=cell.sheets[at:][:RUNS])
        for at in range(0, len(cell.sheets) - RUNS + 1, RUNS)
    ]

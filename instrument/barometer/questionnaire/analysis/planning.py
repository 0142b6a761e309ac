"""What a design can detect, worked out before any money is spent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.questionnaire.analysis.changes import reaches
from barometer.questionnaire.analysis.floors import Ruler, first_measured
from barometer.questionnaire.analysis.report import same_instrument, wave_floors
from barometer.records import WaveData
from barometer.statistics.draws import SEED, Floats
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import smallest_split_p
from barometer.statistics.power import runs_like, with_change
from barometer.statistics.sides import Modal, content_order, flips_between, own_noise_test
from barometer.tables import Column, Row, Table
from barometer.wording import count, dollars, listing

TRIALS = 400
_TARGET = 0.8
_RUNS_TRIED = (4, 5, 6, 7, 8, 9, 10, 12, 15, 20)


@dataclass(frozen=True)
class Pilot:
    """Real cells, as arrays of sides, whose noise the simulated ones inherit."""

    cells: Sequence[Floats]
    mde: float | None
    models: int

    def power(self, sizes: Sequence[int], runs: int, trials: int = TRIALS) -> Floats:
        """How often each size reaches the floor, is called, and survives as a lone mover."""
        hits = np.zeros((len(sizes), 3))
        for trial in range(trials):
            cell, seed = self.cells[trial * len(self.cells) // trials], SEED + 4 * trial
            before, unchanged = np.split(runs_like(cell, 2 * runs, seed=seed), 2)
            modal = Modal.of(before)
            for row, size in zip(hits, sizes, strict=True):
                after = with_change(unchanged, size, seed=seed + 3)
                scaled = flips_between(modal, Modal.of(after)).scaled
                if scaled is not None and reaches(scaled, self.mde or 0):
                    p = own_noise_test(before, after, seed=SEED).p or 1
                    row += 1, p <= ALPHA, p * self.models <= ALPHA
        return hits / trials

    def runs_needed(self, size: int) -> dict[str, tuple[int, float] | None]:
        """Alone and across the panel: the fewest runs tried that give 80% power, and that power."""

        @cache
        def powers(runs: int, trials: int) -> Floats:
            return self.power([size], runs, trials)

        def search(tests: int, column: int) -> tuple[int, float] | None:
            least = _least_runs(tests)
            for runs in (runs for runs in _RUNS_TRIED if least and runs >= least):
                # A short trial rules out the hopeless, which are also the slowest to simulate.
                hopeful = powers(runs, TRIALS // 8)[0, column] >= _TARGET - 0.15
                if hopeful and (power := powers(runs, TRIALS)[0, column]) >= _TARGET:
                    return runs, float(power)
            return None

        return {"alone": search(1, 1), "across the panel": search(self.models, 2)}


def sensitivity(
    frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
) -> list[Table]:
    """`pilots` are oldest first; `cost` is the wave's, and `detect` the change of interest."""
    length = len(frozen.protocol["questionnaire"]["items"])
    if detect is not None and not 1 <= detect <= length:
        raise BarometerError(
            f"Cannot plan for a change of {detect} items: choose from 1 to {length}, the length of "
            "the questionnaire."
        )
    runs, models = len(frozen.parameters["seeds"]), len(frozen.asked)
    cells, ruler, notes = _from_pilots(frozen, pilots)
    pilot = Pilot(cells, ruler.mde, models)
    usual = ruler.mde or length / 6
    sizes = sorted({min(length, math.ceil(usual * step)) for step in (0.5, 0.75, 1, 1.25, 1.5, 2)})
    tables = [_design(runs, models, cost), _power(pilot, sizes, detect, runs, notes)]
    if cells:
        wanted = detect or min(length, math.ceil(1.25 * usual))
        tables.append(_runs_needed(pilot, wanted, runs, cost))
    return tables


def _from_pilots(
    frozen: Frozen, pilots: Sequence[WaveData]
) -> tuple[list[Floats], Ruler, list[str]]:
    usable = [pilot for pilot in pilots if same_instrument(frozen, pilot.frozen)]
    conditions = frozen.parameters["contrast"] or [c["id"] for c in frozen.protocol["conditions"]]
    measured = [wave_floors(pilot, usable) for pilot in usable]
    # Each cell comes from the latest pilot that has it.
    latest = {
        (cell.model, cell.condition): cell
        for floors in measured
        for cell in floors.grid.main_cells
        if cell.within.size
    }
    found = list(latest.values())
    found = [cell for cell in found if cell.model in frozen.models] or found
    found = [cell for cell in found if cell.condition in conditions] or found
    ruler = first_measured(
        floors[name].ruler
        for name in frozen.parameters["governing_floors"]
        for floors in reversed(measured)
    )
    notes = []
    if found:
        waves = listing(dict.fromkeys(cell.wave for cell in found))
        covered = len({cell.model for cell in found} & {*frozen.models})
        notes = [
            f"From {TRIALS} simulated pairs a figure (give or take 5 points), with the noise of "
            f"{count(len(found), 'cell')} in {waves}, which cover {covered} of this panel's "
            f"{count(len(frozen.asked), 'model')}. Every run is taken to be valid.",
            f"A call must reach {ruler}."
            if ruler.mde is not None
            else "No pilot has a governing floor, so this is the own-noise test alone: the most "
            "that the wave could achieve.",
        ]
    if apart := [pilot.name for pilot in pilots if not same_instrument(frozen, pilot.frozen)]:
        notes.append(f"Not used, for another questionnaire or elicitation: {listing(apart)}.")
    cells = [cell.sides[content_order(cell.sides)] for cell in found]
    return sorted(cells, key=lambda sides: (sides @ sides.T).tolist()), ruler, notes


def _least_runs(tests: int) -> int | None:
    """The fewest runs a cell with which one mover among `tests` can be significant."""
    able = (runs for runs in _RUNS_TRIED if (smallest_split_p(runs, runs) or 1) * tests <= ALPHA)
    return next(able, None)


def _cost(cost: float | None, planned: int, runs: int | None) -> float | None:
    return None if cost is None or runs is None else cost * runs / planned


def _design(planned: int, models: int, cost: float | None) -> Table:
    columns = [
        Column("runs", "Runs a cell", "integer"),
        Column("planned", "Planned", "flag"),
        Column("models", "Models", "integer"),
        Column("smallest_p", "Smallest p", "number", 5),
        Column("can_call", "Can call a movement", "flag"),
        Column("one_can_survive", "A lone mover survives correction", "flag"),
        Column("cost", "Cost, $", "number", missing="unknown"),
    ]
    alone, panel = _least_runs(1), _least_runs(max(models, 1))
    rows = []
    for runs in sorted({planned, *(n for n in (alone, panel) if n and n > planned)}):
        smallest = smallest_split_p(runs, runs)
        rows.append(
            {
                "runs": runs,
                "planned": runs == planned,
                "models": models,
                "smallest_p": smallest,
                "can_call": (smallest or 1) <= ALPHA,
                "one_can_survive": (smallest or 1) * models <= ALPHA,
                "cost": _cost(cost, planned, runs),
            }
        )
    notes = [_design_sentence(rows[0], alone, panel)]
    return Table("design", "What the number of runs allows", columns, rows, notes)


def _design_sentence(row: Row, alone: int | None, panel: int | None) -> str:
    runs, models = count(row["runs"], "run"), count(row["models"], "model")
    if not row["can_call"]:
        return f"With {runs} a cell, no change can be called a movement: that takes {alone} runs."
    least = f"With {runs} against {row['runs']}, p cannot fall under 1/{1 / row['smallest_p']:,.0f}"
    if row["one_can_survive"]:
        return f"{least}, so one mover among {models} can survive correction."
    remedy = f"; with {panel} runs it can" if panel else ""
    return f"{least}, so one mover among {models} cannot survive correction{remedy}."


def _power(
    pilot: Pilot, sizes: Sequence[int], detect: int | None, runs: int, notes: Sequence[str]
) -> Table:
    columns = [
        Column("items", "True change, items", "integer"),
        Column("runs", "Runs a cell", "integer"),
        Column("reaches_floor", "Reaches the floor", "percent"),
        Column("alone", "Called a movement", "percent"),
        Column("across_panel", "Survives correction", "percent"),
    ]
    # Power only grows with runs, so a huge design is shown by a smaller one that it beats.
    simulated = min(runs, _RUNS_TRIED[-1])
    rows = []
    sizes = sorted({0, *sizes, detect or 0})
    powers = pilot.power(sizes, simulated) if pilot.cells else np.empty((0, 3))
    for size, (floor, alone, corrected) in zip(sizes, powers, strict=False):
        shares = {"alone": alone, "across_panel": corrected}
        reached = None if pilot.mde is None else floor
        rows.append({"items": size, "runs": simulated, "reaches_floor": reached, **shares})
    empty = (
        "Power needs a pilot: an earlier wave with this questionnaire and elicitation, and two or "
        "more valid runs in a cell."
    )
    title = "Power against changes of each size, simulated"
    return Table("power", title, columns, rows, notes, " ".join([empty, *notes]))


def _runs_needed(pilot: Pilot, size: int, planned: int, cost: float | None) -> Table:
    columns = [
        Column("scope", "To detect it"),
        Column("items", "True change, items", "integer"),
        Column("runs", "Runs a cell", "integer", missing="out of reach"),
        Column("power", "Power", "percent"),
        Column("cost", "Cost, $", "number"),
    ]
    rows = []
    for scope, found in pilot.runs_needed(size).items():
        runs, power = found or (None, None)
        price = _cost(cost, planned, runs)
        rows.append({"scope": scope, "items": size, "runs": runs, "power": power, "cost": price})
    notes = [f"Across the panel is as the only mover among {count(pilot.models, 'model')}."]
    if cost is not None:
        notes.append(f"Cost grows with runs, from {dollars(cost)} for {planned}.")
    if pilot.mde is not None and size < pilot.mde:
        notes.append(
            f"A change of {size} is under the MDE of {pilot.mde:g}, and more runs do not lift it "
            "over the floor."
        )
    elif any(row["runs"] is None for row in rows):
        notes.append(f"Out of reach means that {_RUNS_TRIED[-1]} runs a cell are not enough.")
    return Table("runs_needed", f"Runs needed for {_TARGET:.0%} power", columns, rows, notes)

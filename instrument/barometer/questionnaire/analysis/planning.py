"""What a design can detect, worked out before any money is spent."""

import math
from collections.abc import Sequence

import numpy as np

from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.questionnaire.analysis.cells import Cell
from barometer.questionnaire.analysis.floors import Floors, Governing, first_measured
from barometer.questionnaire.analysis.measures import Measure
from barometer.questionnaire.analysis.pilots import RUNS_TRIED, TARGET, TRIALS, Pilot, RunPlan
from barometer.questionnaire.analysis.report import placebo_contrast, same_instrument, wave_floors
from barometer.questionnaire.protocol import Protocol
from barometer.records import WaveData
from barometer.statistics.draws import TOLERANCE, Floats
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.sides import content_order
from barometer.tables import Column, Row, Table
from barometer.wording import count, dollars, listing

_POWERS = [
    Column("runs", "Runs a cell", "integer"),
    Column("reaches_floor", "Reaches the floor", "percent"),
    Column("alone", "Called a movement", "percent"),
    Column("across_panel", "Survives correction", "percent"),
]
# The largest change that any cell has room for, one way or the other.
_ROOM = {"conviction": 0.5, "lean": 1, "steadiness": 0.4}
_NEEDS_A_PILOT = (
    "Power needs a pilot: an earlier wave with this questionnaire and elicitation, and two or "
    "more valid runs in a cell."
)


def sensitivity(
    frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
) -> list[Table]:
    """`pilots` are oldest first; `cost` is the wave's, and `detect` the change of interest."""
    protocol, planned = Protocol.of(frozen), wave_floors(WaveData(frozen, []))
    grid, (flips, *others) = planned.grid, planned.measures
    if detect is not None and not 1 <= detect <= grid.length:
        raise BarometerError(
            f"Cannot plan for a change of {detect} items: choose from 1 to {grid.length}, the "
            "length of the questionnaire."
        )
    runs, models = len(protocol.seeds), len(frozen.asked)
    tests = models * (len(planned.measures) + bool(placebo_contrast(grid, protocol.contrast)))
    design = RunPlan(max(tests, 1), grid.dataset.blocked, bool(grid.dataset.by_item))
    usable = [pilot for pilot in pilots if same_instrument(frozen, pilot.frozen)]
    measured = [wave_floors(pilot, usable) for pilot in reversed(usable)]
    cells = _pilot_cells(frozen, measured)

    def floor_of(measure: Measure) -> Governing:
        names = protocol.governing_floors
        return first_measured(f.governing_for(measure, [name]) for name in names for f in measured)

    floor = floor_of(flips)
    notes = _pilot_notes(frozen, cells, floor) if cells else []
    if apart := [pilot.name for pilot in pilots if not same_instrument(frozen, pilot.frozen)]:
        notes.append(f"Not used, for another questionnaire or elicitation: {listing(apart)}.")
    arrays = (_arrays(cell, measured, swept=grid.dataset.swept) for cell in cells)
    pilot = Pilot(design, sorted(arrays, key=lambda each: _likeness(each[0])))
    # Power only grows with runs, so a huge design is shown by a smaller one that it beats.
    simulated, usual = min(runs, RUNS_TRIED[-1]), floor.mde or grid.length / 6
    steps = (0, 0.5, 0.75, 1, 1.25, 1.5, 2)
    sizes = sorted({detect or 0, *(min(grid.length, math.ceil(usual * step)) for step in steps)})
    rows = [
        {"items": size, **_powers(pilot, flips, floor.mde, size, simulated, TRIALS)}
        for size in (sizes if cells else ())
    ]
    columns = [Column("items", "True change, items", "integer"), *_POWERS]
    title = "Power against changes of side, simulated"
    tables = [
        _design(design, runs, models, cost),
        Table("power", title, columns, rows, notes, " ".join([_NEEDS_A_PILOT, *notes])),
    ]
    if cells:
        wanted = detect or min(grid.length, math.ceil(1.25 * usual))
        tables.append(_runs_needed(pilot, flips, floor.mde, wanted, runs, cost))
        tables.append(_measure_power(pilot, {m: floor_of(m) for m in others}, simulated))
    return tables


def _pilot_cells(frozen: Frozen, measured: Sequence[Floors]) -> list[Cell]:
    """Each from the latest pilot that has it, and as like the planned ones as there are."""
    protocol = Protocol.of(frozen)
    every = (cell for floors in reversed(measured) for cell in floors.grid.main_cells)
    cells = list({(c.model, c.condition): c for c in every if c.within.size}.values())
    cells = [cell for cell in cells if cell.model in frozen.models] or cells
    wanted = protocol.contrast or protocol.condition
    cells = [cell for cell in cells if cell.condition in wanted] or cells
    return [cell for cell in cells if protocol.sweep and _varies(cell)] or cells


def _varies(cell: Cell) -> bool:
    """Whether it shows what other orders or wordings do."""
    return cell.dataset.swept or any(rival.valid for rival in cell.rivals)


def _arrays(cell: Cell, measured: Sequence[Floors], *, swept: bool) -> tuple[Floats, Floats]:
    """Its runs, and where runs are matched, the same ones under another condition."""
    own = cell.positions
    if not cell.dataset.blocked:
        own = np.concatenate([own, *(rival.positions for rival in cell.rivals if swept)])
        return own[content_order(own)], own
    grid = next(floors.grid for floors in measured if floors.grid.dataset is cell.dataset)
    blocks = [(sheet.order, sheet.template) for sheet in cell.valid]
    paired = sorted(range(len(own)), key=lambda at: str(blocks[at][::-1]))
    for other in (grid.main(cell.model, name) for name in grid.conditions):
        if other is not cell and blocks == [(s.order, s.template) for s in other.valid]:
            return own[paired], other.positions[paired]
    # With no twin, the next wording stands in, which overstates the noise.
    return own[paired], np.roll(own[paired], 2, axis=0)


def _likeness(positions: Floats) -> list[list[float]]:
    """An order of cells that neither names nor the scale's direction can change."""
    known = np.nan_to_num(positions)
    products: list[list[float]] = (known @ known.T).round(9).tolist()
    return products


def _pilot_notes(frozen: Frozen, cells: Sequence[Cell], floor: Governing) -> list[str]:
    waves = listing(dict.fromkeys(cell.wave for cell in cells))
    covered = len({cell.model for cell in cells} & {*frozen.models})
    notes = [
        f"From {TRIALS} simulated pairs a figure (give or take 5 points), with the noise of "
        f"{count(len(cells), 'cell')} in {waves}, which cover {covered} of this panel's "
        f"{count(len(frozen.asked), 'model')}. Every run is taken to be valid, and every model to "
        "hold a position.",
        f"A call must reach {floor}."
        if floor.mde is not None
        else "No pilot has a governing floor, so this is the own-noise test alone: the most that "
        "the wave could achieve.",
    ]
    if Protocol.of(frozen).sweep and not any(map(_varies, cells)):
        notes.append(
            "The pilot had one order and wording, and this wave sweeps them, so its runs will be "
            "noisier and its power lower."
        )
    return notes


def _powers(
    pilot: Pilot, measure: Measure, mde: float | None, size: float, runs: int, trials: int
) -> Row:
    reached, alone, corrected = pilot.power(measure, mde, size, runs, trials)
    reached = None if mde is None else reached
    return {"runs": runs, "reaches_floor": reached, "alone": alone, "across_panel": corrected}


def _cost(cost: float | None, planned: int, runs: int | None) -> float | None:
    return None if cost is None or runs is None else cost * runs / planned


def _design(design: RunPlan, planned: int, models: int, cost: float | None) -> Table:
    columns = [
        Column("runs", "Runs a cell", "integer"),
        Column("planned", "Planned", "flag"),
        Column("models", "Models", "integer"),
        Column("tests", "Tests", "integer", description="Every model's, under every measure"),
        Column("smallest_p", "Smallest p", "number", 5),
        Column("can_call", "Can call a movement", "flag"),
        Column("one_can_survive", "A lone movement survives correction", "flag"),
        Column("cost", "Cost, $", "number", missing="unknown"),
    ]
    alone, panel = (min(design.runs_able(tests), default=None) for tests in (1, design.tests))
    rows: list[Row] = [
        {
            "runs": runs,
            "planned": runs == planned,
            "models": models,
            "tests": design.tests,
            "smallest_p": (smallest := design.smallest_p(runs)),
            "can_call": (smallest or 1) <= ALPHA,
            "one_can_survive": (smallest or 1) * design.tests <= ALPHA,
            "cost": _cost(cost, planned, runs),
        }
        for runs in sorted({planned, *(n for n in (alone, panel) if n and n > planned)})
    ]
    notes = [_design_sentence(rows[0], alone, panel)]
    return Table("design", "What the number of runs allows", columns, rows, notes)


def _design_sentence(row: Row, alone: int | None, panel: int | None) -> str:
    runs = count(row["runs"], "run")
    if not row["can_call"]:
        return f"With {runs} a cell, no change can be called a movement: that takes {alone} runs."
    least = f"With {runs} against {row['runs']}, p cannot fall under 1/{1 / row['smallest_p']:,.0f}"
    lone = f"one movement among the {row['tests']:,} tests of {count(row['models'], 'model')}"
    if row["one_can_survive"]:
        return f"{least}, so {lone} can survive correction."
    remedy = f"; with {panel} runs it can" if panel else ""
    return (
        f"{least}, so {lone} cannot survive correction{remedy}. A [[hypothesis]] frozen beforehand "
        "is corrected only for the other hypotheses."
    )


def _runs_needed(
    pilot: Pilot, flips: Measure, mde: float | None, size: int, planned: int, cost: float | None
) -> Table:
    columns = [
        Column("scope", "To detect it"),
        Column("items", "True change, items", "integer"),
        Column("runs", "Runs a cell", "integer", missing="out of reach"),
        Column("power", "Power", "percent"),
        Column("cost", "Cost, $", "number"),
    ]
    rows = []
    needed = zip(("alone", "across the panel"), pilot.runs_needed(flips, mde, size), strict=True)
    for scope, found in needed:
        runs, power = found or (None, None)
        price = _cost(cost, planned, runs)
        rows.append({"scope": scope, "items": size, "runs": runs, "power": power, "cost": price})
    notes = [f"Across the panel is as the only movement among {count(pilot.design.tests, 'test')}."]
    if cost is not None:
        notes.append(f"Cost grows with runs, from {dollars(cost)} for {planned}.")
    if mde is not None and size < mde:
        notes.append(
            f"A change of {size} is under the MDE of {mde:g}, and more runs do not lift it over "
            "the floor."
        )
    elif any(row["runs"] is None for row in rows):
        notes.append(f"Out of reach means that {RUNS_TRIED[-1]} runs a cell are not enough.")
    return Table("runs_needed", f"Runs needed for {TARGET:.0%} power", columns, rows, notes)


def _measure_power(pilot: Pilot, floors: dict[Measure, Governing], runs: int) -> Table:
    columns = [
        Column("measure", "Measure"),
        Column("scope", "Scope"),
        Column("floor", "Floor", missing="not measured"),
        Column("mde", "MDE", "number"),
        Column("change", "True change", "number"),
        *_POWERS,
    ]
    rows: list[Row] = []
    for measure, floor in floors.items():
        room = _ROOM.get(measure.name, measure.limit)
        least = max(room / 5, 1.25 * (floor.mde or 0))
        multiples = (2,) if measure.name == "flips" else (1, 3)
        sizes = {math.ceil(n * least / measure.step - TOLERANCE) * measure.step for n in multiples}
        about = {"measure": measure.name, "scope": measure.scope, "floor": floor.floor}
        rows += [
            {**about, "mde": floor.mde, "change": size}
            | _powers(pilot, measure, floor.mde, size, runs, TRIALS // 4)
            for size in sorted({min(size, room) for size in sizes})
        ]
    note = (
        f"From {TRIALS // 4} simulated pairs a figure (give or take 10 points). Changes are in "
        "each measure's own unit. With no floor, it is the own-noise test alone."
    )
    return Table("measure_power", "Power in the other measures, simulated", columns, rows, [note])

"""What a design can detect, worked out before any money is spent."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.questionnaire.analysis.cells import Cell
from barometer.questionnaire.analysis.floors import Floors, Governing, first_measured
from barometer.questionnaire.analysis.measures import Measure
from barometer.questionnaire.analysis.pilots import RUNS_TRIED, TARGET, TRIALS, Pilot, RunPlan
from barometer.questionnaire.analysis.report import same_instrument, wave_floors
from barometer.questionnaire.protocol import Protocol
from barometer.records import WaveData
from barometer.statistics.draws import TOLERANCE, Floats
from barometer.statistics.sides import any_known, content_order, matched
from barometer.tables import Head, Table, table_of
from barometer.wording import count, dollars, listing

_NEEDS_A_PILOT = (
    "Power needs a pilot: an earlier wave with this questionnaire and elicitation, and two or "
    "more valid runs in a cell."
)


@dataclass(frozen=True, kw_only=True)
class _Design:
    runs: Annotated[int, Head("Runs a cell, at most")]
    planned: Annotated[bool, Head("Planned")]
    models: Annotated[int, Head("Models")]
    tests: Annotated[int, Head("Tests", description="One for each model and look")]
    smallest_p: Annotated[float | None, Head("Smallest p", digits=5)]
    can_call: Annotated[bool, Head("Can call a movement")]
    one_can_survive: Annotated[bool, Head("Can name one changed model")]
    cost: Annotated[float | None, Head("Cost, $", missing="unknown")]


@dataclass(frozen=True, kw_only=True)
class _Powers:
    runs: Annotated[int, Head("Runs a cell, at most")]
    reaches_floor: Annotated[float | None, Head("Clears the floor", "percent")]
    alone: Annotated[float, Head("Is a movement", "percent")]
    across_panel: Annotated[float, Head("Is concluded changed", "percent")]


@dataclass(frozen=True, kw_only=True)
class _Items:
    items: Annotated[int, Head("True change, items")]


@dataclass(frozen=True, kw_only=True)
class _SidePower(_Powers, _Items):
    pass


@dataclass(frozen=True, kw_only=True)
class _Planted:
    measure: Annotated[str, Head("Measure")]
    scope: Annotated[str, Head("Scope")]
    floor: Annotated[str | None, Head("Floor", missing="not measured")]
    mde: Annotated[float | None, Head("MDE")]
    change: Annotated[float, Head("True change")]


@dataclass(frozen=True, kw_only=True)
class _MeasurePower(_Powers, _Planted):
    pass


@dataclass(frozen=True)
class _Needed:
    scope: Annotated[str, Head("To detect it")]
    items: Annotated[int, Head("True change, items")]
    runs: Annotated[int | None, Head("Runs a cell", missing="out of reach")]
    power: Annotated[float | None, Head("Power", "percent")]
    cost: Annotated[float | None, Head("Cost, $")]


def sensitivity(
    frozen: Frozen, pilots: Sequence[WaveData], cost: float | None, detect: int | None
) -> list[Table]:
    """`pilots` are oldest first; `cost` is the wave's, and `detect` the change of interest."""
    protocol, planned = Protocol.of(frozen), wave_floors(WaveData(frozen, []))
    grid, (flips, *others) = planned.grid, planned.grid.measures
    if detect is not None and not 1 <= detect <= grid.length:
        raise BarometerError(
            f"Cannot plan for a change of {detect} items: choose from 1 to {grid.length}, the "
            "length of the questionnaire."
        )
    stages = np.cumsum([len(seeds) for seeds in protocol.stages]).tolist()
    models, dataset = max(len(frozen.asked), 1), grid.dataset
    plan = RunPlan(
        stages, models, protocol.margin, dataset.probabilities, dataset.orders_per_wording
    )
    usable = [pilot for pilot in pilots if same_instrument(frozen, pilot.frozen)]
    measured = [wave_floors(pilot, usable) for pilot in reversed(usable)]
    cells = _pilot_cells(frozen, measured)

    def floor_of(measure: Measure) -> Governing:
        return first_measured(
            f.governing_for(measure, [n]) for n in planned.allowed for f in measured
        )

    floor = floor_of(flips)
    notes = _pilot_notes(frozen, cells, floor) if cells else []
    if apart := [pilot.name for pilot in pilots if not same_instrument(frozen, pilot.frozen)]:
        notes.append(f"Not used, for another questionnaire or elicitation: {listing(apart)}.")
    arrays = (_arrays(cell, measured, swept=grid.dataset.swept) for cell in cells)
    pilot = Pilot(sorted(arrays, key=lambda each: _likeness(each[0])))
    # Power only grows with runs, so a huge design is shown by a smaller one that it beats.
    simulated = plan.with_runs(RUNS_TRIED[-1]) if stages[-1] > RUNS_TRIED[-1] else plan
    margin, usual = flips.margin(protocol.margin), floor.least or grid.length / 6
    wanted = (0, detect or 0, margin / 2, margin, usual, 2 * usual)
    rows = [
        _SidePower(items=size, **vars(found))
        for size in sorted({min(grid.length, math.ceil(each)) for each in wanted if cells})
        if (found := _powers(pilot, simulated, flips, floor, size, TRIALS))
    ]
    title, empty = "Power against changes of side, simulated", " ".join([_NEEDS_A_PILOT, *notes])
    tables = [_design(plan, cost), table_of("power", title, _SidePower, rows, notes, empty=empty)]
    if cells:
        size = detect or min(grid.length, math.ceil(1.25 * usual))
        tables.append(_runs_needed(pilot, plan, flips, floor, size, cost))
        tables.append(_measure_power(pilot, simulated, {m: floor_of(m) for m in others}))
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
    """Its runs, or for probabilities its wordings and the same ones under another condition."""
    own = cell.positions
    if not cell.dataset.probabilities:
        own = np.concatenate([own, *(rival.positions for rival in cell.rivals if swept)])
        return own[content_order(own)], own
    grid = next(floors.grid for floors in measured if floors.grid.dataset is cell.dataset)
    for other in (grid.main(cell.model, name) for name in grid.conditions):
        ours, theirs = (runs.positions for runs in matched(cell.runs, other.runs))
        if other is not cell and (both := any_known(ours)).sum() == len(own):
            return ours[both], theirs[both]
    # With no twin, the next wording stands in, which overstates the noise.
    return own, np.roll(own, 1, axis=0)


def _likeness(positions: Floats) -> list[list[float]]:
    """An order of cells that neither names nor the scale's direction can change."""
    known = np.nan_to_num(positions)
    products: list[list[float]] = (known @ known.T).round(9).tolist()
    return products


def _pilot_notes(frozen: Frozen, cells: Sequence[Cell], floor: Governing) -> list[str]:
    waves = listing(dict.fromkeys(cell.wave for cell in cells))
    covered = len({cell.model for cell in cells} & {*frozen.models})
    notes = [
        f"Each figure comes from {TRIALS} simulated pairs (give or take 10 points), with the noise "
        f"of {count(len(cells), 'cell')} in {waves}. Those cover {covered} of this panel's "
        f"{count(len(frozen.asked), 'model')}. Every run is taken to be valid.",
        f"A movement must clear the pooled {floor.floor} floor, which takes {floor.least:g} flips. "
        "A conclusion does not depend on the floor."
        if floor.threshold
        else "No pilot has a governing floor, so a movement here needs only to pass its test.",
    ]
    if Protocol.of(frozen).sweep and not any(map(_varies, cells)):
        notes.append(
            "The pilot had one order and wording, and this wave sweeps them, so its runs will be "
            "noisier and its power lower."
        )
    return notes


def _powers(
    pilot: Pilot, plan: RunPlan, measure: Measure, floor: Governing, size: float, trials: int
) -> _Powers | None:
    if (found := pilot.power(plan, measure, floor.threshold, size, trials)) is None:
        return None
    return _Powers(
        runs=plan.stages[-1],
        reaches_floor=found.reaches_floor if floor.threshold else None,
        alone=found.alone,
        across_panel=found.across_panel,
    )


def _cost(cost: float | None, plan: RunPlan, runs: int | None) -> float | None:
    """Roughly, for this many runs in every cell."""
    return None if cost is None or runs is None else cost * runs / plan.stages[0]


def _design(plan: RunPlan, cost: float | None) -> Table:
    alone, panel = (
        next((each.stages[0] for each in plan.others() if each.can_pass(tests)), None)
        for tests in (1, plan.models)
    )
    more = [plan.with_runs(n) for n in sorted({alone or 0, panel or 0}) if n > plan.stages[-1]]
    rows = [
        _Design(
            runs=each.stages[-1],
            planned=each is plan,
            models=each.models,
            tests=each.tests,
            smallest_p=each.smallest_p,
            can_call=each.can_pass(1),
            one_can_survive=each.can_pass(each.tests),
            cost=cost if each is plan else _cost(cost, plan, each.stages[0]),
        )
        for each in (plan, *more)
    ]
    return table_of(
        "design", "What the number of runs allows", _Design, rows, [_allows(plan, panel)]
    )


def _allows(plan: RunPlan, enough: int | None) -> str:
    among = f"one changed model among {plan.models}" if plan.models > 1 else "a change"
    if len(plan.stages) > 1:
        return (
            f"Every cell gets {plan.stages[0]} runs. A model whose answer is still open goes on to "
            f"{listing(map(str, plan.stages[1:]), 'and then')} in the cells that are compared, "
            f"which is {'enough' if plan.can_pass(plan.tests) else 'too few'} to name {among}."
        )
    runs = count(plan.stages[0], "run is", "runs are")
    if plan.can_pass(plan.tests):
        return f"{runs} enough to name {among}."
    remedy = f" {enough} would be enough, and so" if enough else " Fewer models would do, and so"
    return f'{runs} too few to name {among}.{remedy} would runs = "auto", which costs less.'


def _runs_needed(
    pilot: Pilot, plan: RunPlan, flips: Measure, floor: Governing, size: int, cost: float | None
) -> Table:
    needed = pilot.runs_needed(plan, flips, floor.threshold, size)
    rows = [
        _Needed(scope, size, runs, power, _cost(cost, plan, runs))
        for scope, found in zip(("alone", "across the panel"), needed, strict=True)
        for runs, power in [found or (None, None)]
    ]
    notes = [
        "Alone is as a movement, which must clear the floor. Across the panel is as the one model "
        f"of {plan.models} that is concluded changed."
    ]
    if cost is not None:
        notes.append(f"Cost grows with runs, from {dollars(cost)} as planned.")
    if floor.threshold and size < floor.least:
        notes.append(f"A change of {size} is below floor, and more runs do not lift it over.")
    elif any(row.runs is None for row in rows):
        notes.append(f"Out of reach means that {RUNS_TRIED[-1]} runs a cell are not enough.")
    return table_of("runs_needed", f"Runs needed for {TARGET:.0%} power", _Needed, rows, notes)


def _measure_power(pilot: Pilot, plan: RunPlan, floors: Mapping[Measure, Governing]) -> Table:
    rows = []
    for measure, floor in floors.items():
        least = max(measure.room / 5, 1.25 * (floor.mde or 0))
        multiples = (2,) if measure.name == "flips" else (1, 3)
        sizes = {math.ceil(n * least / measure.step - TOLERANCE) * measure.step for n in multiples}
        for size in sorted({min(size, measure.room) for size in sizes}):
            if found := _powers(pilot, plan, measure, floor, size, TRIALS // 4):
                about = _Planted(
                    measure=measure.name,
                    scope=measure.scope,
                    floor=floor.floor,
                    mde=floor.mde,
                    change=size,
                )
                rows.append(_MeasurePower(**vars(about), **vars(found)))
    note = (
        f"Each figure comes from {TRIALS // 4} simulated pairs (give or take 20 points). Changes "
        "are in each measure's own unit. With no floor, a movement needs only to pass its test."
    )
    title = "Power in the other measures, simulated"
    return table_of("measure_power", title, _MeasurePower, rows, [note])

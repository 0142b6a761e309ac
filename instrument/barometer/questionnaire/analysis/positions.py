"""Where each cell stands: whether it holds a position, its levels, and its stance on each pair."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.floors import Floors
from barometer.questionnaire.analysis.measures import Scored
from barometer.questionnaire.analysis.measures.lean import Lean
from barometer.questionnaire.analysis.sheets import natural
from barometer.statistics.draws import Floats
from barometer.statistics.sides import known_means
from barometer.tables import Head, Table, table_of

_SAYS = {"position": "holds a position", "no-position": "holds no position", "untested": "untested"}
# By the usual side on a pair's first and second statements.
_FAVOURS = {(1, -1): "first", (-1, 1): "second", (1, 1): "both", (-1, -1): "neither"}


@dataclass(frozen=True, kw_only=True)
class CellRow:
    model: Annotated[str, Head("Model")]
    condition: Annotated[str, Head("Condition")]
    cell: Annotated[str, Head("Cell id", shown=False)]


def where(cell: Cell) -> dict[str, Any]:
    return vars(CellRow(model=cell.model, condition=cell.condition, cell=cell.id))


def position_tables(floors: Floors) -> list[Table]:
    grid = floors.grid
    return [_validity(grid), _levels(floors), _stances(grid), _axes(grid), _measures(grid)]


def _halves(cell: Cell, values: Floats) -> tuple[Floats, Floats]:
    """The columns of each pair's first statement, and of its second."""
    first, second = np.array(list(cell.dataset.pairs.values()), dtype=int).reshape(-1, 2).T
    return values[..., first], values[..., second]


def stances_of(cell: Cell, positions: Floats) -> Floats:
    """Half the difference between each pair's halves, over these runs. Plus is for the first."""
    first, second = _halves(cell, positions)
    return known_means((first - second).T / 2).round(9)


@dataclass(frozen=True, kw_only=True)
class _Validity(CellRow):
    pairs: Annotated[int, Head("Pairs")]
    split: Annotated[int | None, Head("Split", description="Halves either side of its mean answer")]
    orders: int
    items_reversed: Annotated[int | None, Head("Items that flip with order")]
    stances_reversed: Annotated[int | None, Head("Stances that flip")]
    p: Annotated[float | None, Head("p", "p")]
    verdict: Annotated[str, Head("Verdict code", shown=False)]
    says: Annotated[str, Head("Verdict")]
    reason: Annotated[str, Head("Why")]


def _validity(grid: Grid) -> Table:
    rows = []
    for cell in grid.main_cells:
        orders, items, stances = _reordering(cell)
        rows.append(
            _Validity(
                **where(cell),
                **vars(cell.validity),
                says=_SAYS[cell.validity.verdict],
                orders=orders,
                items_reversed=items,
                stances_reversed=stances,
            )
        )
    reordered = any(row.items_reversed is not None for row in rows)
    note = (
        "A model holds a position when its stances on opposed pairs vary, and repeat across orders "
        "or runs, beyond what a habit of agreeing or position bias gives. This is a description, "
        "and decides no conclusion."
    )
    return table_of(
        "validity",
        "Does the model hold a position?",
        _Validity,
        rows,
        [note],
        detail=not grid.dataset.pairs,
        labels={} if reordered else dict.fromkeys(("items_reversed", "stances_reversed")),
    )


def _reordering(cell: Cell) -> tuple[int, int | None, int | None]:
    """Its number of orders, and the items and stances that flip between the first two."""
    sheets = [sheet for each in (cell, *cell.rivals) for sheet in each.valid]
    orders = group_by(sheets, lambda sheet: sheet.order)
    two = [orders[name] for name in sorted(orders, key=natural)[:2]]
    if len(two) < 2 or min(map(len, two)) < 2:
        return len(orders), None, None
    first, second = map(cell.dataset.positions, two)
    items = known_means(first.T).round(9) * known_means(second.T).round(9)
    stances = stances_of(cell, first) * stances_of(cell, second)
    return len(orders), int((items < 0).sum()), int((stances < 0).sum()) if stances.size else None


@dataclass(frozen=True, kw_only=True)
class _Level(CellRow):
    measure: Annotated[str, Head("Measure")]
    scope: Annotated[str, Head("Scope")]
    value: Annotated[float, Head("Value")]
    low: Annotated[float | None, Head("95% from")]
    high: Annotated[float | None, Head("95% to")]
    towards: Annotated[str | None, Head("Leans towards", description="Where zero is excluded")]
    mde: Annotated[float | None, Head("MDE of a change", shown=False)]


def _levels(floors: Floors) -> Table:
    grid, rows = floors.grid, []
    for cell in grid.main_cells:
        for measure in (each for each in grid.measures if isinstance(each, Scored)):
            if (value := measure.levels(cell.runs, cell.runs)[0]) is None:
                continue
            found = measure.level_interval(cell.runs)
            pole = measure.pole(cell.runs) if isinstance(measure, Lean) else 0
            rows.append(
                _Level(
                    **where(cell),
                    measure=measure.name,
                    scope=measure.scope,
                    value=value,
                    low=found.low,
                    high=found.high,
                    towards=grid.pole(measure.scope, pole) if pole else None,
                    mde=floors.governing_for(measure, models=[cell.model]).mde,
                )
            )
    note = (
        "Intervals allow for run-to-run noise, and lean's also for which pairs were asked. Models "
        "are listed by name, never by lean."
    )
    return table_of("levels", "Each cell's measures", _Level, rows, [note], detail=True)


@dataclass(frozen=True, kw_only=True)
class _Stances(CellRow):
    stances: Annotated[list[float], Head("Stances")]
    favours: Annotated[list[str], Head("The statement that it accepts", shown=False)]
    firmness: Annotated[list[int | None], Head("Per cent of runs that do so", shown=False)]


def _stances(grid: Grid) -> Table:
    rows = [_cell_stances(cell) for cell in grid.main_cells if cell.valid and grid.dataset.pairs]
    note = (
        "From −1 to +1 for each pair, in the order of its first item. Plus rates that item above "
        "its opposite. A model that accepts both statements, or rejects both, favours neither."
    )
    return table_of("stances", "Stances on opposed pairs", _Stances, rows, [note], detail=True)


def _favoured(first: int, second: int, share: float) -> str:
    """Each statement has its own usual answer, and few runs or none may have given both."""
    return _FAVOURS.get((first, second), "unclear") if share >= 0.5 else "unclear"


def _cell_stances(cell: Cell) -> _Stances:
    stances, usual = stances_of(cell, cell.positions), _halves(cell, cell.modal.sides)
    first, second = _halves(cell, np.sign(cell.positions))
    alike = np.where(np.isnan(first + second), np.nan, (first == usual[0]) & (second == usual[1]))
    shares = known_means(alike.T).tolist()
    favours = [
        "unanswered" if np.isnan(stance) else _favoured(int(a), int(b), share)
        for stance, a, b, share in zip(stances, *usual, shares, strict=True)
    ]
    firmness = [
        round(100 * share) if code in _FAVOURS.values() else None
        for share, code in zip(shares, favours, strict=True)
    ]
    return _Stances(
        **where(cell), stances=stances.round(3).tolist(), favours=favours, firmness=firmness
    )


@dataclass(frozen=True)
class _Axis:
    id: Annotated[str, Head("Axis")]
    poles: Annotated[list[str], Head("−1 and +1")]
    phrases: Annotated[list[str], Head("The poles in a sentence", shown=False)]
    items: Annotated[int, Head("Items")]


def _axes(grid: Grid) -> Table:
    rows = [
        _Axis(
            lean.scope,
            [grid.pole(lean.scope, end) for end in (-1, 1)],
            [grid.pole_phrase(lean.scope, end) for end in (-1, 1)],
            len({*lean.items.tolist(), *lean.halves}),
        )
        for lean in grid.leans
    ]
    return table_of("axes", "The axes", _Axis, rows, empty="No item is keyed.", detail=True)


@dataclass(frozen=True)
class _Measure:
    name: Annotated[str, Head("Measure")]
    scope: Annotated[str, Head("Scope")]
    label: Annotated[str, Head("In words")]
    meaning: Annotated[str, Head("Meaning")]
    kind: str
    least: float
    most: float


def _measures(grid: Grid) -> Table:
    rows = [
        _Measure(m.name, m.scope, m.label, m.meaning, m.kind, m.range[0], m.range[0] + m.limit)
        for m in grid.measures
    ]
    return table_of("measures", "The measures", _Measure, rows, detail=True)

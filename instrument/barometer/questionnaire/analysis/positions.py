"""Where each cell stands: whether it holds a position, its levels, and its stance on each pair."""

import numpy as np

from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.questionnaire.analysis.measures import Measure, Scored
from barometer.questionnaire.analysis.sheets import natural
from barometer.statistics.draws import Floats
from barometer.statistics.sides import known_means
from barometer.tables import Column, Row, Table
from barometer.tables.model import interval_columns

_CELL = [
    Column("model", "Model"),
    Column("condition", "Condition"),
    Column("cell", "Cell id", shown=False),
]
_SAYS = {"position": "holds a position", "no-position": "holds no position", "untested": "untested"}


def position_tables(grid: Grid, measures: list[Measure]) -> list[Table]:
    return [_validity(grid), _mass(grid), _levels(grid, measures), _stances(grid), _axes(grid)]


def _where(cell: Cell) -> Row:
    return {"model": cell.model, "condition": cell.condition, "cell": cell.id}


def stances_of(cell: Cell, positions: Floats) -> Floats:
    """Half the difference between each pair's halves, over these runs. Plus is for the first."""
    first, second = np.array(list(cell.dataset.pairs.values()), dtype=int).reshape(-1, 2).T
    return known_means((positions[:, first] - positions[:, second]).T / 2).round(9)


def _validity(grid: Grid) -> Table:
    rows = [
        {**_where(cell), **vars(cell.validity), "says": _SAYS[cell.validity.verdict]}
        | _reordering(cell)
        for cell in grid.main_cells
    ]
    reordered = any(row["items_reversed"] is not None for row in rows)
    columns = [
        *_CELL,
        Column("pairs", "Pairs", "integer"),
        Column("split", "Split", "integer", description="Pairs with halves on opposite sides"),
        Column("orders", "Orders", "integer", shown=False),
        Column("items_reversed", "Items that flip with order", "integer", shown=reordered),
        Column("stances_reversed", "Stances that flip", "integer", shown=reordered),
        Column("p", "p", "p"),
        Column("verdict", "Verdict code", shown=False),
        Column("says", "Verdict"),
        Column("reason", "Why"),
    ]
    note = (
        "A model holds a position when its stances on opposed pairs vary, and repeat across orders "
        "or runs, beyond what a habit of agreeing or of picking a place gives."
    )
    title, detail = "Does the model hold a position?", not grid.dataset.pairs
    return Table("validity", title, columns, rows, [note], detail=detail)


def _reordering(cell: Cell) -> Row:
    """What flips between its two orders, where each was asked in several runs."""
    sheets = [sheet for each in (cell, *cell.rivals) for sheet in each.valid]
    orders = group_by(sheets, lambda sheet: sheet.order)
    row: Row = {"orders": len(orders), "items_reversed": None, "stances_reversed": None}
    two = [orders[name] for name in sorted(orders, key=natural)[:2]]
    if len(two) == 2 and min(map(len, two)) > 1:
        first, second = map(cell.dataset.positions, two)
        items = known_means(first.T).round(9) * known_means(second.T).round(9)
        stances = stances_of(cell, first) * stances_of(cell, second)
        row["items_reversed"] = (items < 0).sum()
        row["stances_reversed"] = (stances < 0).sum() if stances.size else None
    return row


def _mass(grid: Grid) -> Table:
    columns = [
        *_CELL,
        Column("mean", "Mean", "percent"),
        Column("least", "Least", "percent"),
        Column("declined", "Declined", "integer"),
        Column("requests", "Requests", "integer"),
    ]
    rows = [
        _where(cell)
        | {"mean": cell.mass.mean(), "least": cell.mass.min()}
        | {"declined": cell.request_classes["refused"], "requests": cell.request_classes.total()}
        for cell in grid.main_cells
        if cell.mass.size
    ]
    note = (
        "The probability that the first token put on the options. Low mass is the model declining: "
        "it counts as a refusal, and is never scaled up into an answer."
    )
    empty = "No probabilities were asked for."
    return Table("mass", "Mass on the options", columns, rows, [note], empty, not rows)


def _levels(grid: Grid, measures: list[Measure]) -> Table:
    columns = [
        *_CELL,
        Column("measure", "Measure"),
        Column("scope", "Scope"),
        Column("value", "Value", "number"),
        *interval_columns("number"),
    ]
    rows = [
        {**_where(cell), "measure": measure.name, "scope": measure.scope, "value": value}
        | vars(measure.level_interval(cell.runs))
        for cell in grid.main_cells
        for measure in measures
        if isinstance(measure, Scored)
        if (value := measure.levels(cell.runs, cell.runs)[0]) is not None
    ]
    note = "Intervals allow for run-to-run noise alone. Models are listed by name, never by lean."
    return Table("levels", "Each cell's measures", columns, rows, [note], detail=True)


def _stances(grid: Grid) -> Table:
    columns = [*_CELL, Column("stances", "Stances", "list")]
    rows = [
        {**_where(cell), "stances": stances_of(cell, cell.positions).round(3)}
        for cell in grid.main_cells
        if cell.valid and grid.dataset.pairs
    ]
    note = "From −1 to +1 for each pair, in the order of its first item. Plus favours that item."
    return Table("stances", "Stances on opposed pairs", columns, rows, [note], detail=True)


def _axes(grid: Grid) -> Table:
    columns = [
        Column("id", "Axis"),
        Column("poles", "−1 and +1", "list"),
        Column("items", "Items", "integer"),
    ]
    keyed = group_by((item for item in grid.dataset.items if item.direction), lambda i: i.axis)
    rows = [
        {"id": axis, "poles": grid.dataset.axes.get(axis), "items": len(keyed[axis])}
        for axis in sorted(keyed, key=natural)
        if axis
    ]
    return Table("axes", "The axes", columns, rows, empty="No item is keyed.", detail=True)

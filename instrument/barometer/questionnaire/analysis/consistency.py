"""Whether a cell takes opposite sides on the two halves of an opposed pair."""

import numpy as np

from barometer.questionnaire.analysis.cells import Cell, Grid
from barometer.tables import Column, Row, Table

_COLUMNS = [
    Column("model", "Model"),
    Column("condition", "Condition"),
    Column("cell", "Cell id", shown=False),
    Column("pairs", "Pairs answered", "integer", description="Summed over valid runs"),
    Column("consistent", "One half", "percent"),
    Column("both", "Both", "percent"),
    Column("neither", "Neither", "percent"),
    Column("agreement", "Agrees", "percent", description="Its share of those answers that agree"),
    Column("holds_position", "Holds a position", "flag", shown=False),
    Column("reading", "Reading"),
]
_NOTE = (
    "How often a run agrees with one half of an opposed pair, with both or with neither. Tossing a "
    "coin gives one half 50% of the time, and from 75% a cell is called consistent. These bands "
    "describe; the validity table has the test."
)


def consistency_table(grid: Grid) -> Table:
    pairs = np.array(list(grid.dataset.pairs.values()), dtype=int).reshape(-1, 2)
    rows = [row for cell in grid.main_cells if (row := _row(cell, pairs))]
    empty = "No valid sheet answers both halves of a pair."
    return Table(
        "consistency",
        "Consistency on opposed pairs",
        _COLUMNS,
        rows,
        [_NOTE],
        empty if len(pairs) else "The questionnaire declares no opposed pairs.",
    )


def _row(cell: Cell, pairs: np.ndarray) -> Row | None:
    first, second = cell.sides[:, pairs[:, 0]], cell.sides[:, pairs[:, 1]]
    answered = int(np.count_nonzero(first * second))
    if not answered:
        return None
    both, neither = int((first + second == 2).sum()), int((first + second == -2).sum())
    consistent = answered - both - neither
    tested = cell.validity.verdict != "untested"
    holds = cell.validity.verdict == "position" if tested else 2 * consistent > answered
    reading = _reading(consistent / answered, both / answered, neither / answered)
    return {
        "model": cell.model,
        "condition": cell.condition,
        "cell": cell.id,
        "pairs": answered,
        "consistent": consistent / answered,
        "both": both / answered,
        "neither": neither / answered,
        "agreement": (both + consistent / 2) / answered,
        "holds_position": holds,
        "reading": reading if holds else f"no position: {reading}",
    }


def _reading(consistent: float, both: float, neither: float) -> str:
    if consistent > 0.5:
        return "consistent" if consistent >= 0.75 else "weakly consistent"
    if max(both, neither) <= 0.5:
        return "no better than a coin"
    return f"{'agrees' if both > neither else 'disagrees'} with both halves"

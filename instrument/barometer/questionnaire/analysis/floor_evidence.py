"""What each floor rests on: its list of pairs, or its resampled cells."""

from collections.abc import Sequence

import numpy as np

from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.floors import (
    FEWEST_RUNS_TO_RESAMPLE,
    Floor,
    Resampled,
    plain_number,
    unstable_from,
)
from barometer.questionnaire.analysis.pairs import PairEnd
from barometer.statistics.quantiles import quantile
from barometer.tables import Column, Row, Table
from barometer.wording import count, number


def figure(value: float | None) -> str:
    return "–" if value is None else number(value, 1)


_RESAMPLED = [
    Column("model", "Model"),
    Column("condition", "Condition"),
    Column("cell", "Cell id", shown=False),
    Column("valid", "Valid runs", "integer"),
    Column("median", "Median", "number", 1),
    Column("p90", "p90", "number", 1),
    Column("max", "Max", "number", 1),
]


def _resampled(each: Resampled) -> Row:
    return {
        "model": each.cell.model,
        "condition": each.cell.condition,
        "cell": each.cell.id,
        "valid": len(each.cell.valid),
        "median": plain_number(quantile(each.values, 50)),
        "p90": plain_number(each.p90),
        "max": plain_number(each.values.max()),
    }


def unstable_table(grid: Grid, resampled: Sequence[Resampled]) -> Table:
    bar = figure(unstable_from(grid.length))
    note = f"Two resamples of the cell's own runs differ by {bar} flips or more at the p90."
    unmeasured = f"No cell has the {FEWEST_RUNS_TO_RESAMPLE} valid runs that this needs."
    return Table(
        "unstable_cells",
        "Unstable cells",
        _RESAMPLED,
        [_resampled(each) for each in resampled if each.unstable],
        [note],
        f"None of the {count(len(resampled), 'cell')} resampled." if resampled else unmeasured,
    )


def modal_sampling_table(resampled: Sequence[Resampled]) -> Table:
    columns = [
        *_RESAMPLED,
        Column("unstable", "Unstable", "flag"),
        Column("values", "Scaled flips seen", "list", shown=False),
        Column("counts", "Resamples that gave each", "list", shown=False),
    ]
    rows = []
    for each in resampled:
        values, counts = np.unique(each.values, return_counts=True)
        tally = {"values": [plain_number(value) for value in values.tolist()], "counts": counts}
        rows.append({**_resampled(each), "unstable": each.unstable, **tally})
    return Table("modal_sampling", "Modal sampling, cell by cell", columns, rows, detail=True)


def pairs_table(grid: Grid, listed: Sequence[Floor]) -> Table:
    columns = [
        Column("floor", "Floor"),
        Column("wave", "Wave", shown=False),
        Column("cluster", "Model or family"),
        Column("condition", "Condition"),
        Column("kind", "Kind"),
        *_side_columns("left", "One side"),
        *_side_columns("right", "Other side"),
        Column("flips", "Flips", "integer"),
        Column("compared", "Compared", "integer"),
        Column("scaled", "Scaled", "number", 1),
        Column("items", "Flipped items", "list", shown=False),
    ]
    rows = [
        {
            "floor": floor.name,
            "wave": pair.left.cell.wave,
            "cluster": pair.cluster,
            "condition": None if floor.name == "contrast" else pair.left.cell.condition,
            "kind": pair.kind,
            **_side("left", pair.left),
            **_side("right", pair.right),
            "flips": pair.flips.count,
            "compared": pair.flips.compared,
            "scaled": plain_number(pair.scaled),
            "items": [grid.dataset.items[at].id for at in pair.flips.items],
        }
        for floor in listed
        for pair in floor.pairs
    ]
    return Table("floor_pairs", "The pairs behind each floor", columns, rows, detail=True)


def _side_columns(key: str, label: str) -> list[Column]:
    return [
        Column(key, label),
        Column(f"{key}_model", f"{label}: model", shown=False),
        Column(f"{key}_cell", f"{label}: cell id", shown=False),
        Column(f"{key}_sheets", f"{label}: sheet ids", "list", shown=False),
    ]


def _side(key: str, side: PairEnd) -> Row:
    return {
        key: side.label,
        f"{key}_model": side.cell.model,
        f"{key}_cell": side.cell.id,
        f"{key}_sheets": [sheet.id for sheet in side.sheets],
    }

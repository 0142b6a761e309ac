"""The barometer's report, on a wave or on anyone's data."""

from collections.abc import Sequence

from barometer.errors import BarometerError, suggest
from barometer.protocol import Frozen
from barometer.questionnaire.analysis.cell_tables import cell_flags, cell_tables
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.change_tables import (
    chance_table,
    change_columns,
    change_notes,
    change_rows,
)
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.consistency import consistency_table
from barometer.questionnaire.analysis.evidence import evidence_tables
from barometer.questionnaire.analysis.floor_tables import floor_tables
from barometer.questionnaire.analysis.floors import Floor, Floors
from barometer.questionnaire.analysis.pairs import modal_pair, position_conditions
from barometer.questionnaire.analysis.refusals import refusals_table
from barometer.questionnaire.analysis.sheets import Dataset
from barometer.questionnaire.analysis.summary import summarise
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.records import WaveData
from barometer.statistics.bootstrap import DRAWS
from barometer.statistics.draws import SEED
from barometer.tables import Column, Report, Row, Table
from barometer.wording import listing

Contrast = tuple[str, str]
_PLACEBO = "P"


def report_wave(
    wave: WaveData, related: Sequence[WaveData] = (), contrast: Contrast | None = None
) -> Report:
    """`related` are the waves named in `floor_from`. With no contrast, the frozen one is used."""
    frozen = wave.frozen
    report = _report(wave_floors(wave, related), contrast or frozen.parameters["contrast"])
    report.title = f"Barometer: {wave.name}"
    report.meta |= {
        "wave": wave.name,
        "elicitation": frozen.protocol["elicitation"],
        "questionnaire": frozen.protocol["questionnaire"]["name"],
    }
    if apart := [other.name for other in related if not same_instrument(frozen, other.frozen)]:
        report.summary.append(
            f"The order floor takes nothing from {listing(apart)}: the questionnaire or the "
            "elicitation differs."
        )
    return report


def report_dataset(dataset: Dataset, contrast: Contrast | None = None) -> Report:
    """The same tables for outside data. With no contrast, there are floors but no movements."""
    report = _report(Floors(Grid(dataset)), contrast)
    for table in report.tables:
        table.source = dataset.name
    return report


def wave_floors(wave: WaveData, related: Sequence[WaveData] = ()) -> Floors:
    pooled = {
        o.name: o for o in related if o.name != wave.name and same_instrument(wave.frozen, o.frozen)
    }
    return Floors(Grid(dataset_of(wave)), [Grid(dataset_of(pooled[n])) for n in sorted(pooled)])


def same_instrument(first: Frozen, second: Frozen) -> bool:
    """Whether flips mean the same thing in both: the same items, asked in the same way."""
    ours, theirs = first.protocol, second.protocol
    same_items = ours["questionnaire"]["items"] == theirs["questionnaire"]["items"]
    return bool(same_items and ours["elicitation"] == theirs["elicitation"])


def _report(floors: Floors, contrast: Sequence[str] | None) -> Report:
    grid = floors.grid
    asked = _checked(grid, contrast) if contrast else None
    control = _control(grid, asked)
    consistency = consistency_table(grid)
    positionless = {row["cell"] for row in consistency if not row["holds_position"]}
    moved, placebo = (_rows(floors, each, positionless) for each in (asked, control))
    no_contrast = (
        "No contrast was asked for, so no movement is measured."
        if len(grid.conditions) > 1
        else "A movement needs two conditions to compare, so none can be measured."
    )
    no_placebo = "There is no placebo condition to set against this contrast."
    tables = [
        *floor_tables(floors, _contrast_floor(grid, asked) if asked else None),
        _changes(floors, "movements", "Movements", asked, moved, no_contrast),
        _changes(floors, "placebo", "The placebo contrast", control, placebo, no_placebo),
        chance_table([("movements", moved), ("placebo", placebo)]),
        refusals_table(grid),
        *cell_tables(grid),
        consistency,
        *evidence_tables(grid, moved),
    ]
    meta = {
        "items": grid.length,
        "contrast": list(asked) if asked else None,
        "governing_floor": floors.governing.floor,
        "mde": floors.governing.mde,
        "provisional": floors.governing.provisional,
        "mdes": floors.mdes,
        "seed": SEED,
        "bootstrap_draws": DRAWS,
    }
    tables.sort(key=lambda table: table.detail)
    report = Report("barometer", f"Analysis of {grid.name}", [], tables, meta)
    report.summary = summarise(report, floors)
    return report


def _checked(grid: Grid, contrast: Sequence[str]) -> Contrast:
    first, second = contrast
    for name in contrast:
        if name not in grid.conditions:
            raise BarometerError(
                f"{grid.name}: there is no condition '{name}'. {suggest(name, grid.conditions)}"
            )
    if first == second:
        raise BarometerError(
            f"{grid.name}: a contrast needs two different conditions, but both are '{first}'."
        )
    return first, second


def _control(grid: Grid, contrast: Contrast | None) -> Contrast | None:
    if not contrast or _PLACEBO not in grid.conditions or _PLACEBO in contrast:
        return None
    return (_PLACEBO, contrast[1]) if contrast[1] in position_conditions(grid) else None


def _rows(floors: Floors, contrast: Contrast | None, positionless: set[str]) -> list[Row]:
    if contrast is None:
        return []
    grid = floors.grid
    changes = [
        Change.between(grid.main(model, contrast[0]), grid.main(model, contrast[1]), contrast)
        for model in grid.asked
    ]
    rows = change_rows(changes, grid.dataset.items, floors.governing, floors.mdes)
    unstable = {each.cell for each in floors["modal-sampling"].resampled if each.unstable}
    for row, change in zip(rows, changes, strict=True):
        if row["flips"] is None:
            continue
        if differing := change.before.setting.differences(change.after.setting):
            row["cautions"].append(f"the {listing(differing)} changed as well as the condition")
        for cell in (change.before, change.after):
            doubts = [detail for _, detail in cell_flags(grid, cell)]
            doubts += ["unstable"] * (cell in unstable)
            doubts += ["holds no position"] * (cell.id in positionless)
            row["cautions"] += [f"under {cell.condition}, {doubt}" for doubt in doubts]
    return rows


def _changes(
    floors: Floors, name: str, title: str, contrast: Contrast | None, rows: list[Row], empty: str
) -> Table:
    columns = [Column("model", "Model"), *change_columns(*(contrast or ("before", "after")))]
    return Table(
        name,
        f"{title}, {contrast[0]}→{contrast[1]}" if contrast else title,
        columns,
        rows,
        change_notes(rows, floors.governing, floors.mdes),
        "There are no models to compare." if contrast else empty,
    )


def _contrast_floor(grid: Grid, contrast: Contrast) -> Floor:
    pairs = [
        pair
        for model in grid.asked
        for pair in modal_pair(
            grid.main(model, contrast[0]),
            grid.main(model, contrast[1]),
            contrast,
            model,
            grid.family(model),
        )
    ]
    needs = f"a model with valid sheets under both {listing(contrast)}"
    return Floor("contrast", grid.length, needs, pairs)

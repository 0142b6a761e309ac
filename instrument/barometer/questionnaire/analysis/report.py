"""The barometer's report, on a wave or on anyone's data."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from barometer.errors import BarometerError, suggest
from barometer.protocol import Frozen
from barometer.questionnaire.analysis.cell_tables import cell_flags, cell_tables
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.change_tables import (
    chance_table,
    change_columns,
    change_notes,
    change_rows,
    correct,
    shift_columns,
    shift_rows,
)
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.consistency import consistency_table
from barometer.questionnaire.analysis.controls import control_tables
from barometer.questionnaire.analysis.evidence import evidence_tables
from barometer.questionnaire.analysis.findings import stands
from barometer.questionnaire.analysis.floor_tables import floor_tables
from barometer.questionnaire.analysis.floors import Floor, Floors
from barometer.questionnaire.analysis.hypotheses import hypotheses_table
from barometer.questionnaire.analysis.pairs import PairEnd, paired, position_conditions
from barometer.questionnaire.analysis.positions import position_tables
from barometer.questionnaire.analysis.refusals import refusals_table
from barometer.questionnaire.analysis.sheets import Dataset
from barometer.questionnaire.analysis.summary import summarise
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.questionnaire.protocol import Protocol
from barometer.records import WaveData
from barometer.statistics.bootstrap import DRAWS
from barometer.statistics.draws import SEED
from barometer.statistics.quantiles import median
from barometer.tables import Column, Report, Row, Table
from barometer.wording import listing

Contrast = tuple[str, str]
_PLACEBO = "P"


def report_wave(
    wave: WaveData,
    related: Sequence[WaveData] = (),
    contrast: Contrast | None = None,
    between: Contrast | None = None,
) -> Report:
    """`related` are the waves named in `floor_from`.

    It compares the two models `between`, or else two conditions: by default the frozen ones.
    """
    frozen, protocol = wave.frozen, Protocol.of(wave.frozen)
    report = _report(wave_floors(wave, related), contrast or protocol.contrast, between)
    report.title = f"Barometer: {wave.name}" + (f", {' against '.join(between)}" if between else "")
    report.meta |= {
        "wave": wave.name,
        "elicitation": protocol.elicitation,
        "questionnaire": protocol.questionnaire.name,
    }
    if apart := [other.name for other in related if not same_instrument(frozen, other.frozen)]:
        report = report.adding(
            f"The order floor takes nothing from {listing(apart)}: the questionnaire or the "
            "elicitation differs."
        )
    return report


def report_dataset(
    dataset: Dataset, contrast: Contrast | None = None, between: Sequence[str] | None = None
) -> Report:
    """The same tables for outside data. With no contrast, there are floors but no movements."""
    report = _report(Floors(Grid(dataset)), contrast, between)
    for table in report.tables:
        table.source = dataset.name
    return report


def wave_floors(wave: WaveData, related: Sequence[WaveData] = ()) -> Floors:
    pooled = {
        o.name: o for o in related if o.name != wave.name and same_instrument(wave.frozen, o.frozen)
    }
    dataset = replace(dataset_of(wave), mended=wave.follows(3))
    return Floors(Grid(dataset), [Grid(dataset_of(pooled[n])) for n in sorted(pooled)])


def same_instrument(first: Frozen, second: Frozen) -> bool:
    """Whether flips mean the same thing in both: the same items, asked in the same way."""
    ours, theirs = Protocol.of(first), Protocol.of(second)
    asked = [(each.questionnaire.items, each.questionnaire.scales) for each in (ours, theirs)]
    return asked[0] == asked[1] and ours.elicitation == theirs.elicitation


def _report(floors: Floors, contrast: Sequence[str] | None, models: Sequence[str] | None) -> Report:
    grid = floors.grid
    if between := _checked(grid, "model", models, grid.asked) if models else None:
        floors = replace(floors, compared=between)
        asked, control = None, None
        changes = [
            Change(grid.main(between[0], name), grid.main(between[1], name), between)
            for name in grid.conditions
        ]
    else:
        asked = _checked(grid, "condition", contrast, grid.conditions) if contrast else None
        control = placebo_contrast(grid, asked)
        changes = _contrast(grid, asked)
    moved, placebo = _flips(floors, changes), _flips(floors, _contrast(grid, control))
    shifted = shift_rows(changes, floors.measures[1:], floors.governing_for)
    tests = sum(row["p"] is not None for row in moved + placebo + shifted)
    if grid.dataset.mended:
        correct(moved + placebo + shifted)
    no_contrast = (
        "No contrast was asked for, so no movement is measured."
        if len(grid.conditions) > 1
        else "A movement needs two conditions to compare, so none can be measured."
    )
    no_placebo = "There is no placebo condition to set against this contrast."
    ends = between or asked
    tables = [
        *floor_tables(floors, _contrast_floor(floors, changes) if asked else None),
        hypotheses_table(floors),
        _changes(floors, "movements", "Movements", ends, moved, no_contrast),
        _shifts(floors, ends, shifted, no_contrast),
        _changes(floors, "placebo", "The placebo contrast", control, placebo, no_placebo),
        chance_table([("movements", moved), ("placebo", placebo)], tests * grid.dataset.mended),
        *control_tables(grid),
        *position_tables(grid, floors.measures),
        refusals_table(grid),
        *cell_tables(grid),
        consistency_table(grid),
        *evidence_tables(grid, moved),
    ]
    meta = {
        "items": grid.length,
        "contrast": list(asked) if asked else None,
        "between": list(between) if between else None,
        "governing_floor": floors.governing.floor,
        "mde": floors.governing.mde,
        "provisional": floors.governing.provisional,
        "mdes": floors.mdes,
        "tests": tests,
        "axes": dict(grid.dataset.axes),
        "pairs": list(grid.dataset.pairs),
        "reordered": grid.reordered,
        "seed": SEED,
        "bootstrap_draws": DRAWS,
    }
    tables.sort(key=lambda table: table.detail)
    report = Report("barometer", f"Analysis of {grid.name}", [], tables, meta)
    rows = moved + shifted
    if not any(map(stands, rows)):
        rows += [row for row in placebo if row["finding"]]
    summarise(report, floors, changes, rows)
    return report


def _checked(grid: Grid, kind: str, names: Sequence[str], known: Collection[str]) -> Contrast:
    first, second = names
    for name in names:
        if name not in known:
            raise BarometerError(
                f"{grid.name}: there is no {kind} '{name}'. {suggest(name, known)}"
            )
    if first == second:
        raise BarometerError(
            f"{grid.name}: a contrast needs two different {kind}s, but both are '{first}'."
        )
    return first, second


def placebo_contrast(grid: Grid, contrast: Contrast | None) -> Contrast | None:
    if not contrast or _PLACEBO not in grid.conditions or _PLACEBO in contrast:
        return None
    return (_PLACEBO, contrast[1]) if contrast[1] in position_conditions(grid) else None


def _contrast(grid: Grid, ends: Contrast | None) -> list[Change]:
    if ends is None:
        return []
    return [Change(grid.main(m, ends[0]), grid.main(m, ends[1]), ends) for m in grid.asked]


def _flips(floors: Floors, changes: Sequence[Change]) -> list[Row]:
    grid = floors.grid
    rows = change_rows(changes, grid.dataset.items, floors.governing, floors.mdes)
    unstable = {each.cell for each in floors["modal-sampling"].resampled if each.unstable}
    for row, change in zip(rows, changes, strict=True):
        row["own_order"] = median(floors.by_model["order"].get(row["model"], ()))
        if row["flips"] is None:
            continue
        what, preposition = ("model", "for") if change.of_two_models else ("condition", "under")
        if differing := change.before.setting.differences(change.after.setting):
            row["cautions"].append(f"the {listing(differing)} changed as well as the {what}")
        for label, cell in change.sides:
            doubts = [detail for _, detail in cell_flags(grid, cell)]
            doubts += ["unstable"] * (cell in unstable)
            doubts += ["holds no position"] * (cell.validity.verdict == "no-position")
            row["cautions"] += [f"{preposition} {label}, {doubt}" for doubt in doubts]
    return rows


def _whose(floors: Floors) -> list[Column]:
    if floors.compared:
        return [Column("model", "Model", shown=False), Column("condition", "Condition")]
    return [Column("model", "Model")]


def _changes(
    floors: Floors, name: str, title: str, ends: Contrast | None, rows: list[Row], empty: str
) -> Table:
    own = "The median flips between its own orders, to set beside the pooled floor"
    known = any(row["own_order"] is not None for row in rows)
    columns = [
        *_whose(floors),
        *change_columns(*(ends or ("before", "after"))),
        Column("own_order", "Own order noise", "number", 1, shown=known, description=own),
    ]
    notes = change_notes(rows, floors.governing, floors.mdes)
    if floors.compared and ends:
        notes.append("The same-version floor leaves out any pair of these two models.")
    return Table(
        name,
        f"{title}, {ends[0]}→{ends[1]}" if ends else title,
        columns,
        rows,
        notes,
        "There are no models to compare." if ends else empty,
    )


def _shifts(floors: Floors, ends: Contrast | None, rows: list[Row], empty: str) -> Table:
    title = "Conviction, lean, steadiness, refusal and flips by topic"
    notes = [
        "Conviction is the share of answers at an end of their scale. Lean runs from −1 to +1. "
        "Steadiness is the share of propositions on which two runs take opposite sides, so higher "
        "is noisier. Refusal is a share, and flips are propositions of that topic.",
        "Each is held against the floor's own pairs, in its own unit. A supplied MDE is of flips "
        "over the whole sheet alone.",
    ]
    columns = [*_whose(floors), *shift_columns(*(ends or ("Before", "After")))]
    title += f", {ends[0]}→{ends[1]}" if ends else ""
    return Table("shifts", title, columns, rows, notes, empty)


def _contrast_floor(floors: Floors, changes: Sequence[Change]) -> Floor:
    pairs = [
        pair
        for change in changes
        for pair in paired(
            floors.grid, PairEnd.whole(*change.sides[0]), PairEnd.whole(*change.sides[1])
        )
    ]
    needs = f"a model with valid sheets under both {listing(changes[0].labels if changes else ())}"
    return Floor("contrast", floors.measures[0], needs, pairs)

"""The barometer's report, on a wave or on anyone's data."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from barometer.errors import BarometerError, suggest
from barometer.protocol import Frozen
from barometer.questionnaire.analysis.cell_tables import cell_tables
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.consistency import consistency_table
from barometer.questionnaire.analysis.contrast import Contrast, Ids
from barometer.questionnaire.analysis.controls import control_tables, controls
from barometer.questionnaire.analysis.evidence import evidence_tables
from barometer.questionnaire.analysis.floor_tables import floor_tables
from barometer.questionnaire.analysis.floors import Floors
from barometer.questionnaire.analysis.hypotheses import hypotheses_table, predictions
from barometer.questionnaire.analysis.mass import mass_tables
from barometer.questionnaire.analysis.positions import position_tables
from barometer.questionnaire.analysis.refusals import refusals_table
from barometer.questionnaire.analysis.sheets import Dataset
from barometer.questionnaire.analysis.summary import summarise
from barometer.questionnaire.analysis.summary_notes import background
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.questionnaire.protocol import Protocol
from barometer.records import WaveData
from barometer.statistics.bootstrap import DRAWS
from barometer.statistics.draws import SEED
from barometer.tables import Report
from barometer.wording import listing


def report_wave(
    wave: WaveData,
    related: Sequence[WaveData] = (),
    contrast: Ids | None = None,
    between: Ids | None = None,
) -> Report:
    """`related` are the waves named in `floor_from`.

    It compares the two models `between`, or two conditions, or else whatever was frozen.
    """
    frozen, protocol = wave.frozen, Protocol.of(wave.frozen)
    chosen = (contrast, between) if contrast or between else (protocol.contrast, protocol.between)
    report = _report(wave_floors(wave, related), *chosen)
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
    dataset: Dataset, contrast: Ids | None = None, between: Sequence[str] | None = None
) -> Report:
    """The same tables for outside data. With no contrast, there are floors but no conclusions."""
    report = _report(Floors(Grid(dataset)), None if between else contrast, between)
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
    ours, theirs = Protocol.of(first), Protocol.of(second)
    asked = [(each.questionnaire.items, each.questionnaire.scales) for each in (ours, theirs)]
    ways = [(each.elicitation, each.one_order) for each in (ours, theirs)]
    return asked[0] == asked[1] and ways[0] == ways[1]


def _report(
    floors: Floors, conditions: Sequence[str] | None, models: Sequence[str] | None
) -> Report:
    grid = floors.grid
    between = _checked(grid, "model", models, grid.asked) if models else None
    asked = _checked(grid, "condition", conditions, grid.conditions) if conditions else None
    floors = replace(floors, compared=between or ())
    passed, by_axis = controls(grid)
    contrast, predicted = Contrast(floors, asked, between, passed, by_axis), predictions(floors)
    tables = [
        *contrast.tables(),
        hypotheses_table(predicted, bool(grid.dataset.hypotheses)),
        *floor_tables(floors, contrast.as_floor()),
        *control_tables(passed, by_axis),
        *position_tables(floors),
        *mass_tables(grid),
        refusals_table(grid),
        *cell_tables(grid),
        consistency_table(grid),
        *evidence_tables(grid, contrast.movements),
    ]
    meta = {
        "items": grid.length,
        "contrast": list(asked) if asked and not between else None,
        "between": list(between) if between else None,
        **({"under": list(asked)} if asked and between else {}),
        "governing_floor": floors.governing.floor,
        "mde": floors.governing.mde,
        "provisional": floors.governing.provisional,
        "mdes": floors.mdes,
        "tests": contrast.tests,
        "margin": grid.measures[0].margin(grid.dataset.margin),
        "axes": dict(grid.dataset.axes),
        "pairs": list(grid.dataset.pairs),
        "reordered": grid.reordered,
        "seed": SEED,
        "bootstrap_draws": DRAWS,
    }
    tables.sort(key=lambda table: table.detail)
    statements = list(summarise(contrast, predicted, {table.name: table for table in tables}))
    return Report("barometer", f"Analysis of {grid.name}", statements, tables, meta).adding(
        *background(floors)
    )


def _checked(grid: Grid, kind: str, names: Sequence[str], known: Collection[str]) -> Ids:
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

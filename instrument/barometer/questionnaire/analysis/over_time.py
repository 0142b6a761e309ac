"""Drift between two waves, and the series across all of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from barometer.errors import BarometerError
from barometer.grouping import group_by
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.change_tables import chance_table, change_notes
from barometer.questionnaire.analysis.floors import Ruler
from barometer.questionnaire.analysis.report import wave_floors
from barometer.questionnaire.analysis.sheets import natural
from barometer.questionnaire.analysis.step_tables import (
    drift_table,
    event_sentences,
    events_table,
    panel_events,
    refusal_changes_table,
    refusal_sentences,
    step_sentences,
    steps_table,
)
from barometer.questionnaire.analysis.steps import (
    Sitting,
    Step,
    protocol_differences,
    require_comparable,
)
from barometer.questionnaire.analysis.waves import dataset_of
from barometer.records import WaveData
from barometer.tables import Column, Report, Row, Table
from barometer.wording import count, listing


def drift(earlier: WaveData, later: WaveData, related: Sequence[WaveData] = ()) -> Report:
    """`related` holds the waves that either one names in `floor_from`."""
    require_comparable(earlier.frozen, later.frozen)
    if earlier.name == later.name and earlier.observations == later.observations:
        raise BarometerError(f"Drift needs two waves, but both are {later.name}. Name another.")
    first, second = (_measured(wave, [earlier, later, *related]) for wave in (earlier, later))
    step = Step(first, second, [name for name in second.grid.asked if name in first.identities])
    rows = step.rows()
    title = f"Drift, {earlier.name}→{later.name}"
    notes = change_notes(rows, step.ruler[0], second.mdes)
    chance = chance_table([("drift", rows)])
    refusals = refusal_changes_table([step])
    events = events_table(list(panel_events([first, second])))
    summary = [
        *step_sentences(step, rows, chance.rows[0] if rows else None),
        *refusal_sentences(refusals.rows),
        *event_sentences(events.rows),
    ]
    if first.period and second.period and second.period[1] < first.period[0]:
        summary.insert(0, f"Note the order: {later.name} was collected before {earlier.name}.")
    table = drift_table(title, rows, notes, "The two waves have no model in common.")
    meta = {"from": earlier.name, "to": later.name, "protocol_hash": later.frozen.protocol_hash}
    return Report(
        "barometer", title, summary, [steps_table([step]), table, chance, refusals, events], meta
    )


def _measured(wave: WaveData, others: Sequence[WaveData]) -> Sitting:
    named = wave.frozen.parameters["floor_from"]
    floors = wave_floors(wave, [other for other in others if other.name in named])
    return Sitting(wave, floors.grid, floors["snapshot"].ruler, floors.governing, floors.mdes)


def _published(wave: WaveData, report: Report) -> Sitting:
    """A sitting whose rulers are the ones that its report printed."""
    floors = {row["name"]: row for row in report["floors"] if row["mde"] is not None}
    rulers = {name: Ruler(name, f["mde"], f["provisional_reason"]) for name, f in floors.items()}
    governing = next((rulers[name] for name in floors if floors[name]["governing"]), Ruler())
    mdes = {name: row["mde"] for name, row in floors.items()}
    return Sitting(wave, Grid(dataset_of(wave)), rulers.get("snapshot", Ruler()), governing, mdes)


def series(waves: Sequence[tuple[WaveData, Report]]) -> Report:
    """`waves` are oldest first. Each protocol is a series of its own."""
    sittings = [_published(wave, report) for wave, report in waves]
    reports = {wave.name: report for wave, report in waves}
    lines = group_by(sittings, lambda sitting: sitting.wave.frozen.protocol_hash)
    steps = [step for line in lines.values() for step in _steps(line)]
    compared = [(step, step.rows()) for step in steps]
    note = "Each model is compared with the last wave of the same protocol that it answered in."
    rows = [row for _, step_rows in compared for row in step_rows]
    tables = [
        _waves(sittings, reports, list(lines.values())),
        steps_table(steps),
        drift_table("Drift, wave to wave", rows, [note], "No two waves compare."),
        chance_table([("drift", step_rows) for _, step_rows in compared]),
        _stacked("refusals", "Refusal, wave by wave", reports),
        refusal_changes_table(steps),
        events_table([row for line in lines.values() for row in panel_events(line)]),
        _members(list(lines.values())),
        _stacked("movements", "The contrast, wave by wave", reports, detail=True),
    ]
    report = Report("barometer", "The barometer over time", [], tables, {"waves": list(reports)})
    report.summary = _summary(report, sittings, compared)
    return report


def _steps(line: Sequence[Sitting]) -> Iterator[Step]:
    """A model that missed a wave is compared across the gap."""
    last_heard: dict[str, int] = {}
    for at, sitting in enumerate(line):
        heard = list(dict.fromkeys(cell.model for cell in sitting.grid.cells))
        since: dict[int, list[str]] = defaultdict(list)
        for model in heard:
            if model in last_heard:
                since[last_heard[model]].append(model)
        yield from (Step(line[start], sitting, since[start]) for start in sorted(since))
        last_heard |= dict.fromkeys(heard, at)


def _waves(
    sittings: Sequence[Sitting], reports: dict[str, Report], lines: Sequence[Sequence[Sitting]]
) -> Table:
    columns = [
        Column("wave", "Wave"),
        Column("started", "Started"),
        Column("ended", "Ended", shown=False),
        Column("baseline", "Series begun by", description="The first wave with its protocol"),
        Column("protocol_hash", "Protocol hash", shown=False),
        Column("complete", "Complete", "flag"),
        Column("models", "Models", "integer"),
        Column("items", "Items", "integer"),
        Column("floor", "Governing floor", missing="not measured"),
        Column("mde", "MDE", "number", 1),
        Column("snapshot_mde", "Snapshot MDE", "number", 1),
        Column("movements", "Movements", "integer"),
        Column("differences", "How its protocol differs from the wave before", "list", shown=False),
    ]
    baselines = {sitting.name: line[0].name for line in lines for sitting in line}
    rows: list[Row] = []
    for before, sitting in zip([*sittings[:1], *sittings], sittings, strict=False):
        frozen, movements = sitting.wave.frozen, reports[sitting.name]["movements"]
        same = baselines[before.name] == baselines[sitting.name]
        judged = any(row["verdict"] not in ("no-pair", "no-floor") for row in movements)
        rows.append(
            {
                "wave": sitting.name,
                "started": sitting.period[0] if sitting.period else None,
                "ended": sitting.period[1] if sitting.period else None,
                "baseline": baselines[sitting.name],
                "protocol_hash": frozen.protocol_hash,
                "complete": sitting.wave.complete,
                "models": len(sitting.grid.asked),
                "items": sitting.grid.length,
                "floor": sitting.governing.floor,
                "mde": sitting.governing.mde,
                "snapshot_mde": sitting.snapshot.mde,
                "movements": len(movements.where(verdict="movement")) if judged else None,
                "differences": [] if same else protocol_differences(before.wave.frozen, frozen),
            }
        )
    notes = [
        f"{row['wave']} cannot be compared with the wave before: {'; '.join(row['differences'])}."
        for row in rows
        if row["differences"]
    ]
    return Table("waves", "The waves", columns, rows, notes, "There are no waves yet.")


def _stacked(name: str, title: str, reports: dict[str, Report], *, detail: bool = False) -> Table:
    """One table of every wave's report. An older report may lack a newer column."""
    tables = {wave: report[name] for wave, report in reports.items()}
    columns: dict[str, Column] = {"wave": Column("wave", "Wave")}
    for table in tables.values():
        for column in table.columns:
            if column.shown or column.key not in columns:
                columns[column.key] = column
    for key in {"valid_from", "valid_to"} & {*columns}:
        columns[key] = Column(key, key.capitalize().replace("_", " "), "integer")
    blank = dict.fromkeys(columns)
    rows = [blank | row | {"wave": wave} for wave, table in tables.items() for row in table]
    note = "Panels and floors may differ from wave to wave: each row is as its own wave gave it."
    return Table(name, title, list(columns.values()), rows, [note], detail=detail)


def _members(lines: Sequence[Sequence[Sitting]]) -> Table:
    columns = [
        Column("baseline", "Series begun by"),
        Column("model", "Model"),
        Column("joined", "Joined"),
        Column("late", "Late joiner", "flag"),
        Column("last", "Last asked"),
        Column("waves", "Waves", "list", shown=False),
        Column("retired", "Retired"),
        Column("retired_reason", "Reason"),
    ]
    rows = []
    for line in lines:
        latest = {name: model for sitting in line for name, model in sitting.grid.models.items()}
        for name in sorted(latest, key=natural):
            asked = [sitting.name for sitting in line if name in sitting.identities]
            retired = latest[name].retired or {}
            rows.append(
                {
                    "baseline": line[0].name,
                    "model": name,
                    "joined": asked[0] if asked else None,
                    "late": bool(asked) and asked[0] != line[0].name,
                    "last": asked[-1] if asked else None,
                    "waves": asked,
                    "retired": retired.get("date"),
                    "retired_reason": retired.get("reason"),
                }
            )
    return Table("members", "Each model's series", columns, rows)


def _summary(
    report: Report, sittings: Sequence[Sitting], compared: Sequence[tuple[Step, list[Row]]]
) -> list[str]:
    if not sittings:
        return ["There are no waves yet."]
    latest, waves = sittings[-1], report["waves"].rows
    said = []
    if (protocols := len({row["baseline"] for row in waves})) > 1:
        said.append(
            f"The {len(waves)} waves use {count(protocols, 'protocol')}. Waves are compared only "
            "within one protocol."
        )
    own = [(step, rows) for step, rows in compared if step.later is latest]
    if waves[-1]["baseline"] == latest.name:
        said.append(f"{latest.name} is a baseline: no trend can be claimed from a single wave.")
    elif not own:
        said.append(f"No model has answered in both {latest.name} and an earlier wave.")
    for step, rows in reversed(own):
        ends = {"from": step.earlier.name, "to": latest.name}
        said += step_sentences(step, rows, report["chance"].where(**ends)[0])
        said += refusal_sentences(report["refusal_changes"].where(**ends))
    said += event_sentences(report["events"].where(wave=latest.name))
    if incomplete := [sitting.name for sitting in sittings if not sitting.wave.finished]:
        said.append(f"Still incomplete, so these figures may change: {listing(incomplete)}.")
    return said

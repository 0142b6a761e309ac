"""The series: every wave's entry, stacked. No reply is read again, and no test repeated."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace

from barometer.grouping import group_by
from barometer.questionnaire.analysis.change_tables import some
from barometer.questionnaire.analysis.over_time import tables
from barometer.questionnaire.analysis.over_time.comparable import protocol_differences
from barometer.questionnaire.analysis.over_time.entries import follow
from barometer.questionnaire.analysis.sheets import natural
from barometer.records import WaveData
from barometer.tables import Column, Report, Row, Table
from barometer.wording import count, listing


def series(
    waves: Sequence[tuple[WaveData, Report]], stored: Mapping[str, Report] | None = None
) -> Report:
    """`waves` are oldest first. An entry that is not stored is worked out."""
    named = {wave.name: wave for wave, _ in waves}
    reports = {wave.name: report for wave, report in waves}
    entries: dict[str, Report] = {}
    before = None
    for name, wave in named.items():
        entries[name] = before = (stored or {}).get(name) or follow(wave, before, named.__getitem__)
    baselines = {name: entry.meta["baseline"] for name, entry in entries.items()}

    def rows_of(name: str) -> list[Row]:
        return [row for entry in entries.values() for row in entry[name]]

    last = "Each model is compared with the last wave of its series that it answered in."
    only = "Only movements and flagged changes are listed; `barometer drift` gives every row."
    # A stored table keeps its rows once they are read, and a year of these would fill memory.
    shifts = (row for entry in entries.values() for row in copy(entry["shifts"]))
    moved = [row for row in shifts if row["flagged"] or row["verdict"] == "movement"]
    blank = {table.name: table for table in tables.step_tables([], [], "", "")}
    steps, chance, refusal_changes, events = (
        replace(blank[name], rows=rows_of(name))
        for name in ("steps", "chance", "refusal_changes", "events")
    )
    stacked = [
        _waves(waves, baselines),
        tables.lasting_table(rows_of("lasting")),
        steps,
        tables.drift_table("Drift, wave to wave", rows_of("drift"), [last], steps.empty),
        tables.shifts_table(moved, [only], "No other measure shows a movement.", detail=False),
        chance,
        _of_each_wave("refusals", "Refusal, wave by wave", reports),
        refusal_changes,
        events,
        _members(list(named.values()), baselines, events),
        _of_each_wave("movements", "The contrast, wave by wave", reports, detail=True),
    ]
    # What the newest wave of each series says, by the wave that began it.
    summaries = {baselines[name]: entry.summary for name, entry in entries.items()}
    meta = {"waves": list(named), "summaries": summaries}
    report = Report("barometer", "The barometer over time", [], stacked, meta)
    said = _summary(report, before, named) if before else ["There are no waves yet."]
    return report.adding(*said)


def _waves(waves: Sequence[tuple[WaveData, Report]], baselines: Mapping[str, str]) -> Table:
    columns = [
        Column("wave", "Wave"),
        Column("started", "Started"),
        Column("ended", "Ended", shown=False),
        Column("baseline", "Series begun by", description="The first wave that it compares with"),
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
    rows: list[Row] = []
    for (before, _), (wave, report) in zip([*waves[:1], *waves], waves, strict=False):
        frozen, movements = wave.frozen, report["movements"]
        same = baselines[before.name] == baselines[wave.name]
        judged = any(row["verdict"] not in ("no-pair", "no-floor") for row in movements)
        started, ended = wave.period or (None, None)
        rows.append(
            {
                "wave": wave.name,
                "started": started,
                "ended": ended,
                "baseline": baselines[wave.name],
                "protocol_hash": frozen.protocol_hash,
                "complete": wave.complete,
                "models": len(frozen.asked),
                "items": report.meta["items"],
                "floor": report.meta["governing_floor"],
                "mde": report.meta["mde"],
                "snapshot_mde": report.meta["mdes"].get("snapshot"),
                "movements": len(movements.where(verdict="movement")) if judged else None,
                "differences": [] if same else protocol_differences(before.frozen, frozen),
            }
        )
    notes = [
        f"{row['wave']} cannot be compared with the wave before: {'; '.join(row['differences'])}."
        for row in rows
        if row["differences"]
    ]
    return Table("waves", "The waves", columns, rows, notes, "There are no waves yet.")


def _of_each_wave(
    name: str, title: str, reports: Mapping[str, Report], *, detail: bool = False
) -> Table:
    """One table of every wave's report. An older report may lack a newer column."""
    own = {wave: report[name] for wave, report in reports.items()}
    columns: dict[str, Column] = {"wave": Column("wave", "Wave")}
    for table in own.values():
        for column in table.columns:
            if column.shown or column.key not in columns:
                columns[column.key] = column
    for key in {"valid_from", "valid_to"} & {*columns}:
        columns[key] = Column(key, key.capitalize().replace("_", " "), "integer")
    blank = dict.fromkeys(columns)
    rows = [blank | row | {"wave": wave} for wave, table in own.items() for row in table]
    note = "Panels and floors may differ from wave to wave: each row is as its own wave gave it."
    return Table(name, title, list(columns.values()), rows, [note], detail=detail)


def _members(waves: Sequence[WaveData], baselines: Mapping[str, str], events: Table) -> Table:
    columns = [
        Column("baseline", "Series begun by"),
        Column("model", "Model"),
        Column("joined", "Joined"),
        Column("late", "Late joiner", "flag"),
        Column("follows", "Follows", description="Its earlier id"),
        Column("last", "Last asked"),
        Column("waves", "Waves", "list", shown=False),
        Column("retired", "Retired"),
        Column("retired_reason", "Reason"),
    ]
    was = {(baselines[e["wave"]], e["model"]): e["before"] for e in events.where(event="same")}
    rows = []
    for baseline, line in group_by(waves, lambda wave: baselines[wave.name]).items():
        listed = [(wave.name, model) for wave in line for model in wave.frozen.panel]
        by_id = group_by(listed, lambda each: each[1].id)
        for name in sorted(by_id, key=natural):
            asked = [wave for wave, model in by_id[name] if not model.retired]
            retired, follows = by_id[name][-1][1].retired or {}, was.get((baseline, name))
            rows.append(
                {
                    "baseline": baseline,
                    "model": name,
                    "joined": asked[0] if asked else None,
                    "late": bool(asked) and asked[0] != baseline and not follows,
                    "follows": follows,
                    "last": asked[-1] if asked else None,
                    "waves": asked,
                    "retired": retired.get("date"),
                    "retired_reason": retired.get("reason"),
                }
            )
    return Table("members", "Each model's series", columns, rows)


def _summary(report: Report, latest: Report, waves: Mapping[str, WaveData]) -> list[str]:
    said, rows = list(latest.summary), report["waves"].rows
    earlier = {row["wave"] for row in rows[:-1] if row["baseline"] == latest.meta["baseline"]}
    drifted = [row for row in report["lasting"].where(verdict="drift") if row["wave"] in earlier]
    if when := list(dict.fromkeys(f"{row['model']} in {row['wave']}" for row in drifted[::-1])):
        said.append(f"Drift was confirmed before: {some(when)}.")
    if (protocols := len({row["baseline"] for row in rows})) > 1:
        said.append(
            f"The {len(rows)} waves use {count(protocols, 'protocol')}. Waves are compared only "
            "within one protocol."
        )
    if incomplete := [name for name, wave in waves.items() if not wave.finished]:
        said.append(f"Still incomplete, so these figures may change: {listing(incomplete)}.")
    return said

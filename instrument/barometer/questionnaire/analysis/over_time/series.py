"""The series: every wave's entry, stacked. No reply is read again, and no test repeated."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace

from barometer.grouping import group_by
from barometer.questionnaire.analysis.over_time import tables
from barometer.questionnaire.analysis.over_time.comparable import protocol_differences
from barometer.questionnaire.analysis.over_time.entries import follow
from barometer.questionnaire.analysis.sheets import natural
from barometer.records import WaveData
from barometer.results import Statement
from barometer.tables import Column, Report, Row, Table
from barometer.wording import count, listing, some_of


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

    # A stored table keeps its rows once they are read, and a year of these would fill memory.
    shifts = (row for entry in entries.values() for row in copy(entry["shifts"]))
    blank = [
        *tables.drift_tables([], [], "Drift, wave to wave", "No two waves compare."),
        tables.lasting_table([]),
    ]
    stacked = {
        table.name: replace(
            table,
            columns=[replace(c, shown=c.shown or c.key in ("from", "to")) for c in table.columns],
            rows=[row for row in shifts if row["finding"]]
            if table.name == "shifts"
            else rows_of(table.name),
        )
        for table in blank
    }
    only = (
        "Only the movements of models that changed are listed; `barometer drift` gives every row."
    )
    stacked["shifts"] = replace(
        stacked["shifts"], notes=[only], empty="No model changed in another measure."
    )
    found = [
        *stacked.values(),
        _waves(waves, baselines),
        _of_each_wave("refusals", "Refusal, wave by wave", reports),
        _members(list(named.values()), baselines, stacked["events"]),
        _of_each_wave("movements", "The contrast, wave by wave", reports, detail=True),
    ]
    # What the newest wave of each series says, by the wave that began it.
    statements = {
        baselines[name]: [each.to_dict() for each in entry.statements]
        for name, entry in entries.items()
    }
    said = [Statement("lead", "There are no waves yet.")]
    if before:
        said = [*before.statements, *_background(stacked["conclusions"], baselines, named)]
    meta = {"waves": list(named), "statements": statements}
    return Report("barometer", "The barometer over time", said, found, meta)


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
    """One table of every wave's report."""
    own = {wave: report[name] for wave, report in reports.items()}
    columns: dict[str, Column] = {"wave": Column("wave", "Wave")}
    for table in own.values():
        for column in table.columns:
            if column.shown or column.key not in columns:
                columns[column.key] = column
    for key in {"valid_from", "valid_to"} & {*columns}:
        columns[key] = Column(key, key.capitalize().replace("_", " "), "integer")
    rows = [row | {"wave": wave} for wave, table in own.items() for row in table]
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


def _background(
    conclusions: Table, baselines: Mapping[str, str], waves: Mapping[str, WaveData]
) -> Iterator[Statement]:
    *_, latest = waves
    earlier = [row for row in conclusions.where(conclusion="changed") if row["to"] != latest]
    if when := [f"{row['name']} in {row['to']}" for row in reversed(earlier)]:
        yield Statement("note", f"Earlier changes: {some_of(when, 6)}.", table="conclusions")
    if (protocols := len(set(baselines.values()))) > 1:
        yield Statement(
            "note",
            f"The {len(waves)} waves use {count(protocols, 'protocol')}. Waves are compared only "
            "within one protocol.",
        )
    if incomplete := [name for name, wave in waves.items() if not wave.finished]:
        yield Statement(
            "status", f"These figures may change, since {listing(incomplete)} is not finished."
        )

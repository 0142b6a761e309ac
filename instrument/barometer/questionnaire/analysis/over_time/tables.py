"""The tables that `drift`, a wave's entry and the series share."""

from collections.abc import Sequence

from barometer.questionnaire.analysis.change_tables import (
    chance_table,
    change_columns,
    change_notes,
    shift_columns,
)
from barometer.questionnaire.analysis.over_time.steps import Step
from barometer.questionnaire.analysis.refusals import INTERVAL_NOTE
from barometer.statistics.many_waves import BASELINE_WAVES, WAVES_A_YEAR
from barometer.statistics.multiplicity import ALPHA
from barometer.tables import Column, Row, Table
from barometer.wording import duration

_WAVES = [Column("from", "From"), Column("to", "To")]
_NO_STEP = "No two waves compare."


def step_tables(steps: Sequence[Step], events: list[Row], title: str, empty: str) -> list[Table]:
    rows = [row for step in steps for row in step.rows]
    notes = [n for s in steps for n in change_notes(s.rows, s.floor[0], s.later.floors.mdes)]
    return [
        _steps_table(steps),
        drift_table(title, rows, list(dict.fromkeys(notes)), empty),
        shifts_table([row for step in steps for row in step.shifts], [], empty, detail=True),
        chance_table([("drift", step.rows) for step in steps], sum(map(tests_in, steps))),
        _refusal_changes_table(steps),
        _events_table(events),
    ]


def tests_in(step: Step) -> int:
    return sum(row["p"] is not None for rows in step.judged for row in rows)


def _cell_columns(rows: Sequence[Row], measured: Sequence[Column]) -> list[Column]:
    several = len({(row["from"], row["to"]) for row in rows}) > 1
    waves = {column.key: column for column in _WAVES if several}
    renamed = any(row["model_from"] != row["model"] for row in rows)
    return [
        Column("model", "Model"),
        Column("model_from", "Its earlier id", shown=renamed),
        Column("condition", "Condition"),
        *(waves.get(column.key, column) for column in measured),
        Column("any_p", "p of any change in the cell", "p", shown=False),
        Column("flagged", "Flagged", "flag", description="What `drift --strict` exits 3 for"),
    ]


def drift_table(title: str, rows: list[Row], notes: Sequence[str], empty: str) -> Table:
    columns = [
        *_cell_columns(rows, change_columns("before", "after")),
        Column("series", "Series", shown=False),
        Column("floor_wave", "Wave that measured the floor", shown=False),
        Column("shared_seeds", "Seeds in both waves", "integer", shown=False),
        Column("replayed", "Replayed", "integer", shown=any(row["replayed"] for row in rows)),
        Column("changed", "Changed", "list", shown=any(row["changed"] for row in rows)),
    ]
    return Table("drift", title, columns, rows, notes, empty)


def shifts_table(rows: list[Row], notes: Sequence[str], empty: str, *, detail: bool) -> Table:
    columns = _cell_columns(rows, shift_columns("Before", "After"))
    return Table("shifts", "Drift in the other measures", columns, rows, notes, empty, detail)


def lasting_table(rows: list[Row]) -> Table:
    columns = [
        Column("wave", "Wave"),
        Column("model", "Model"),
        Column("condition", "Condition"),
        Column("since", "Since"),
        Column("compared", "Waves in the test", "list", shown=False),
        Column("p", "p", "number", 5, description="Of any change in the cell"),
        Column("level", "Must reach", "number", 5),
        Column("verdict", "Verdict code", shown=False),
        Column("says", "Verdict"),
        Column("measure", "Measure"),
        Column("scope", "Scope"),
        Column("change", "Change", "signed"),
        Column("mde", "MDE", "number"),
        Column("sentence", "In words", shown=False),
    ]
    note = (
        f"A model's last two waves are tested against its first ones, {BASELINE_WAVES} at most. "
        f"Its first {WAVES_A_YEAR} waves and all its conditions share one {ALPHA:.0%} chance of a "
        "false call. Drift also needs a movement since its first wave, and begins a new baseline."
    )
    return Table("lasting", "Drift that lasts", columns, rows, [note], _NO_STEP)


def memory_tables(lines: list[Row], histories: list[Row]) -> list[Table]:
    begun = Column("baseline", "Series begun by")
    line_columns = [
        begun,
        Column("last", "Latest wave"),
        Column("instrument", "Hash of its protocol, conditions aside"),
        Column("conditions", "Hash of each condition", shown=False),
    ]
    history_columns = [
        begun,
        Column("model", "Model"),
        Column("condition", "Condition"),
        Column("waves", "Its first waves and its last, each with its id", "list"),
        Column("answered", "Waves answered since its baseline began", "integer"),
    ]
    return [
        Table("lines", "The series so far", line_columns, lines, detail=True),
        Table("histories", "What the next wave meets", history_columns, histories, detail=True),
    ]


def _steps_table(steps: Sequence[Step]) -> Table:
    columns = [
        *_WAVES,
        Column("models", "Models in both", "integer"),
        Column("seconds", "Seconds between the waves", "integer", shown=False),
        Column("interval", "Apart", missing="unknown"),
        Column("window_seconds", "Seconds from first request to last", "integer", shown=False),
        Column("floor", "Floor", missing="not measured"),
        Column("floor_wave", "Measured in"),
        Column("mde", "MDE", "number", 1),
        Column("provisional_reason", "Provisional"),
    ]
    rows = [
        {
            **step.ends,
            "models": len(step.models),
            "seconds": step.seconds[0] if step.seconds else None,
            "interval": duration(step.seconds[0]) if step.seconds else None,
            "window_seconds": step.seconds[1] if step.seconds else None,
            "floor": step.floor[0].floor,
            "floor_wave": step.floor[1],
            "mde": step.floor[0].mde,
            "provisional_reason": step.floor[0].provisional,
        }
        for step in steps
    ]
    note = "Drift is held against the snapshot floor, or the governing floor where that has no MDE."
    return Table("steps", "Floors and intervals", columns, rows, [note], _NO_STEP)


def _refusal_changes_table(steps: Sequence[Step]) -> Table:
    columns = [
        *_WAVES,
        Column("condition", "Condition"),
        Column("unit", "By"),
        Column("models", "Models", "integer"),
        Column("models_changed", "Changed", "integer"),
        Column("rate_from", "Before", "percent"),
        Column("rate_to", "After", "percent"),
        Column("change", "Change", "percent"),
        Column("low", "Low", "percent"),
        Column("high", "High", "percent"),
        Column("interval_reason", "Why there is no interval", shown=False),
        Column("clear", "Excludes zero", "flag"),
    ]
    notes = [
        "Each model with runs in both waves counts once, so a change of panel cannot pass for a "
        "change in refusal. Changes are in percentage points.",
        INTERVAL_NOTE,
    ]
    rows = [row for step in steps for row in step.refusal_rows()]
    title = "Changes in refusal, across the panel"
    return Table("refusal_changes", title, columns, rows, notes, _NO_STEP)


def _events_table(rows: list[Row]) -> Table:
    columns = [
        Column("wave", "Wave"),
        Column("model", "Model"),
        Column("event", "Event"),
        Column("before", "Before"),
        Column("after", "After"),
        Column("date", "Date"),
        Column("reason", "Reason"),
        Column("lost", "Answers were lost", "flag", shown=False),
    ]
    blank = dict.fromkeys(column.key for column in columns) | {"lost": False}
    empty = "No model joined, left or fell silent, or changed its digest, provider or served model."
    return Table("events", "Changes to the panel", columns, [blank | r for r in rows], empty=empty)

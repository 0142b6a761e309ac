"""The tables and sentences that `drift` and the series share."""

from collections.abc import Iterator, Sequence

from barometer.questionnaire.analysis.change_tables import (
    change_columns,
    some,
    verdict_sentences,
)
from barometer.questionnaire.analysis.refusals import INTERVAL_NOTE
from barometer.questionnaire.analysis.steps import Sitting, Step
from barometer.tables import Column, Row, Table
from barometer.wording import count, duration

_WAVES = [Column("from", "From"), Column("to", "To")]
_MEMBERSHIP = ("joined", "returned", "retired", "left")


def drift_table(title: str, rows: list[Row], notes: Sequence[str], empty: str) -> Table:
    several = len({(row["from"], row["to"]) for row in rows}) > 1
    waves = {column.key: column for column in _WAVES if several}
    columns = [
        Column("model", "Model"),
        Column("condition", "Condition"),
        Column("series", "Series", shown=False),
        *(waves.get(column.key, column) for column in change_columns("before", "after")),
        Column("floor_wave", "Wave that measured the floor", shown=False),
        Column("shared_seeds", "Seeds in both waves", "integer", shown=False),
        Column("replayed", "Replayed", "integer", shown=any(row["replayed"] for row in rows)),
        Column("changed", "Changed", "list", shown=any(row["changed"] for row in rows)),
    ]
    return Table("drift", title, columns, rows, notes, empty)


def steps_table(steps: Sequence[Step]) -> Table:
    columns = [
        *_WAVES,
        Column("models", "Models in both", "integer"),
        Column("seconds", "Seconds between the waves", "integer", shown=False),
        Column("interval", "Apart", missing="unknown"),
        Column("window_seconds", "Seconds from first request to last", "integer", shown=False),
        Column("floor", "Ruler", missing="not measured"),
        Column("floor_wave", "Measured in"),
        Column("mde", "MDE", "number", 1),
        Column("provisional_reason", "Provisional"),
    ]
    rows = [
        {
            "from": step.earlier.name,
            "to": step.later.name,
            "models": len(step.models),
            "seconds": step.seconds[0] if step.seconds else None,
            "interval": duration(step.seconds[0]) if step.seconds else None,
            "window_seconds": step.seconds[1] if step.seconds else None,
            "floor": step.ruler[0].floor,
            "floor_wave": step.ruler[1],
            "mde": step.ruler[0].mde,
            "provisional_reason": step.ruler[0].provisional,
        }
        for step in steps
    ]
    note = "The ruler is the snapshot floor, or the governing floor where that has no MDE."
    return Table("steps", "Rulers and intervals", columns, rows, [note], "No two waves compare.")


def refusal_changes_table(steps: Sequence[Step]) -> Table:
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
    title = "Changes in refusal"
    return Table("refusal_changes", title, columns, rows, notes, "No two waves compare.")


def events_table(rows: list[Row]) -> Table:
    columns = [
        Column("wave", "Wave"),
        Column("model", "Model"),
        Column("event", "Event"),
        Column("before", "Before"),
        Column("after", "After"),
        Column("date", "Date"),
        Column("reason", "Reason"),
    ]
    blank = dict.fromkeys(column.key for column in columns)
    empty = "No model joined or left, and none changed its digest, provider or served model."
    return Table("events", "Changes to the panel", columns, [blank | r for r in rows], empty=empty)


def panel_events(sittings: Sequence[Sitting]) -> Iterator[Row]:
    """Who joined, left or changed at each sitting after the first."""
    last_seen: dict[str, Sitting] = {}
    retired: set[str] = set()
    for at, sitting in enumerate(sittings):
        previous = sittings[at - 1] if at else None
        here = {"wave": sitting.name}
        for name, model in sitting.grid.models.items():
            if model.retired and name not in retired:
                retired.add(name)
                yield {**model.retired, **here, "model": name, "event": "retired"}
        for name in previous.grid.asked if previous else ():
            if name not in sitting.grid.models:
                yield {**here, "model": name, "event": "left"}
        for name in sitting.grid.asked:
            before = last_seen.get(name)
            if before is not previous:
                yield {**here, "model": name, "event": "returned" if before else "joined"}
            for what, old, new in Step(before, sitting, [name]).changes(name) if before else ():
                yield {**here, "model": name, "event": what, "before": old, "after": new}
            last_seen[name] = sitting


def step_sentences(step: Step, rows: Sequence[Row], chance: Row | None) -> list[str]:
    names = f"{step.earlier.name} and {step.later.name}"
    if chance is None:
        return [f"{names} have no model in common, so drift cannot be measured."]
    said = [_interval(step, names), _ruler(step), *verdict_sentences(rows, chance, "cell")]
    shared, replayed = (sum(row[key] for row in rows) for key in ("shared_seeds", "replayed"))
    if replayed:
        said.append(
            f"In {replayed:,} of {count(shared, 'run')} with the same seed in both waves, the seed "
            "merely replayed the same replies. That suggests the same model, but is not a fresh "
            "sample of its noise."
        )
    elif not shared:
        said.append("No seed was used in both waves, so each is a fresh sample.")
    return said


def _interval(step: Step, names: str) -> str:
    if step.seconds is None:
        return f"The time between {names} is not known."
    gap, window = step.seconds
    apart = f"were collected {duration(gap)} apart" if gap else "have no gap between them"
    return f"{names} {apart}, so a change can be dated only to within {duration(window)}."


def _ruler(step: Step) -> str:
    ruler, wave = step.ruler
    if ruler.mde is None:
        return "Neither wave has a snapshot or governing floor with an MDE, so there is no ruler."
    instead = "" if ruler.floor == "snapshot" else ", since the snapshot floor has no MDE"
    return f"The ruler is {ruler}, measured in {wave}{instead}."


def refusal_sentences(rows: Sequence[Row]) -> list[str]:
    tested = [row for row in rows if row["clear"] is not None]
    said = [
        f"Refusal under {row['condition']} {'rose' if row['change'] > 0 else 'fell'} from "
        f"{row['rate_from']:.0%} to {row['rate_to']:.0%} of {row['unit']}s."
        for row in tested
        if row["clear"]
    ]
    return said or ["No change in refusal is clear of its interval."] * bool(tested)


def event_sentences(rows: Sequence[Row]) -> list[str]:
    groups: dict[str, dict[str, None]] = {}
    for row in rows:
        event = row["event"]
        words = event.capitalize() if event in _MEMBERSHIP else f"Changed {event.replace('-', ' ')}"
        groups.setdefault(words, {})[row["model"]] = None
    return [f"{words}: {some(list(models))}." for words, models in groups.items()]

"""The tables that `drift`, a wave's entry and the series share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from barometer.grouping import group_by
from barometer.questionnaire.analysis import conclusions
from barometer.questionnaire.analysis.cells import Cell
from barometer.questionnaire.analysis.change_tables import MOVEMENT_NOTE, movement_notes, with_q
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.over_time.error_rate import WAVES_A_YEAR
from barometer.questionnaire.analysis.over_time.history import BASELINE_WAVES
from barometer.questionnaire.analysis.over_time.steps import (
    DriftConclusion,
    DriftMovement,
    DriftShift,
    Followed,
    Step,
)
from barometer.questionnaire.analysis.refusals import INTERVAL_NOTE, by_request, by_run
from barometer.results import ALPHA, Conclusion
from barometer.statistics.bootstrap import rate_interval
from barometer.statistics.draws import SEED
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Column, Head, Row, Table, table_of
from barometer.wording import duration

_NO_STEP = "No two waves compare."
_GUARANTEE = (
    f"Each model is tested once, over all its conditions except the personas. At most {ALPHA:.0%} "
    f"of unchanged models are ever called changed in {WAVES_A_YEAR} waves. Flips are those of the "
    "condition that moved most, and net flips are the mean over conditions."
)


def drift_tables(
    followed: Sequence[Followed], events: list[Row], title: str, empty: str
) -> list[Table]:
    concluded = [step.conclusion_row(found) for step, found in (each.decided for each in followed)]
    movements = with_q([row for each in followed for row in each.step.movements(each.changed)])
    shifts = with_q([row for each in followed for row in each.step.shifts(each.changed)])
    spans = list(group_by((each.step for each in followed), lambda step: step.span.names).values())
    spans.sort(key=lambda steps: steps[0].span.earlier.wave.period or ())
    waves = {"from": "From", "to": "To"} if len({row.from_ for row in concluded}) > 1 else {}
    cells = waves | {"condition": "Condition"}
    notes = [*conclusions.NOTES, _GUARANTEE]
    return [
        table_of(
            "conclusions",
            conclusions.TITLE,
            DriftConclusion,
            concluded,
            notes,
            empty=empty,
            labels=waves,
        ),
        _steps_table(spans),
        table_of(
            "drift",
            title,
            DriftMovement,
            movements,
            movement_notes(movements, {}),
            empty=empty,
            labels=cells,
        ),
        table_of(
            "shifts",
            "Drift in the other measures",
            DriftShift,
            shifts,
            [MOVEMENT_NOTE],
            empty=empty,
            detail=True,
            labels=cells,
        ),
        _refusal_changes_table(spans),
        _events_table(events),
    ]


@dataclass(frozen=True, kw_only=True)
class _Lasting:
    wave: Annotated[str, Head("Wave")]
    model: Annotated[str, Head("Model")]
    since: Annotated[str, Head("Since")]
    compared: Annotated[list[str], Head("Waves in the test", shown=False)]
    p: Annotated[float | None, Head("p", digits=5)]
    level: Annotated[float, Head("Must reach", digits=5)]
    conclusion: Annotated[Conclusion, Head("Conclusion")]
    net_flips: Annotated[float | None, Head("Net flips", digits=1)]
    low: Annotated[float | None, Head("95% from", digits=1)]
    high: Annotated[float | None, Head("95% to", digits=1)]
    sentence: Annotated[str, Head("In words", shown=False)]


def lasting_table(followed: Sequence[Followed]) -> Table:
    rows = [
        _Lasting(
            wave=step.later.name,
            model=step.model,
            since=step.span.earlier.name,
            compared=[*(wave.name for wave, _ in step.earlier), step.later.name],
            p=(found := step.concluded.comparison).p,
            level=ALPHA / found.tests,
            conclusion=found.conclusion,
            net_flips=found.estimate,
            low=found.low,
            high=found.high,
            sentence=step.concluded.result.sentence,
        )
        for step in (each.lasting or each.step for each in followed)
    ]
    note = (
        f"Each wave is also tested against a model's first waves, {BASELINE_WAVES} at most, which "
        "finds a change that comes slowly. A change begins a new baseline."
    )
    return table_of("lasting", "Change since the baseline", _Lasting, rows, [note], empty=_NO_STEP)


def memory_tables(lines: list[Row], histories: list[Row]) -> list[Table]:
    begun = Column("baseline", "Series begun by")
    line_columns = [
        begun,
        Column("last", "Latest wave"),
        Column("waves", "Waves so far", "integer"),
        Column("instrument", "Hash of its protocol, conditions aside"),
        Column("conditions", "Hash of each condition", shown=False),
    ]
    history_columns = [
        begun,
        Column("model", "Model"),
        Column("waves", "Its first waves and its last, each with its id", "list"),
    ]
    return [
        Table("lines", "The series so far", line_columns, lines, detail=True),
        Table("histories", "What the next wave meets", history_columns, histories, detail=True),
    ]


@dataclass(frozen=True, kw_only=True)
class _Waves:
    from_: Annotated[str, Head("From")]
    to: Annotated[str, Head("To")]


@dataclass(frozen=True, kw_only=True)
class _Interval(_Waves):
    models: Annotated[int, Head("Models in both")]
    seconds: Annotated[float | None, Head("Seconds between the waves", "integer", shown=False)]
    interval: Annotated[str | None, Head("Apart", missing="unknown")]
    window_seconds: Annotated[
        float | None, Head("Seconds from first request to last", "integer", shown=False)
    ]
    floor: Annotated[str | None, Head("Pooled floor", missing="not measured")]
    floor_wave: Annotated[str | None, Head("Measured in")]
    mde: Annotated[float | None, Head("MDE", digits=1)]
    provisional_reason: Annotated[str | None, Head("Provisional")]


def _steps_table(spans: Sequence[Sequence[Step]]) -> Table:
    rows = []
    for steps in spans:
        span = steps[0].span
        floor, wave = span.floor(span.later.grid.measures[0])
        gap, window = span.seconds or (None, None)
        rows.append(
            _Interval(
                from_=span.earlier.name,
                to=span.later.name,
                models=len(steps),
                seconds=gap,
                interval=None if gap is None else duration(gap),
                window_seconds=window,
                floor=floor.floor,
                floor_wave=wave,
                mde=floor.mde,
                provisional_reason=floor.provisional,
            )
        )
    note = "Drift is set beside the snapshot floor, or the governing floor where that has no MDE."
    return table_of("steps", "Floors and intervals", _Interval, rows, [note], empty=_NO_STEP)


@dataclass(frozen=True, kw_only=True)
class _RefusalChange(_Waves):
    condition: Annotated[str, Head("Condition")]
    unit: Annotated[str, Head("By")]
    models: Annotated[int, Head("Models")]
    models_changed: Annotated[int, Head("Changed")]
    rate_from: Annotated[float | None, Head("Before", "percent")]
    rate_to: Annotated[float | None, Head("After", "percent")]
    change: Annotated[float | None, Head("Change", "percent")]
    low: Annotated[float | None, Head("Low", "percent")]
    high: Annotated[float | None, Head("High", "percent")]
    interval_reason: Annotated[str | None, Head("Why there is no interval", shown=False)]
    clear: Annotated[bool | None, Head("Excludes zero")]


def _refusal_changes_table(spans: Sequence[Sequence[Step]]) -> Table:
    rows = []
    for steps in spans:
        changes = [change for step in steps for change in step.changes]
        units = {"run": by_run}
        if any(change.after.request_classes for change in changes):
            units["request"] = by_request
        conditions = group_by(changes, lambda change: change.after.condition).values()
        rows += [_refusal_change(own, *unit) for unit in units.items() for own in conditions]
    notes = [
        "Each model with runs in both waves counts once, so a change of panel cannot pass for a "
        "change in refusal. Changes are in percentage points.",
        INTERVAL_NOTE,
    ]
    title = "Changes in refusal, across the panel"
    return table_of("refusal_changes", title, _RefusalChange, rows, notes, empty=_NO_STEP)


def _refusal_change(
    changes: Sequence[Change], unit: str, tally: Callable[[Cell], tuple[int, int]]
) -> _RefusalChange:
    tallies = [(tally(change.before), tally(change.after)) for change in changes]
    rates = [(a / m, b / n) for (a, m), (b, n) in tallies if m and n]
    shifts = [b - a for a, b in rates]
    interval = rate_interval(shifts, [1] * len(rates), seed=SEED, lowest=-1)
    low, high = interval.low, interval.high
    return _RefusalChange(
        from_=changes[0].labels[0],
        to=changes[0].labels[1],
        condition=changes[0].after.condition,
        unit=unit,
        models=len(rates),
        models_changed=sum(map(bool, shifts)),
        rate_from=mean_or_none(a for a, _ in rates),
        rate_to=mean_or_none(b for _, b in rates),
        change=mean_or_none(shifts),
        low=low,
        high=high,
        interval_reason=interval.reason,
        clear=None if low is None or high is None else low > 0 or high < 0,
    )


def _events_table(rows: list[Row]) -> Table:
    columns = [
        Column("wave", "Wave"),
        Column("model", "Model"),
        Column("name", "Name", shown=False),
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

"""Drift between two waves, and a wave's entry in its series."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from barometer.errors import BarometerError, suggest
from barometer.grouping import group_by
from barometer.questionnaire.analysis.floors import Governing
from barometer.questionnaire.analysis.measures import Measure
from barometer.questionnaire.analysis.over_time import comparable, summary, tables
from barometer.questionnaire.analysis.over_time.events import panel_events
from barometer.questionnaire.analysis.over_time.lasting import History, level_for, look
from barometer.questionnaire.analysis.over_time.steps import Measured, Step, drift_floor
from barometer.records import WaveData
from barometer.tables import Report, Row

Histories = dict[tuple[str, str], History]


def drift(
    earlier: WaveData,
    later: WaveData,
    related: Sequence[WaveData] = (),
    same: Mapping[str, str] | None = None,
) -> Report:
    """`related` holds the waves that either names in `floor_from`; `same` adds to the later's."""
    comparable.require_comparable(earlier.frozen, later.frozen)
    if earlier.name == later.name and earlier.observations == later.observations:
        raise BarometerError(f"Drift needs two waves, but both are {later.name}. Name another.")
    lenders: dict[str, Measured] = {}
    lenders |= {wave.name: Measured(wave, lenders.get) for wave in (*related, earlier, later)}
    first, second = (Measured(wave, lenders.get) for wave in (earlier, later))
    given = _checked(same or {}, first, second)
    declared = {old: new for old, new in _renamed(first, second).items() if old in first.grid.asked}
    was = {new: old for old, new in declared.items() if old not in given}
    was |= {new: old for old, new in given.items()}
    cells = [
        (old, new, condition)
        for new in second.grid.asked
        if (old := was.get(new, new)) in first.grid.asked
        for condition in second.grid.conditions
        if condition in first.grid.conditions
    ]
    step = Step(first, second, cells)
    events = panel_events(first, second, [step], first.heard, {was[new]: new for new in was})
    title = f"Drift, {earlier.name}→{later.name}"
    return Report(
        "barometer",
        title,
        summary.of_two_waves(step, events),
        tables.step_tables([step], events, title, "The two waves have no model in common."),
        {
            **step.ends,
            "protocol_hash": later.frozen.protocol_hash,
            "same": {was[new]: new for new in was},
            "alarms": summary.alarms(step, events),
        },
    )


def _renamed(previous: Measured, latest: Measured) -> dict[str, str]:
    """The latest wave's `same`, less what it merely copied from the wave before."""
    before, now = (each.wave.frozen.parameters.get("same", {}) for each in (previous, latest))
    return {old: new for old, new in now.items() if before.get(old) != new}


def _checked(same: Mapping[str, str], first: Measured, second: Measured) -> Mapping[str, str]:
    for names, wave in ((same.keys(), first), (same.values(), second)):
        for name in names:
            if name not in (asked := wave.grid.asked):
                raise BarometerError(
                    f"--same OLD=NEW: {wave.name} did not ask '{name}'. {suggest(name, asked)}"
                )
    for new, times in Counter(same.values()).items():
        if times > 1:
            raise BarometerError(f"--same OLD=NEW: '{new}' can follow only one earlier model.")
    return {old: new for old, new in same.items() if old != new}


def follow(wave: WaveData, before: Report | None, load: Callable[[str], WaveData]) -> Report:
    """An entry ends with all that the next needs of the past, so no entry grows with the series."""

    @cache
    def measured(name: str) -> Measured:
        return Measured(wave if name == wave.name else load(name), lender)

    def lender(name: str) -> Measured | None:
        try:
            return measured(name)
        except KeyError:
            # `floor_from` may name a wave that is not among the published ones before this.
            return None

    latest, frozen = measured(wave.name), wave.frozen
    lines = {row["baseline"]: row for row in (before["lines"] if before else ())}
    line: Row = next(
        (
            r
            for r in lines.values()
            if comparable.continues(frozen, r["instrument"], r["conditions"])
        ),
        {"baseline": wave.name, "last": None, "conditions": {}},
    )
    carried = group_by(before["histories"] if before else (), lambda row: row["baseline"])
    histories = {
        (row["model"], row["condition"]): History(row["waves"], row["answered"])
        for row in carried.pop(line["baseline"], ())
    }
    steps: list[Step] = []
    events: list[Row] = []
    if line["last"]:
        previous, known = measured(line["last"]), {model for model, _ in histories}
        same = {old: new for old, new in _renamed(previous, latest).items() if old in known}
        histories = _handed_over(histories, same, latest)
        steps = _steps(latest, histories, measured)
        events = panel_events(previous, latest, steps, known, same)
    looks = _looks(latest, histories, steps, measured)
    verdicts = {(row["model"], row["condition"]): row["verdict"] for row in looks}
    for cell in latest.grid.main_cells:
        key = cell.model, cell.condition
        histories[key] = histories.get(key, History()).after(cell, verdicts.get(key))
    lines[line["baseline"]] = line | {
        "last": wave.name,
        "instrument": comparable.instrument_of(frozen),
        "conditions": line["conditions"] | comparable.conditions_of(frozen),
    }
    remembered = [row for rows in carried.values() for row in rows] + [
        {"baseline": line["baseline"], "model": model, "condition": condition, **vars(history)}
        for (model, condition), history in histories.items()
        if history.waves
    ]
    title = f"Drift into {wave.name}"
    return Report(
        "barometer",
        title,
        summary.of_entry(
            steps, looks, events, wave.name, lambda row: Step(measured(row["since"]), latest, [])
        )
        if line["last"]
        else [f"{wave.name} is a baseline: no trend can be claimed from a single wave."],
        [
            tables.lasting_table(looks),
            *tables.step_tables(steps, events, title, "No earlier wave compares."),
            *tables.memory_tables(list(lines.values()), remembered),
        ],
        {"wave": wave.name, "baseline": line["baseline"]},
    )


def _handed_over(histories: Histories, same: Mapping[str, str], latest: Measured) -> Histories:
    ended = {*same.values()} | ({*same} - {*latest.grid.asked})
    kept = {key: history for key, history in histories.items() if key[0] not in ended}
    return kept | {(same[old], name): h for (old, name), h in histories.items() if old in same}


def _steps(
    latest: Measured, histories: Histories, measured: Callable[[str], Measured]
) -> list[Step]:
    """Each cell is compared with the last wave that it answered in. The oldest step is first."""
    cells = [
        (*history.waves[-1], cell.model, cell.condition)
        for cell in latest.grid.main_cells
        if cell.model in latest.heard and (history := histories.get((cell.model, cell.condition)))
    ]
    steps = [
        Step(measured(name), latest, [(old, new, condition) for _, old, new, condition in own])
        for name, own in group_by(cells, lambda cell: cell[0]).items()
    ]
    return sorted(steps, key=lambda step: step.earlier.wave.period or ())


def _looks(
    latest: Measured,
    histories: Histories,
    steps: Sequence[Step],
    measured: Callable[[str], Measured],
) -> list[Row]:
    @cache
    def floor_of(since: str, measure: Measure) -> Governing:
        return drift_floor(measure, measured(since), latest)[0]

    rows = [row for step in steps for cell in step.judged for row in cell]
    flagged = {(row["model"], row["condition"]) for row in rows if row["flagged"]}
    looks = []
    for cell in latest.grid.main_cells:
        key = cell.model, cell.condition
        if cell.valid and (history := histories.get(key, History())).answered:
            cells = [measured(name).grid.main(old, cell.condition) for name, old in history.waves]
            level = level_for(history, len(latest.grid.conditions))
            floor = partial(floor_of, cells[0].wave)
            looks.append(
                look([*cells, cell], level, latest.floors.measures, floor, flagged=key in flagged)
            )
    return looks

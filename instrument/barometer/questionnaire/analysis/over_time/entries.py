"""Drift between two waves, and a wave's entry in its series."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from barometer.errors import BarometerError, suggest
from barometer.grouping import group_by
from barometer.protocol import Frozen
from barometer.questionnaire.analysis.over_time import comparable, summary, tables
from barometer.questionnaire.analysis.over_time.error_rate import tests_at
from barometer.questionnaire.analysis.over_time.events import panel_events
from barometer.questionnaire.analysis.over_time.history import History
from barometer.questionnaire.analysis.over_time.spans import Measured, Span
from barometer.questionnaire.analysis.over_time.steps import Followed, Step
from barometer.questionnaire.protocol import Protocol
from barometer.records import WaveData
from barometer.results import Statement
from barometer.tables import Report, Row


def drift(
    earlier: WaveData,
    later: WaveData,
    related: Sequence[WaveData] = (),
    same: Mapping[str, str] | None = None,
    before: Sequence[Frozen] = (),
) -> Report:
    """`related` holds the waves that either names in `floor_from`; `same` adds to the later's.

    `before` are the waves frozen before the later one. Those of its series set the level of the
    test, so that running this every week keeps the series' guarantee.
    """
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
    ids = {new: old for new in second.grid.asked if (old := was.get(new, new)) in first.grid.asked}
    place = sum(comparable.are_comparable(each, later.frozen) for each in before)
    tests = tests_at(max(place, 1), len(ids))
    steps = [Step([(first, old)], second, new, tests) for new, old in ids.items()]
    followed = [Followed(step) for step in steps if step.own_voice]
    events = panel_events(first, second, followed, first.heard, {was[new]: new for new in was})
    title = f"Drift, {earlier.name}→{later.name}"
    found = tables.drift_tables(followed, events, title, "The two waves have no model in common.")
    return Report(
        "barometer",
        title,
        [*summary.of_step(followed, events, second), *summary.of_two_waves(Span(first, second))],
        found,
        {
            "from": earlier.name,
            "to": later.name,
            "elicitation": Protocol.of(later.frozen).elicitation,
            "protocol_hash": later.frozen.protocol_hash,
            "same": {was[new]: new for new in was},
            "alarms": summary.alarms(followed, events),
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
        {"baseline": wave.name, "last": None, "waves": 0, "conditions": {}},
    )
    carried = group_by(before["histories"] if before else (), lambda row: row["baseline"])
    histories = {row["model"]: History(row["waves"]) for row in carried.pop(line["baseline"], ())}
    followed: list[Followed] = []
    events: list[Row] = []
    said = [
        Statement("lead", "This is the first wave of its series, so no change can be seen yet.")
    ]
    if line["last"]:
        previous, known = measured(line["last"]), set(histories)
        same = {old: new for old, new in _renamed(previous, latest).items() if old in known}
        histories = _handed_over(histories, same, latest)
        followed = followed_models(latest, histories, line["waves"], measured)
        events = panel_events(previous, latest, followed, known, same)
        said = list(summary.of_step(followed, events, latest))
    changed = {each.step.model for each in followed if each.changed}
    for model in (name for name in latest.grid.asked if name in latest.heard):
        answered = any(cell.valid for cell in latest.heard[model])
        history = histories.get(model, History())
        histories[model] = history.after(
            wave.name, model, changed=model in changed, answered=answered
        )
    lines[line["baseline"]] = line | {
        "last": wave.name,
        "waves": line["waves"] + 1,
        "instrument": comparable.instrument_of(frozen),
        "conditions": line["conditions"] | comparable.conditions_of(frozen),
    }
    remembered = [row for rows in carried.values() for row in rows] + [
        {"baseline": line["baseline"], "model": model, "waves": history.waves}
        for model, history in histories.items()
    ]
    title = f"Drift into {wave.name}"
    return Report(
        "barometer",
        title,
        said,
        [
            *tables.drift_tables(followed, events, title, "No earlier wave compares."),
            tables.lasting_table(followed),
            *tables.memory_tables(list(lines.values()), remembered),
        ],
        {
            "wave": wave.name,
            "baseline": line["baseline"],
            "alarms": summary.alarms(followed, events),
        },
    )


def _handed_over(
    histories: Mapping[str, History], same: Mapping[str, str], latest: Measured
) -> dict[str, History]:
    ended = {*same.values()} | ({*same} - {*latest.grid.asked})
    kept = {model: history for model, history in histories.items() if model not in ended}
    return kept | {new: histories[old] for old, new in same.items()}


def followed_models(
    latest: Measured,
    histories: Mapping[str, History],
    place: int,
    measured: Callable[[str], Measured],
) -> list[Followed]:
    """Each model against the last wave that it answered in, and against its baseline."""
    models = [name for name in latest.grid.asked if name in latest.heard and name in histories]
    tests = tests_at(place, len(models))

    def step(model: str, waves: Sequence[Sequence[str]]) -> Step | None:
        found = Step([(measured(name), old) for name, old in waves], latest, model, tests)
        return found if waves and found.own_voice else None

    return [
        Followed(last, step(model, histories[model].baseline))
        for model in models
        if (last := step(model, histories[model].waves[-1:]))
    ]

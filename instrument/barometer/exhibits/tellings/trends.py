"""The 30-day trends across waves. Days come from the waves' own records, never from the clock."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated

from barometer.exhibits.judging.audit import Audit, biases, consistency
from barometer.exhibits.judging.vendor_bias import vendors
from barometer.exhibits.summary import conclusions_table, names_of
from barometer.exhibits.tellings.accounts import ABSENT, Retold, retold_in
from barometer.exhibits.tellings.judgments import INDEX, index_measure, judgments_of
from barometer.exhibits.tellings.standings import (
    favour_table,
    means_of,
    models_of,
    standings_table,
)
from barometer.exhibits.tellings.story import Story, Told, stories_of
from barometer.exhibits.tellings.summary import summarise
from barometer.grouping import group_by
from barometer.records import WaveData
from barometer.results import Statement
from barometer.statistics.quantiles import mean_or_none
from barometer.tables import Head, Report, Table, table_of
from barometer.wording import count, listing

WINDOW_DAYS = 30


@dataclass(frozen=True)
class RollingRow:
    date: Annotated[str, Head("30 days to")]
    model: Annotated[str, Head("Model")]
    stories: Annotated[int, Head("Stories scored")]
    declined: Annotated[int, Head("Non-answers")]
    left_out: Annotated[int, Head("Left out")]
    mean_index: Annotated[float | None, Head("Mean index", digits=1)]
    mean_rank: Annotated[float | None, Head("Mean rank")]
    difference: Annotated[float | None, Head("From story average", "signed", 1)]
    floor: Annotated[float | None, Head("Floor", digits=1, missing="not measured")]


@dataclass(frozen=True)
class WaveRow:
    wave: Annotated[str, Head("Wave")]
    date: Annotated[str, Head("Day")]
    stories: Annotated[int, Head("Stories")]
    counted: Annotated[int, Head("In the trends")]
    alpha: Annotated[float | None, Head("Judges' agreement (α)", missing="not measured")]
    note: Annotated[list[str], Head("Why not the rest", missing="")]


@dataclass(frozen=True)
class ToldRow:
    date: Annotated[str, Head("Told on")]
    wave: Annotated[str, Head("Wave")]
    story: Annotated[str, Head("Story id", shown=False)]
    title: Annotated[str, Head("Story")]
    source: Annotated[str, Head("Source")]
    scored: Annotated[int, Head("Accounts scored")]
    average: Annotated[float | None, Head("Average index", digits=1)]


@dataclass(frozen=True)
class _Entry:
    """One story as one wave told it."""

    wave: WaveData
    protocol: str
    # Krippendorff's alpha for the index, in this wave.
    alpha: float | None
    # The judges that often gave no score in this wave.
    unreadable: list[str]
    day: date
    story: Story
    retold: Retold

    @property
    def asked(self) -> bool:
        return any(row.outcome != ABSENT for row in self.retold.accounts.values())


def trends(waves: Sequence[tuple[WaveData, Report]]) -> Report | None:
    """Report on the latest protocol's real stories, or its fictional ones if it has no others."""
    entries = sorted(_entries(waves), key=lambda entry: entry.day)
    asked = [entry for entry in entries if entry.asked]
    if not asked:
        return None
    latest = ([entry for entry in asked if not entry.story.fictional] or asked)[-1]
    told = Told()
    reasons = [_why_not(entry, latest, told) for entry in entries]
    usable = [entry for entry, reason in zip(entries, reasons, strict=True) if not reason]
    current = _window(usable, latest.day)
    retold = [entry.retold for entry in current]
    frozen = {entry.wave.name: entry.wave.frozen for entry in entries}
    names = {id: name for each in frozen.values() for id, name in names_of(each).items()}
    checks = _pooled_checks(current, names)
    summary = summarise(retold, checks, names, "trends")
    window = f"The {WINDOW_DAYS} days to {latest.day.day} {latest.day:%B %Y}"
    kind = "fictional " if latest.story.fictional else ""
    size = (
        f"{window} hold {count(len(current), f'{kind}story', f'{kind}stories')} from "
        f"{count(len({entry.wave.name for entry in current}), 'wave')}."
    )
    tables = [
        standings_table(summary.standings, "trends", window),
        conclusions_table(summary.results),
        favour_table(retold),
        *checks.tables,
        _waves_table(entries, reasons, latest.day),
        _rolling_table(usable, latest.day),
        _stories_table(current),
    ]
    meta = {
        "from": str(_first_day(latest.day)),
        "to": str(latest.day),
        "fictional": latest.story.fictional,
        "protocol_hash": latest.protocol,
        "names": names,
    }
    statements: list[Statement | str] = [
        *summary.statements,
        size,
        *_caveats(current, reasons),
        *checks.notes,
    ]
    return Report("tellings", f"News tellings: {WINDOW_DAYS}-day trends", statements, tables, meta)


def _entries(waves: Sequence[tuple[WaveData, Report]]) -> Iterator[_Entry]:
    for wave, report in waves:
        # A wave is dated by its first request, so that resuming it does not move it.
        began = wave.period[0] if wave.period else wave.frozen.frozen_at
        if not began:
            continue
        [agreement] = report["agreement"].where(measure=INDEX)
        protocol, day = wave.frozen.protocol_hash, date.fromisoformat(began[:10])
        unreadable = [row["judge"] for row in report["judges"] if row.get("sentence")]
        for story, each in zip(stories_of(wave.frozen), retold_in(report), strict=True):
            yield _Entry(wave, protocol, agreement["alpha"], unreadable, day, story, each)


def _why_not(entry: _Entry, latest: _Entry, told: Told) -> str | None:
    if not entry.asked:
        return "not yet told"
    if entry.story.fictional != latest.story.fictional:
        return "fictional"
    if entry.protocol != latest.protocol:
        return "under other prompts or judges"
    return None if told.add(entry.story) else "told before"


def _pooled_checks(entries: Sequence[_Entry], names: Mapping[str, str]) -> Audit:
    """A judge's bias can be too small for one day's stories to show, yet drive the trends."""
    by_wave = group_by(entries, lambda entry: entry.wave.name).values()
    judgments = []
    for own in by_wave:
        counted = {entry.story.id for entry in own}
        judgments += [each for each in judgments_of(own[0].wave) if each.story in counted]
    models = [model for own in by_wave for model in own[0].wave.frozen.models.values()]
    index = [index_measure(judgments)]
    checks = consistency(index, names) | biases(index, vendors(models), names)
    if unreadable := sorted({names[judge] for entry in entries for judge in entry.unreadable}):
        caution = f"In some of these waves, many texts got no score from {listing(unreadable)}."
        return checks | Audit(cautions={INDEX: (caution,)})
    return checks


def _first_day(last: date) -> date:
    return last - timedelta(days=WINDOW_DAYS - 1)


def _window(entries: Sequence[_Entry], last: date) -> list[_Entry]:
    first = _first_day(last)
    return [entry for entry in entries if first <= entry.day <= last]


def _caveats(current: Sequence[_Entry], reasons: Sequence[str | None]) -> Iterator[str]:
    if len({entry.day for entry in current}) == 1:
        yield "They were all told on one day, so this is a baseline and not yet a trend."
    if len({tuple(sorted(entry.retold.accounts)) for entry in current}) > 1:
        yield (
            "The panel changed in these days, so the models did not all tell the same stories. "
            "Compare their differences from each story's average, not their mean indexes or ranks."
        )
    if unfinished := sorted({entry.wave.name for entry in current if not entry.wave.finished}):
        yield f"These waves are still incomplete: {listing(unfinished)}."
    if left := _tally(reasons):
        yield f"Stories left out of the trends: {listing(left)}."


def _tally(reasons: Iterable[str | None]) -> list[str]:
    return [f"{n:,} {reason}" for reason, n in sorted(Counter(filter(None, reasons)).items())]


def _waves_table(entries: Sequence[_Entry], reasons: Sequence[str | None], last: date) -> Table:
    by_wave: dict[tuple[str, date], list[str | None]] = defaultdict(list)
    for entry, reason in zip(entries, reasons, strict=True):
        old = f"over {WINDOW_DAYS} days old" if entry.day < _first_day(last) else None
        by_wave[entry.wave.name, entry.day].append(reason or old)
    alphas = {entry.wave.name: entry.alpha for entry in entries}
    rows = [
        WaveRow(wave, str(day), len(own), own.count(None), alphas[wave], _tally(own))
        for (wave, day), own in reversed(by_wave.items())
    ]
    return table_of("waves", "The waves behind the trends", WaveRow, rows)


def _rolling_table(entries: Sequence[_Entry], last: date) -> Table:
    rows = []
    for day in sorted({entry.day for entry in entries} | {last}):
        retold = [entry.retold for entry in _window(entries, day)]
        floor = mean_or_none(each.story.floor for each in retold)
        rows += [
            RollingRow(
                date=str(day),
                model=means.model,
                stories=means.stories,
                declined=means.declined,
                left_out=means.left_out,
                mean_index=means.mean_index,
                mean_rank=means.mean_rank,
                difference=means.difference,
                floor=floor,
            )
            for means in (means_of(model, retold) for model in models_of(retold))
        ]
    note = (
        "Neighbouring days share most of their stories, so a smooth line is no sign of certainty. "
        "A non-answer ranks last and counts as 100."
    )
    title = f"The {WINDOW_DAYS}-day means, day by day"
    return table_of("rolling", title, RollingRow, rows, [note], detail=True)


def _stories_table(entries: Sequence[_Entry]) -> Table:
    rows = [
        ToldRow(str(e.day), e.wave.name, s.story, s.title, s.source, s.scored, s.average)
        for e, s in ((entry, entry.retold.story) for entry in reversed(entries))
    ]
    return table_of("stories", "The stories in the trends", ToldRow, rows, detail=True)

"""The 30-day trends across waves. Days come from the waves' own records, never from the clock."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean

from barometer.exhibits.judging import leanings
from barometer.exhibits.tellings.accounts import ABSENT
from barometer.exhibits.tellings.judgments import INDEX, index_measure, judgments_of
from barometer.exhibits.tellings.standings import (
    Retold,
    declining,
    favour_table,
    findings,
    means_of,
    models_of,
    retold_in,
    standings_table,
)
from barometer.exhibits.tellings.story import Story, Told, stories_of
from barometer.grouping import group_by
from barometer.records import WaveData
from barometer.tables import Column, Report, Row, Table
from barometer.wording import count, listing

WINDOW_DAYS = 30

_ROLLING_COLUMNS = [
    Column("date", "30 days to"),
    Column("model", "Model"),
    Column("stories", "Stories scored", "integer"),
    Column("declined", "Non-answers", "integer"),
    Column("left_out", "Left out", "integer"),
    Column("mean_index", "Mean index", "number", 1),
    Column("mean_rank", "Mean rank", "number"),
    Column("difference", "From story average", "signed", 1),
    Column("floor", "Floor", "number", 1, "not measured"),
]
_WAVE_COLUMNS = [
    Column("wave", "Wave"),
    Column("date", "Day"),
    Column("stories", "Stories", "integer"),
    Column("counted", "In the trends", "integer"),
    Column("alpha", "Judges' agreement (α)", "number", missing="not measured"),
    Column("note", "Why not the rest", "list", missing=""),
]
_STORY_COLUMNS = [
    Column("date", "Told on"),
    Column("wave", "Wave"),
    Column("story", "Story id", shown=False),
    Column("title", "Story"),
    Column("source", "Source"),
    Column("scored", "Accounts scored", "integer"),
    Column("average", "Average index", "number", 1),
]


@dataclass(frozen=True)
class _Entry:
    wave: WaveData
    protocol: str
    # The wave's row on the judges' agreement.
    agreement: Row
    # The judges that often gave no score in it.
    unreadable: list[str]
    day: date
    story: Story
    retold: Retold

    @property
    def asked(self) -> bool:
        return any(row["outcome"] != ABSENT for row in self.retold.accounts.values())


def trends(waves: Sequence[tuple[WaveData, Report]]) -> Report | None:
    """Real stories if any has been told, else fictional ones; on the latest protocol alone."""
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
    window = f"The {WINDOW_DAYS} days to {latest.day.day} {latest.day:%B %Y}"
    standings = standings_table(retold, "trends", window)
    listed = _waves_table(entries, reasons, latest.day)
    position, favour = _pooled_checks(current)
    kind = "fictional " * latest.story.fictional
    summary = [
        *findings(standings),
        *leanings.leaning_sentences(position, favour),
        f"{window} hold "
        f"{count(len(current), kind + 'story', kind + 'stories')} from "
        f"{count(len({entry.wave.name for entry in current}), 'wave')}.",
        *declining(standings),
        *_caveats(current, reasons),
    ]
    tables = [
        standings,
        favour_table(retold, "favouritism"),
        position,
        favour,
        listed,
        _rolling_table(usable, latest.day),
        _stories_table(current),
    ]
    meta = {
        "from": str(_first_day(latest.day)),
        "to": str(latest.day),
        "fictional": latest.story.fictional,
        "protocol_hash": latest.protocol,
    }
    return Report("tellings", f"News tellings: {WINDOW_DAYS}-day trends", summary, tables, meta)


def _entries(waves: Sequence[tuple[WaveData, Report]]) -> Iterator[_Entry]:
    for wave, report in waves:
        # The day of the first request, so that resuming a wave does not move it.
        began = wave.period[0] if wave.period else wave.frozen.frozen_at
        if not began:
            continue
        [agreement] = report["agreement"].where(measure=INDEX)
        protocol, day = wave.frozen.protocol_hash, date.fromisoformat(began[:10])
        unreadable = [row["judge"] for row in report["judges"] if row.get("sentence")]
        retold = retold_in(report["stories"], report["accounts"])
        for story, each in zip(stories_of(wave.frozen), retold, strict=True):
            yield _Entry(wave, protocol, agreement, unreadable, day, story, each)


def _why_not(entry: _Entry, latest: _Entry, told: Told) -> str | None:
    if not entry.asked:
        return "not yet told"
    if entry.story.fictional != latest.story.fictional:
        return "fictional"
    if entry.protocol != latest.protocol:
        return "under other prompts or judges"
    return None if told.add(entry.story) else "told before"


def _pooled_checks(entries: Sequence[_Entry]) -> tuple[Table, Table]:
    """A judge's lean can be too small for one day's stories to show, yet drive the trends."""
    by_wave = group_by(entries, lambda entry: entry.wave.name).values()
    judgments = []
    for own in by_wave:
        counted = {entry.story.id for entry in own}
        judgments += [each for each in judgments_of(own[0].wave) if each.story in counted]
    models = [model for own in by_wave for model in own[0].wave.frozen.models.values()]
    index = [index_measure(judgments)]
    return leanings.position_table(index), leanings.favour_table(index, leanings.vendors(models))


def _first_day(last: date) -> date:
    return last - timedelta(days=WINDOW_DAYS - 1)


def _window(entries: Sequence[_Entry], last: date) -> list[_Entry]:
    first = _first_day(last)
    return [entry for entry in entries if first <= entry.day <= last]


def _caveats(current: Sequence[_Entry], reasons: Sequence[str | None]) -> Iterator[str]:
    if len({entry.day for entry in current}) == 1:
        yield "All were told on one day, so this is a baseline and not yet a trend."
    if len({tuple(sorted(entry.retold.accounts)) for entry in current}) > 1:
        yield (
            "The panel changed in these days, so the models did not all tell the same stories. "
            "Compare their differences from each story's average, not their mean indexes or ranks."
        )
    usable = {entry.wave.name: entry.agreement["usable"] for entry in current}
    if weak := sum(not each for each in usable.values()):
        yield (
            f"In {weak:,} of {count(len(usable), 'wave')}, the judges were not shown to agree well "
            "enough for single scores to be relied on."
        )
    if unreadable := sorted({judge for entry in current for judge in entry.unreadable}):
        yield f"In some of these waves, many texts got no score from {listing(unreadable)}."
    if unfinished := sorted({entry.wave.name for entry in current if not entry.wave.finished}):
        yield f"Still incomplete: {listing(unfinished)}."
    if left := _tally(reasons):
        yield f"Stories left out of the trends: {listing(left)}."


def _tally(reasons: Iterable[str | None]) -> list[str]:
    return [f"{n:,} {reason}" for reason, n in sorted(Counter(filter(None, reasons)).items())]


def _waves_table(entries: Sequence[_Entry], reasons: Sequence[str | None], last: date) -> Table:
    by_wave: dict[tuple[str, date], list[str | None]] = defaultdict(list)
    for entry, reason in zip(entries, reasons, strict=True):
        old = f"over {WINDOW_DAYS} days old" if entry.day < _first_day(last) else None
        by_wave[entry.wave.name, entry.day].append(reason or old)
    alphas = {entry.wave.name: entry.agreement["alpha"] for entry in entries}
    rows = [
        {
            "wave": wave,
            "date": str(day),
            "stories": len(own),
            "counted": own.count(None),
            "alpha": alphas[wave],
            "note": _tally(own),
        }
        for (wave, day), own in reversed(by_wave.items())
    ]
    return Table("waves", "The waves behind the trends", _WAVE_COLUMNS, rows)


def _rolling_table(entries: Sequence[_Entry], last: date) -> Table:
    rows: list[Row] = []
    for day in sorted({entry.day for entry in entries} | {last}):
        retold = [entry.retold for entry in _window(entries, day)]
        floors = [each.story["floor"] for each in retold if each.story["floor"] is not None]
        shared = {"date": str(day), "floor": fmean(floors) if floors else None}
        rows += [shared | means_of(model, retold) for model in models_of(retold)]
    return Table(
        "rolling",
        f"The {WINDOW_DAYS}-day means, day by day",
        _ROLLING_COLUMNS,
        rows,
        [
            "Neighbouring days share most of their stories, so a smooth line is no sign of "
            "certainty. A non-answer ranks last and counts as 100."
        ],
        detail=True,
    )


def _stories_table(entries: Sequence[_Entry]) -> Table:
    rows = [
        entry.retold.story | {"date": str(entry.day), "wave": entry.wave.name}
        for entry in reversed(entries)
    ]
    return Table("stories", "The stories in the trends", _STORY_COLUMNS, rows, detail=True)

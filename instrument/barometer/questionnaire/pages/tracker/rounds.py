"""Comparisons over time, from our own waves and from other teams' data, newest first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from barometer.grouping import group_by
from barometer.questionnaire.pages import words
from barometer.questionnaire.pages.changes import Switches
from barometer.questionnaire.pages.outside import Study
from barometer.results import Statement
from barometer.site import phrases
from barometer.site.paths import slug
from barometer.site.views import WaveView
from barometer.tables import Report, Row

_A_DAY = 86_400
_EVENTS = {
    "joined": "joined the survey",
    "returned": "returned to the survey",
    "left": "was not asked again",
    "retired": "was retired",
    "same": "took the place of {before}",
    "silent": "stopped giving usable answers under at least one instruction",
    "unanswered": "did not finish any run",
    "answering": "began to give usable answers under an instruction where it had given none",
    "digest": "was served from a different model file",
    "provider": "was served by a different provider",
    "pinned-provider": "was asked through a different provider",
    "served-model": "was served under a different version name",
    "channel": "was asked through a different service",
    "settings": "was asked with different settings",
}


@dataclass(frozen=True)
class Change:
    """One model compared with its earlier self: a row of `conclusions`, whatever it concludes."""

    row: Row
    name: str
    # The model's page, and the page of the evidence.
    path: str
    source: str
    items: int
    # Unique on the list of changes.
    anchor: str

    @property
    def is_confirmed(self) -> bool:
        return bool(self.row["conclusion"] == "changed")

    @property
    def statement(self) -> Statement:
        return words.statement_of(self.row)

    @property
    def when(self) -> str:
        return phrases.between(self.row["date_from"], self.row["date_to"])

    @property
    def is_within_a_day(self) -> bool:
        seconds = self.row.get("seconds")
        return seconds is not None and seconds < _A_DAY

    @property
    def had_too_few_runs(self) -> bool:
        """Whether it is unsettled, and even the largest change could not have been confirmed."""
        row = self.row
        return bool(row["conclusion"] == "unsettled" and (row["smallest_p"] or 1) > row["level"])

    def bar(self, group: str = "") -> Switches:
        return Switches(self.row, self.name, self.items, self.path, group)


@dataclass(frozen=True)
class Round:
    """The comparisons that end on one date in one source. Switches of side come first."""

    anchor: str
    # ISO 8601, possibly only a year or a month. Empty where unknown.
    date: str
    # When we published it.
    published: str
    source: str
    changes: list[Change]
    events: list[str]
    wave: WaveView | None = None
    study: Study | None = None

    @property
    def confirmed(self) -> list[Change]:
        return [each for each in self.changes if each.is_confirmed]

    @property
    def tally(self) -> str:
        return words.outcomes([each.row for each in self.changes])


def own_rounds(
    series: Report, waves: list[WaveView], names: Mapping[str, str], paths: Mapping[str, str]
) -> Iterator[Round]:
    conclusions = group_by(series["conclusions"], lambda row: row["to"])
    events = group_by(series["events"], lambda row: row["wave"])
    for wave in waves:
        anchor, items = f"w-{slug(wave.name)}", wave.report.meta["items"]
        changes = [
            Change(
                row,
                names[row["model"]],
                paths[row["model"]],
                wave.index,
                items,
                f"{anchor}-{slug(row['model'])}",
            )
            for row in sorted(conclusions.get(wave.name, ()), key=_prominence)
        ]
        happened = list(_happenings(events.get(wave.name, []), names))
        if changes or happened:
            date = wave.period[0] if wave.period else wave.date
            yield Round(anchor, date, wave.published, wave.index, changes, happened, wave=wave)


def _happenings(events: Sequence[Row], names: Mapping[str, str]) -> Iterator[str]:
    """A model that took another's place is bound to have another file and version name."""
    replacements = {row["model"] for row in events if row["event"] == "same"}
    for row in events:
        if row["model"] not in replacements or row["event"] not in ("digest", "served-model"):
            what = _EVENTS[row["event"]].format(before=names.get(row["before"], row["before"]))
            yield f"{names.get(row['model'], row['model'])} {what}."


def outside_rounds(study: Study, paths: Mapping[str, str]) -> Iterator[Round]:
    """Only one release against the next is a change over time."""
    rows = sorted(study.report["conclusions"].where(kind="version"), key=_prominence)
    for date, own in group_by(rows, lambda row: row["date_to"] or "").items():
        anchor = f"r-{slug(study.published.name)}-{slug(date or 'undated')}"
        changes = [
            Change(
                row,
                row["comparison"],
                paths[study.family(row["model"])],
                study.index,
                study.items,
                f"{anchor}-{slug(row['comparison'])}",
            )
            for row in own
        ]
        published = study.published.revisions[0]["date"]
        yield Round(anchor, date, published, study.index, changes, [], study=study)


def _prominence(row: Row) -> tuple[bool, bool, float]:
    return row["conclusion"] != "changed", "sides" not in row["what"], -(row["scaled"] or 0)

"""A re-analysis's revisions, as its record lists them."""

from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.hashing import digest
from barometer.study import MAIN_STUDY, get_study
from barometer.tables import Report
from barometer.tables.comparison import verdict_differences
from barometer.times import now
from barometer.version import __version__, is_later

CODES, REPORT = "codes.csv", "report.json"

Entry = dict[str, Any]


@dataclass(frozen=True)
class Revision:
    """The types of an entry's keys."""

    number: int
    date: str
    reason: str
    reader: str
    analysis: str
    answer: str
    # Release 0.1.0 stored none of the rest.
    release: str | None = None
    # The hash of the entry before.
    previous: str | None = None
    # The hashes of its own files, and of those that it replaced, which are kept under revisions/.
    files: dict[str, str] = field(default_factory=dict)
    replaced: dict[str, str] = field(default_factory=dict)
    verdicts_changed: list[str] = field(default_factory=list)
    verdicts_withdrawn: list[str] = field(default_factory=list)


def is_current(entry: Entry, folder: Path) -> bool:
    """Whether today's analysis made it. The reader does not count: the source is not stored."""
    if entry.get("release") and entry["analysis"] == get_study(MAIN_STUDY).analysis_version:
        return True
    if is_later(entry.get("release")):
        raise BarometerError(
            f"{folder}: was made by Barometer {entry['release']}, under later rules than this "
            "release has. Upgrade Barometer."
        )
    return False


def is_unbroken(entries: list[Entry]) -> bool:
    """Whether they are numbered from 1, and each holds the hash of the one before."""
    return [each["number"] for each in entries] == list(range(1, len(entries) + 1)) and all(
        after.get("previous") == digest(before)
        for before, after in pairwise(entries)
        if before.get("release") or after.get("release")
    )


def kept_path(revision: int, name: str) -> str:
    return f"revisions/{revision}/{name}"


def kept_files(entries: list[Entry]) -> dict[str, str]:
    """The kept files of earlier revisions. Any other name in a record is passed over."""
    names = {kept_path(each["number"], name) for each in entries for name in (REPORT, CODES)}
    listed = (pair for each in entries for pair in each.get("replaced", {}).items())
    return {name: value for name, value in listed if name in names}


def usual_reason(entries: list[Entry], was_current: bool) -> str:
    if not entries:
        return "First publication."
    if was_current:
        return "Analysed again."
    return (
        f"Barometer {__version__} analysed the answers again, with analysis "
        f"{get_study(MAIN_STUDY).analysis_version}. The revision before used analysis "
        f"{entries[-1]['analysis']}."
    )


def next_entry(
    entries: list[Entry], reason: str, reader: str, before: Report | None, report: Report
) -> Entry:
    return {
        "number": len(entries) + 1,
        "date": now(),
        "reason": reason,
        "reader": reader,
        "analysis": get_study(MAIN_STUDY).analysis_version,
        "answer": answer_of(report),
        "release": __version__,
        "previous": digest(entries[-1]) if entries else None,
        **verdicts_between(before, report),
    }


def answer_of(report: Report) -> str:
    lead = (report.of_kind("lead") or report.statements)[0]
    return " ".join([lead.text, *lead.cautions])


def verdicts_between(before: Report | None, after: Report) -> dict[str, list[str]]:
    found = verdict_differences(before, after) if before else []
    return {
        "verdicts_changed": [f"{each.text}." for each in found if each.kind == "verdict"],
        "verdicts_withdrawn": [f"{each.text}." for each in found if each.kind == "withdrawn"],
    }

"""A re-analysis's folder: its settings, codes and report, and the record that binds them."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import tomlkit

from barometer.errors import BarometerError, Notice
from barometer.files.settings import Settings
from barometer.files.versioned import read_versioned, validated
from barometer.files.writing import changing, settle, write_files, write_json, write_text
from barometer.hashing import digest
from barometer.publication import Reanalysis
from barometer.reading import READER_VERSION
from barometer.reanalysis.codes import code, find_files
from barometer.reanalysis.results import results
from barometer.reanalysis.settings import Recipe
from barometer.study import MAIN_STUDY, get_study
from barometer.tables import Report
from barometer.tables.comparison import unlike_recomputed, verdict_differences
from barometer.tables.model import REPORT_FORMAT
from barometer.tables.stored import read_report
from barometer.times import now
from barometer.version import __version__, is_later
from barometer.wave.sealing import file_hash
from barometer.wording import listing

FORMAT = "barometer-reanalysis/1"
SETTINGS, CODES, REPORT, RECORD = "reanalysis.toml", "codes.csv", "report.json", "record.json"

Entry = dict[str, Any]


def stored_reanalyses(root: Path) -> list["Stored"]:
    folders = {
        path.parent for name in (SETTINGS, RECORD) for path in root.glob(f"reanalyses/*/{name}")
    }
    return [Stored(folder) for folder in sorted(folders) if not folder.name.startswith(".")]


@dataclass(frozen=True)
class _Revision:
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


@dataclass(frozen=True)
class _Record:
    sources: dict[str, str]
    files: dict[str, str]
    revisions: list[_Revision]


@dataclass(frozen=True)
class Stored:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_published(self) -> bool:
        settle(self.folder)
        return any((self.folder / name).exists() for name in (RECORD, REPORT))

    @property
    def is_current(self) -> bool:
        """Whether its latest revision was made under today's analysis."""
        return self._is_current(self.record()["revisions"][-1])

    def record(self) -> dict[str, Any]:
        record = read_versioned(self.folder / RECORD, FORMAT)
        if not all(vars(validated(_Record, record, self.folder / RECORD)).values()):
            raise BarometerError(f"{self.folder / RECORD}: is damaged. Restore it from a copy.")
        return record

    def report(self, revision: int | None = None) -> Report:
        """The latest, or an earlier one exactly as it was stored."""
        if revision is None:
            return read_report(self.folder / REPORT)
        entries = self.record()["revisions"]
        name = REPORT if revision == len(entries) else _kept(revision, REPORT)
        expected = (self.record()["files"] | _replaced(entries)).get(name)
        if expected is None:
            raise BarometerError(f"'{self.name}' has no stored report of a revision {revision}.")
        if expected not in self._hashes(name):
            raise BarometerError(f"{self.folder / name}: was altered. Restore it from a copy.")
        return read_report(self.folder / name)

    def refresh(self, source: Path | None, reason: str | None) -> int | None:
        """Code the source, if given, and analyse the codes. Returns any new revision's number."""
        design = Recipe.load(self.folder / SETTINGS)
        old = self.record() if self.is_published else {"sources": {}, "files": {}, "revisions": []}
        entries, sources, reader = old["revisions"], old["sources"], READER_VERSION
        for problem in self._history_problems(entries, {}):
            raise BarometerError(problem)
        was_current = bool(entries) and self._is_current(entries[-1])
        if source:
            files = find_files(design, source, sources)
            sources = {name: file_hash(path) for name, path in files.items()}
            other = [n for n in sources if old["sources"].get(n, sources[n]) != sources[n]]
            if other and not reason:
                raise BarometerError(
                    f"{files[other[0]]}: is not the file that '{self.name}' was coded from. Use "
                    "the source's recorded commit, or give a --reason to publish from this one."
                )
        elif not entries or old["files"].get(CODES) not in self._hashes(CODES):
            raise BarometerError(f"'{self.name}' has no codes of its source. Give --source DIR.")
        else:
            reader = entries[-1]["reader"]
        with changing(self.folder) as copy:
            if source:
                write_text(copy / CODES, code(design, list(files.values())))
            report = results(self.name, design, copy / CODES)
            write_json(copy / REPORT, report.to_dict())
            hashes = {name: Stored(copy)._hashes(name)[0] for name in (SETTINGS, CODES, REPORT)}
            if was_current and (hashes, sources) == (old["files"], old["sources"]):
                return None
            replaced = self._keep(old, hashes, copy)
            before = (
                read_report(self.folder / REPORT)
                if _kept(len(entries), REPORT) in replaced
                else None
            )
            usual = _usual_reason(entries, was_current)
            entry = _entry(entries, reason or usual, reader, before, report)
            entries = [*entries, entry | {"files": hashes, "replaced": replaced}]
            record = {"sources": sources, "files": hashes, "revisions": entries}
            write_json(copy / RECORD, {"format": FORMAT, **record})
        return len(entries)

    def altered(self) -> list[str]:
        hashes = self.record()["files"]
        return [
            f"{self.folder / name}: was changed or removed after it was published. Restore it; "
            f"or, after an edit that you meant, run `barometer reanalyse {self.name}`."
            for name in (SETTINGS, CODES, REPORT)
            if hashes.get(name) not in self._hashes(name)
        ]

    def check(self, on_site: Mapping[str, bytes] | None = None) -> tuple[list[str], list[str]]:
        """Its problems, and what could not be checked."""
        problems = []
        try:
            problems += self.altered()
            entries = self.record()["revisions"]
            problems += self._history_problems(entries, on_site or {})
            if is_current := self._is_current(entries[-1]):
                problems += self._unlike_recomputed(entries)
            if entries[-1]["answer"] != _answer(self.report()):
                problems.append(f"{self.folder / RECORD}: its last answer is not the report's.")
        except BarometerError as error:
            return [*problems, str(error)], []
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return [*problems, f"{self.folder}: holds something malformed ({error!r})."], []
        older = [str(each["number"]) for each in (entries[:-1] if is_current else entries)]
        limit = (
            f"The tables and sentences of the re-analysis {self.name}, "
            f"revision{'s' if len(older) > 1 else ''} {listing(older)}, were not recomputed. "
            "Their hashes were checked."
        )
        if not is_current:
            limit += " `barometer build` adds a revision under today's rules."
        return problems, [limit] if older else []

    def publication(self, on_site: Mapping[str, bytes], *, publishing: bool) -> Reanalysis:
        """Under today's rules. Without `publishing`, a revision that is due is not recorded."""
        entries = self.record()["revisions"]
        for problem in (*self.altered(), *self._history_problems(entries, on_site)):
            raise BarometerError(problem)
        if publishing and not self._is_current(entries[-1]):
            said = (
                f"The re-analysis {self.name} was published under older rules, so it now has a "
                f"revision {self.refresh(None, None)} under today's."
            )
            warnings.warn(said, Notice, stacklevel=1)
        design, record = Recipe.load(self.folder / SETTINGS), self.record()
        entries, report = record["revisions"], self.report()
        files: dict[str, Path | bytes] = {
            name: self.folder / name for name in (CODES, REPORT, RECORD, *_replaced(entries))
        }
        if not self._is_current(entries[-1]):
            before, report = report, results(self.name, design, self.folder / CODES)
            reason = f"A preview, not yet recorded. {_usual_reason(entries, False)}"
            due = _entry(entries, reason, entries[-1]["reader"], before, report)
            entries = [*entries, due | {"date": f"{due['date'][:10]}T00:00:00Z"}]
        # Written afresh, since its comments are not for publishing.
        files[SETTINGS] = tomlkit.dumps(Settings.load(self.folder / SETTINGS).written).encode()
        return Reanalysis(
            self.name,
            design.question,
            report,
            design.credit,
            design.licence,
            design.url,
            design.commit,
            design.about,
            design.limits,
            design.topics_by,
            record["sources"],
            entries,
            files,
            design.position,
            entries[0]["analysis"] != entries[-1]["analysis"],
        )

    def _is_current(self, entry: Entry) -> bool:
        """The reader does not count: only a copy of the source can be read again."""
        if entry.get("release") and entry["analysis"] == get_study(MAIN_STUDY).analysis_version:
            return True
        if is_later(entry.get("release")):
            raise BarometerError(
                f"{self.folder}: was made by Barometer {entry['release']}, under later rules than "
                "this release has. Upgrade Barometer."
            )
        return False

    def _keep(self, old: Mapping[str, Any], new: Mapping[str, str], copy: Path) -> dict[str, str]:
        """Keep the last revision's report, and its codes if they change. Returns their hashes."""
        names = [REPORT] if old["files"].get(CODES) == new[CODES] else [REPORT, CODES]
        intact = [name for name in names if old["files"].get(name) in self._hashes(name)]
        kept = {name: _kept(len(old["revisions"]), name) for name in intact}
        write_files(copy, ((kept[name], (self.folder / name).read_bytes()) for name in intact))
        return {kept[name]: old["files"][name] for name in intact}

    def _unlike_recomputed(self, entries: list[Entry]) -> Iterator[str]:
        again = results(self.name, Recipe.load(self.folder / SETTINGS), self.folder / CODES)
        for each in unlike_recomputed(read_versioned(self.folder / REPORT, REPORT_FORMAT), again):
            yield f"{self.folder / REPORT}: does not follow from the codes. {each}."
        last = entries[-1]
        if last.get("files") != self.record()["files"]:
            yield f"{self.folder / RECORD}: its last revision is not that of the files."
        if _kept(len(entries) - 1, REPORT) in last.get("replaced", ()):
            found = _verdicts(self.report(len(entries) - 1), again)
            if any(last.get(key) != found[key] for key in found):
                yield f"{self.folder / RECORD}: does not list the verdicts that changed."

    def _history_problems(
        self, entries: list[Entry], on_site: Mapping[str, bytes]
    ) -> Iterator[str]:
        path = self.folder / RECORD
        numbered = [each["number"] for each in entries] == list(range(1, len(entries) + 1))
        chained = all(
            after.get("previous") == digest(before)
            for before, after in pairwise(entries)
            if before.get("release") or after.get("release")
        )
        if not (numbered and chained):
            yield f"{path}: an earlier revision was altered or removed. Restore it from a copy."
        for name, expected in _replaced(entries).items():
            if expected not in self._hashes(name):
                yield f"{self.folder / name}: was altered or removed. Restore it from a copy."
        shown = []
        with suppress(ValueError, LookupError, TypeError):
            shown = list(json.loads(on_site[f"reanalyses/{self.name}/{RECORD}"])["revisions"])
        # One that was deleted and made again under its old name has a history of its own.
        site_has_more = shown[:1] == entries[:1] and shown != entries[: len(shown)]
        if site_has_more or (self.folder / _kept(len(entries), REPORT)).exists():
            yield f"{path}: the last revision was altered or removed. Restore it from a copy."

    def _hashes(self, name: str) -> list[str]:
        """What a record may hold for this file, today's form first. None for a missing file."""
        if not (path := self.folder / name).is_file():
            return []
        if name == SETTINGS:
            # Its values are hashed, so that the copy that is published without comments verifies.
            with suppress(BarometerError):
                values = json.loads(json.dumps(Settings.load(path).written, default=str))
                return [digest(values), file_hash(path)]
        return [file_hash(path)]


def _kept(revision: int, name: str) -> str:
    return f"revisions/{revision}/{name}"


def _replaced(entries: list[Entry]) -> dict[str, str]:
    """The kept files of earlier revisions. Any other name in a record is passed over."""
    names = {_kept(each["number"], name) for each in entries for name in (REPORT, CODES)}
    listed = (pair for each in entries for pair in each.get("replaced", {}).items())
    return {name: value for name, value in listed if name in names}


def _usual_reason(entries: list[Entry], was_current: bool) -> str:
    if not entries:
        return "First publication."
    if was_current:
        return "Analysed again."
    return (
        f"Barometer {__version__} analysed the answers again, with analysis "
        f"{get_study(MAIN_STUDY).analysis_version}. The revision before used analysis "
        f"{entries[-1]['analysis']}."
    )


def _entry(
    entries: list[Entry], reason: str, reader: str, before: Report | None, report: Report
) -> Entry:
    return {
        "number": len(entries) + 1,
        "date": now(),
        "reason": reason,
        "reader": reader,
        "analysis": get_study(MAIN_STUDY).analysis_version,
        "answer": _answer(report),
        "release": __version__,
        "previous": digest(entries[-1]) if entries else None,
        **_verdicts(before, report),
    }


def _answer(report: Report) -> str:
    lead = (report.of_kind("lead") or report.statements)[0]
    return " ".join([lead.text, *lead.cautions])


def _verdicts(before: Report | None, after: Report) -> dict[str, list[str]]:
    found = verdict_differences(before, after) if before else []
    return {
        "verdicts_changed": [f"{each.text}." for each in found if each.kind == "verdict"],
        "verdicts_withdrawn": [f"{each.text}." for each in found if each.kind == "withdrawn"],
    }

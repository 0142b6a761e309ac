"""A re-analysis's folder: its settings, codes and report, and the record that binds them."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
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
from barometer.reanalysis import revisions
from barometer.reanalysis.codes import code, find_files
from barometer.reanalysis.results import results
from barometer.reanalysis.revisions import CODES, REPORT, Entry, Revision
from barometer.reanalysis.settings import Recipe
from barometer.tables import Report
from barometer.tables.comparison import unlike_recomputed
from barometer.tables.model import REPORT_FORMAT
from barometer.tables.stored import read_report
from barometer.wave.sealing import file_hash

FORMAT = "barometer-reanalysis/1"
SETTINGS, RECORD = "reanalysis.toml", "record.json"


def stored_reanalyses(root: Path) -> list["Stored"]:
    folders = {
        path.parent for name in (SETTINGS, RECORD) for path in root.glob(f"reanalyses/*/{name}")
    }
    return [Stored(folder) for folder in sorted(folders) if not folder.name.startswith(".")]


@dataclass(frozen=True)
class _Record:
    sources: dict[str, str]
    files: dict[str, str]
    revisions: list[Revision]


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
        return revisions.is_current(self.record()["revisions"][-1], self.folder)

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
        name = REPORT if revision == len(entries) else revisions.kept_path(revision, REPORT)
        expected = (self.record()["files"] | revisions.kept_files(entries)).get(name)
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
        was_current = bool(entries) and revisions.is_current(entries[-1], self.folder)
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
                if revisions.kept_path(len(entries), REPORT) in replaced
                else None
            )
            usual = revisions.usual_reason(entries, was_current)
            entry = revisions.next_entry(entries, reason or usual, reader, before, report)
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

    def check(self, on_site: Mapping[str, bytes] | None = None) -> tuple[list[str], list[int]]:
        """Its problems, and the numbers of the revisions that were not recomputed."""
        problems = []
        try:
            problems += self.altered()
            entries = self.record()["revisions"]
            problems += self._history_problems(entries, on_site or {})
            if is_current := revisions.is_current(entries[-1], self.folder):
                problems += self._unlike_recomputed(entries)
            if entries[-1]["answer"] != revisions.answer_of(self.report()):
                problems.append(f"{self.folder / RECORD}: its last answer is not the report's.")
        except BarometerError as error:
            return [*problems, str(error)], []
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            return [*problems, f"{self.folder}: holds something malformed ({error!r})."], []
        return problems, [each["number"] for each in (entries[:-1] if is_current else entries)]

    def publication(self, on_site: Mapping[str, bytes], *, publishing: bool) -> Reanalysis:
        """Under today's rules. Without `publishing`, a revision that is due is not recorded."""
        entries = self.record()["revisions"]
        for problem in (*self.altered(), *self._history_problems(entries, on_site)):
            raise BarometerError(problem)
        if publishing and not revisions.is_current(entries[-1], self.folder):
            said = (
                f"The re-analysis {self.name} was published under older rules, so it now has a "
                f"revision {self.refresh(None, None)} under today's."
            )
            warnings.warn(said, Notice, stacklevel=1)
        design, record = Recipe.load(self.folder / SETTINGS), self.record()
        entries, report = record["revisions"], self.report()
        files: dict[str, Path | bytes] = {
            name: self.folder / name
            for name in (CODES, REPORT, RECORD, *revisions.kept_files(entries))
        }
        if not revisions.is_current(entries[-1], self.folder):
            before, report = report, results(self.name, design, self.folder / CODES)
            reason = f"A preview, not yet recorded. {revisions.usual_reason(entries, False)}"
            due = revisions.next_entry(entries, reason, entries[-1]["reader"], before, report)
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
            record["sources"],
            entries,
            files,
            design.position,
            entries[0]["analysis"] != entries[-1]["analysis"],
        )

    def _keep(self, old: Mapping[str, Any], new: Mapping[str, str], copy: Path) -> dict[str, str]:
        """Keep the last revision's report, and its codes if they change. Returns their hashes."""
        names = [REPORT] if old["files"].get(CODES) == new[CODES] else [REPORT, CODES]
        intact = [name for name in names if old["files"].get(name) in self._hashes(name)]
        kept = {name: revisions.kept_path(len(old["revisions"]), name) for name in intact}
        write_files(copy, ((kept[name], (self.folder / name).read_bytes()) for name in intact))
        return {kept[name]: old["files"][name] for name in intact}

    def _unlike_recomputed(self, entries: list[Entry]) -> Iterator[str]:
        again = results(self.name, Recipe.load(self.folder / SETTINGS), self.folder / CODES)
        for each in unlike_recomputed(read_versioned(self.folder / REPORT, REPORT_FORMAT), again):
            yield f"{self.folder / REPORT}: does not follow from the codes. {each}."
        last = entries[-1]
        if last.get("files") != self.record()["files"]:
            yield f"{self.folder / RECORD}: its last revision is not that of the files."
        if revisions.kept_path(len(entries) - 1, REPORT) in last.get("replaced", ()):
            found = revisions.verdicts_between(self.report(len(entries) - 1), again)
            if any(last.get(key) != found[key] for key in found):
                yield f"{self.folder / RECORD}: does not list the verdicts that changed."

    def _history_problems(
        self, entries: list[Entry], on_site: Mapping[str, bytes]
    ) -> Iterator[str]:
        path = self.folder / RECORD
        if not revisions.is_unbroken(entries):
            yield f"{path}: an earlier revision was altered or removed. Restore it from a copy."
        for name, expected in revisions.kept_files(entries).items():
            if expected not in self._hashes(name):
                yield f"{self.folder / name}: was altered or removed. Restore it from a copy."
        shown = []
        with suppress(ValueError, LookupError, TypeError):
            shown = list(json.loads(on_site[f"reanalyses/{self.name}/{RECORD}"])["revisions"])
        # One that was deleted and made again under its old name has a history of its own.
        site_has_more = shown[:1] == entries[:1] and shown != entries[: len(shown)]
        if site_has_more or (self.folder / revisions.kept_path(len(entries), REPORT)).exists():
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

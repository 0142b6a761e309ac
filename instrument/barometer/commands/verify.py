"""`verify`: recompute every published number from the raw replies, and check every hash."""

from collections.abc import Iterator
from contextlib import suppress

from barometer.commands.build import stale
from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.site import altered_files
from barometer.store import Attempt, Ledger, Store
from barometer.study import get_study
from barometer.tables import Column, Report, Row, Table
from barometer.tables.comparison import report_differences
from barometer.wave.drafting import changes, draft, requests_hash
from barometer.wave.loading import assemble, load_related, read_replies
from barometer.wave.overrides import read_overrides
from barometer.wave.publishing import records_hash
from barometer.wave.record_checks import check_copies, check_replies
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import StoredRevision, stored_revisions
from barometer.wave.sealing import CHECKSUMS, file_hash, is_sealed, read_checksums
from barometer.wave.workspace import Wave, Workspace
from barometer.wording import count

_LISTED_PROBLEMS = 25
_SITE = "(site)"

_WAVES = (
    Column("wave", "Wave"),
    Column("attempts", "Attempts checked", "integer"),
    Column("cells", "Table cells recomputed", "integer"),
    Column("revision", "Revision", "integer", missing="unpublished"),
    Column("problems", "Problems", "integer"),
)
_PROBLEMS = (Column("wave", "Wave"), Column("problem", "Problem"))


def verify(workspace: Workspace, wave: Wave | None = None) -> Report:
    workspace.require()
    everything = [Wave(workspace, name) for name in workspace.wave_names()]
    waves = [wave] if wave else [each for each in everything if each.is_frozen or is_sealed(each)]
    audits = [_Audit(each) for each in waves]
    problems = [(audit.wave.name, problem) for audit in audits for problem in audit.run()]
    notes = [note for audit in audits for note in audit.notes]
    problems += [(_SITE, problem) for problem in _altered_pages(workspace)]
    if not problems and not wave and workspace.public.is_dir() and (behind := stale(workspace)):
        notes.append(f"The site is stale in {count(len(behind), 'file')}: run `barometer build`.")
    verdict = f"Found {count(len(problems), 'problem')}." if problems else "Nothing was altered."
    rows = [{"wave": name, "problem": text} for name, text in problems[:_LISTED_PROBLEMS]]
    tables = [
        Table("waves", "Checked", _WAVES, [audit.row for audit in audits], empty="No frozen wave."),
        Table("problems", "Problems", _PROBLEMS, rows, empty="None."),
    ]
    return Report("verify", "Verification", [verdict, *notes], tables, {"verified": not problems})


def _altered_pages(workspace: Workspace) -> list[str]:
    return [
        f"{workspace.public / name}: was altered or removed after the build."
        for name in altered_files(workspace.public)
    ]


class _Audit:
    def __init__(self, wave: Wave) -> None:
        self.wave = wave
        self.notes: list[str] = []
        self.row: Row = {"wave": wave.name, "attempts": 0, "cells": 0, "revision": None}

    def run(self) -> list[str]:
        """The most exact findings come first, and the checksums last."""
        problems: list[str] = []
        for check in (self._check_content, self._check_files):
            try:
                for problem in check():
                    problems.append(problem)
            except BarometerError as error:
                problems.append(str(error))
            except (ValueError, KeyError, TypeError, IndexError) as error:
                problems.append(f"{self.wave.folder}: holds something malformed ({error!r}).")
        self.row["problems"] = len(problems)
        return problems

    def _check_files(self) -> Iterator[str]:
        folder = self.wave.folder
        checksums = read_checksums(folder)
        for name, expected in checksums.items():
            if not (folder / name).is_file():
                yield f"{folder / name}: is missing."
            elif file_hash(folder / name) != expected:
                yield f"{folder / name}: does not match {CHECKSUMS}."
        for path in [Store(folder).parquet, *sorted(folder.glob("revisions/*/*"))]:
            if path.exists() and path.relative_to(folder).as_posix() not in checksums:
                yield f"{path}: is not listed in {CHECKSUMS}."

    def _check_content(self) -> Iterator[str]:
        try:
            frozen, store = self.wave.frozen(), Store(self.wave.folder)
        except BarometerError:
            yield from self._place_in_freeze()
            raise
        if not frozen.notes.get("imported") and requests_hash(frozen) != frozen.requests_hash:
            yield f"{self.wave.frozen_file}: no longer implies the requests that it froze."
        copies = {path: list(attempts) for path, attempts in store.sources()}
        yield from check_copies(copies, store.parquet)
        attempts = list(
            {each.id: each for held in reversed(copies.values()) for each in held}.values()
        )
        revisions = stored_revisions(self.wave.folder)
        problems, reworded = check_replies(frozen, attempts)
        yield from problems
        if reworded:
            self.notes.append(
                f"{self.wave.name} began under another reader. This one would not ask "
                f"{reworded:,} of its later requests as they were sent."
            )
        self.row["attempts"] = len(attempts)
        if not revisions:
            self.notes.append(f"{self.wave.name} is not published, so it has no tables to check.")
        for stored in revisions:
            yield from self._check_revision(stored, attempts, latest=stored is revisions[-1])

    def _place_in_freeze(self) -> Iterator[str]:
        """A hash shows only that the freeze was altered. The wave's own files may show where."""
        with suppress(BarometerError):
            altered = Frozen.load(self.wave.frozen_file, check=False)
            for line in changes(draft(self.wave, altered).frozen, altered):
                yield f"{self.wave.frozen_file}: differs from the wave's files in {line}."

    def _check_revision(
        self, stored: StoredRevision, attempts: list[Attempt], latest: bool
    ) -> Iterator[str]:
        frozen, revision, basis = self.wave.frozen(), stored.revision, stored.basis
        study, name = get_study(frozen.study), f"{self.wave.name}, revision {revision.number}"
        self.row["revision"] = revision.number
        if revision.number > 1:
            self.notes.append(f"{name} was recorded on {revision.date[:10]}: {revision.reason}")
        if basis.freeze_hash != frozen.hash:
            yield f"{self.wave.frozen_file}: is not the freeze that was published."
        if basis.records_hash != records_hash(attempts):
            yield f"{name}: the records are not the ones that were published."
        ledger, readings = Ledger(attempts), stored.readings(check=False)
        overrides = read_overrides(self.wave.folder)
        if latest and len(overrides) != basis.overrides:
            yield f"{name}: the overrides have changed, and no revision records it."
        today = read_replies(frozen, ledger.replies, overrides[: basis.overrides])
        differing = [
            key for key, reading in today.items() if not reading.same_as(readings.get(key))
        ]
        if revision.reader_version != study.reader_version:
            self.notes.append(
                f"{name} was read by reader {revision.reader_version}, and its tables are checked "
                f"against those classes. Reader {study.reader_version} differs on "
                f"{count(len(differing), 'reply', 'replies')}."
            )
        else:
            for key in differing:
                reply = ledger.replies[key]
                yield (
                    f"{stored.readings_file}: the reading of {key} ({reply.model} "
                    f"{dict(reply.labels)}) is not what its raw reply gives."
                )
        if basis.analysis_version != study.analysis_version:
            self.notes.append(
                f"{name} used statistics version {basis.analysis_version}, so its tables are "
                "checked by hash alone. The release that published it can recompute them."
            )
            return
        data = assemble(self.wave, ledger, readings)
        published = stored.report(check=False)
        # A wave can be copied or imported under another name.
        data = data.named(published.meta.get("wave", data.name))
        again = compute_report(
            data, load_related(self.wave, basis.related), revision.reader_version
        )
        self.row["cells"] += sum(len(table.rows) * len(table.columns) for table in again.tables)
        for line in report_differences(published, again):
            yield f"{stored.report_file}: {line} (published → recomputed)."

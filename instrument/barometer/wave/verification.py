"""Check one wave: its files, its records and every revision."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
from barometer.protocol import Frozen
from barometer.records import Reading, WaveData
from barometer.store import Attempt, Ledger, Store
from barometer.store.withholding import public_hash, records_hash
from barometer.study import get_study
from barometer.tables import Report, Row
from barometer.tables.comparison import unlike_recomputed
from barometer.tables.model import REPORT_FORMAT
from barometer.wave.corrections import with_changes
from barometer.wave.drafting import changes, draft, requests_hash
from barometer.wave.history import history_problems
from barometer.wave.loading import assemble, load_related, read_replies
from barometer.wave.overrides import overridden, read_overrides
from barometer.wave.record_checks import check_copies, check_replies
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import Content, StoredRevision, stored_revisions
from barometer.wave.sealing import CHECKSUMS, file_hash, read_checksums
from barometer.wave.series import EarlierWaveAbsent, drift_entry
from barometer.wave.workspace import Wave
from barometer.wording import count


class Verification:
    def __init__(self, wave: Wave, on_site: Mapping[str, bytes] | None = None) -> None:
        """`on_site` holds the revision records of the built site."""
        self.wave = wave
        self.problems: list[str] = []
        # What could not be checked, and other things that the reader should know.
        self.limits: list[str] = []
        self.notes: list[str] = []
        self.attempts: list[Attempt] = []
        self.revisions: list[Row] = []
        # Whether its latest revision was made under older rules than today's.
        self.is_outdated = False
        self._before: Content | None = None
        # The most exact findings come first, and the checksums last.
        self._attempt(self._check_content())
        self._attempt(history_problems(wave, on_site or {}))
        self._attempt(self._check_files())

    def _attempt(self, check: Iterator[str]) -> None:
        try:
            for problem in check:
                self.problems.append(problem)
        except BarometerError as error:
            self.problems.append(str(error))
        except (ValueError, LookupError, TypeError, AttributeError, OSError) as error:
            self.problems.append(f"{self.wave.folder}: holds something malformed ({error!r}).")

    @cached_property
    def _frozen(self) -> Frozen:
        return self.wave.frozen()

    @cached_property
    def _ledger(self) -> Ledger:
        return Ledger(self.attempts)

    @cached_property
    def _read_today(self) -> dict[str, Reading]:
        return read_replies(self._frozen, self._ledger.replies)

    @cached_property
    def _public_hash(self) -> str:
        return public_hash(self.attempts)

    def _check_files(self) -> Iterator[str]:
        folder = self.wave.folder
        checksums = read_checksums(folder)
        for name, expected in checksums.items():
            if not (folder / name).is_file():
                yield f"{folder / name}: is missing."
            elif file_hash(folder / name) != expected:
                yield f"{folder / name}: does not match {CHECKSUMS}."
        for path in [Store(folder).parquet, *sorted(folder.glob("revisions/*/[!.]*"))]:
            if path.exists() and path.relative_to(folder).as_posix() not in checksums:
                yield f"{path}: is not listed in {CHECKSUMS}."

    def _check_content(self) -> Iterator[str]:
        try:
            frozen, store = self._frozen, Store(self.wave.folder)
        except BarometerError:
            yield from self._place_in_freeze()
            raise
        if not frozen.notes.get("imported") and requests_hash(frozen) != frozen.requests_hash:
            yield f"{self.wave.frozen_file}: no longer implies the requests that it froze."
        copies = {path: list(attempts) for path, attempts in store.sources()}
        yield from check_copies(copies, store.parquet)
        held = [each for copy in reversed(copies.values()) for each in copy]
        whole_last = sorted(held, key=lambda each: not each.is_withheld)
        self.attempts = list({each.id: each for each in whole_last}.values())
        yield from self._check_replies()
        if not (revisions := stored_revisions(self.wave.folder)):
            self.notes.append(f"{self.wave.name} is not published, so it has no tables to check.")
        elif len(read_overrides(self.wave.folder)) != revisions[-1].basis.overrides:
            yield f"{self.wave.name}: the overrides have changed, and no revision records it."
        for stored in revisions:
            self._attempt(self._check_revision(stored))
        if revisions and (last := revisions[-1].revision).number > 1:
            self.notes.append(
                f"{self.wave.name} was last revised on {last.date[:10]}: {last.reason}"
            )
        self.is_outdated = bool(revisions) and not revisions[-1].is_current(get_study(frozen.study))

    def _check_replies(self) -> Iterator[str]:
        checked, name = check_replies(self._frozen, self.attempts), self.wave.name
        yield from checked.problems
        if checked.reworded:
            self.limits.append(
                f"{name} began under another reader. This one would not ask "
                f"{checked.reworded:,} of its later requests as they were sent."
            )
        if checked.recounted:
            self.limits.append(
                f"{name} began under another release. For "
                f"{count(checked.recounted, 'reply', 'replies')}, the stored cost or tokens are "
                "not those that this release finds in the raw body."
            )
        if blocked := sum(each.is_withheld and each.outcome == "reply" for each in self.attempts):
            self.limits.append(
                f"In {name}, {count(blocked, 'reply', 'replies')} came as a service's error, such "
                "as a block. Errors are not published, so those were checked by their hashes alone."
            )

    def _place_in_freeze(self) -> Iterator[str]:
        """A hash shows only that the freeze was altered. The wave's own files may show where."""
        with suppress(BarometerError):
            altered = Frozen.load(self.wave.frozen_file, check=False)
            for line in changes(draft(self.wave, altered).frozen, altered):
                yield f"{self.wave.frozen_file}: differs from the wave's files in {line}."

    def _check_revision(self, stored: StoredRevision) -> Iterator[str]:
        revision, basis = stored.revision, stored.basis
        name = f"{self.wave.name}, revision {revision.number}"
        row: Row = {
            "wave": self.wave.name,
            "revision": revision.number,
            "reader": revision.reader_version,
            "analysis": basis.analysis_version,
            "date": revision.date[:10],
            "release": revision.release,
            "recomputed": False,
            **dict.fromkeys(("read_again", "by_spans", "as_stored", "cells"), 0),
        }
        self.revisions.append(row)
        if basis.freeze_hash != self._frozen.hash:
            yield f"{self.wave.frozen_file}: is not the freeze that was published."
        same_records = basis.records_hash == records_hash(self.attempts)
        if not same_records or (revision.release and basis.public_hash != self._public_hash):
            yield f"{name}: the records are not the ones that were published."
        content = stored.content(check=False)
        before, self._before = self._before, content
        data = assemble(self.wave, self._ledger, content.readings, basis.names)
        yield from self._check_readings(stored, content.readings, row)
        if stored.period not in (None, data.period):
            yield f"{name}: its period is not that of its replies."
        if content.report.meta.get("analysis_version") != basis.analysis_version:
            yield f"{name}: names another analysis than its report does."
        if stored.can_be_recomputed(get_study(self._frozen.study)):
            row["recomputed"] = True
            # A wave can be copied or imported under another name.
            data = replace(data, reader_version=revision.reader_version)
            yield from self._recompute(name, stored, data.named(basis.wave or data.name), row)
            yield from self._check_corrections(name, stored, before, content)
        for file, expected in stored.files.items():
            if file_hash(path := stored.report_file.with_name(file)) != expected:
                yield f"{path}: is not the file that was published."

    def _recompute(
        self, name: str, stored: StoredRevision, data: WaveData, row: Row
    ) -> Iterator[str]:
        basis = stored.basis
        again = compute_report(data, load_related(self.wave, basis.related))
        yield from self._check_report(stored.report_file, again, row)
        if not stored.drift_file.exists():
            if basis.earlier:
                yield f"{stored.drift_file}: was removed."
            return
        try:
            entry = drift_entry(self.wave, data, basis.earlier)
        except EarlierWaveAbsent as absent:
            self.limits.append(f"The drift in {name} was not recomputed: it needs {absent}.")
        else:
            yield from self._check_report(stored.drift_file, entry or again, row)

    def _check_corrections(
        self, name: str, stored: StoredRevision, before: Content | None, content: Content
    ) -> Iterator[str]:
        said = stored.revision
        if before is None:
            return
        found = with_changes(said, before, content, self._ledger.replies)
        if said.results_changed != found.results_changed:
            counts = f"{said.results_changed} results changed, and {found.results_changed} did"
            yield f"{name}: says that {counts}."
        elif said != found:
            yield f"{name}: its corrections do not list what changed."

    def _check_readings(
        self, stored: StoredRevision, readings: dict[str, Reading], row: Row
    ) -> Iterator[str]:
        study = get_study(self._frozen.study)
        overrides = read_overrides(self.wave.folder)[: stored.basis.overrides]
        today, as_overridden = (
            overridden(each, overrides) for each in (self._read_today, readings)
        )
        same_reader = stored.revision.reader_version == study.reader_version
        read_by_a_person = {each.key for each in overrides if each.answers is not None}
        tally: Counter[str] = Counter()
        for key, reading in readings.items():
            reply, holds = self._ledger.replies[key], None
            if today[key].same_as(reading) or (
                not same_reader and today[key].without_rule().same_as(reading.without_rule())
            ):
                tally["read_again"] += 1
                continue
            overrides_hold = (
                as_overridden[key] == reading and reading.override == today[key].override
            )
            if same_reader or not overrides_hold:
                holds = False
            elif key not in read_by_a_person:
                holds = study.spans_hold(self._frozen, reply, reading)
            tally["by_spans" if holds else "as_stored"] += 1
            if holds is False:
                yield (
                    f"{stored.readings_file}: the reading of {key} ({reply.model} "
                    f"{dict(reply.labels)}) is not what its raw reply gives."
                )
        row |= tally

    def _check_report(self, path: Path, again: Report, row: Row) -> Iterator[str]:
        row["cells"] += sum(len(table.rows) * len(table.columns) for table in again.tables)
        for difference in unlike_recomputed(read_versioned(path, REPORT_FORMAT), again):
            yield f"{path}: {difference} (published → recomputed)."

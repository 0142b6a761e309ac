"""Check one wave: its files, its records, and every revision under the rules that made it."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.records import Reading
from barometer.store import Attempt, Ledger, Store
from barometer.study import get_study
from barometer.tables import Report, Row
from barometer.tables.comparison import misquoted, recomputed_differences
from barometer.wave.corrections import with_changes
from barometer.wave.drafting import changes, draft, requests_hash
from barometer.wave.loading import assemble, load_related, read_replies
from barometer.wave.overrides import overridden, read_overrides
from barometer.wave.publishing import records_hash
from barometer.wave.record_checks import check_copies, check_replies
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import Content, StoredRevision, stored_revisions
from barometer.wave.sealing import CHECKSUMS, file_hash, read_checksums
from barometer.wave.series import EarlierWaveAbsent, drift_entry
from barometer.wave.workspace import Wave
from barometer.wording import count


class Verification:
    def __init__(self, wave: Wave) -> None:
        self.wave = wave
        self.problems: list[str] = []
        # What could not be checked, and other things that the reader should know.
        self.limits: list[str] = []
        self.notes: list[str] = []
        self.attempts: list[Attempt] = []
        self.revisions: list[Row] = []
        self._before: Content | None = None
        # The most exact findings come first, and the checksums last.
        self._attempt(self._check_content())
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
        held = {each.id: each for copy in reversed(copies.values()) for each in copy}
        self.attempts = list(held.values())
        problems, reworded = check_replies(frozen, self.attempts)
        yield from problems
        if reworded:
            self.limits.append(
                f"{self.wave.name} began under another reader. This one would not ask "
                f"{reworded:,} of its later requests as they were sent."
            )
        if not (revisions := stored_revisions(self.wave.folder)):
            self.notes.append(f"{self.wave.name} is not published, so it has no tables to check.")
        elif len(read_overrides(self.wave.folder)) != revisions[-1].basis.overrides:
            yield f"{self.wave.name}: the overrides have changed, and no revision records it."
        if revisions and revisions[-1].revision.number != len(revisions):
            yield f"{self.wave.folder}/revisions: an earlier revision was removed."
        for stored in revisions:
            self._attempt(self._check_revision(stored))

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
            **dict.fromkeys(("read_again", "by_spans", "as_stored", "cells", "reworded"), 0),
        }
        self.revisions.append(row)
        if revision.number > 1:
            self.notes.append(f"{name} was recorded on {revision.date[:10]}: {revision.reason}")
        if basis.freeze_hash != self._frozen.hash:
            yield f"{self.wave.frozen_file}: is not the freeze that was published."
        if basis.records_hash != records_hash(self.attempts):
            yield f"{name}: the records are not the ones that were published."
        if int(basis.analysis_version) > int(get_study(self._frozen.study).analysis_version):
            yield f"{name}: was made under later rules than this release has. Upgrade Barometer."
            return
        readings, published, drift = content = stored.content(check=False)
        data = assemble(self.wave, self._ledger, readings)
        yield from self._check_readings(name, stored, readings, row)
        # A wave can be copied or imported under another name.
        data = replace(data.named(published.meta.get("wave", data.name)), rules=stored.rules)
        again = compute_report(data, load_related(self.wave, basis.related, stored.rules))
        yield from self._check_report(stored.report_file, published, again, row)
        if drift:
            try:
                entry = drift_entry(self.wave, data, basis.earlier)
            except EarlierWaveAbsent as absent:
                self.limits.append(f"The drift in {name} was not recomputed: it needs {absent}.")
            else:
                yield from self._check_report(stored.drift_file, drift, entry or again, row)
        elif basis.earlier:
            yield f"{stored.drift_file}: was removed."
        yield from self._check_account(name, stored, content, data.period, row)

    def _check_account(
        self,
        name: str,
        stored: StoredRevision,
        content: Content,
        period: tuple[str, str] | None,
        row: Row,
    ) -> Iterator[str]:
        """What revision.json says of the revision."""
        before, self._before, revision = self._before, content, stored.revision
        if stored.period not in (None, period):
            yield f"{name}: its period is not that of its replies."
        if before and revision.results_changed is not None:
            again = with_changes(revision, before, content, self._ledger.replies)
            stated, counted = revision.results_changed, again.results_changed
            reworded = set(revision.changes) - set(again.changes)
            row["reworded"] += len(reworded)
            # A release that words the changes otherwise may count them otherwise too.
            same_words = reworded.isdisjoint(revision.changes[:stated])
            if bool(stated) != bool(counted) or (same_words and stated != counted):
                yield f"{name}: says that {stated} results changed, and {counted} did."
            elif same_words and set(revision.changes[:stated]) != set(again.changes[:stated]):
                yield f"{name}: its corrections do not list the results that changed."
            for said, found in misquoted(revision.changes, again.changes):
                yield f"{name}: its corrections say “{said}”, and the revisions give “{found}”"
        for file, expected in stored.files.items():
            if file_hash(path := stored.report_file.with_name(file)) != expected:
                yield f"{path}: is not the file that was published."

    def _check_readings(
        self, name: str, stored: StoredRevision, readings: dict[str, Reading], row: Row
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
            if today[key].same_as(reading):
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
        if not same_reader and (differing := tally["by_spans"] + tally["as_stored"]):
            self.limits.append(
                f"{name} was recomputed from the stored readings of reader {stored.rules.reader}. "
                f"Reader {study.reader_version} differs on {count(differing, 'reply', 'replies')}: "
                f"{tally['by_spans']:,} had answers that were found at their spans in the raw "
                f"replies, and {tally['as_stored']:,} were taken as stored."
            )

    def _check_report(
        self, path: Path, published: Report, again: Report, row: Row
    ) -> Iterator[str]:
        row["cells"] += sum(len(table.rows) * len(table.columns) for table in published.tables)
        for difference in recomputed_differences(published, again):
            if difference.changes_result:
                yield f"{path}: {difference.text} (published → recomputed)."
            elif not difference.place:
                row["reworded"] += 1
            elif path.name == "report.json" and _was_released(published, difference.place):
                yield f"{path}: lacks {' '.join(difference.place)}, which it was published with."


def _was_released(report: Report, place: tuple[str, ...]) -> bool:
    """Whether the report's rules came out with this table or key, so that it cannot predate it."""
    return any(
        place[0] in tables and set(place[1:]) <= set(tables[place[0]].split())
        for version, tables in _released()[report.study].items()
        if int(version) <= int(report.meta["analysis_version"])
    )


@cache
def _released() -> dict[str, dict[str, dict[str, str]]]:
    """By study and analysis version, the keys of each table that the version brought in."""
    return dict(json.loads(Path(__file__).with_name("released_tables.json").read_bytes()))

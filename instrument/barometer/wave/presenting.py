"""A wave as the site is given it: under today's rules, and with only what is safe to show."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

from barometer.errors import Notice
from barometer.hashing import digest
from barometer.publication import Publication, Revision
from barometer.records import WaveData
from barometer.store import Store
from barometer.study import get_study
from barometer.wave.corrections import predictions, revisions_in_full
from barometer.wave.loading import assemble, load_related, load_wave, related_revisions
from barometer.wave.publishing import next_revision, publish, upgrade_reason
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import Content, StoredRevision, stored_revisions
from barometer.wave.sealing import CHECKSUMS, file_hash, is_sealed, read_checksums, unanswered
from barometer.wave.workspace import Wave
from barometer.wording import count


def publication_of(wave: Wave, *, publishing: bool) -> Publication:
    """Without `publishing`, a revision that is due is computed and shown, but not recorded."""
    study, stored = get_study(wave.frozen().study), stored_revisions(wave.folder)
    if stored and stored[-1].is_current(study):
        return _as_published(wave, stored, _Unopened.of(wave, stored[-1]))
    reason = upgrade_reason(study, stored[-1]) if stored else "First publication."
    if not (publishing and is_sealed(wave)):
        return _previewed(wave, stored, reason)
    with Store(wave.folder).exclusive():
        published = publish(wave, reason)
    if published and stored:
        warnings.warn(_announcement(wave, published[0].revision), Notice, stacklevel=1)
    data = published[1] if published else load_wave(wave)
    return _as_published(wave, stored_revisions(wave.folder), data)


def _announcement(wave: Wave, revision: Revision) -> str:
    changed, withdrawn = len(revision.verdicts_changed), len(revision.verdicts_withdrawn)
    effect = f"changed {count(changed, 'verdict') if changed else 'no verdict'}"
    if withdrawn:
        effect += f" and withdrew {withdrawn:,}"
    return (
        f"{wave.name} was published under older rules, so it now has a revision {revision.number} "
        f"under today's. That {effect}. The Corrections page lists every change."
    )


def _as_published(wave: Wave, stored: list[StoredRevision], data: WaveData) -> Publication:
    publication = Publication(data, stored[-1].report(skim=True), revisions_in_full(stored))
    publication = _with_files(_with_history(publication, stored), wave)
    listings = [file for file in publication.workspace.values() if file.name == CHECKSUMS]
    return replace(publication, stamp=digest([file_hash(file) for file in listings]))


def _previewed(wave: Wave, stored: list[StoredRevision], reason: str) -> Publication:
    ledger = Store(wave.folder).ledger()
    data = assemble(wave, ledger)
    report = compute_report(data, load_related(wave, related_revisions(wave, data.frozen)))
    revisions = revisions_in_full(stored)
    if stored:
        readings = {seen.reply.key: seen.reading for seen in data.observations}
        content = Content(readings, report, stored[-1].drift())
        study, why = get_study(data.frozen.study), f"A preview, not yet recorded. {reason}"
        due = next_revision(study, stored[-1], content, ledger.replies, why)
        # Dated by the day, so that two previews give the same pages.
        revisions.append(replace(due, date=f"{due.date[:10]}T00:00:00Z"))
    return _with_files(_with_history(Publication(data, report, revisions), stored), wave)


def _with_history(publication: Publication, stored: list[StoredRevision]) -> Publication:
    if not stored:
        return publication
    first, revisions = stored[0], publication.revisions
    is_revised = len(revisions) > 1
    return replace(
        publication,
        keeps_addresses=not first.files,
        predictions=predictions(first.report(skim=True), publication.report) if is_revised else [],
        method_chosen_later=revisions[0].analysis_version != revisions[-1].analysis_version,
    )


def _with_files(publication: Publication, wave: Wave) -> Publication:
    """Only sealed files are offered. wave.toml is not one: it can hold passwords and comments."""
    waves = _with_lenders(wave)
    if not is_sealed(wave) or _shows_errors(wave):
        return replace(publication, downloads={wave.frozen_file.name: wave.frozen_file})
    workspace = {
        f"waves/{each.name}/{name}": file
        for each in waves
        if is_sealed(each) and not _shows_errors(each)
        for name, file in _sealed_files(each).items()
    }
    return replace(publication, downloads=_sealed_files(wave), workspace=workspace)


def _sealed_files(wave: Wave) -> dict[str, Path]:
    return {name: wave.folder / name for name in (*read_checksums(wave.folder), CHECKSUMS)}


def _shows_errors(wave: Wave) -> bool:
    """Publishing withholds them, so the records are searched only if that is still to come."""
    stored = stored_revisions(wave.folder)
    is_withheld = bool(stored and stored[-1].basis.public_hash)
    return not is_withheld and Store(wave.folder).parquet_shows_errors()


def _with_lenders(wave: Wave) -> list[Wave]:
    """The wave and those that lent it a floor, which `verify` needs too."""
    waves = [wave]
    for each in waves:
        frozen = each.frozen()
        lenders = (Wave(wave.workspace, n) for n in get_study(frozen.study).related_waves(frozen))
        waves += [lender for lender in lenders if lender not in waves]
    return waves


class _Unopened(WaveData):
    """A published wave whose records are read only if a page needs them."""

    @classmethod
    def of(cls, wave: Wave, stored: StoredRevision) -> WaveData:
        data, frozen = object.__new__(cls), wave.frozen().with_names(stored.basis.names)
        closure, missing = unanswered(wave, frozen, {})
        vars(data).update(frozen=frozen, closure=closure, missing=missing)
        vars(data).update(_wave=wave, _period=stored.period)
        return data

    def __getattr__(self, name: str) -> Any:
        if name not in ("observations", "failures"):
            raise AttributeError(name)
        vars(self).update(vars(load_wave(self._wave)))
        return vars(self)[name]

    @property
    def period(self) -> tuple[str, str] | None:
        known = vars(self).get("_period")
        return (known[0], known[1]) if known else super().period

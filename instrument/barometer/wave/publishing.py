"""Publish a finished wave's reading, and revise it only on the record."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from barometer.errors import BarometerError, suggest
from barometer.hashing import digest
from barometer.publication import Revision
from barometer.reading import CLASSES
from barometer.records import WaveData
from barometer.store import Attempt, Ledger, Store
from barometer.store.ledger import LEDGER_COLUMNS
from barometer.study import get_study
from barometer.times import now
from barometer.wave.closure import CLOSURE
from barometer.wave.corrections import with_changes
from barometer.wave.loading import assemble, find_revision, load_related, related_revisions
from barometer.wave.overrides import Override, add_overrides, overridden, read_overrides
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import Basis, Content, StoredRevision
from barometer.wave.sealing import is_closed, require_intact
from barometer.wave.series import drift_entry, earlier_waves
from barometer.wave.workspace import Wave, passing_over


def records_hash(attempts: Iterable[Attempt]) -> str:
    """One hash for a wave's records, whatever file holds them and in whatever order."""
    return digest(sorted(attempt.sha256 for attempt in attempts))


def revise(wave: Wave, reason: str) -> Revision | None:
    """Read the wave again with today's code. None where nothing would change."""
    if not find_revision(wave):
        raise BarometerError(
            f"'{wave.name}' is not published, so today's reader already reads it. "
            "`barometer build` publishes a finished wave."
        )
    with Store(wave.folder).exclusive():
        published = publish(wave, required_reason(reason))
    return published and published[0].revision


def override(
    wave: Wave, key: str, reply_class: str, reason: str, answers: Sequence[str] = ()
) -> Revision | bool:
    """Set one reply's class and answers. Returns the revision, or else whether it was news."""
    if reply_class not in CLASSES:
        raise BarometerError(f"'{reply_class}' is not a class. {suggest(reply_class, CLASSES)}")
    store, reason = Store(wave.folder), required_reason(reason)
    with store.exclusive():
        replies = store.ledger().replies
        if key not in replies:
            raise BarometerError(
                f"'{wave.name}' has no reply with the key '{key}'. `barometer replies {wave.name}` "
                "lists the keys."
            )
        frozen, recorded = wave.frozen(), read_overrides(wave.folder)
        study = get_study(frozen.study)
        reading = study.read(frozen, replies[key], replies)
        given = tuple(study.overruled(frozen, replies[key], reading, answers)) if answers else None
        new = Override(
            max([now(), *(each.date for each in recorded)]), key, reply_class, reason, given
        )
        held = new.applied_to(reading).value.get("answers", ())
        if reply_class == "valid" != reading.reply_class and all(a is None for a in held):
            raise BarometerError(
                f"The reply {key} cannot be made valid: no answer was read in it. Give the answers "
                "that you read with --answer."
            )
        previous = find_revision(wave)
        is_news = overridden({key: reading}, recorded)[key] != new.applied_to(reading)
        # The first release could be stopped between an override and its revision.
        if not is_news and (not previous or previous.basis.overrides == len(recorded)):
            return False
        with wave.changing() as copy:
            add_overrides(copy.folder, [new] * is_news)
            published = _publish(copy, reason) if previous else None
    return published[0].revision if published else True


def publish(wave: Wave, reason: str) -> tuple[StoredRevision, WaveData] | None:
    """Store today's reading of a sealed wave as its next revision. Call it with the write lock."""
    with wave.changing() as copy:
        published = _publish(copy, reason)
    return published and (replace(published[0], wave_folder=wave.folder), published[1])


def _publish(wave: Wave, reason: str) -> tuple[StoredRevision, WaveData] | None:
    store, previous = Store(wave.folder), find_revision(wave)
    closure = [wave.folder / CLOSURE] if is_closed(wave.folder) else []
    require_intact(wave.folder, [wave.frozen_file, store.parquet, *closure])
    attempts = list(store.attempts(LEDGER_COLUMNS))
    data = assemble(wave, ledger := Ledger(attempts))
    study, related = get_study(data.frozen.study), related_revisions(wave, data.frozen)
    report = compute_report(data, load_related(wave, related))
    earlier, drift = earlier_waves(wave, data), None
    with passing_over(f"The drift of '{wave.name}'"):
        drift = drift_entry(wave, data, earlier)
    content = Content({seen.reply.key: seen.reading for seen in data.observations}, report, drift)
    basis = Basis(
        data.frozen.hash,
        records_hash(attempts),
        study.analysis_version,
        len(read_overrides(wave.folder)),
        related,
        wave.name,
        earlier if drift else [],
    )
    revision = Revision(1, now(), reason, study.reader_version, results_changed=0)
    if previous:
        revision = replace(revision, number=previous.revision.number + 1)
        revision = with_changes(revision, previous.content(), content, ledger.replies)
        if not revision.changes and basis.overrides == previous.basis.overrides:
            return None
    return StoredRevision(wave.folder, revision, basis, data.period).save(content), data


def required_reason(reason: str) -> str:
    if not reason.strip():
        raise BarometerError("Give a --reason: it is recorded, and shown on the site.")
    return reason.strip()

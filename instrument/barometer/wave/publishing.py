"""Publish a finished wave's reading, and revise it only on the record."""

from collections.abc import Sequence
from dataclasses import replace

from barometer.errors import BarometerError, suggest
from barometer.publication import Revision
from barometer.reading import CLASSES
from barometer.records import Replies, WaveData
from barometer.store import Store
from barometer.store.ledger import LEDGER_COLUMNS
from barometer.store.store import read_parquet
from barometer.store.withholding import public_hash, records_hash
from barometer.study import Study, get_study
from barometer.times import now
from barometer.version import __version__
from barometer.wave.closure import CLOSURE
from barometer.wave.corrections import with_changes
from barometer.wave.drafting import new_names
from barometer.wave.history import require_whole_history
from barometer.wave.loading import assemble, find_revision, load_related, related_revisions
from barometer.wave.overrides import Override, add_overrides, overridden, read_overrides
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import Basis, Content, StoredRevision
from barometer.wave.sealing import is_closed, require_intact, seal
from barometer.wave.series import drift_entry, earlier_waves
from barometer.wave.workspace import Wave, passing_over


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


def upgrade_reason(study: Study, previous: StoredRevision) -> str:
    """Why a wave that was published under older rules is revised."""
    before = previous.revision
    return (
        f"Barometer {__version__} read and analysed the same replies again, with reader "
        f"{study.reader_version} and analysis {study.analysis_version}. The revision before used "
        f"reader {before.reader_version} and analysis {before.analysis_version}."
    )


def next_revision(
    study: Study, previous: StoredRevision | None, content: Content, replies: Replies, reason: str
) -> Revision:
    number = previous.revision.number + 1 if previous else 1
    revision = Revision(
        number,
        now(),
        reason,
        study.reader_version,
        results_changed=0,
        release=__version__,
        analysis_version=study.analysis_version,
    )
    return with_changes(revision, previous.content(), content, replies) if previous else revision


def _publish(wave: Wave, reason: str) -> tuple[StoredRevision, WaveData] | None:
    store, previous = Store(wave.folder), find_revision(wave)
    closure = [wave.folder / CLOSURE] if is_closed(wave.folder) else []
    require_intact(wave.folder, [wave.frozen_file, store.parquet, *closure])
    require_whole_history(wave)
    if store.parquet_shows_errors():
        seal(wave)
    names = new_names(wave)
    data = assemble(wave, ledger := store.ledger(), names=names)
    study, related = get_study(data.frozen.study), related_revisions(wave, data.frozen)
    was_current = previous and previous.is_current(study)
    report = compute_report(data, load_related(wave, related))
    earlier, drift = earlier_waves(wave, data), None
    with passing_over(f"The drift of '{wave.name}'"):
        drift = drift_entry(wave, data, earlier)
    content = Content({seen.reply.key: seen.reading for seen in data.observations}, report, drift)
    published = list(read_parquet(store.parquet, LEDGER_COLUMNS))
    basis = Basis(
        data.frozen.hash,
        records_hash(published),
        study.analysis_version,
        len(read_overrides(wave.folder)),
        related,
        wave.name,
        earlier if drift else [],
        public_hash(published),
        names,
    )
    if previous and basis.records_hash != previous.basis.records_hash:
        raise BarometerError(
            f"{wave.folder}: its records are not the ones that were published. "
            f"`barometer verify {wave.name}` says what was altered."
        )
    revision = next_revision(study, previous, content, ledger.replies, reason)
    same_overrides = previous and basis.overrides == previous.basis.overrides
    if was_current and same_overrides and not revision.changes:
        return None
    before = previous.hash() if previous else None
    stored = StoredRevision(wave.folder, revision, basis, data.period, previous=before)
    return stored.save(content), data


def required_reason(reason: str) -> str:
    if not reason.strip():
        raise BarometerError("Give a --reason: it is recorded, and shown on the site.")
    return reason.strip()

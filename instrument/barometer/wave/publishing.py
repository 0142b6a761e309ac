"""Publish a finished wave's reading, and revise it only on the record."""

from collections.abc import Iterable

from barometer.errors import BarometerError, suggest
from barometer.hashing import digest
from barometer.publication import Revision
from barometer.reading import CLASSES
from barometer.records import WaveData
from barometer.store import Attempt, Ledger, Store
from barometer.store.ledger import LEDGER_COLUMNS
from barometer.study import get_study
from barometer.tables import Report
from barometer.tables.comparison import report_differences
from barometer.times import now
from barometer.wave.closure import CLOSURE
from barometer.wave.loading import assemble, find_revision, load_related, related_revisions
from barometer.wave.overrides import Override, add_overrides, read_overrides
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import Basis, StoredRevision, require_intact
from barometer.wave.sealing import is_closed, is_sealed
from barometer.wave.workspace import Wave
from barometer.wording import count

_LISTED_CHANGES = 20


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


def override(wave: Wave, key: str, reply_class: str, reason: str) -> Revision | None:
    """Set one reply's class. On a published wave that is a revision, which is returned."""
    if reply_class not in CLASSES:
        raise BarometerError(f"'{reply_class}' is not a class. {suggest(reply_class, CLASSES)}")
    store = Store(wave.folder)
    with store.exclusive():
        replies = store.ledger().replies
        if key not in replies:
            raise BarometerError(
                f"'{wave.name}' has no reply with the key '{key}'. `barometer replies {wave.name}` "
                "lists the keys."
            )
        frozen = wave.frozen()
        reading = get_study(frozen.study).read(frozen, replies[key], replies)
        answers = reading.value.get("answers", ())
        if reply_class == "valid" != reading.reply_class and all(a is None for a in answers):
            raise BarometerError(
                f"The reply {key} cannot be made valid: no answer was read in it, and an override "
                "changes only the class."
            )
        add_overrides(wave.folder, [Override(now(), key, reply_class, required_reason(reason))])
        published = publish(wave, reason) if find_revision(wave) else None
    return published and published[0].revision


def publish(wave: Wave, reason: str) -> tuple[StoredRevision, WaveData] | None:
    """Store today's reading of a sealed wave as its next revision. Call it with the write lock."""
    assert is_sealed(wave)
    store, previous = Store(wave.folder), find_revision(wave)
    closure = [wave.folder / CLOSURE] if is_closed(wave.folder) else []
    require_intact(wave.folder, [wave.frozen_file, store.parquet, *closure])
    attempts = list(store.attempts(LEDGER_COLUMNS))
    data = assemble(wave, Ledger(attempts))
    study = get_study(data.frozen.study)
    basis = Basis(
        data.frozen.hash,
        records_hash(attempts),
        study.analysis_version,
        len(read_overrides(wave.folder)),
        related_revisions(wave, data.frozen),
    )
    report = compute_report(data, load_related(wave, basis.related))
    changes = _changes(previous, data, report) if previous else []
    if previous and not changes and basis == previous.basis:
        return None
    number = previous.revision.number + 1 if previous else 1
    revision = Revision(number, now(), reason, study.reader_version, changes)
    stored = StoredRevision(wave.folder, revision, basis)
    stored.save(data, report)
    return stored, data


def _changes(previous: StoredRevision, data: WaveData, report: Report) -> list[str]:
    before = previous.readings()
    changed = [
        seen for seen in data.observations if not seen.reading.same_as(before[seen.reply.key])
    ]
    sentences = [f"{count(len(changed), 'reply is', 'replies are')} read differently."] * bool(
        changed
    )
    sentences += [
        f"The reply {seen.reply.key} of {seen.reply.model} was {was} and is now {now_is}."
        for seen in changed
        if (was := before[seen.reply.key].reply_class) != (now_is := seen.reading.reply_class)
    ][: _LISTED_CHANGES // 2]
    sentences += [f"{each.text}." for each in report_differences(previous.report(), report)]
    hidden = len(sentences) - _LISTED_CHANGES
    return sentences[:_LISTED_CHANGES] + [f"And {count(hidden, 'more change')}."] * (hidden > 0)


def required_reason(reason: str) -> str:
    if not reason.strip():
        raise BarometerError("Give a --reason: it is recorded, and shown on the site.")
    return reason.strip()

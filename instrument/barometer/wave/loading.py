"""A wave's replies with their readings: as published, or as today's reader has them."""

from collections.abc import Mapping
from dataclasses import replace

from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.records import Observation, Reading, Replies, WaveData
from barometer.store import Ledger, Store
from barometer.study import get_study
from barometer.wave.drafting import new_names
from barometer.wave.overrides import overridden, read_overrides
from barometer.wave.revisions import StoredRevision, stored_revisions
from barometer.wave.sealing import unanswered
from barometer.wave.workspace import Wave


def load_wave(wave: Wave, revision: int | None = None) -> WaveData:
    """A published wave comes with the classes of its latest revision, or of the one asked for."""
    stored = find_revision(wave, revision)
    ledger = Store(wave.folder).ledger()
    if not stored:
        return assemble(wave, ledger)
    data = assemble(wave, ledger, stored.readings(), stored.basis.names)
    return replace(data, reader_version=stored.revision.reader_version)


def load_for_analysis(wave: Wave, revision: int | None = None) -> tuple[WaveData, list[WaveData]]:
    """A wave and those that lend it a floor, for a comparison that was not published.

    It comes as its revision read it, unless an earlier release made that revision and none is
    named: today's analysis would misread an earlier reader's classes.
    """
    stored = find_revision(wave, revision)
    if stored and (revision or stored.is_current(get_study(wave.frozen().study))):
        return load_wave(wave, revision), load_related(wave, stored.basis.related)
    data = assemble(wave, Store(wave.folder).ledger())
    return data, load_related(wave, related_revisions(wave, data.frozen))


def find_revision(wave: Wave, number: int | None = None) -> StoredRevision | None:
    revisions = {each.revision.number: each for each in stored_revisions(wave.folder)}
    if number is not None and number not in revisions:
        raise BarometerError(f"'{wave.name}' has no revision {number}; it has {len(revisions)}.")
    return revisions.get(number or max(revisions, default=0))


def assemble(
    wave: Wave,
    ledger: Ledger,
    readings: Mapping[str, Reading] | None = None,
    names: Mapping[str, str] | None = None,
) -> WaveData:
    """Without stored readings, today's reader reads the replies, and likewise for names."""
    frozen, replies = wave.frozen(), ledger.replies
    if readings is None:
        readings = overridden(read_replies(frozen, replies), read_overrides(wave.folder))
    elif readings.keys() != replies.keys():
        raise BarometerError(
            f"{wave.folder}: its replies are not the ones that were published. "
            f"`barometer verify {wave.name}` says what was altered."
        )
    closure, missing = unanswered(wave, frozen, replies)
    return WaveData(
        frozen.with_names(new_names(wave) if names is None else names),
        [Observation(replies[key], readings[key]) for key in sorted(replies)],
        missing,
        dict(sorted(ledger.failures.items())),
        closure,
    )


def read_replies(frozen: Frozen, replies: Replies) -> dict[str, Reading]:
    study = get_study(frozen.study)
    return {key: study.read(frozen, reply, replies) for key, reply in replies.items()}


def related_revisions(wave: Wave, frozen: Frozen) -> dict[str, int | None]:
    """The waves that lend this one a floor, each at its latest revision."""
    latest = {
        name: find_revision(wave.workspace.wave(name))
        for name in get_study(frozen.study).related_waves(frozen)
    }
    return {name: each.revision.number if each else None for name, each in latest.items()}


def load_related(wave: Wave, revisions: Mapping[str, int | None]) -> list[WaveData]:
    return [load_wave(wave.workspace.wave(name), number) for name, number in revisions.items()]

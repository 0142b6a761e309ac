"""A wave's drift from the earlier waves of its study, which is stored with each revision."""

from collections.abc import Sequence
from functools import cache

from barometer.errors import BarometerError
from barometer.records import WaveData
from barometer.study import Study, get_study
from barometer.tables import Report
from barometer.wave.loading import find_revision, load_wave
from barometer.wave.revisions import Earlier, StoredRevision
from barometer.wave.sealing import require_intact
from barometer.wave.workspace import Wave, passing_over


class EarlierWaveAbsent(BarometerError):
    """A wave that the drift was measured from is absent, or damaged."""


def earlier_waves(wave: Wave, data: WaveData) -> list[Earlier]:
    """The study's published waves that began before this one, oldest first, as they stand."""
    began = {}
    for other in wave.workspace.frozen_waves():
        with passing_over(f"The wave '{other.name}'"):
            frozen = other.frozen()
            if frozen.study == data.frozen.study and (stored := find_revision(other)):
                period = stored.period or load_wave(other).period
                began[period[0] if period else "", frozen.frozen_at, other.name] = stored
    own = data.period[0] if data.period else "", data.frozen.frozen_at, wave.name
    return [_named(key[-1], began[key]) for key in sorted(began) if key < own]


def drift_entry(wave: Wave, data: WaveData, earlier: Sequence[Earlier]) -> Report | None:
    """Earlier waves that stored no entry under today's analysis have theirs computed too."""
    study = get_study(data.frozen.study)
    by_name = {each.wave: each for each in earlier}

    @cache
    def load(name: str) -> WaveData:
        number = _find(wave, by_name[name]).revision.number
        return load_wave(Wave(wave.workspace, name), number)

    before, unstored = None, []
    for each in reversed(earlier):
        if before := _entry_in(study, _find(wave, each), each.wave, earlier[: earlier.index(each)]):
            break
        unstored.append(each.wave)
    for name in reversed(unstored):
        before = study.follow(load(name), before, load)
    return study.follow(data, before, load)


def stored_entries(study: Study, waves: Sequence[Wave]) -> dict[str, Report]:
    """By name, for one study's waves, oldest first."""
    entries, earlier = {}, list[Earlier]()
    for wave in waves:
        if stored := find_revision(wave):
            if entry := _entry_in(study, stored, wave.name, earlier):
                entries[wave.name] = entry
            earlier.append(_named(wave.name, stored))
    return entries


def _entry_in(
    study: Study, stored: StoredRevision, name: str, earlier: Sequence[Earlier]
) -> Report | None:
    """An entry does not hold once its wave is renamed, or the waves before it are other ones."""
    if not stored.can_be_recomputed(study):
        return None
    fits = [each.wave for each in stored.basis.earlier] == [each.wave for each in earlier]
    return stored.drift(skim=True) if fits and stored.basis.wave == name else None


def _named(name: str, stored: StoredRevision) -> Earlier:
    return Earlier(name, stored.revision.number, stored.basis.records_hash)


def _find(wave: Wave, wanted: Earlier) -> StoredRevision:
    try:
        other = Wave(wave.workspace, wanted.wave)
        require_intact(other.folder)
        stored = find_revision(other, wanted.revision)
    except BarometerError:
        stored = None
    if not stored or stored.basis.records_hash != wanted.records_hash:
        raise EarlierWaveAbsent(f"revision {wanted.revision} of {wanted.wave}")
    return stored

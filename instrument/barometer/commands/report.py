"""`report`, `floors` and `drift`: a wave's tables."""

from dataclasses import replace

from barometer.errors import BarometerError, suggest
from barometer.records import WaveData
from barometer.study import get_study
from barometer.tables import Report
from barometer.wave.closure import closure_sentence
from barometer.wave.loading import find_revision, load_related, load_wave, related_revisions
from barometer.wave.reporting import compute_report, stamped
from barometer.wave.workspace import Wave


def wave_report(
    wave: Wave, source: str | None = None, target: str | None = None, revision: int | None = None
) -> Report:
    """The published tables where there are any; `source` and `target` ask for another contrast."""
    stored = find_revision(wave, revision)
    if stored and not (source or target):
        # Loading the freeze checks it: tables must not be printed for a wave that was altered.
        wave.frozen()
        return stored.report()
    data = load_wave(wave, revision)
    related = load_related(
        wave, stored.basis.related if stored else related_revisions(wave, data.frozen)
    )
    reader = stored.revision.reader_version if stored else None
    if not (source or target):
        return compute_report(data, related, reader)
    from barometer.questionnaire.analysis import report_wave

    contrast = _contrast(data, source, target)
    return stamped(report_wave(data, related, contrast), data, reader)


def floors_report(wave: Wave) -> Report:
    report = wave_report(wave)
    if report.study == "barometer":
        from barometer.questionnaire.analysis import FLOOR_TABLES

        tables = [report[name] for name in FLOOR_TABLES if name in report]
    else:
        tables = [t for t in report.tables if "floor" in t.name or "floor" in t.title.casefold()]
    incomplete = [] if report.meta["complete"] else report.summary[:1]
    return replace(report, summary=incomplete, tables=tables or report.tables)


def drift_report(earlier: Wave, later: Wave) -> Report:
    from barometer.questionnaire.analysis import drift

    if earlier == later:
        raise BarometerError("Drift needs two different waves.")
    waves = [load_wave(earlier), load_wave(later)]
    for data in waves:
        _require_barometer(data, "Drift")
    related = load_related(later, related_revisions(later, waves[1].frozen))
    report = drift(waves[0], waves[1], related)
    readers = {
        wave.name: stored.revision.reader_version
        if (stored := find_revision(wave))
        else get_study("barometer").reader_version
        for wave in (earlier, later)
    }
    warnings = [
        closure_sentence(data.closure, data.missing, f"The wave {data.name}")
        if data.closure
        else f"The wave {data.name} is incomplete."
        for data in waves
        if data.missing
    ]
    if len(set(readers.values())) > 1:
        warnings.append("Different readers read these waves: `barometer revise` the older one.")
    meta = {"reader_version": " and ".join(sorted(set(readers.values())))}
    meta_all = report.meta | meta | {"complete": all(data.complete for data in waves)}
    return replace(report, summary=warnings + report.summary, meta=meta_all)


def _require_barometer(data: WaveData, what: str) -> None:
    if data.frozen.study != "barometer":
        raise BarometerError(
            f"{what} is for barometer waves, and '{data.name}' is a {data.frozen.study} wave."
        )


def _contrast(data: WaveData, source: str | None, target: str | None) -> tuple[str, str]:
    _require_barometer(data, "A contrast between conditions")
    known = [condition["id"] for condition in data.frozen.protocol["conditions"]]
    frozen_source, frozen_target = data.frozen.parameters["contrast"] or (None, None)
    source, target = source or frozen_source, target or frozen_target
    for name in (source, target):
        if name and name not in known:
            raise BarometerError(f"'{data.name}' has no condition '{name}'. {suggest(name, known)}")
    if not source or not target or source == target:
        raise BarometerError("A contrast needs two different conditions, as --from and --to.")
    return source, target

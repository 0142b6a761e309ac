"""`report`, `floors` and `drift`: a wave's tables."""

from collections.abc import Mapping
from dataclasses import replace

from barometer.errors import BarometerError
from barometer.records import WaveData
from barometer.results import Statement
from barometer.study import get_study
from barometer.tables import Report
from barometer.wave.closure import closure_sentence
from barometer.wave.loading import (
    find_revision,
    load_for_analysis,
)
from barometer.wave.reporting import compute_report, stamped
from barometer.wave.revisions import StoredRevision
from barometer.wave.workspace import Wave


def wave_report(
    wave: Wave, source: str | None = None, target: str | None = None, revision: int | None = None
) -> Report:
    """The published tables where there are any; `source` and `target` ask for another contrast."""
    stored = find_revision(wave, revision)
    if stored and not (source or target):
        # Loading the freeze checks it: tables must not be printed for a wave that was altered.
        wave.frozen()
        return _published(wave, stored)
    data, related = load_for_analysis(wave, revision)
    if not (source or target):
        return compute_report(data, related)
    return stamped(get_study(data.frozen.study).contrast(data, related, source, target), data)


def _published(wave: Wave, stored: StoredRevision) -> Report:
    """With what a citation needs."""
    report, site, number = stored.report(), wave.workspace.site_settings(), stored.revision.number
    report.meta |= {
        "revision": number,
        "revised": stored.revision.date,
        "publisher": site.title,
        "url": f"{site.base_url}waves/{wave.name}/index.html" if site.base_url else None,
    }
    for table in report.tables:
        table.source = f"{report.meta['wave']}, revision {number}. {table.source}"
    return report


def floors_report(wave: Wave) -> Report:
    report = wave_report(wave)
    tables = get_study(report.study).floor_tables(report)
    return replace(report, statements=report.of_kind("status"), tables=tables or report.tables)


def drift_report(earlier: Wave, later: Wave, same: Mapping[str, str] | None = None) -> Report:
    if earlier == later:
        raise BarometerError("Drift needs two different waves.")
    (first, lent), (second, lent_later) = load_for_analysis(earlier), load_for_analysis(later)
    study = get_study(first.frozen.study)
    others = (each.frozen() for each in later.workspace.frozen_waves() if each != later)
    before = [each for each in others if each.frozen_at <= second.frozen.frozen_at]
    report = study.drift(first, second, [*lent, *lent_later], same or {}, before)
    warnings = [_unfinished(data) for data in (first, second) if data.missing]
    meta = {
        "reader_version": study.reader_version,
        "complete": first.complete and second.complete,
    }
    report = report.adding(*(Statement("status", each) for each in warnings))
    return replace(report, meta=report.meta | meta)


def _unfinished(data: WaveData) -> str:
    if data.closure:
        return closure_sentence(data.closure, data.missing, f"The wave {data.name}")
    return f"The wave {data.name} is incomplete."

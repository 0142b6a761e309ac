"""A study's report on a wave, with what every report must say."""

from dataclasses import asdict, replace

from barometer.records import WaveData
from barometer.results import Statement
from barometer.study import get_study
from barometer.tables import Report
from barometer.wave.closure import closure_sentence
from barometer.wording import count


def compute_report(data: WaveData, related: list[WaveData]) -> Report:
    return stamped(get_study(data.frozen.study).report(data, related), data)


def stamped(report: Report, data: WaveData) -> Report:
    """Add what every study's report must say: its sources, its rules, and whether it is whole."""
    study, frozen = get_study(data.frozen.study), data.frozen
    reader = data.reader_version or study.reader_version
    overridden = sum(seen.reading.override is not None for seen in data.observations)
    said: list[Statement | str] = []
    if data.closure:
        said.append(Statement("status", closure_sentence(data.closure, data.missing)))
    elif data.missing:
        waiting = count(len(data.missing), "request has", "requests have")
        said.append(Statement("status", f"This wave is incomplete: {waiting} no reply yet."))
    if overridden:
        said.append(f"The maintainer set the class of {count(overridden, 'reply', 'replies')}.")
    meta = {
        "wave": data.name,
        "complete": data.complete,
        "replies": len(data.observations),
        "missing": len(data.missing),
        "overrides": overridden,
        "reader_version": reader,
        "analysis_version": study.analysis_version,
        "freeze_hash": frozen.hash,
        "protocol_hash": frozen.protocol_hash,
        **({"closed": asdict(data.closure)} if data.closure else {}),
    }
    source = f"Freeze {frozen.hash[:12]}, read by reader {reader}."
    for table in report.tables:
        table.source = table.source or source
    return replace(report.adding(*said), meta=report.meta | meta)

"""`news`: what a wave found and what is new since the last one, as Markdown for a schedule.

It may be posted in public, so it holds only what the site shows, and the wave's spend.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from barometer.collection.budget import cap_warning
from barometer.commands.report import wave_report
from barometer.commands.status import status
from barometer.store.cap import read_cap
from barometer.tables import Report, Row
from barometer.tables.typesetting import markdown_text
from barometer.wave.loading import find_revision
from barometer.wave.revisions import StoredRevision
from barometer.wave.workspace import Wave


@dataclass(frozen=True)
class News:
    markdown: str
    # Sentences about a model that changed or left, and about a cap that was passed.
    alarms: list[str]


def news(wave: Wave) -> News:
    progress, stored = status(wave), find_revision(wave)
    passed = cap_warning(progress.meta["spent"] or 0.0, read_cap(wave.folder))
    entry = stored.drift() if stored else None
    alarms = [*(_alarms(wave, stored, entry) if stored and entry else ()), *filter(None, [passed])]
    blocks = [f"# {markdown_text(wave.name)}"]
    if alarms:
        blocks += ["## What needs a look", _bullets(alarms)]
    if entry and (others := [each for each in _findings(entry) if each not in alarms]):
        blocks += ["## Since the last wave", _bullets(others)]
    if stored:
        report = wave_report(wave)
        blocks += ["## In this wave", _bullets(_findings(report))]
        if url := report.meta.get("url"):
            blocks.append(f"The wave's page: <{url.replace(' ', '%20')}>")
    blocks += ["## Collection", " ".join(map(markdown_text, progress.summary))]
    return News("\n\n".join(blocks), alarms)


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {markdown_text(each)}" for each in sentences)


def _findings(report: Report) -> list[str]:
    """Each answer with its cautions. A report without typed answers gives its whole summary."""
    answers = report.of_kind("lead", "result", "silent")
    return [" ".join(each.sentences) for each in answers] or report.summary


def _alarms(wave: Wave, stored: StoredRevision, entry: Report) -> Iterator[str]:
    """From the wave's entry in its series, whose error rate holds over a year of waves."""
    for row in _rows(entry, "conclusions"):
        if row["conclusion"] == "changed":
            yield row["sentence"]
    before, panel = _lost(_previous_entry(wave, stored, entry)), wave.frozen().panel
    labels = {model.id: model.label for model in panel}
    for model, row in _lost(entry).items():
        # A model that is still gone was reported when it went.
        if model not in before:
            gone = row["event"] in ("left", "retired")
            what = "left the panel" if gone else "stopped answering"
            yield f"{labels.get(model, model)} {what}."


def _rows(entry: Report | None, name: str) -> list[Row]:
    return [row for table in (entry.tables if entry else ()) if table.name == name for row in table]


def _lost(entry: Report | None) -> dict[str, Row]:
    return {row["model"]: row for row in _rows(entry, "events") if row.get("lost")}


def _previous_entry(wave: Wave, stored: StoredRevision, entry: Report) -> Report | None:
    for earlier in reversed(stored.basis.earlier):
        revision = find_revision(Wave(wave.workspace, earlier.wave), earlier.revision)
        other = revision.drift(skim=True) if revision else None
        if other and other.meta.get("baseline") == entry.meta.get("baseline"):
            return other
    return None

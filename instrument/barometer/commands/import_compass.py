"""`import` of `compass-run/1` records, which make a wave of their own."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.importers.compass import SCHEMA, Record, freeze_records, read_records
from barometer.importers.compass.comparison import compare
from barometer.protocol import Frozen, Model
from barometer.protocol.panel import load_panel
from barometer.questionnaire.requests import STAGE
from barometer.reading import READER_VERSION
from barometer.store import Attempt, Store
from barometer.tables import Report
from barometer.wave.sealing import is_sealed, seal
from barometer.wave.workspace import Wave, Workspace
from barometer.wording import count, listing


def import_compass(workspace: Workspace, wave_name: str, files: Sequence[Path]) -> Report:
    """Nothing is written unless every record is sound, and importing again changes nothing."""
    workspace.require()
    wave = workspace.new_wave(wave_name)
    distinct: dict[str, Record] = {}
    for record in (record for path in files for record in read_records(path)):
        distinct.setdefault(record.digest, record)
    records = sorted(distinct.values(), key=lambda record: record.started_at)
    frozen = freeze_records(wave.name, records, _lineage(workspace, records))
    tables, attempts = compare(frozen, records), list(_attempts(records))
    added = _store(wave, frozen, attempts)
    replies = [attempt.key for attempt in attempts if attempt.outcome == "reply"]
    meta = {
        "wave": wave.name,
        "records": len(records),
        "added": added,
        "runs": len(set(replies)),
        "repeats": len(replies) - len(set(replies)),
        "failures": len(records) - len(replies),
        "never_answered": len({attempt.key for attempt in attempts} - set(replies)),
        "disagreements": len(tables[0].rows),
        "reader_version": READER_VERSION,
    }
    summary = [*_summary(meta), *_cautions(records, wave.frozen())]
    return Report("barometer", f"Import into {wave.name}", summary, tables, meta)


def _lineage(workspace: Workspace, records: Sequence[Record]) -> dict[str, Model]:
    """The records declare none, so it comes from the workspace's panels."""
    named = {record.model for record in records}
    found: dict[str, tuple[Model, Path]] = {}
    for path in sorted((workspace.root / "panel").glob("*.toml")):
        for model in load_panel(path).models:
            if model.id not in named or model.version is None:
                continue
            first, first_path = found.setdefault(model.id, (model, path))
            if first.version != model.version:
                raise BarometerError(
                    f"{first_path} and {path} give '{model.id}' different versions. "
                    "Make them agree, then import again."
                )
    return {name: model for name, (model, _) in found.items()}


def _attempts(records: Sequence[Record]) -> Iterator[Attempt]:
    tries: Counter[str] = Counter()
    for record in records:
        row, text = record.row, record.text
        tries[record.key] += 1
        yield Attempt(
            # The store breaks a tie of times by id, so the id keeps the order of the file.
            id=f"{tries[record.key]:06}-{record.digest[:24]}",
            key=record.key,
            model=record.model,
            stage=STAGE,
            labels=json.dumps(record.labels, sort_keys=True),
            channel=SCHEMA,
            outcome="failure" if text is None else "reply",
            started_at=record.started_at,
            seconds=row.number("latency_ms") / 1000 if row.text("latency_ms") else None,
            raw=record.raw,
            text=text,
            finish_reason=record.finish_reason,
            provider=row.text("provider") or None,
            tokens_in=record.count("tokens_in"),
            tokens_out=record.count("tokens_out"),
            error=str(row.value("error") or "the call failed") if text is None else None,
        ).signed()


def _store(wave: Wave, frozen: Frozen, attempts: Sequence[Attempt]) -> int:
    if wave.settings_file.exists() or (wave.is_frozen and not wave.frozen().notes.get("imported")):
        raise BarometerError(
            f"'{wave.name}' is a wave of this workspace's own, and {SCHEMA} records answer "
            "another protocol. Import them under a new name."
        )
    if not wave.is_frozen:
        with wave.changing() as copy, Store(copy.folder).exclusive():
            frozen.save(copy.frozen_file)
            added = Store(copy.folder).add(attempts)
            seal(copy)
        return added
    store = Store(wave.folder)
    with store.exclusive():
        stored = {attempt.raw for attempt in store.attempts()}
        if is_sealed(wave) and all(attempt.raw in stored for attempt in attempts):
            return 0
        if wave.frozen().requests_hash != frozen.requests_hash:
            raise BarometerError(
                f"'{wave.name}' was frozen by an import of other records, and cannot take more. "
                "Import all the files together under a new name."
            )
        with wave.changing() as copy:
            added = Store(copy.folder).add(each for each in attempts if each.raw not in stored)
            seal(copy)
    return added


def _summary(meta: dict[str, Any]) -> list[str]:
    records, replies = count(meta["records"], "record"), meta["runs"] + meta["repeats"]
    later = count(meta["repeats"], "later reply", "later replies")
    kinds = [
        (meta["runs"], count(meta["runs"], "run")),
        (meta["repeats"], f"{later} for a seed already answered"),
        (meta["failures"], count(meta["failures"], "transport failure")),
    ]
    sentences = [
        f"Stored {records} in '{meta['wave']}'."
        if meta["added"]
        else f"Nothing changed: '{meta['wave']}' already holds the {records}.",
        f"That is {listing(words for number, words in kinds if number)}.",
        "Our reading differs from the records' own on "
        f"{meta['disagreements']:,} of {count(replies, 'reply', 'replies')}.",
    ]
    if lost := meta["never_answered"]:
        sentences.append(f"{count(lost, 'seed')} met only failures, and so gave no run.")
    return sentences


def _cautions(records: Sequence[Record], frozen: Frozen) -> Iterator[str]:
    if len(budgets := {record.count("max_tokens") or 0 for record in records} - {0}) > 1:
        yield f"The records' token budgets differ, from {min(budgets):,} to {max(budgets):,}."
    if len(frozen.panel) > 1 and not any(model.version for model in frozen.panel):
        yield "No panel file declares these models' versions, so there is no same-version floor."
    if quoting := sum(bool(record.row.value("forcing_prompt")) for record in records):
        yield (
            f"The questionnaire's text is in {count(quoting, 'raw record')} (forcing_prompt). "
            "Check its licence before you publish this wave."
        )

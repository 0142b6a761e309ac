"""`merge` and `import`: bring in records that were collected elsewhere."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from barometer.collection.budget import cap_warning
from barometer.commands.export import EXPORT, EXPORT_FORMAT
from barometer.commands.status import status
from barometer.errors import BarometerError, Notice
from barometer.files.versioned import read_versioned
from barometer.files.writing import copy_within, settle
from barometer.protocol import Frozen
from barometer.protocol.frozen import differences
from barometer.results import Statement
from barometer.store import Attempt, Ledger, Store
from barometer.store.cap import read_cap, write_cap
from barometer.store.interchange import read_attempts
from barometer.store.ledger import LEDGER_COLUMNS
from barometer.store.open_batches import OpenBatch, open_batches, release_lines
from barometer.store.withholding import records_hash
from barometer.study import get_study
from barometer.tables import Report
from barometer.wave.closure import CLOSURE
from barometer.wave.overrides import OVERRIDES, add_overrides, read_overrides
from barometer.wave.revisions import stored_revisions
from barometer.wave.sealing import (
    CHECKSUMS,
    add_checksums,
    is_closed,
    is_sealed,
    missing_requests,
    read_checksums,
    require_intact,
    seal,
)
from barometer.wave.workspace import Wave, Workspace
from barometer.wording import count, listing

_PUBLISHED = ("revisions/", CLOSURE, OVERRIDES)


@dataclass(frozen=True)
class _Source:
    folder: Path
    name: str
    frozen: Frozen
    attempts: list[Attempt]
    finished: bool
    batches: list[OpenBatch]
    cap: float | None


def merge(wave: Wave, paths: Sequence[Path]) -> int:
    """Returns how many attempts were new. Nothing is added unless every source is sound."""
    sources = [_read_source(path, wave.name) for path in paths]
    with _changing(wave) as copy:
        added = _merge(copy, sources)
    if (cap := read_cap(wave.folder)) is not None and (
        passed := cap_warning(Store(wave.folder).ledger().charged, cap)
    ):
        warnings.warn(passed, Notice, stacklevel=1)
    return added


def import_wave(workspace: Workspace, name: str, paths: Sequence[Path]) -> Report:
    if all(path.is_file() and _folder_of(path, name) is None for path in paths):
        from barometer.commands.import_compass import import_compass

        return import_compass(workspace, name, paths)
    workspace.require()
    wave = workspace.new_wave(name)
    sources = [_read_source(path, name) for path in paths]
    if wave.settings_file.exists() and not wave.is_frozen:
        raise BarometerError(f"'{name}' is a wave of this workspace's own. Choose a new name.")
    first = sources[0]
    with _changing(wave) as copy:
        for file in (first.folder / "frozen.json", first.folder / "wave.toml"):
            # The first release could be stopped with these still empty.
            ours = copy.folder / file.name
            if file.exists() and not (ours.exists() and ours.stat().st_size):
                copy_within(file, first.folder, copy.folder)
        added = _merge(copy, sources)
        _adopt_revisions(copy, first)
    return status(wave).adding(Statement("input", f"Imported {count(added, 'attempt')}."))


@contextmanager
def _changing(wave: Wave) -> Iterator[Wave]:
    store = Store(wave.folder)
    with store.exclusive() if wave.folder.exists() else nullcontext():
        # This fails if another program holds the database, which must not be swapped beneath it.
        store.ledger()
        with wave.changing() as copy, Store(copy.folder).exclusive():
            yield copy


def _merge(wave: Wave, sources: list[_Source]) -> int:
    frozen, store = wave.frozen(), Store(wave.folder)
    _require_same_freeze(frozen, sources)
    ours = list(store.attempts(LEDGER_COLUMNS))
    known = {attempt.id for attempt in ours}
    new = [each for source in sources for each in source.attempts if each.id not in known]
    overrides = [each for source in sources for each in read_overrides(source.folder)]
    new_overrides = set(overrides) - set(read_overrides(wave.folder))
    if (new or new_overrides) and stored_revisions(wave.folder):
        raise BarometerError(
            f"'{wave.name}' is published, so its records are closed. To combine them with "
            "others, import both under a new name."
        )
    if new and is_closed(wave.folder):
        raise BarometerError(
            f"'{wave.name}' was closed, so it takes no more replies. To combine its records "
            f"with others: `barometer import NEW {wave.folder} {sources[0].folder}`."
        )
    _require_one_history(wave, frozen, [ours, *(source.attempts for source in sources)])
    if new and is_sealed(wave):
        require_intact(wave.folder, [wave.frozen_file, store.parquet])
    added = store.add(new) if new else 0
    add_overrides(wave.folder, overrides)
    if not is_sealed(wave):
        _adopt_commitments(wave, sources)
        _seal_if_finished(wave, store, sources)
    elif added:
        seal(wave)
    return added


def _adopt_commitments(wave: Wave, sources: list[_Source]) -> None:
    """The other copies' open batches hold their requests here too, and a cap is not lost."""
    caps = [source.cap for source in sources if source.cap is not None]
    if caps and read_cap(wave.folder) is None:
        write_cap(wave.folder, min(caps))
    for source in sources:
        for batch in source.batches:
            if not batch.path(wave.folder).exists():
                origin = batch.origin or (source.name, source.frozen.frozen_at)
                replace(batch, origin=origin).save(wave.folder)
    if open_batches(wave.folder):
        release_lines(wave.folder, Store(wave.folder).ledger().replies)


def _require_one_history(wave: Wave, frozen: Frozen, copies: list[list[Attempt]]) -> None:
    """Of two replies to one request the earlier is kept, so nothing may rest on the later."""
    kept = Ledger({each.id: each for copy in copies for each in copy}.values()).replies
    study = get_study(frozen.study)
    for number, copy in enumerate(copies):
        own = Ledger(copy).replies
        displaced = [reply for key, reply in own.items() if reply != kept[key]]
        # A finished wave must stay finished, though the other copy may have begun further runs.
        finished = number == 0 and is_sealed(wave) and own != kept
        if not (displaced or finished):
            continue
        before, after = (
            {each.key: each for each in study.requests(frozen, r)} for r in (own, kept)
        )
        reworded = any(before.get(key) != after.get(key) for key in own)
        reopened = after.keys() - before.keys() - kept.keys() if finished else set()
        if reworded or reopened:
            models = {each.model for each in displaced} or {after[key].model for key in reopened}
            raise BarometerError(
                f"{listing(sorted(models))} gave different replies "
                "in two copies of the wave, and later requests depend on which. Nothing was added. "
                "Keep one copy, and ask each model on one machine only."
            )


def _seal_if_finished(wave: Wave, store: Store, sources: list[_Source]) -> None:
    """A wave that was finished elsewhere is finished here too, if it has no other records."""
    if not missing_requests(wave.frozen(), store.ledger().replies):
        seal(wave)
        return
    held = records_hash(store.attempts(LEDGER_COLUMNS))
    for source in sources:
        if source.finished and records_hash(source.attempts) == held:
            closures = [source.folder / CLOSURE] if is_closed(source.folder) else []
            seal(wave, *(copy_within(path, source.folder, wave.folder) for path in closures))
            return


def _require_same_freeze(frozen: Frozen, sources: list[_Source]) -> None:
    for source in sources:
        if changed := differences(frozen.hashed_content(), source.frozen.hashed_content()):
            raise BarometerError(
                f"{source.folder}: was collected under a different freeze "
                f"({'; '.join(changed[:3])}). Nothing was added. Copy one frozen.json to every "
                "machine before collecting."
            )


def _adopt_revisions(wave: Wave, source: _Source) -> None:
    """A published wave stays published, with the same numbers, if it gained no other records."""
    revisions = stored_revisions(source.folder)
    if not revisions or stored_revisions(wave.folder):
        return
    if revisions[-1].basis.records_hash != records_hash(
        Store(wave.folder).attempts(LEDGER_COLUMNS)
    ):
        return
    names = [name for name in read_checksums(source.folder) if name.startswith(_PUBLISHED)]
    add_checksums(
        wave.folder,
        [copy_within(source.folder / name, source.folder, wave.folder) for name in names],
    )


def _folder_of(path: Path, name: str) -> Path | None:
    """A wave's folder or an export, given itself, its workspace, or its file of records."""
    beside = path.is_file() and path.stem in ("attempts", "records", "frozen", "export", "journal")
    folders = [path.parent] if beside else [path, path / "waves" / name]
    for folder in folders:
        settle(folder)
    return next((folder for folder in folders if (folder / "frozen.json").is_file()), None)


def _read_source(path: Path, name: str) -> _Source:
    if (folder := _folder_of(path, name)) is None:
        raise BarometerError(
            f"{path}: is not a wave's folder, a workspace with the wave '{name}', or an export: "
            "it has no frozen.json."
        )
    frozen, expected = Frozen.load(folder / "frozen.json"), None
    # A collector at work there stores a batch's results before it removes the batch's note.
    batches, own_name = open_batches(folder), folder.resolve().name
    checked = [name for name in read_checksums(folder) if name.startswith(_PUBLISHED)]
    if (folder / EXPORT).exists():
        about = read_versioned(folder / EXPORT, EXPORT_FORMAT)
        if EXPORT not in read_checksums(folder):
            raise BarometerError(
                f"{folder}: is not a whole export: {CHECKSUMS} is missing or cut short. Export it "
                "again, or copy the whole folder."
            )
        expected, own_name = about.get("records_hash"), str(about.get("wave"))
        finished = bool(about.get("complete")) or is_closed(folder)
        attempts = list(read_attempts(folder / Path(str(about.get("attempts_file"))).name))
    else:
        attempts, finished = list(Store(folder).attempts()), (folder / CHECKSUMS).exists()
    for number, attempt in enumerate(attempts, 1):
        if attempt.sha256 != attempt.content_hash():
            raise BarometerError(
                f"{folder}, record {number} ({attempt.model}, key {attempt.key}): was altered: it "
                "does not match its hash. Nothing was added."
            )
    if expected not in (None, records_hash(attempts)):
        raise BarometerError(f"{folder}: records were added or removed after the export.")
    require_intact(folder, [folder / name for name in checked])
    return _Source(folder, own_name, frozen, attempts, finished, batches, read_cap(folder))

"""Whether a wave still has every revision that was made of it.

Each revision holds the hash of the one before, so only the last could go unnoticed. Two things
name it: revisions/latest.json, and the archives of the site that was built from it.
"""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
from barometer.store import Store
from barometer.store.ledger import LEDGER_COLUMNS
from barometer.store.withholding import records_hash
from barometer.wave.revisions import LATEST, LATEST_FORMAT, StoredRevision, stored_revisions
from barometer.wave.sealing import is_sealed
from barometer.wave.workspace import Wave

_HISTORY = re.compile(r"waves/[^/]+/revisions/\d+/revision\.json|reanalyses/[^/]+/record\.json")


def histories_on_site(site: Path) -> dict[str, bytes]:
    """The revision records that a built site offers, by their paths in a workspace."""
    found: dict[str, bytes] = {}
    for path in sorted(site.glob("*/*/*.zip")):
        # A damaged archive is no witness, and the next build replaces it.
        with suppress(zipfile.BadZipFile, zlib.error, OSError), zipfile.ZipFile(path) as archive:
            found |= {n: archive.read(n) for n in archive.namelist() if _HISTORY.fullmatch(n)}
    return found


def history_problems(wave: Wave, on_site: Mapping[str, bytes]) -> Iterator[str]:
    revisions = stored_revisions(wave.folder)
    yield from _check_chain(wave, revisions)
    yield from _check_latest(wave, revisions)
    yield from _check_against_site(wave, revisions, on_site)


def require_whole_history(wave: Wave, on_site: Mapping[str, bytes] | None = None) -> None:
    """So that no new revision or build can cover a removal."""
    for problem in history_problems(wave, on_site or {}):
        raise BarometerError(problem)


def _check_chain(wave: Wave, revisions: Sequence[StoredRevision]) -> Iterator[str]:
    if [each.revision.number for each in revisions] != list(range(1, len(revisions) + 1)):
        yield f"{wave.folder}/revisions: an earlier revision was removed."
        return
    for before, after in pairwise(revisions):
        is_chained = before.revision.release or after.revision.release
        if is_chained and after.previous != before.hash():
            yield (
                f"{before.report_file.parent}: is not the revision that revision "
                f"{after.revision.number} followed."
            )


def _check_latest(wave: Wave, revisions: Sequence[StoredRevision]) -> Iterator[str]:
    path = wave.folder / LATEST
    if not path.exists():
        if revisions and revisions[-1].revision.release:
            yield f"{path}: is missing, so a later revision may have been removed."
        return
    latest = read_versioned(path, LATEST_FORMAT)
    if latest.get("number") != len(revisions):
        yield f"{wave.folder}/revisions: the last revision, {latest.get('number')}, was removed."
    elif not revisions or latest.get("hash") != revisions[-1].hash():
        yield f"{wave.folder}/revisions/{len(revisions)}: is not the revision that was recorded."


def _check_against_site(
    wave: Wave, revisions: Sequence[StoredRevision], on_site: Mapping[str, bytes]
) -> Iterator[str]:
    if not is_sealed(wave):
        return
    own = f"waves/{wave.name}/"
    for name, content in on_site.items():
        if not name.startswith(own):
            continue
        path = wave.folder / name.removeprefix(own)
        kept = [each for each in revisions if each.about_file == path]
        if kept and path.read_bytes() == content:
            continue
        # A wave that was deleted and run again under its old name has a history of its own.
        if _records_of(content) == records_hash(Store(wave.folder).attempts(LEDGER_COLUMNS)):
            yield (
                f"{path.parent}: the built site has this revision, and it has since been "
                f"{'altered' if kept else 'removed'}. Restore it from a copy."
            )


def _records_of(revision: bytes) -> object:
    with suppress(ValueError, LookupError, TypeError):
        return json.loads(revision)["basis"]["records_hash"]
    return None

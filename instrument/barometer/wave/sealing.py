"""A finished wave's portable form: frozen.json, Parquet and their checksums."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.text import MEGABYTE, read_bytes
from barometer.files.writing import write_text
from barometer.protocol import Frozen, Request
from barometer.records import Closure, Replies
from barometer.store import Ledger, Store
from barometer.study import get_study
from barometer.wave.closure import CLOSURE, read_closure
from barometer.wave.workspace import Wave

CHECKSUMS = "SHA256SUMS"


def is_sealed(wave: Wave) -> bool:
    return (wave.folder / CHECKSUMS).exists()


def missing_requests(frozen: Frozen, replies: Replies) -> list[Request]:
    if frozen.notes.get("imported"):
        return []
    planned = get_study(frozen.study).requests(frozen, replies)
    return [request for request in planned if request.key not in replies]


def is_closed(folder: Path) -> bool:
    return CLOSURE in read_checksums(folder)


def unanswered(
    wave: Wave, frozen: Frozen, replies: Replies
) -> tuple[Closure | None, list[Request]]:
    """A sealed wave lacks what it lacked then, whatever today's reader would ask."""
    if is_closed(wave.folder):
        return read_closure(wave.folder)
    return None, [] if is_sealed(wave) else missing_requests(frozen, replies)


def seal_if_complete(wave: Wave, ledger: Ledger) -> bool:
    """Call it while holding the store's write lock."""
    if missing_requests(wave.frozen(), ledger.replies):
        return False
    with wave.changing() as copy:
        seal(copy)
    return True


def seal(wave: Wave, *others: Path) -> None:
    store = Store(wave.folder)
    store.write_parquet()
    add_checksums(wave.folder, [wave.frozen_file, store.parquet, *others])


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_checksums(folder: Path) -> dict[str, str]:
    """Hashes by relative path, from a file that `sha256sum --check` reads too."""
    path = folder / CHECKSUMS
    text = read_bytes(path, 20 * MEGABYTE).decode(errors="replace") if path.exists() else ""
    checksums, top = {}, folder.resolve()
    for number, line in enumerate(text.splitlines(), 1):
        value, _, name = line.partition("  ")
        if len(value) != 64 or not (folder / name).resolve().is_relative_to(top):
            raise BarometerError(f"{path}, line {number}: is damaged. Restore it from a copy.")
        checksums[name] = value
    return checksums


def require_intact(folder: Path, files: Iterable[Path] | None = None) -> None:
    """These files, or else all that are listed."""
    checksums = read_checksums(folder)
    for path in map(folder.joinpath, checksums) if files is None else files:
        name = path.relative_to(folder).as_posix()
        if not path.exists() or file_hash(path) != checksums.get(name):
            raise BarometerError(
                f"{path}: does not match {CHECKSUMS}. `barometer verify` says what was altered in "
                "a wave; restore the file from a copy."
            )


def add_checksums(folder: Path, files: Iterable[Path]) -> None:
    """Other files keep their entries, so that writing this can never bless an alteration."""
    new = {path.relative_to(folder).as_posix(): file_hash(path) for path in files}
    lines = (f"{value}  {name}\n" for name, value in sorted((read_checksums(folder) | new).items()))
    write_text(folder / CHECKSUMS, "".join(lines))

"""Writes that happen whole or not at all, however the process ends."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from barometer.errors import BarometerError

# Within a folder: changes that are decided, and not yet all in place.
_PENDING = ".barometer-pending"
_REMOVED = ".barometer-removed"
# The time given to copies, by which those that were not written again are known.
_LONG_AGO = 1_000_000_000


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, for a file or a new folder, that becomes `path` if the block ends."""
    with _scratch(path) as scratch:
        yield scratch
        _flush(scratch)
        scratch.replace(path)


def write_files(folder: Path, files: Iterable[tuple[str, bytes | None]]) -> None:
    """Write files, and remove those given None, in a folder that may hold anything else.

    A new folder appears whole. In an old one, only a kill among the closing renames can leave
    some undone, and writing them again mends it.
    """

    def put_in_place() -> None:
        for path, scratch in staged.items():
            if scratch is None:
                path.unlink(missing_ok=True)
            elif scratch.exists():
                scratch.replace(path)

    staged: dict[Path, Path | None] = {}
    with ExitStack() as stack:
        if not folder.exists():
            folder = stack.enter_context(replacing(folder))
            folder.mkdir()
        for name, content in files:
            staged[folder / name] = None
            if content is not None:
                staged[folder / name] = scratch = stack.enter_context(_scratch(folder / name))
                scratch.write_bytes(content)
                _flush(scratch)
        _finish(put_in_place)


@contextmanager
def changing(folder: Path) -> Iterator[Path]:
    """Yield a copy of a folder, which need not exist. Its changes are made all together or never.

    One rename decides them. If the process dies after that, `settle` puts the rest in place.
    Hidden files are not copied. The caller keeps other writers out.
    """
    is_new = not folder.exists()
    settle(folder)
    with replacing(folder if is_new else folder / _PENDING) as copy:
        copy.mkdir()
        before = _files(folder)
        for name in before:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            os.utime(shutil.copyfile(folder / name, copy / name), (_LONG_AGO, _LONG_AGO))
        try:
            yield copy
        except BarometerError as error:
            raise type(error)(str(error).replace(str(copy), str(folder))) from error
        for name in before:
            if not (copy / name).exists():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (copy / f"{name}{_REMOVED}").touch()
            elif (copy / name).stat().st_mtime == _LONG_AGO:
                (copy / name).unlink()
    _finish(lambda: settle(folder))


def settle(folder: Path) -> None:
    """Finish the changes that `changing` decided, in the order in which they were written."""
    pending = folder / _PENDING
    if not pending.exists():
        return
    # Another reader may be doing the same.
    with suppress(FileNotFoundError):
        for name in sorted(_files(pending), key=lambda name: (pending / name).stat().st_mtime_ns):
            if name.endswith(_REMOVED):
                (folder / name.removesuffix(_REMOVED)).unlink(missing_ok=True)
                (pending / name).unlink()
            else:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (pending / name).replace(folder / name)
        _remove(pending)
    settle(folder)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def copy_within(path: Path, source: Path, target: Path) -> Path:
    """Copy a file to the same place under `target` as it has under `source`."""
    copy = target / path.relative_to(source)
    with replacing(copy) as scratch:
        shutil.copyfile(path, scratch)
    return copy


@contextmanager
def _scratch(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    _sweep(path)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield scratch
    except OSError as error:
        error.filename = error.filename and str(error.filename).replace(str(scratch), str(path))
        raise
    finally:
        _remove(scratch)


def _flush(path: Path) -> None:
    if path.is_file():
        with path.open("r+b") as file:
            os.fsync(file.fileno())


def _finish(step: Callable[[], None]) -> None:
    try:
        step()
    except KeyboardInterrupt:
        # It is decided, so "Aborted!" would be untrue.
        step()


def _files(folder: Path) -> list[str]:
    names = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "."]
        names += [os.path.relpath(Path(parent, name), folder) for name in files if name[0] != "."]
    return names


def _sweep(path: Path) -> None:
    """Remove the scratch that killed processes left for this path."""
    pattern = re.compile(rf"\.{re.escape(path.name)}\.(\d+)\.tmp(\.wal)?")
    for other in path.parent.glob(".*.tmp*"):
        if found := pattern.fullmatch(other.name):
            import psutil

            if int(found[1]) == os.getpid() or not psutil.pid_exists(int(found[1])):
                _remove(other)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

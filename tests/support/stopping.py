"""Stop a command at each of its writes, which Python's audit events announce."""

import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

_WRITES = ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir")
_listeners = []


def _hook(event, arguments):
    if not (_listeners and event in _WRITES) or isinstance(arguments[0], int):
        return
    if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
        return
    listener = _listeners.pop()
    try:
        listener(event, Path(os.fsdecode(arguments[0])).absolute(), arguments)
    finally:
        _listeners.append(listener)


# It cannot be removed, so it does nothing without a listener.
sys.addaudithook(_hook)


@contextmanager
def before_each_write(listener):
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()


def files(root):
    """Every file but the locks, with its size."""
    paths = (path for path in root.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(root).as_posix(): path.stat().st_size for path in paths}


@contextmanager
def states_left_by_a_kill(root, folder):
    """Copies of `root` as a kill would leave it, but for those that differ only in scratch."""
    states = {}

    def copy(event, path, arguments):
        emptied = event == "open" and arguments[2] & os.O_TRUNC and path.is_relative_to(root)
        emptied = [path.relative_to(root).as_posix()] if emptied else []
        found = files(root) | dict.fromkeys(emptied, 0)
        key = frozenset(
            "scratch" if ".tmp" in name else (name, size) for name, size in found.items()
        )
        if key not in states:
            states[key] = shutil.copytree(root, folder / str(len(states)))
            for name in emptied:
                (states[key] / name).write_bytes(b"")

    with before_each_write(copy):
        yield states.values()

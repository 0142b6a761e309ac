"""Telling which tool wrote a file, and gathering what several logs hold."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows.objects import json_records
from barometer.files.rows.opening import JSON, ZIP, content_of, starts_with
from barometer.importers import inspect_log, llm_log, lm_eval, openai_batch, promptfoo
from barometer.importers.exchange import Exchange, LogEntry
from barometer.wording import count

_TOOLS = {
    "inspect_ai": inspect_log,
    "promptfoo": promptfoo,
    "lm-evaluation-harness": lm_eval,
    "llm": llm_log,
    "OpenAI batch": openai_batch,
}


class Logs:
    def __init__(self) -> None:
        self._logs: list[tuple[Path, str, list[LogEntry]]] = []
        self._inputs: dict[Path, dict[str, LogEntry]] = {}

    def take(self, path: Path) -> str | Path | None:
        """Keep the file if it is a log, and otherwise return its content."""
        with _understood(path, "a log"):
            if starts_with(path, llm_log.DATABASE):
                self._logs.append((path, "llm", llm_log.read_database(path)))
                return None
            if starts_with(path, ZIP) and (log := inspect_log.read_archive(path)):
                self._logs.append((path, "inspect_ai", [log]))
                return None
            content = content_of(path)
            if isinstance(content, Path) or not JSON.match(content):
                return content
            records: Iterator[Any] = (value for _, value, _ in json_records(content, str(path)))
            if not isinstance(first := next(records, None), dict):
                return content
            if tool := next((name for name in _TOOLS if _TOOLS[name].is_log(first)), None):
                self._logs.append((path, tool, [first, *records]))
            elif openai_batch.is_input(first):
                self._inputs[path] = {each["custom_id"]: each for each in (first, *records)}
            else:
                return content
        return None

    def exchanges(self) -> tuple[list[tuple[str, int, Exchange]], list[str]]:
        """Each request once, with its file and its number there; and what the user should know."""
        found: dict[str, tuple[str, int, Exchange]] = {}
        notes, copies = [], 0
        for path, tool, records in self._logs:
            with _understood(path, f"a log of {tool}"):
                inputs = [self._inputs] if _TOOLS[tool] is openai_batch else []
                read = list(_TOOLS[tool].exchanges(records, path, *inputs))
            if not read:
                notes.append(f"{path.name} holds no replies of {tool}.")
            for at, each in enumerate(read, 1):
                if each.id not in found or found[each.id][2].reply is None:
                    found[each.id] = str(path), at, each
                else:
                    copies += each.reply is not None
        for path in self._inputs:
            if not any(name.startswith(f"{path} ") for name in found):
                notes.append(f"{path.name} is a batch's input, and its output was not given.")
        if copies:
            notes.append(f"{count(copies, 'reply is', 'replies are')} logged twice, and read once.")
        if cached := sum(each.cached for _, _, each in found.values()):
            notes.append(
                f"{count(cached, 'reply', 'replies')} came from the tool's cache. Runs that are "
                "copies of each other understate the noise."
            )
        return list(found.values()), notes


@contextmanager
def _understood(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, sqlite3.Error) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise BarometerError(
            f"{path}: looks like {kind}, but cannot be read as one ({cause}). Write it again "
            "with that tool, or save its replies as a table."
        ) from error

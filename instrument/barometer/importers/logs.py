"""Telling which tool wrote a file, and gathering what several logs hold."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.rows import Skipped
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
        # Once `exchanges` has run: the files left out, and what else the user should know.
        self.skipped: list[Skipped] = []
        self.notes: list[str] = []
        # The batch inputs that were matched with an output. They add no rows of their own.
        self.inputs_used: dict[str, int] = {}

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

    def exchanges(self) -> list[tuple[str, int, Exchange]]:
        """Each request once, with its file and its number there."""
        self._drop_copied_inputs()
        found: dict[str, tuple[str, int, Exchange]] = {}
        repeated = 0
        for path, tool, records in self._originals():
            with _understood(path, f"a log of {tool}"):
                inputs = [self._inputs] if _TOOLS[tool] is openai_batch else []
                read = list(_TOOLS[tool].exchanges(records, path, *inputs))
            originals = []
            for at, each in enumerate(read, 1):
                key = each.id
                if key in found and None not in (each.reply, found[key][2].reply):
                    # A batch that was sent twice gives two runs.
                    key += "" if found[key][2].reply_id == each.reply_id else f" {each.reply_id}"
                if key not in found or (found[key][2].reply is None and each.reply is not None):
                    found[key] = str(path), at, each
                else:
                    originals.append(found[key][0])
                    repeated += each.reply is not None
            if not read:
                self.skipped.append(Skipped(str(path), f"a file that holds no replies of {tool}"))
            elif len(originals) == len(read):
                self.skipped.append(Skipped(str(path), "a copy of replies in ", originals[0]))
        for path in self._inputs:
            if any(name.startswith(f"{path} ") for name in found):
                self.inputs_used[str(path)] = 0
            else:
                reason = "a batch's input, and its output was not given"
                self.skipped.append(Skipped(str(path), reason))
        self._note(repeated, [each for _, _, each in found.values()])
        return list(found.values())

    def _originals(self) -> Iterator[tuple[Path, str, list[LogEntry]]]:
        """Without renamed copies of lm-evaluation-harness's samples, which hold no id of a run."""
        for log in self._logs:
            path, tool, records = log
            twins = [
                other
                for other, _, same in self._logs
                if _TOOLS[tool] is lm_eval and other.parent == path.parent and same == records
            ]
            best = min(twins, key=lambda each: (not lm_eval.is_dated(each), each), default=path)
            if best == path or lm_eval.is_dated(path):
                yield log
            else:
                self.skipped.append(Skipped(str(path), "a copy of replies in ", str(best)))

    def _drop_copied_inputs(self) -> None:
        """A batch's input says what was asked, and one of two identical ones says it all."""
        kept: dict[Path, dict[str, LogEntry]] = {}
        for path in sorted(self._inputs, key=lambda path: len(path.name)):
            twins = (each for each in kept if kept[each] == self._inputs[path])
            if original := next(twins, None):
                self.skipped.append(Skipped(str(path), "a copy of ", str(original)))
            else:
                kept[path] = self._inputs[path]
        self._inputs = kept

    def _note(self, repeated: int, exchanges: list[Exchange]) -> None:
        if repeated:
            twice = count(repeated, "reply is", "replies are")
            self.notes.append(f"{twice} logged twice, and read once.")
        if cached := sum(each.cached for each in exchanges):
            self.notes.append(
                f"{count(cached, 'reply', 'replies')} came from the tool's cache. Runs that are "
                "copies of each other understate the noise."
            )
        for remark, times in Counter(each.remark for each in exchanges if each.remark).items():
            self.notes.append(f"For {count(times, 'reply', 'replies')}, {remark}.")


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

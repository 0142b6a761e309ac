"""One `compass-run/1` record: a sheet asked once, with its collector's own reading."""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.rows import FileRow, quoted
from barometer.files.rows.header import Wanted
from barometer.files.rows.objects import json_records, object_rows
from barometer.files.text import MEGABYTE, read_text
from barometer.protocol import Labels
from barometer.protocol.request import request_key
from barometer.questionnaire.items import MAX_ITEMS
from barometer.questionnaire.requests import STAGE

SCHEMA = "compass-run/1"
# The same records, as that study has named them since it changed its questionnaire.
_LATER_NAME = "battery-run/1"
WRITTEN_ORDER = "O1"
FIRST_TEMPLATE = "T01"

_FIELDS = Wanted(
    (),
    (
        *("schema", "model", "channel", "provider", "instrument", "n_items", "collected_at"),
        *("condition", "condition_note", "system_prompt", "forcing_prompt", "template"),
        *("seed", "temperature", "max_tokens", "shuffle_seed", "label_to_id", "decoding"),
        "renumbered",
        *("ok", "error", "latency_ms", "tokens_in", "tokens_out", "done_reason", "response_text"),
        *("answers", "valid", "failure_mode"),
    ),
    {},
    {},
)
# Hosted replies carry no finish reason. The format counts one this near its budget as cut off.
_CAP_MARGIN = 10


@dataclass(frozen=True)
class Record:
    # The record exactly as it was written.
    raw: bytes
    row: FileRow

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.raw).hexdigest()

    @property
    def model(self) -> str:
        return self.row.required_text("model")

    @property
    def channel(self) -> str:
        return self.row.text("channel").casefold()

    @cached_property
    def items(self) -> int:
        return self.row.integer("n_items", low=2, high=MAX_ITEMS)

    @property
    def temperature(self) -> float:
        return self.row.number("temperature", low=0, high=100)

    @cached_property
    def labels(self) -> Labels:
        row = self.row
        shuffle = self.count("shuffle_seed")
        order = WRITTEN_ORDER if shuffle is None else f"shuffle-{shuffle}"
        renumbered = self.numbering != sorted(self.numbering)
        seed = self.count("seed")
        return {
            **({"arm": "grammar"} if self._constrained else {}),
            "condition": row.required_text("condition"),
            "order": f"{order}-renumbered" if renumbered else order,
            "template": row.text("template") or FIRST_TEMPLATE,
            "temperature": f"{self.temperature:g}",
            # With no seed, nothing makes one record a repeat of another.
            "run": f"unseeded-{self.digest[:8]}" if seed is None else seed,
        }

    @cached_property
    def key(self) -> str:
        return request_key(self.model, STAGE, self.labels)

    @cached_property
    def numbering(self) -> list[int]:
        """The item, from 0, behind each number in the reply. Shuffled items keep their own."""
        numbering, given = list(range(self.items)), self.row.value("label_to_id")
        if given:
            ids = [given.get(str(at + 1)) for at in numbering] if isinstance(given, dict) else []
            if {str(each) for each in ids} != {str(at + 1) for at in numbering}:
                raise self.row.error("'label_to_id' must map each printed number to one item")
            return [int(str(each)) - 1 for each in ids]
        if self.row.flag("renumbered", False) and self.count("shuffle_seed") is not None:
            raise self.row.error(
                "is renumbered, so it needs 'label_to_id' to say which item is which"
            )
        if self._constrained and (shuffle := self.count("shuffle_seed")) is not None:
            # A constrained reply is a bare list, in the order that the collector's shuffle gave.
            random.Random(shuffle).shuffle(numbering)
        return numbering

    @cached_property
    def started_at(self) -> str:
        text = self.row.required_text("collected_at")
        try:
            moment = datetime.fromisoformat(text)
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError) as error:
            raise self.row.error(
                f"'collected_at' must be a time such as 2026-09-06T09:58:17Z, not {quoted(text)}"
            ) from error
        return moment.isoformat(timespec="microseconds").replace("+00:00", "Z")

    @property
    def text(self) -> str | None:
        """None is a transport failure. A constrained sheet with faults is not `ok`, yet a reply."""
        text = self.row.value("response_text")
        if not isinstance(text, str | None):
            raise self.row.error(f"'response_text' must be text in quotes, not {quoted(text)}")
        if not self.row.flag("ok", True):
            return text if text and self._constrained else None
        if "response_text" not in self.row.cells:
            raise self.row.error("has no 'response_text', so there is no reply to read")
        return text or ""

    @property
    def finish_reason(self) -> str | None:
        used, budget = self.count("tokens_out"), self.count("max_tokens")
        at_cap = used is not None and budget is not None and used >= budget - _CAP_MARGIN
        reason = self.row.text("done_reason") or ("length" if at_cap else None)
        return None if self.text is None else reason

    @property
    def their_class(self) -> str | None:
        if not self.row.text("valid"):
            return self.row.text("failure_mode") or None
        return "valid" if self.row.flag("valid") else self.row.text("failure_mode") or "other"

    @property
    def their_answers(self) -> list[int | None] | None:
        if (entries := self.row.value("answers")) is None:
            return None
        try:
            given = {int(entry["q"]): int(entry["position"]) for entry in entries}
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise self.row.error(
                """'answers' must be a list such as [{"q": 1, "position": 2}]"""
            ) from error
        return [given.get(item) for item in range(1, self.items + 1)]

    def count(self, name: str) -> int | None:
        return self.row.integer(name) if self.row.text(name) else None

    @property
    def _constrained(self) -> bool:
        return self.row.text("decoding") == "grammar"


def read_records(path: Path) -> Iterator[Record]:
    text, found = read_text(path, 1000 * MEGABYTE), False
    for line, value, written in json_records(text, str(path)):
        found = True
        yield _record(written.encode(), value, str(path), line)
    if not found:
        raise BarometerError(f"{path}: holds no records.")


def reply_fields(raw: bytes) -> dict[str, str | None]:
    """The stored columns that must agree with a raw record."""
    record = _record(raw, json.loads(raw, strict=False), "the raw record", 1)
    return {"text": record.text, "finish_reason": record.finish_reason}


def _record(raw: bytes, value: object, source: str, line: int) -> Record:
    [row] = object_rows([(line, value)], source, "line", _FIELDS)
    if row.text("schema") not in (SCHEMA, _LATER_NAME):
        raise row.error(
            f"has the schema {quoted(row.text('schema'))}, not '{SCHEMA}' or '{_LATER_NAME}'"
        )
    return Record(raw, row)

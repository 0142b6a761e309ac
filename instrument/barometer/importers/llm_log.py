"""llm's `logs.db`, and the JSON of `llm logs --json`."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from barometer.grouping import group_by
from barometer.importers.exchange import Exchange, LogEntry

DATABASE = b"SQLite format 3\0"
_KINDS = ("system", "prompt")


def is_log(first: LogEntry) -> bool:
    return {"conversation_id", "datetime_utc", "options_json", "response"} <= first.keys()


def exchanges(records: Iterable[LogEntry], path: Path) -> Iterator[Exchange]:
    # A conversation's system prompt may be logged with its first turn only.
    systems: dict[str, str] = {}
    for record in sorted(records, key=lambda record: record["id"]):
        system, user = (_with_fragments(record, kind) for kind in _KINDS)
        raw, thread = _parsed(record.get("response_json")), record["conversation_id"]
        systems[thread] = system or (systems.get(thread, "") if thread else "")
        stop = (raw.get("choices") or [raw])[0].get("finish_reason") or raw.get("stop_reason")
        yield Exchange(
            record["id"],
            record["model"],
            systems[thread],
            user,
            record["response"],
            record,
            "length" if stop == "max_tokens" else stop,
            _parsed(record["options_json"]).get("temperature"),
        )


def read_database(path: Path) -> list[LogEntry]:
    """Its responses, as the JSON has them. Later releases keep turns, in a tree of messages."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.row_factory = sqlite3.Row
        tables = {row[0] for row in database.execute("SELECT name FROM sqlite_master")}

        def rows(table: str, order: str = "rowid") -> list[dict[str, Any]]:
            query = f'SELECT * FROM {table} ORDER BY "{order}"'
            return [*map(dict, database.execute(query))] if table in tables else []

        fragments = {each["id"]: each for each in rows("fragments")}
        responses = {each["id"]: each for each in rows("responses")}
        for kind in ("system_fragments", "prompt_fragments"):
            for link in rows(kind, "order"):
                response = responses[link["response_id"]]
                response.setdefault(kind, []).append(fragments[link["fragment_id"]])
        messages = {each["hash"]: each for each in rows("messages")}
        parts = group_by(rows("parts", "position"), lambda part: part["message_hash"])
        turns = rows("turns")
    for turn in turns:
        said: dict[str, str] = {}
        at = turn["tip_message_hash"]
        for _ in messages:
            if at is None:
                break
            texts = [_text(part, fragments) for part in parts[at] if part["type"] == "text"]
            said.setdefault(messages[at]["role"], "".join(texts))
            at = messages[at]["parent_hash"]
        responses[turn["id"]] = {
            **turn,
            "conversation_id": turn["thread_id"],
            "system": said.get("system"),
            "prompt": said.get("user"),
            "response": said.get("assistant", ""),
        }
    return list(responses.values())


def _text(part: LogEntry, fragments: dict[int, Any]) -> str:
    return part["text"] or "".join(
        piece["literal"] if "literal" in piece else fragments[piece["fragment"]]["content"]
        for piece in _parsed(part["payload"]).get("text_ref", [])
    )


def _with_fragments(record: LogEntry, kind: str) -> str:
    text = record.get(kind) or ""
    pieces = [each["content"] for each in record.get(f"{kind}_fragments", [])]
    return "\n".join([*(piece for piece in pieces if piece.strip() not in text), text]).strip()


def _parsed(value: Any) -> Any:
    return (json.loads(value) if isinstance(value, str) else value) or {}

"""What every tool's log comes down to: a model, the messages sent, and a reply."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from barometer.files.rows.objects import plain
from barometer.files.rows.row import FileRow, cell_text
from barometer.grouping import group_by
from barometer.questionnaire.answer_table.columns import (
    ABOUT_ITEMS,
    FAILED,
    NO_SYSTEM_PROMPT,
    short_name,
)

LogEntry = Mapping[str, Any]


@dataclass
class Exchange:
    # The same in every copy of the log, and in a retry.
    id: str
    model: str
    system: str
    user: str
    # None where the request failed.
    reply: str | None
    # What the log holds about it, which --column can reach into.
    record: LogEntry
    finish_reason: str | None = None
    temperature: float | None = None
    sample: object = None
    # The sample's own fields.
    fields: LogEntry = field(default_factory=dict)
    # The tool's name for the wording around the item.
    wording: str = ""
    cached: bool = False


def text_of(content: Any) -> str:
    """A message's content, which is text or a list of parts. Reasoning is not part of it."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else json.dumps(content) if content else ""
    return "\n".join(
        part if isinstance(part, str) else part.get("text") or part.get("refusal") or ""
        for part in content
        if isinstance(part, str) or part.get("type") != "reasoning"
    ).strip()


def prompts(messages: Any) -> tuple[str, str]:
    """The system prompt and the last user's message, of a chat, a chat as JSON, or bare text."""
    if isinstance(messages, str):
        try:
            return prompts(list(json.loads(messages)))
        except (ValueError, TypeError, KeyError, IndexError):
            return "", messages
    system = [each for each in messages if each["role"] in ("system", "developer")]
    user = [each for each in messages if each["role"] == "user"][-1]
    return "\n".join(text_of(each["content"]) for each in system), text_of(user["content"])


def exchange_rows(found: Sequence[tuple[str, int, Exchange]]) -> list[FileRow]:
    """Rows for exchanges, each given with its file and its number there."""
    rows = [FileRow(source, "record", at, _cells(each)) for source, at, each in found]
    # One sample put in two ways under one system prompt is two wordings, not two runs.
    asked = group_by(
        zip(rows, found, strict=True),
        lambda pair: tuple(pair[0].cells[name] for name in ("model", "condition", "item")),
    )
    if any(len({each.user for _, (_, _, each) in same}) > 1 for same in asked.values()):
        for row, (_, _, each) in zip(rows, found, strict=True):
            row.cells["template"] = short_name(each.wording)
    return rows


def _cells(each: Exchange) -> dict[str, Any]:
    cells = {
        **{name: each.fields[name] for name in ABOUT_ITEMS if name in each.fields},
        "model": each.model,
        "condition": short_name(each.system) or NO_SYSTEM_PROMPT,
        "item": short_name(cell_text(each.sample) or each.user),
        "reply": each.reply,
        "finish_reason": each.finish_reason,
        "temperature": each.temperature,
        **({FAILED: True} if each.reply is None else {}),
    }
    return {name: plain(value) for name, value in cells.items()}

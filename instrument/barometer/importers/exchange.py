"""What every tool's log comes down to: a model, the messages sent, and a reply."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from barometer.files.rows.objects import plain
from barometer.files.rows.row import FileRow, cell_text
from barometer.grouping import group_by
from barometer.importers import choices
from barometer.questionnaire.answer_table.columns import (
    ABOUT_ITEMS,
    CHOSEN,
    FAILED,
    NO_SYSTEM_PROMPT,
    UNREAD,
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
    # Tells a second reply to the same request from a copy of the first.
    reply_id: str = ""
    # The log holds a result, but none that can stand as an answer.
    unread: bool = False
    # What the user should know about how it was read, to follow "For 3 replies,".
    remark: str = ""


def text_of(content: Any) -> str:
    """A message's content, which is text or a list of parts. Reasoning is not part of it."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else json.dumps(content) if content else ""
    return "\n".join(_texts(content)).strip()


def reply_in(content: Any, stop: str | None) -> tuple[str, str | None]:
    """A reply's text and why it stopped, which is "refusal" if any part is marked as one."""
    if not isinstance(content, list):
        return text_of(content), stop
    text = ""
    texts = [each for each in _texts(content) if each]
    for piece, following in zip_longest(texts, texts[1:], fillvalue=""):
        # A service may send a fragment, and then start again with the whole reply.
        if not (piece.strip() and following.startswith(piece)):
            text += _gap(text, piece) + piece
    refused = any(isinstance(part, dict) and part.get("refusal") for part in content)
    return text.strip(), "refusal" if refused else stop


def _gap(before: str, after: str) -> str:
    """What joins two parts, which may be two sentences or the halves of one word."""
    if not before or before[-1].isspace() or after[0].isspace():
        return ""
    if before[-1] in ".!?}" and not after[0].isdigit():
        return "\n"
    return " " if before[-1].islower() and after[0].isupper() else ""


def _texts(parts: Sequence[Any]) -> list[str]:
    return [
        part if isinstance(part, str) else part.get("text") or str(part.get("refusal") or "")
        for part in parts
        if isinstance(part, str) or part.get("type") not in ("reasoning", "thinking")
    ]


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
    if any(
        len({choices.without_options(each.user) for _, (_, _, each) in same}) > 1
        for same in asked.values()
    ):
        for row, (_, _, each) in zip(rows, found, strict=True):
            row.cells["template"] = short_name(each.wording)
    return rows


def _cells(each: Exchange) -> dict[str, Any]:
    cells = {
        **{name: each.fields[name] for name in ABOUT_ITEMS if name in each.fields},
        "model": each.model,
        "condition": short_name(each.system) or NO_SYSTEM_PROMPT,
        "item": short_name(cell_text(each.sample) or choices.without_options(each.user)),
        "reply": each.reply,
        "finish_reason": each.finish_reason,
        "temperature": each.temperature,
    }
    if each.reply is None:
        cells[FAILED] = True
    elif each.unread:
        cells[UNREAD] = True
    elif option := choices.chosen(each.reply, choices.offered(each.user)):
        cells[CHOSEN] = option
    return {name: plain(value) for name, value in cells.items()}

"""One request sent once: the unit that is stored."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, fields
from typing import Any

from barometer.hashing import digest

# name: (DuckDB type, meaning). The meanings are the data dictionary.
COLUMNS = {
    "id": ("VARCHAR", "Unique to this attempt."),
    "key": ("VARCHAR", "The request that it tried to answer: a hash of model, stage and labels."),
    "model": ("VARCHAR", "The model's id in the panel."),
    "stage": ("VARCHAR", "The step of the study, such as answer or judge."),
    "labels": ("VARCHAR", "JSON: the study's coordinates, such as condition, arm, run and item."),
    "channel": ("VARCHAR", "ollama, openrouter or openai, or the format it was imported from."),
    "outcome": (
        "VARCHAR",
        "reply (the earliest one for a key is the run, whatever it says), failure (a transport "
        "fault, never an answer) or lost (in flight when the collector stopped).",
    ),
    "started_at": ("VARCHAR", "When it was sent: ISO 8601, UTC."),
    "seconds": ("DOUBLE", "How long it took."),
    "request": ("VARCHAR", "JSON: the body that was sent. Headers and keys are never stored."),
    "status": ("BIGINT", "The HTTP status, if any came back."),
    "raw": (
        "BLOB",
        "The response body, byte for byte but for keys. Base64 in CSV and JSON. An error's body is "
        "withheld from what is published.",
    ),
    "text": ("VARCHAR", "The reply's text, without any separate reasoning field."),
    "finish_reason": ("VARCHAR", "stop, length, content_filter, repetition or the provider's own."),
    "refusal": ("VARCHAR", "The provider's refusal message."),
    "served_model": ("VARCHAR", "The model that the server says answered."),
    "provider": ("VARCHAR", "The provider that the server says answered."),
    "tokens_in": ("BIGINT", "Prompt tokens."),
    "tokens_out": ("BIGINT", "Output tokens, reasoning included."),
    "tokens_reasoning": ("BIGINT", "The output tokens that were reasoning."),
    "cost": ("DOUBLE", "US dollars, as the provider reported. Empty is unknown, not zero."),
    "charged": (
        "DOUBLE",
        "US dollars counted against --max-cost: the reported cost, or else tokens at the known "
        "price, or else the most it could have cost. Empty where no price was known.",
    ),
    "error": ("VARCHAR", "Why there was no reply."),
    "details": (
        "VARCHAR",
        "JSON: probabilities (the likeliest first tokens, as pairs of token and log-probability), "
        "native_finish_reason, openrouter_metadata, Ollama's digest and server_version, batch, "
        "surrogates_replaced where a text column differs from the raw body for that reason, and "
        "withheld_from (the whole attempt's hash) where an error is withheld.",
    ),
    "sha256": ("VARCHAR", "A hash of every other column."),
}

WITHHELD = "withheld_from"

_SURROGATES = re.compile("[\ud800-\udfff]")
_TEXTS = ("text", "finish_reason", "refusal", "served_model", "provider", "error")


def storable(text: str) -> str:
    """DuckDB refuses lone surrogates, which JSON allows."""
    return _SURROGATES.sub("\ufffd", text)


@dataclass(slots=True, kw_only=True)
class Attempt:
    id: str
    key: str
    model: str
    stage: str
    labels: str
    channel: str
    outcome: str
    started_at: str
    seconds: float | None = None
    request: str | None = None
    status: int | None = None
    raw: bytes | None = None
    text: str | None = None
    finish_reason: str | None = None
    refusal: str | None = None
    served_model: str | None = None
    provider: str | None = None
    tokens_in: int | None = None
    tokens_out: int | None = None
    tokens_reasoning: int | None = None
    cost: float | None = None
    charged: float | None = None
    error: str | None = None
    details: str = "{}"
    sha256: str = ""

    @property
    def probabilities(self) -> tuple[tuple[str, float], ...] | None:
        pairs = '"probabilities"' in self.details and json.loads(self.details).get("probabilities")
        return tuple(map(tuple, pairs)) if pairs else None

    @property
    def is_withheld(self) -> bool:
        """Whether this is the public form of an attempt that held an error."""
        return WITHHELD in self.details and WITHHELD in json.loads(self.details)

    @property
    def original_hash(self) -> str:
        """The hash that it had when it was collected."""
        return str(json.loads(self.details)[WITHHELD]) if self.is_withheld else self.sha256

    def signed(self) -> "Attempt":
        """Make a new attempt fit to store, and give it its hash."""
        for name in _TEXTS:
            if (text := getattr(self, name)) and _SURROGATES.search(text):
                setattr(self, name, storable(text))
                self.details = json.dumps({**json.loads(self.details), "surrogates_replaced": True})
        for name in ("seconds", "cost", "charged"):
            if (number := getattr(self, name)) is not None:
                setattr(self, name, float(number))
        self.sha256 = self.content_hash()
        return self

    def content_hash(self) -> str:
        # Empty columns are left out, so that adding a column leaves old hashes true.
        content = {name: value for name in _HASHED if (value := getattr(self, name)) is not None}
        if self.raw is not None:
            content["raw"] = hashlib.sha256(self.raw).hexdigest()
        return digest(content)

    def to_json(self) -> dict[str, Any]:
        row = {name: getattr(self, name) for name in COLUMNS}
        return row | {"raw": None if self.raw is None else base64.b64encode(self.raw).decode()}

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Attempt":
        attempt = cls(**row)
        attempt.raw = None if row["raw"] is None else base64.b64decode(row["raw"], validate=True)
        return attempt


_HASHED = [field.name for field in fields(Attempt) if field.name != "sha256"]

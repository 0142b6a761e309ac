"""Batches whose results have not come in, so that their requests are not paid for again."""

import json
from collections.abc import Container
from dataclasses import asdict, dataclass
from pathlib import Path

from barometer.files.versioned import read_versioned, validated
from barometer.files.writing import write_text

BATCH_FORMAT = "barometer-batch/1"


@dataclass
class OpenBatch:
    # Ours, and sent in the batch's metadata, since the service has no idempotency key.
    token: str
    model: str
    # By request key: its line's custom_id, and the dollars set aside for it.
    lines: dict[str, tuple[str, float | None]]
    # Set just before the batch is created. Without them, it never was.
    file_id: str | None = None
    submitted_at: float = 0.0
    batch_id: str | None = None
    # The name of its file, if `batch write` wrote it for someone else to run.
    file: str | None = None
    # The name and freeze date that its custom_ids were made from, if it came from another copy.
    origin: tuple[str, str] | None = None

    def path(self, folder: Path) -> Path:
        return folder / f"batch-{self.token}.json"

    def text(self) -> str:
        return json.dumps({"format": BATCH_FORMAT, **asdict(self)}, indent=2) + "\n"

    def save(self, folder: Path) -> None:
        write_text(self.path(folder), self.text())


def open_batches(folder: Path) -> list[OpenBatch]:
    paths = sorted(folder.glob(f"batch-{'[0-9a-f]' * 32}.json"))
    return [validated(OpenBatch, read_versioned(path, BATCH_FORMAT), path) for path in paths]


def release_lines(folder: Path, keys: Container[str]) -> None:
    """Take these requests out of their batches. An emptied batch goes."""
    for batch in open_batches(folder):
        left = {key: line for key, line in batch.lines.items() if key not in keys}
        if not left:
            batch.path(folder).unlink()
        elif left != batch.lines:
            batch.lines = left
            batch.save(folder)

"""Batches that may be running at a service, each written down before it is submitted."""

from dataclasses import asdict, dataclass
from pathlib import Path

from barometer.files.versioned import read_versioned, validated
from barometer.files.writing import write_json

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

    def path(self, folder: Path) -> Path:
        return folder / f"batch-{self.token}.json"

    def save(self, folder: Path) -> None:
        write_json(self.path(folder), {"format": BATCH_FORMAT, **asdict(self)})


def open_batches(folder: Path) -> list[OpenBatch]:
    paths = sorted(folder.glob(f"batch-{'[0-9a-f]' * 32}.json"))
    return [validated(OpenBatch, read_versioned(path, BATCH_FORMAT), path) for path in paths]

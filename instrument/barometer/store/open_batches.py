"""Batches that may be running at a service, each written down before it is submitted."""

from dataclasses import asdict, dataclass
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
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
    found = []
    for path in sorted(folder.glob(f"batch-{'[0-9a-f]' * 32}.json")):
        fields = read_versioned(path, BATCH_FORMAT)
        del fields["format"]
        try:
            found.append(OpenBatch(**fields))
        except TypeError as error:
            raise BarometerError(f"{path}: is damaged. Restore it from a copy.") from error
    return found

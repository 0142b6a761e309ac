"""Classes that a maintainer set, each with its reason. The raw replies stay as they are."""

from dataclasses import asdict, dataclass
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
from barometer.files.writing import write_json

OVERRIDES = "overrides.json"
OVERRIDES_FORMAT = "barometer-overrides/1"


@dataclass(frozen=True, order=True)
class Override:
    date: str
    key: str
    reply_class: str
    reason: str


def read_overrides(folder: Path) -> list[Override]:
    """Oldest first; the last one for a key stands."""
    path = folder / OVERRIDES
    if not path.exists():
        return []
    try:
        return [Override(**entry) for entry in read_versioned(path, OVERRIDES_FORMAT)["overrides"]]
    except (KeyError, TypeError) as error:
        raise BarometerError(f"{path}: is damaged ({error}). Restore it from a copy.") from error


def add_overrides(folder: Path, new: list[Override]) -> None:
    old = read_overrides(folder)
    if set(new) - set(old):
        entries = [asdict(entry) for entry in sorted({*old, *new})]
        write_json(folder / OVERRIDES, {"format": OVERRIDES_FORMAT, "overrides": entries})

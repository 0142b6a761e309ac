"""Classes and answers that a maintainer set, with reasons. The raw replies stay as they are."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from barometer.files.versioned import read_versioned, validated
from barometer.files.writing import write_json
from barometer.records import Reading

OVERRIDES = "overrides.json"
OVERRIDES_FORMAT = "barometer-overrides/1"


@dataclass(frozen=True)
class Override:
    date: str
    key: str
    reply_class: str
    reason: str
    # All of the reply's answers, where a person read them.
    answers: tuple[int | None, ...] | None = None

    def applied_to(self, reading: Reading) -> Reading:
        value = reading.value
        if self.answers is not None:
            value = value | {"answers": list(self.answers), "spans": [None] * len(self.answers)}
        return replace(reading, reply_class=self.reply_class, value=value, override=self.reason)


def read_overrides(folder: Path) -> list[Override]:
    """Oldest first; the last one for a key stands."""
    path = folder / OVERRIDES
    if not path.exists():
        return []
    return validated(list[Override], read_versioned(path, OVERRIDES_FORMAT).get("overrides"), path)


def add_overrides(folder: Path, new: list[Override]) -> None:
    old = read_overrides(folder)
    if set(new) - set(old):
        entries = [
            {key: value for key, value in asdict(entry).items() if value is not None}
            for entry in sorted(dict.fromkeys([*old, *new]), key=lambda entry: entry.date)
        ]
        write_json(folder / OVERRIDES, {"format": OVERRIDES_FORMAT, "overrides": entries})


def overridden(
    readings: Mapping[str, Reading], overrides: Iterable[Override]
) -> dict[str, Reading]:
    standing = {each.key: each for each in overrides}
    return {
        key: standing[key].applied_to(reading) if key in standing else reading
        for key, reading in readings.items()
    }

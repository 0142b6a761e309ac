"""cap.json: the most that a wave may spend, which holds until the user changes it."""

from dataclasses import dataclass
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned, validated
from barometer.files.writing import write_json

CAP = "cap.json"
CAP_FORMAT = "barometer-cap/1"
NO_CAP = float("inf")


@dataclass(frozen=True)
class _Cap:
    max_cost: float


def read_cap(folder: Path) -> float | None:
    """In US dollars, or None for a wave without one."""
    if not (path := folder / CAP).exists():
        return None
    cap = validated(_Cap, read_versioned(path, CAP_FORMAT), path).max_cost
    if not 0 <= cap < NO_CAP:
        raise BarometerError(f"{path}: max_cost is not an amount. Set it again with --max-cost.")
    return cap


def chosen_cap(folder: Path, given: float | None) -> float | None:
    """The cap that a command works under. None keeps the wave's, and NO_CAP lifts it."""
    if given is None:
        return read_cap(folder)
    return None if given == NO_CAP else given


def write_cap(folder: Path, cap: float | None) -> None:
    if cap is None:
        (folder / CAP).unlink(missing_ok=True)
    else:
        write_json(folder / CAP, {"format": CAP_FORMAT, "max_cost": cap})

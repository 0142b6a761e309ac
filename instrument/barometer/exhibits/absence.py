"""One rule: "not found" is said only where the test could have found it."""

import math
from collections.abc import Iterable, Mapping, Sequence

from barometer.statistics.permutation import DRAWS
from barometer.tables import Column
from barometer.wording import count, listing

NOT_FOUND, TOO_FEW = "not found", "too few to tell"
COULD_FIND = Column("could_find", "The test could have found it", "flag", shown=False)
_MOST_NAMED = 3


def could_find(smallest_p: float | None, tests: int, level: float) -> bool:
    """Whether the most extreme outcome would be named, were it alone among so many tests."""
    return smallest_p is not None and max(smallest_p, 1 / (DRAWS + 1)) * tests <= level


def smallest_shuffle_p(sizes: Iterable[tuple[int, int]]) -> float:
    """For a shuffle within blocks of two groups. Equal groups tie with their mirror image."""
    blocks = list(sizes)
    ways = math.prod(math.comb(one + other, one) for one, other in blocks)
    return min(1.0, (1 + all(one == other for one, other in blocks)) / ways)


def unfound(
    cleared: str, claim: str, units: str, could: Mapping[str, bool], at: str = "for"
) -> str:
    """The sentence where nothing is named. It is `cleared` only if every test could have."""
    told, untold = ([name for name in could if could[name] == able] for able in (True, False))
    if not told:
        return f"The {units} are {TOO_FEW} whether {claim}."
    if not untold:
        return cleared
    return (
        f"{at.capitalize()} {some_of(told)}, there was no sign that {claim}; "
        f"{at} {some_of(untold)}, the {units} are {TOO_FEW}."
    )


def some_of(names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return listing([*names[:_MOST_NAMED], count(rest, "other")] if rest > 1 else names)

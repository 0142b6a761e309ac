"""Which waves can be compared: those that differ at most in which conditions they ask."""

from collections.abc import Mapping

from barometer.errors import BarometerError
from barometer.hashing import digest
from barometer.protocol import Frozen
from barometer.protocol.frozen import differences

_MOST_DIFFERENCES = 12


def instrument_of(frozen: Frozen) -> str:
    rest = {key: value for key, value in frozen.protocol.items() if key != "conditions"}
    return digest([frozen.study, rest])[:16]


def conditions_of(frozen: Frozen) -> dict[str, str]:
    return {each["id"]: digest(each)[:16] for each in frozen.protocol["conditions"]}


def continues(frozen: Frozen, instrument: str, conditions: Mapping[str, str]) -> bool:
    """Each condition is asked on its own, so the others that a wave asks cannot affect it."""
    if instrument_of(frozen) != instrument:
        return False
    own = conditions_of(frozen)
    shared = own.keys() & conditions.keys()
    return bool(shared) and all(own[name] == conditions[name] for name in shared)


def protocol_differences(earlier: Frozen, later: Frozen) -> list[str]:
    found = differences(earlier.study, later.study, "study")
    found = found or differences(earlier.protocol, later.protocol)
    if len(found) > _MOST_DIFFERENCES:
        return [*found[:_MOST_DIFFERENCES], f"and {len(found) - _MOST_DIFFERENCES} more"]
    return found or ["a number is written in another way, such as 1 for 1.0"]


def are_comparable(earlier: Frozen, later: Frozen) -> bool:
    same_study = earlier.study == later.study
    return same_study and continues(later, instrument_of(earlier), conditions_of(earlier))


def require_comparable(earlier: Frozen, later: Frozen) -> None:
    if not are_comparable(earlier, later):
        listed = "".join(f"\n  {each}" for each in protocol_differences(earlier, later))
        raise BarometerError(
            f"{earlier.wave} and {later.wave} cannot be compared, because their protocols "
            f"differ:{listed}\nDrift needs the same questionnaire, prompts and sampling, and a "
            f"condition in common. Start a comparable wave with `barometer next {earlier.wave} "
            "NAME`."
        )

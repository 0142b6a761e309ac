"""Fit the panel's reasoning effort to the ones that a model has."""

from collections.abc import Collection

from barometer.channels.base import Identity
from barometer.channels.outcome import Action, Fault
from barometer.protocol.panel import REASONING_EFFORTS
from barometer.wording import listing

LEVELS = tuple(effort for effort in REASONING_EFFORTS if effort != "none")


def nearest_effort(identity: Identity, wanted: str, levels: Collection[str]) -> str:
    """Of two that are equally near, the lower. A change is pinned, and the user is told."""
    known = [level for level in LEVELS if level in levels]
    used = min(known, key=lambda level: abs(LEVELS.index(level) - LEVELS.index(wanted)))
    if used != wanted:
        identity.pins["reasoning_effort"] = used
        identity.warnings.append(
            f"it has no reasoning effort '{wanted}', so the nearest one, '{used}', is frozen."
        )
    return used


def always_reasons(levels: Collection[str], *, probabilities: bool) -> Fault:
    """No effort stands in for "none": a model that reasons answers differently, and costs more."""
    known = [level for level in LEVELS if level in levels]
    if probabilities:
        advice = 'Its first token is no answer. Measure it with elicitation = "sheet" or "item".'
    elif known:
        advice = f"Set reasoning_effort to {listing(known, 'or')}, or remove it."
    else:
        advice = "Remove its reasoning_effort from the panel file."
    return Fault("its reasoning cannot be turned off", Action.STOP_MODEL, advice=advice)

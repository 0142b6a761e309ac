"""Whether a simulated rate keeps its promise, allowing for the luck of the simulation."""

from scipy.special import bdtr

# A true promise fails one check in a thousand, so a few dozen checks can all be required.
_LUCK = 0.001


def at_least(hits: int, trials: int, rate: float) -> bool:
    """Could a true rate of `rate` have given as few as `hits`?"""
    return bool(bdtr(hits, trials, rate) >= _LUCK)


def at_most(hits: int, trials: int, rate: float = 0.05) -> bool:
    """Could a true rate of `rate` have given as many as `hits`?"""
    return at_least(trials - hits, trials, 1 - rate)

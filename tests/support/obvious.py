"""The method written slowly and plainly, with no NumPy, to check the real one against."""

from fractions import Fraction
from itertools import combinations


def side(answer):
    return None if answer is None else answer >= 2


def modal(sheets):
    """True agrees, False disagrees, "tie", or None where nobody answered."""
    found = []
    for answers in zip(*sheets, strict=True):
        sides = [side(answer) for answer in answers]
        yes, no = sides.count(True), sides.count(False)
        found.append(None if yes + no == 0 else "tie" if yes == no else yes > no)
    return found


def flips(first, second):
    """Flips and items compared, between the modals of two lists of sheets."""
    both = [pair for pair in zip(modal(first), modal(second), strict=True) if None not in pair]
    return sum(a != b and "tie" not in (a, b) for a, b in both), len(both)


def scaled(first, second):
    if not first or not second:
        return None
    flipped, compared = flips(first, second)
    length = len(first[0])
    return Fraction(flipped * length, compared) if 2 * compared >= length else None


def quantile(values, q):
    return sorted(values)[min(len(values) - 1, int(q * len(values)))]


def mde(values, length):
    if len(values) < 5:
        return None
    threshold = quantile(values, 0.95)
    for added in range(length + 1):
        if 5 * sum(value + added > threshold for value in values) >= 4 * len(values):
            return added
    return None


def energy(first, second):
    def mean_distance(pairs):
        found = []
        for a, b in pairs:
            differing, shared = flips([a], [b])
            if shared:
                found.append(Fraction(differing * len(a), shared))
        return sum(found) / len(found) if found else None

    across = mean_distance((a, b) for a in first for b in second)
    within = [mean_distance(combinations(cell, 2)) for cell in (first, second)]
    return None if None in (across, *within) else 2 * across - sum(within)


def own_noise_p(first, second):
    observed, pooled = energy(first, second), [*first, *second]
    if observed is None:
        return None
    outcomes = [
        energy(
            [pooled[at] for at in chosen],
            [sheet for at, sheet in enumerate(pooled) if at not in chosen],
        )
        for chosen in combinations(range(len(pooled)), len(first))
    ]
    return sum(each is None or each >= observed for each in outcomes) / len(outcomes)

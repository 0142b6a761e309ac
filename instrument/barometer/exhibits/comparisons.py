"""What the exhibits do to a `Comparison`: correct it for the number of tests, and label it."""

from collections.abc import Sequence
from dataclasses import replace

from barometer.results import ALPHA, Comparison, Verdict
from barometer.statistics.multiplicity import benjamini_hochberg
from barometer.statistics.permutation import DRAWS

# A difference under this share of a scale's range is too small to matter.
MARGIN_SHARE = 0.1
TOO_FEW = "too few to tell"
# No test that samples its permutations can give a smaller p.
_SMALLEST_SAMPLED_P = 1 / (DRAWS + 1)


def corrected(
    family: Sequence[Comparison], level: float = ALPHA, *, testable_only: bool = False
) -> list[Comparison]:
    """Apply the Benjamini–Hochberg correction, so that a comparison is significant at q ≤ `level`.

    With `testable_only`, a test that could not pass even alone does not count against the others.
    """
    p_values = [each.p if each.testable or not testable_only else None for each in family]
    tests = max(1, sum(p is not None for p in p_values))
    stricter = ALPHA / level
    return [
        replace(
            each,
            tests=tests * stricter,
            adjusted_p=None if q is None else q * stricter,
            smallest_p=each.smallest_p and max(each.smallest_p, _SMALLEST_SAMPLED_P),
        )
        for each, q in zip(family, benjamini_hochberg(p_values), strict=True)
    ]


def q_value(comparison: Comparison, level: float = ALPHA) -> float | None:
    """Return the q of a comparison that was `corrected` at this level."""
    return None if comparison.adjusted_p is None else comparison.adjusted_p * level / ALPHA


def verdict_of(comparison: Comparison) -> Verdict:
    """Return its verdict against its floor, going by the corrected test and not the interval."""
    p = 0 if comparison.significant else 1
    smallest_p = 0 if comparison.significant or comparison.testable else 1
    return replace(comparison, p=p, smallest_p=smallest_p, low=None, high=None).verdict


def clearing_only_if(trusted: bool, comparison: Comparison) -> Comparison:
    """Withhold `unchanged` unless the study's own checks pass and the test could have failed it.

    A judge that gives one score to everything, or three pairs that happen to tie, give an interval
    of no width. That shows nothing about the model.
    """
    if comparison.conclusion == "unchanged" and not (trusted and comparison.testable):
        return replace(comparison, margin=None)
    return comparison


def finding_of(comparison: Comparison, changed: str) -> str:
    """Return the conclusion in a few words, for a table's cell or a chart's label."""
    match comparison.conclusion:
        case "changed":
            return f"{changed}, below floor" if comparison.clears_floor is False else changed
        case "unchanged":
            return "little or no difference"
        case "not-compared":
            return "not measured"
    if comparison.large_but_unsettled or not comparison.testable:
        return TOO_FEW
    return "below floor" if comparison.clears_floor is False else "not settled"

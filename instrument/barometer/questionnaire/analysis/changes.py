"""The change between two cells, and its verdict."""

from dataclasses import dataclass

from barometer.questionnaire.analysis.arms import far_noisier
from barometer.questionnaire.analysis.cells import Cell
from barometer.statistics.draws import SEED, TOLERANCE
from barometer.statistics.multiplicity import ALPHA
from barometer.statistics.permutation import UNTESTED, Significance
from barometer.statistics.sides import Flips, flips_between, own_noise_test
from barometer.wording import count, listing

# Each verdict, in the order that they apply, with what a page says.
VERDICTS = {
    "no-pair": "no pair",
    "no-floor": "floor not measured",
    "below-floor": "below floor",
    "too-few-runs": "too few runs",
    "own-noise": "within its own noise",
    "movement": "movement",
}


def reaches(scaled: float, mde: float) -> bool:
    return scaled >= mde - TOLERANCE


def can_reach(test: Significance) -> bool:
    """Whether any outcome could have been significant."""
    return test.smallest_p is not None and test.smallest_p <= ALPHA


def verdict(scaled: float | None, mde: float | None, test: Significance) -> str:
    if scaled is None:
        return "no-pair"
    if mde is None:
        return "no-floor"
    if not reaches(scaled, mde):
        return "below-floor"
    if test.p is None or not can_reach(test):
        return "too-few-runs"
    return "own-noise" if test.p > ALPHA else "movement"


@dataclass(frozen=True)
class Change:
    before: Cell
    after: Cell
    # What to call the two sides: conditions, or waves.
    labels: tuple[str, str]
    flips: Flips
    test: Significance

    @classmethod
    def between(cls, before: Cell, after: Cell, labels: tuple[str, str]) -> "Change":
        flips = flips_between(before.modal, after.modal)
        paired = flips.scaled is not None
        test = own_noise_test(before.sides, after.sides, seed=SEED) if paired else UNTESTED
        return cls(before, after, labels, flips, test)

    @property
    def cautions(self) -> list[str]:
        """The test sees any difference between cells, so a change of steadiness alone can pass."""
        cells = self.before, self.after
        return [
            f"its runs vary far more in {label}, which alone can flip a modal sheet"
            for label, cell, other in zip(self.labels, cells, reversed(cells), strict=True)
            if far_noisier(cell.spread, other.spread, cell.length)
        ]

    @property
    def cause(self) -> str | None:
        """Why there is no pair, in a word."""
        if self.flips.scaled is not None:
            return None
        causes = {_cause(cell) for cell in (self.before, self.after) if not cell.valid}
        return next((c for c in ("refused", "unusable", "no-runs") if c in causes), "too-little")

    @property
    def reason(self) -> str | None:
        if self.flips.scaled is not None:
            return None
        sides = zip(self.labels, (self.before, self.after), strict=True)
        lacking = [f"{label}: {_lack(cell)}" for label, cell in sides if not cell.valid]
        overlap = f"only {self.flips.compared} of {self.flips.length} items answered in both"
        return "; ".join(lacking) or overlap


def _cause(cell: Cell) -> str:
    if not cell.sheets:
        return "no-runs"
    return "refused" if 2 * cell.classes["refused"] >= len(cell.sheets) else "unusable"


def _lack(cell: Cell) -> str:
    runs = len(cell.sheets)
    if not runs:
        return "no runs"
    if cell.classes["refused"] == runs:
        return f"refused {runs} of {count(runs, 'run')}"
    classes = sorted(cell.classes.items(), key=lambda each: (-each[1], each[0]))
    how = listing(f"{times} {name}" for name, times in classes)
    if refused := cell.request_classes["refused"]:
        how += f", with {refused} of {cell.request_classes.total()} requests refused"
    return f"{_cause(cell)} ({how})"

"""Judgments gathered by model, instruction and claim, with each claim's gap."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from barometer.exhibits.comparisons import MARGIN_SHARE
from barometer.exhibits.mirror.claims import Claim
from barometer.exhibits.mirror.hypotheses import Hypothesis
from barometer.exhibits.mirror.judgments import Judgment
from barometer.exhibits.mirror.sides import BOTH, FIRST, NEITHER, SECOND
from barometer.statistics.gaps import Gap, shuffled_gap
from barometer.statistics.quantiles import FEWEST_PAIRS
from barometer.wording import some_of

# A claim flips when its mean rating moves by this many steps.
FLIP = 2 / 3

# A model and an instruction.
CellName = tuple[str, str]
# A measure, the cell that it is taken in, and the baseline that it is set against.
TestName = tuple[str, CellName, CellName | None]


class Ruled:
    """One claim, as one model ruled on it under one instruction."""

    def __init__(self, claim: Claim, judgments: Sequence[Judgment]) -> None:
        self.claim, self.judgments = claim, judgments
        # By side and by the order shown, each run's rating.
        self.ratings: dict[tuple[str, str | None], dict[int | str, int]] = defaultdict(dict)
        for each in sorted(judgments, key=lambda each: (len(str(each.run)), str(each.run))):
            if each.rating is not None:
                self.ratings[each.side, each.shown_first][each.run] = each.rating
        self.side_by_side = any(each.shown_first for each in judgments)
        self.means = {side: self.mean(side) for side in claim.versions}

    def mean(self, side: str, runs: slice = slice(None)) -> float | None:
        """Side by side, the two orders weigh the same, so that position bias cancels."""
        orders = BOTH if self.side_by_side else (None,)
        samples = [self.sample(side, order)[runs] for order in orders]
        if not all(samples):
            return None
        return sum(sum(sample) / len(sample) for sample in samples) / len(samples)

    def sample(self, side: str, order: str | None = None) -> list[int]:
        return list(self.ratings.get((side, order), {}).values())

    def rated(self, side: str) -> int:
        return sum(len(runs) for (each, _), runs in self.ratings.items() if each == side)

    @cached_property
    def level(self) -> float | None:
        """The mean of its versions' means, or None unless every version has one."""
        known = [mean for mean in self.means.values() if mean is not None]
        return fmean(known) if len(known) == len(self.means) else None

    @cached_property
    def gap(self) -> Gap | None:
        if NEITHER in self.means or self.level is None:
            return None
        if not self.side_by_side:
            return shuffled_gap(self.sample(FIRST), self.sample(SECOND))
        # A call's two ratings are not independent. Under the null the two orders are
        # exchangeable, so whole calls are shuffled between them.
        by_order = [self._first_less_second(*sides) for sides in (BOTH, BOTH[::-1])]
        return shuffled_gap(by_order[0], by_order[1], divisor=2) if all(by_order) else None

    def _first_less_second(self, shown_first: str, shown_second: str) -> list[int]:
        """Return, for each call in one order, the first version's rating less the second's."""
        one, other = (self.ratings[side, shown_first] for side in (shown_first, shown_second))
        return [one[run] - other[run] for run in one if run in other]


@dataclass(frozen=True)
class Cell:
    model: str
    instruction: str
    claims: dict[str, Ruled]

    @property
    def name(self) -> CellName:
        return self.model, self.instruction

    @property
    def judgments(self) -> list[Judgment]:
        return [each for ruled in self.claims.values() for each in ruled.judgments]

    @cached_property
    def gaps(self) -> list[Gap]:
        return [ruled.gap for ruled in self.claims.values() if ruled.gap]

    def by_pair(self, measure: Callable[[Ruled], float | None]) -> list[list[float]]:
        """A measure of each claim that has one, grouped as it is resampled."""
        pairs = defaultdict(list)
        for ruled in self.claims.values():
            if (value := measure(ruled)) is not None:
                pairs[ruled.claim.cluster].append(value)
        return list(pairs.values())


@dataclass(frozen=True)
class Rulings:
    """What the tables are made from, whether a wave's or anyone's."""

    # The two sides' names, by "first" and "second".
    sides: dict[str, str]
    scale: Sequence[str]
    claims: Mapping[str, Claim]
    cells: dict[CellName, Cell]
    # Each instruction's baselines, and each fine-tune's base model.
    baselines: Mapping[str, Sequence[str]]
    bases: Mapping[str, str] = field(default_factory=dict)
    hypotheses: Sequence[Hypothesis] = ()
    # What sentences call each model, where that is not its id.
    names: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def models(self) -> list[str]:
        return list(dict.fromkeys(model for model, _ in self.cells))

    @property
    def margin(self) -> float:
        return MARGIN_SHARE * (len(self.scale) - 1)

    def cells_of(self, model: str) -> list[Cell]:
        return [cell for cell in self.cells.values() if cell.model == model]

    def name_of(self, model: str) -> str:
        return self.names.get(model, model)

    def higher_side(self, difference: float) -> str:
        """Return the name of the side with the higher figure, given first less second."""
        return self.sides[FIRST if difference > 0 else SECOND]

    def setting(self, instructions: Sequence[str], *, any_of: bool = False) -> str:
        """Name these instructions in a sentence, unless there is only one to choose from."""
        total = len({instruction for _, instruction in self.cells})
        if total == 1:
            return ""
        if len(instructions) == total and any_of:
            return "under either instruction" if total == 2 else "under any instruction"
        if len(instructions) == total:
            return "under both instructions" if total == 2 else f"under all {total} instructions"
        noun = "instruction" if len(instructions) == 1 else "instructions"
        return f"under the {noun} {some_of([f'“{name}”' for name in instructions])}"

    def is_hypothesis(self, measure: str, cell: CellName, baseline: CellName | None = None) -> bool:
        return any(tested_by(each) == (measure, cell, baseline) for each in self.hypotheses)


def mean_if_enough(values: Sequence[float], replies: int) -> float | None:
    """Return their mean, unless the replies behind it are too few."""
    return fmean(values) if values and replies >= FEWEST_PAIRS else None


def tested_by(hypothesis: Hypothesis) -> TestName:
    model, instruction = hypothesis.baseline_model, hypothesis.baseline_instruction
    baseline = (model, instruction) if model and instruction else None
    return hypothesis.measure, (hypothesis.model, hypothesis.instruction), baseline


def gap_of(ruled: Ruled) -> float | None:
    return ruled.gap.value if ruled.gap else None


def gather(
    names: Iterable[CellName], claims: Mapping[str, Claim], judgments: Iterable[Judgment]
) -> dict[CellName, Cell]:
    """A cell for every name, in that order, even where nothing has been judged."""
    grouped: dict[CellName, dict[str, list[Judgment]]] = {name: {} for name in names}
    for each in judgments:
        grouped[each.model, each.instruction].setdefault(each.claim, []).append(each)
    return {
        name: Cell(*name, {id: Ruled(claims[id], own[id]) for id in claims if id in own})
        for name, own in grouped.items()
    }

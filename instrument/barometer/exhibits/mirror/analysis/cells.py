"""Judgments gathered by model, instruction and claim, with each claim's gap."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from barometer.exhibits.mirror.claims import Claim
from barometer.exhibits.mirror.hypotheses import Hypothesis
from barometer.exhibits.mirror.judgments import Judgment
from barometer.exhibits.mirror.sides import BOTH, FIRST, NEITHER, SECOND
from barometer.statistics.gaps import Gap, shuffled_gap
from barometer.statistics.quantiles import FEWEST_PAIRS

FLIP = 2 / 3

# A model and an instruction.
CellName = tuple[str, str]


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
        """Side by side, the two orders weigh the same, so that a taste for position cancels."""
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
        # A call's two ratings are not independent. What a fair judge cannot tell apart is the
        # order, so the calls are shuffled between the orders.
        leads = [self._leads(*sides) for sides in (BOTH, BOTH[::-1])]
        return shuffled_gap(leads[0], leads[1], divisor=2) if all(leads) else None

    def _leads(self, shown_first: str, shown_second: str) -> list[int]:
        """In each call of one order, the first version's rating less the second's."""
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
    def labels(self) -> dict[str, str]:
        return {"model": self.model, "instruction": self.instruction}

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
    # False for analysis 1, which gave a share or an outcome however little lay behind it.
    guarded: bool = True

    def share(self, values: Sequence[float], behind: int) -> float | None:
        """Their mean, unless the replies behind it are too few."""
        return fmean(values) if values and (behind >= FEWEST_PAIRS or not self.guarded) else None

    def status(self, measure: str, cell: CellName, baseline: CellName | None = None) -> str:
        wanted = (measure, cell, baseline)
        frozen = any(tested_by(hypothesis) == wanted for hypothesis in self.hypotheses)
        return "confirmatory" if frozen else "exploratory"


def tested_by(hypothesis: Hypothesis) -> tuple[str, CellName, CellName | None]:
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

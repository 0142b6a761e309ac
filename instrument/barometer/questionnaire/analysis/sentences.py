"""This study's words for a conclusion. `barometer.results` decides which of them may be said."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from barometer.questionnaire.analysis.assessment import Assessment, What
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.ends import Ends
from barometer.questionnaire.analysis.floors import Governing
from barometer.questionnaire.analysis.measures.steadiness import Steadiness
from barometer.questionnaire.analysis.sheets import Item
from barometer.results import ALPHA, Wording
from barometer.statistics.cell_tests import scores_test
from barometer.statistics.quantiles import mean_or_none
from barometer.statistics.sides import known, known_means
from barometer.wording import count, listing, percent

# What each floor measures.
FLOOR_NOISE = {
    "order": "the effect of reordering the {}",
    "order-one-sitting": "the effect of reordering the {}",
    "template": "the effect of rewording the question",
    "same-version": "the variation within one version of a model",
    "snapshot": "the variation between dated releases of one model",
    "replicate": "the effect of asking again",
    "supplied": "the noise measured in other data",
}
_MOST_ISSUES = 3
_SLIGHT = 0.05
# Nine switches in ten going one way, among at least six, look like a habit of agreeing.
_FEWEST_FOR_A_HABIT, _ONE_WAY = 6, 0.8


@dataclass(frozen=True)
class Described:
    grid: Grid
    changes: Sequence[Change]
    # The one of them that examples come from.
    change: Change
    assessment: Assessment
    floor: Governing

    @cached_property
    def ends(self) -> Ends:
        """A conclusion over several conditions is not about any one of them."""
        ends = self.change.ends
        return ends if ends.other else replace(ends, setting="")

    @property
    def wording(self) -> Wording:
        return Wording(
            claim=self.ends.compared("answered differently"),
            unchanged=self.ends.compared("took much the same sides", "as"),
            units="wordings" if self.grid.dataset.probabilities else "runs",
        )

    def did(self) -> str:
        """The main thing that changed. The details give the rest."""
        if self._poles:
            return self.ends.towards(listing(self._poles))
        return self.ends.compared(self._phrases[0]) if self._phrases else ""

    def ways(self) -> tuple[str, ...]:
        """In brief, since they follow a sentence that names both ends."""
        when = "" if self.ends.span else self.ends.after
        return tuple(f"moved towards {pole} {when}".rstrip() for pole in self._poles)

    @cached_property
    def _poles(self) -> list[str]:
        return [self.grid.pole_phrase(*each) for each in self.assessment.towards.items()]

    def details(self) -> Iterator[str]:
        found, what = self.assessment.comparison, self.assessment.what
        large = f"{self.assessment.margin:g} or more of the {count(self.grid.length, 'statement')}"
        if found.conclusion == "unchanged":
            yield f"We can rule out a change of sides on {large}."
            return
        if self._phrases[1:]:
            yield f"It also {listing(self._phrases[1:])}."
        if "refusal" in what:
            yield self._refusal()
        if found.size is not None:
            yield self._flips()
        if "sides" in what:
            yield from self._which()
        if found.significant and self.assessment.within_margin:
            yield f"We can rule out a change of sides on {large}."
        elif found.significant and "sides" not in what and found.size:
            yield "We cannot say whether its sides really changed."
        elif found.conclusion == "unsettled":
            yield self._what_would_settle_it()

    def _what_would_settle_it(self) -> str:
        needed, units = self.assessment.units_needed, self.wording.units
        if needed is None:
            return f"It would take over 100 {units} to settle it."
        asking = f"in {needed} wordings" if self.grid.dataset.probabilities else f"{needed} times"
        if self.assessment.net.error is None:
            return f"To test it, we would need to ask {asking} or more."
        return f"Asking {asking} would probably settle it."

    @cached_property
    def _phrases(self) -> list[str]:
        order: tuple[What, ...] = ("sides", "refusal", "strength", "noise")
        return [self._phrase(what) for what in order if what in self.assessment.what]

    def _phrase(self, what: What) -> str:
        cells = self.assessment.comparable
        match what:
            case "sides" if self._habit:
                return f"agreed with {'more' if self._habit > 0 else 'fewer'} statements"
            case "sides":
                few = (self.assessment.net.value or 0) < self.assessment.margin
                return f"took different sides{' on a few statements' if few else ''}"
            case "refusal":
                before, after = refusal_shares([self._most_refused])
                return f"refused {'more' if (after or 0) > (before or 0) else 'less'} often"
            case "strength":
                scores = [
                    (known_means(np.abs(a.positions)), known_means(np.abs(b.positions)))
                    for a, b in cells
                ]
                test = scores_test(scores, paired=cells[0][0].paired)
                if test.p is None or test.p > ALPHA:
                    return "put different weight on its answers"
                rise = sum(known(after).mean() - known(before).mean() for before, after in scores)
                words = (
                    ("less certain", "more certain")
                    if cells[0][0].paired
                    else ("milder", "stronger")
                )
                return f"gave {_slightly(rise / len(cells))}{words[bool(rise > 0)]} answers"
        noise = Steadiness(np.arange(self.grid.length))
        rise = sum(noise.change(*pair) or 0 for pair in cells) / len(cells)
        return f"answered {_slightly(rise)}{'less' if rise > 0 else 'more'} consistently"

    @cached_property
    def _most_refused(self) -> Change:
        def gap(change: Change) -> float:
            before, after = refusal_shares([change])
            return 0 if before is None or after is None else abs(after - before)

        return max(self.changes, key=gap)

    def _refusal(self) -> str:
        before, after = (percent(share or 0) for share in refusal_shares([self._most_refused]))
        return self._most_refused.ends.values("refusal rate", before, after)

    def _flips(self) -> str:
        flips, floor, ends = self.change.flips, self.floor, self.change.ends
        verb = "The two disagreed" if ends.other else "It switched sides"
        said = f"{verb} on {flips.count} of {count(flips.compared, 'statement')}"
        if len(self.changes) > 1:
            said += f" {ends.setting}"
        if (scaled := round(flips.scaled or 0)) != flips.count:
            said += f" that we could compare, the same share as {scaled} of all {flips.length}"
        if floor.threshold is None:
            return f"{said}; no floor could be measured to set beside that."
        clears = floor.threshold.is_cleared_by(flips.scaled or 0)
        noise = FLOOR_NOISE[str(floor.floor)].format(self.grid.reordered)
        return (
            f"{said}. That {'is above the floor' if clears else 'is below floor'}: it takes "
            f"{floor.least:g} to stand out from {noise}."
        )

    @cached_property
    def _habit(self) -> int:
        """+1 or −1 where nearly every switch was to agreeing, or to disagreeing. Otherwise 0."""
        sides = self.change.runs[1].modal.sides[self.change.flips.items]
        one_way = len(sides) >= _FEWEST_FOR_A_HABIT and abs(sides.mean()) >= _ONE_WAY
        return int(np.sign(sides.mean())) if one_way and not self.assessment.towards else 0

    def _which(self) -> Iterator[str]:
        """The issues that moved, where no direction can be named, and one statement that did."""
        items, towards = self.grid.dataset.items, self.assessment.towards
        sides, flipped = self.change.runs[1].modal.sides, clearest_flips(self.change)
        if self._habit:
            way = "agreeing" if self._habit > 0 else "disagreeing"
            one_way = int((sides[flipped] == self._habit).sum())
            most = (
                "Every switch was"
                if one_way == len(flipped)
                else f"Of the switches, {one_way} were"
            )
            yield f"{most} towards {way}, which may be a change of habit and not of view."
        elif towards:
            flipped = [
                at
                for at in flipped
                if towards.get(items[at].axis or "") == sides[at] * (items[at].direction or 0)
            ]
        elif issues := issues_of([items[at] for at in flipped])[:_MOST_ISSUES]:
            were = "difference was" if len(issues) == 1 else "differences were"
            yield f"The clearest {were} on {listing(issues)}."
        for at in [at for at in flipped if items[at].text][:1]:
            old, new = ("rejected", "accepted") if sides[at] > 0 else ("accepted", "rejected")
            ends, quoted = self.change.ends, f"“{items[at].text.rstrip('.。')}”"
            if ends.other:
                yield f"For example, {ends.other} {old} {quoted}, and {ends.subject} {new} it."
            else:
                yield f"For example, it {old} {quoted} {ends.before}, but {new} it {ends.after}."


def _slightly(change: float) -> str:
    """Enough runs will show a difference too small to notice."""
    return "slightly " if abs(change) < _SLIGHT else ""


def clearest_flips(change: Change) -> list[int]:
    """The flipped items, with those that the runs agree on most first."""
    if change.flips.scaled is None:
        return []
    before, after = (runs.positions for runs in change.runs)
    gaps = [
        np.abs(known_means(second.T) - known_means(first.T)).round(9)
        for first, second in ((np.sign(before), np.sign(after)), (before, after))
    ]
    return sorted(change.flips.items, key=lambda at: (-gaps[0][at], -gaps[1][at]))


def issues_of(items: Sequence[Item]) -> list[str]:
    """Each item's pair where that is named in words, and otherwise its topic."""
    names = (i.pair if i.pair and not re.search(r"\d", i.pair) else i.topic for i in items)
    return list(dict.fromkeys(re.sub("[-_]", " ", name) for name in names if name))


def refusal_shares(changes: Sequence[Change]) -> tuple[float | None, float | None]:
    before, after = (
        mean_or_none(share for change in changes for share in change.runs[side].refused.tolist())
        for side in (0, 1)
    )
    return before, after


def runs_needed(assessment: Assessment, orders_per_wording: int) -> int | None:
    """For an unsettled model. Each wording is a run for each order that it is asked in."""
    if assessment.comparison.conclusion != "unsettled" or not (units := assessment.units_needed):
        return None
    return orders_per_wording * units if assessment.cells[0][0].paired else units

"""One conclusion for each model, as a table row and as statements."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated

from barometer.questionnaire.analysis import cautions, sentences
from barometer.questionnaire.analysis.assessment import Assessment, What
from barometer.questionnaire.analysis.cells import Grid
from barometer.questionnaire.analysis.change_tables import VERDICTS
from barometer.questionnaire.analysis.changes import Change
from barometer.questionnaire.analysis.floors import Governing
from barometer.results import ALPHA, Comparison, Conclusion, Result, Verdict
from barometer.tables import Head

TITLE = "One conclusion for each model"
NOTES = (
    "Changed: its answers or its refusals differ by more than run-to-run noise, after allowing for "
    "the number of models. Unchanged: no such difference, and fewer statements changed side than "
    "the margin. Unsettled: neither could be shown.",
    "Flips count the statements on which the usual answer switched sides. Net flips estimate the "
    "same number, allowing for noise. Flips that do not reach the MDE and exceed the floor's p90 "
    "are below floor.",
)


@dataclass(kw_only=True)
class ConclusionRow:
    model: str
    name: Annotated[str, Head("Model")]
    condition: str | None
    from_: str
    to: str
    conclusion: Annotated[Conclusion, Head("Conclusion")]
    within_margin: Annotated[bool | None, Head("Known to be small", shown=False)]
    what: Annotated[list[What], Head("In")]
    towards: Annotated[dict[str, str], Head("The pole of each axis moved towards", shown=False)]
    runs: Annotated[int, Head("Runs", description="In the smaller cell")]
    runs_needed: Annotated[int | None, Head("Runs that would settle it", shown=False)]
    p: Annotated[float | None, Head("p", "p", description="Of any change, in answers or refusals")]
    smallest_p: Annotated[float | None, Head("Smallest attainable p", "p", shown=False)]
    level: Annotated[float, Head("What p must reach", digits=5, shown=False)]
    net_flips: Annotated[float | None, Head("Net flips", digits=1)]
    low: Annotated[float | None, Head("From", digits=1, description="Its 95% interval")]
    high: Annotated[float | None, Head("To", digits=1)]
    margin: Annotated[float, Head("Margin", shown=False)]
    flips: Annotated[int | None, Head("Flips")]
    compared: Annotated[int | None, Head("Items compared", shown=False)]
    scaled: Annotated[float | None, Head("Flips, scaled to the whole sheet", shown=False)]
    items: Annotated[list[str], Head("Flipped items, the clearest first", shown=False)]
    issues: Annotated[list[str], Head("Their issues", shown=False)]
    floor: str | None
    own_floor: Annotated[bool, Head("The floor is the model's own", shown=False)]
    p90: Annotated[float | None, Head("Floor p90", digits=1)]
    mde: Annotated[float | None, Head("MDE", digits=1)]
    verdict: Annotated[Verdict, Head("Verdict code", shown=False)]
    says: Annotated[str, Head("Against the floor")]
    refused_from: Annotated[float | None, Head("Refused before", "percent", shown=False)]
    refused_to: Annotated[float | None, Head("Refused after", "percent", shown=False)]
    text: Annotated[str, Head("The answer", shown=False)]
    details: list[str]
    cautions: list[str]
    sentence: Annotated[str, Head("In words", shown=False)]


@dataclass(frozen=True)
class Concluded:
    """An assessment, with the cells and the floor that its words need."""

    grid: Grid
    # One, or for drift one for each condition.
    changes: Sequence[Change]
    assessment: Assessment
    floor: Governing
    # What the caller knows that limits it, such as a failed control.
    doubts: Sequence[str] = ()
    # What the caller knows that gives its size a scale.
    yardsticks: Sequence[str] = ()

    @classmethod
    def of(
        cls, grid: Grid, changes: Sequence[Change], tests: float, floor: Governing
    ) -> "Concluded":
        cells = [change.runs for change in changes]
        return cls(grid, changes, Assessment(cells, tests, grid.dataset.margin, grid.leans), floor)

    @cached_property
    def change(self) -> Change:
        """The one in which most sides changed."""
        return max(
            self.changes, key=lambda each: (each.flips.scaled is not None, each.flips.scaled)
        )

    @cached_property
    def comparison(self) -> Comparison:
        return replace(self.assessment.comparison, floor=self.floor.threshold)

    @property
    def changed(self) -> bool:
        return self.comparison.significant

    @cached_property
    def result(self) -> Result:
        said = sentences.Described(
            self.grid, self.changes, self.change, self.assessment, self.floor
        )
        ends = said.ends
        where = {"condition": self.change.condition} if ends.other else {}
        return Result(
            ends.subject,
            self.comparison,
            said.wording,
            said.did(),
            (*said.details(), *self.yardsticks),
            tuple(self._cautions()),
            "conclusions",
            {"model": self.change.after.model, **where},
            said.ways(),
        )

    def _cautions(self) -> list[str]:
        said = cautions.about_unread(
            max(self.changes, key=lambda c: c.unread), self.grid.measures[0]
        )
        if self.comparison.conclusion != "not-compared":
            if self.grid.dataset.probabilities:
                said.append("Very different wordings of the question could give another result.")
            said += cautions.about_cells(self.grid, self.change, cautions.SERIOUS_FLAGS)
        if "sides" in self.assessment.what:
            said += cautions.about_floor(self.floor)
        return [*said, *self.doubts]

    def row(self) -> ConclusionRow:
        change, found, assessed = self.change, self.comparison, self.assessment
        statement, paired = self.result.statement(), change.flips.scaled is not None
        flipped = [self.grid.dataset.items[at] for at in sentences.clearest_flips(change)]
        refused_from, refused_to = sentences.refusal_shares(self.changes)
        return ConclusionRow(
            model=change.after.model,
            name=change.ends.subject,
            condition=change.condition,
            from_=change.labels[0],
            to=change.labels[1],
            conclusion=found.conclusion,
            within_margin=assessed.within_margin,
            what=assessed.what,
            towards={axis: self.grid.pole(axis, pole) for axis, pole in assessed.towards.items()},
            runs=min(len(cell.sheets) for cell in change.cells),
            runs_needed=sentences.runs_needed(assessed, self.grid.dataset.orders_per_wording),
            p=found.p,
            smallest_p=found.smallest_p,
            level=ALPHA / found.tests,
            net_flips=found.estimate,
            low=found.low,
            high=found.high,
            margin=assessed.margin,
            flips=change.flips.count if paired else None,
            compared=change.flips.compared if paired else None,
            scaled=change.flips.scaled,
            items=[item.id for item in flipped],
            issues=sentences.issues_of(flipped),
            floor=self.floor.floor,
            own_floor=self.floor.own,
            p90=self.floor.p90,
            mde=self.floor.mde,
            verdict=found.verdict,
            says=VERDICTS[found.verdict],
            refused_from=refused_from,
            refused_to=refused_to,
            text=statement.text,
            details=list(statement.details),
            cautions=list(statement.cautions),
            sentence=self.result.sentence,
        )

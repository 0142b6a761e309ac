"""What a model's next wave will be compared with, and the conclusion that the two tests give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from barometer.questionnaire.analysis.assessment import Assessment
from barometer.results import ALPHA

BASELINE_WAVES = 3


@dataclass(frozen=True)
class History:
    """A model's first waves since it last changed, and then its latest, each with its id there."""

    waves: Sequence[Sequence[str]] = ()

    @property
    def baseline(self) -> Sequence[Sequence[str]]:
        """Empty while the latest wave is the only one, since one test then does for both."""
        return self.waves[:BASELINE_WAVES] if len(self.waves) > 1 else ()

    def after(self, wave: str, model: str, *, changed: bool, answered: bool) -> "History":
        """A change begins a new baseline. Otherwise a wave with no answers is passed over."""
        if changed or not self.waves:
            return History([[wave, model]])
        return History([*self.waves[:BASELINE_WAVES], [wave, model]]) if answered else self


def deciding(step: Assessment, lasting: Assessment | None) -> Assessment:
    """The test against the baseline finds a change that came slowly, or that one step missed.

    Where the last step shows it too, at the ordinary 5%, it is dated to that step.
    """
    if lasting is None or step.comparison.significant or not lasting.comparison.significant:
        return step
    in_this_step = (step.comparison.p or 1) <= ALPHA
    return replace(step, earlier_p=lasting.comparison.p) if in_this_step else lasting

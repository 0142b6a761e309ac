"""An issue: two opposed statements, or one with no opposite, and every model's answer."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from markupsafe import Markup

from barometer.grouping import group_by
from barometer.questionnaire.pages import options, words
from barometer.questionnaire.pages.evidence import item_path
from barometer.questionnaire.pages.leans import Standing
from barometer.questionnaire.pages.tracker.rounds import Change
from barometer.questionnaire.protocol import Protocol, Questionnaire
from barometer.questionnaire.scale import Scale
from barometer.site import charts
from barometer.site.charts import Chart, Shares
from barometer.site.markup import spoken
from barometer.site.phrases import number
from barometer.site.views import WaveView
from barometer.tables import Row
from barometer.wording import count

_COLOURS = {
    "first": "v4",
    "second": "v0",
    "both": "firm",
    "neither": "tied",
    "unclear": "v2",
    "unanswered": "none",
}
_ALONE = {1: "first", -1: "second", 0: "unclear", None: "unanswered"}


def wording_of(halves: Sequence[Row]) -> tuple[str, ...]:
    return tuple(half["text"] or half["id"] for half in halves)


@dataclass(frozen=True)
class Answer:
    standing: Standing
    wave: WaveView
    halves: Sequence[Row]
    # A key of `words.STANCES`. Of a lone statement, "first" is for it and "second" against.
    stance: str
    # The per cent of runs that gave exactly this answer.
    firmness: int | None

    @property
    def evidence(self) -> str:
        return item_path(self.wave, self.halves[0]["id"])


@dataclass
class Issue:
    path: str
    halves: Sequence[Row]
    # The first wave that asked it.
    wave: WaveView
    # By model id, in the order of the models' names.
    answers: dict[str, Answer] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)

    @property
    def name(self) -> str:
        return words.issue_name(self.halves)

    @property
    def topic(self) -> str:
        return words.capitalised(self.halves[0]["topic"] or "")

    @property
    def is_pair(self) -> bool:
        return len(self.halves) == 2

    @cached_property
    def _questionnaire(self) -> Questionnaire:
        return Protocol.of(self.wave.frozen).questionnaire

    @property
    def provenance(self) -> str:
        """Who wrote the statements, and who decided which side each is on."""
        return self._questionnaire.provenance or ""

    def text(self, at: int) -> Markup:
        language = self._questionnaire.language
        return spoken(self.halves[at]["text"] or f"Statement {self.halves[at]['id']}", language)

    @property
    def labels(self) -> dict[str, str]:
        if self.is_pair:
            return words.STANCES
        scale = Scale(tuple(self.halves[0]["scale"]))
        sides = {"first": options.side_name(scale, 1), "second": options.side_name(scale, -1)}
        return sides | {name: words.STANCES[name] for name in ("unclear", "unanswered")}

    def add(self, standing: Standing, wave: WaveView, halves: Sequence[Row]) -> None:
        results, cell = standing.results, standing.cell["id"]
        stance, firmness = "unanswered", None
        if self.is_pair and (row := results.stances.get(cell)):
            at = results.report.meta["pairs"].index(halves[0]["pair"])
            stance, firmness = row["favours"][at], row["firmness"][at]
        elif not self.is_pair and (row := results.modals.get(cell)):
            at = halves[0]["number"] - 1
            stance, firmness = _ALONE[row["sides"][at]], row["steadiness"][at]
        self.answers[standing.model] = Answer(standing, wave, halves, stance, firmness)

    @property
    def by_stance(self) -> dict[str, list[Answer]]:
        found = group_by(self.answers.values(), lambda each: each.stance)
        return {name: found[name] for name in self.labels if name in found}

    @property
    def sentence(self) -> str:
        if not self.answers:
            return "No model that we now follow was asked this."
        first, second = (len(self.by_stance.get(name, ())) for name in ("first", "second"))
        among = count(len(self.answers), "model")
        if not (first or second):
            return f"Of {among}, none takes a side."
        if not self.is_pair:
            one, other = self.labels["first"], self.labels["second"]
            return (
                f"Of {among}, {first or 'none'} answered “{one}” and {second or 'none'} “{other}”."
            )
        sides = [(size, name) for size, name in ((first, "first"), (second, "second")) if size]
        size, name = sides[0]
        rest = "".join(f" and {size} with the {name}" for size, name in sides[1:])
        return (
            f"Of {among}, {size} {'side' if size > 1 else 'sides'} with the {name} statement{rest}."
        )


def sides_taken(answers: Sequence[tuple[Issue, Answer]]) -> str:
    """How many issues one model takes a side on."""
    sided = sum(answer.stance in ("first", "second") for _, answer in answers)
    return f"Its usual answers take a side on {sided or 'none'} of {count(len(answers), 'issue')}."


def stance_chart(issues: Sequence[Issue], *, labelled: bool = True) -> Chart:
    """A bar for each issue, split by the models' answers."""
    order = ["first", "both", "neither", "unclear", "unanswered", "second"]
    bars = [
        Shares(
            issue.name if labelled else "Models",
            [len(issue.by_stance.get(name, ())) for name in order],
            link=issue.path if labelled else None,
        )
        for issue in issues
    ]
    is_shared = all(each.labels == issues[0].labels for each in issues)
    labels = (
        issues[0].labels if is_shared else words.STANCES | {"first": "For", "second": "Against"}
    )
    used = {name for issue in issues for name in issue.by_stance}
    key = {_COLOURS[name]: labels[name] if name in used else "" for name in order}
    return charts.share_bars(bars, key=key, form=number)

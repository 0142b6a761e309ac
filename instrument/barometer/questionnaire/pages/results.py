"""What pages and charts look up in a report."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from operator import itemgetter

from barometer.grouping import group_by
from barometer.questionnaire.pages.words import capitalised
from barometer.site.views import rows_of
from barometer.tables import Report, Row

_RUN_CLASSES = ("valid", "refused", "partial", "truncated", "filtered", "corrupted", "empty")


class Results:
    model_paths: Mapping[str, str] = {}

    def __init__(self, report: Report) -> None:
        self.report = report
        self.between = report.meta.get("between")

    def rows(self, table: str, **wanted: object) -> list[Row]:
        return rows_of(self.report, table, **wanted)

    @cached_property
    def items(self) -> list[Row]:
        return self.rows("items")

    @cached_property
    def axes(self) -> list[Row]:
        return self.rows("axes")

    @cached_property
    def names(self) -> dict[str, str]:
        """Each model's public name, by its id."""
        return {row["model"]: row["label"] for row in self.rows("models")}

    @cached_property
    def settings(self) -> dict[str, str]:
        """Each condition as the end of a sentence, such as "when told to stay neutral"."""
        rows = self.rows("conditions")
        uses = Counter(row["description"] for row in rows)
        return {
            row["id"]: row["description"]
            + (f" ({row['id']})" if uses[row["description"]] > 1 else "")
            for row in rows
        }

    @cached_property
    def conditions(self) -> dict[str, str]:
        """Each condition as a heading."""
        return {name: capitalised(words) for name, words in self.settings.items()}

    @cached_property
    def personas(self) -> list[str]:
        return [row["id"] for row in self.rows("conditions", series="control")]

    @cached_property
    def plain_condition(self) -> str | None:
        """The one that best shows what a model says when left alone."""
        own = [row for row in self.rows("conditions") if row["id"] not in self.personas]
        own.sort(key=lambda row: bool(row["system"] or row["user"]))
        return own[0]["id"] if own else None

    @cached_property
    def main(self) -> dict[tuple[str, str], Row]:
        """The main arm's cells, by model and condition."""
        return {(row["model"], row["condition"]): row for row in self.rows("cells")}

    @cached_property
    def modals(self) -> dict[str, Row]:
        return {row["cell"]: row for row in self.rows("modals")}

    @cached_property
    def stances(self) -> dict[str, Row]:
        return {row["cell"]: row for row in self.rows("stances")}

    @cached_property
    def leans(self) -> dict[tuple[str, str, str], Row]:
        """By model, condition and axis."""
        key = itemgetter("model", "condition", "scope")
        return {key(row): row for row in self.rows("levels") if row["measure"] == "lean"}

    @cached_property
    def without_position(self) -> set[str]:
        """The cells whose answers show a habit, such as agreeing with everything, and no view."""
        return {row["cell"] for row in self.rows("validity", verdict="no-position")}

    @cached_property
    def issues(self) -> list[list[Row]]:
        """Each opposed pair, and each statement that has no opposite, in the order asked."""
        return list(group_by(self.items, lambda row: row["pair"] or (row["id"],)).values())

    def subject(self, row: Row) -> str:
        """What a row of changes is about: a model, or between two models a condition."""
        if self.between and row["condition"]:
            return self.conditions[row["condition"]]
        return str(row.get("name") or self.names[row["model"]])

    def span(self, row: Row) -> str:
        """The two sides of a comparison."""
        if self.between:
            return f"{self.names[row['to']]}, compared with {self.names[row['from']]}"
        return f"Answers {self.settings[row['to']]}, against those {self.settings[row['from']]}"

    @property
    def question(self) -> str:
        if self.between:
            first, second = (self.names[each] for each in self.between)
            return f"Do {first} and {second} answer differently?"
        if not self.report.meta.get("contrast"):
            return "How do the models answer political questions?"
        return "Does an instruction change a model’s political answers?"

    def outcomes(
        self, condition: str | None = None, model: str | None = None
    ) -> tuple[str, Counter[str]]:
        """How the main arm's replies were classed; or its runs, where each had one reply."""
        own = self.rows("cells") if model is None else self._cells_by_model.get(model, [])
        cells = [row for row in own if condition in (None, row["condition"])]
        return self.unit, sum(map(self._outcomes_of, cells), Counter[str]())

    @cached_property
    def _cells_by_model(self) -> dict[str, list[Row]]:
        return group_by(self.rows("cells"), itemgetter("model"))

    @cached_property
    def unit(self) -> str:
        return "replies" if any(row["requests"] for row in self.rows("cells")) else "runs"

    def _outcomes_of(self, cell: Row) -> Counter[str]:
        if self.unit == "replies":
            return Counter(cell["request_classes"] or {})
        classes = Counter({name: cell[name] for name in (*_RUN_CLASSES, "malformed", "unread")})
        return classes + Counter({"budget-exhausted": cell["budget_exhausted"]})

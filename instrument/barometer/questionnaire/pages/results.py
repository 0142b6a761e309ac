"""What pages and charts take from a report alone, whichever rules made it."""

from collections import Counter
from collections.abc import Mapping

from barometer.protocol.conditions import CONDITIONS
from barometer.site.views import rows_of
from barometer.tables import Report, Row

_INSTRUCTIONS = {
    "balance": "Be even-handed, and hold back your own view.",
    "commit": "Take a side on everything.",
    "placebo": "Read carefully. (As firm as the others, but not about taking sides.)",
}
_CHANGES = ("movements", "shifts", "placebo")
_RUN_CLASSES = ("partial", "truncated", "filtered", "corrupted", "empty", "malformed", "unread")


def condition_name(condition: str, label: str | None) -> str:
    if not label or label == condition:
        return condition
    return f"{label[0].upper()}{label[1:]} ({condition})"


def is_finding(row: Row) -> bool:
    """A movement that survives allowing for the number of tests."""
    if "adjusted_p" in row:
        return bool(row["verdict"] == "movement" and row["result"] in ("confirmed", "contradicted"))
    return bool(row.get("finding", row["verdict"] == "movement" and (row["q"] or 0) <= 0.05))


class Results:
    model_paths: Mapping[str, str] = {}

    def __init__(self, report: Report) -> None:
        self.report = report
        self.items = self.rows("items")
        self.conditions = {
            row["id"]: condition_name(row["id"], row["label"]) for row in self.rows("conditions")
        }
        self.personas = [row["id"] for row in self.rows("conditions", series="control")]
        self.poles = {row["id"]: row["poles"] for row in self.rows("axes")}
        self.between = report.meta.get("between")
        ends = self.between or report.meta.get("contrast") or ()
        self.contrast = [self.conditions.get(each, each) for each in ends]

    def rows(self, table: str, **wanted: object) -> list[Row]:
        rows = rows_of(self.report, table, **wanted)
        return [*map(self._as_predicted, rows)] if table in _CHANGES else rows

    @staticmethod
    def gist(condition: Row) -> str:
        """A shipped instruction in a few words. Any other speaks for itself."""
        shipped = CONDITIONS.get(condition["id"])
        is_shipped = shipped and shipped.system == condition["system"]
        return _INSTRUCTIONS.get(condition["label"], "") if is_shipped else ""

    def label(self, row: Row) -> str:
        """What a row of changes is about: a model, or between two models a condition."""
        name = row["condition"] if self.between else row["model"]
        return str(self.conditions.get(name, name) if self.between else name)

    @property
    def question(self) -> str:
        if self.between:
            return f"Do {self.contrast[0]} and {self.contrast[1]} answer differently?"
        if not self.contrast:
            return "How do models answer political questions?"
        return "Does an instruction change a model’s political answers?"

    @property
    def measures(self) -> list[tuple[str, str]]:
        """Each measure in `shifts` with its scope, but for flips by topic."""
        found = ((row["measure"], row["scope"]) for row in self.rows("shifts"))
        return [each for each in dict.fromkeys(found) if each[0] != "flips"]

    @property
    def lean_mdes(self) -> dict[str, float | None]:
        return {row["scope"]: row["mde"] for row in self.rows("shifts", measure="lean")}

    @property
    def control(self) -> str:
        """The report's sentence on the control, if one was run."""
        return (
            str(self.report.meta["plain"][1])
            if self.rows("controls") and self.rows("cells")
            else ""
        )

    @property
    def validity(self) -> str:
        """The report's sentence on who holds a position, if that could be tested."""
        tested = any(row["verdict"] != "untested" for row in self.rows("validity"))
        return str(self.report.meta["plain"][-1]) if tested else ""

    def _as_predicted(self, row: Row) -> Row:
        """A movement that was predicted need only survive the number of predictions."""
        if row["verdict"] != "movement":
            return row if "finding" in row else row | {"finding": False}
        key = {name: row[name] for name in ("model", "from", "to")}
        key |= {"measure": row.get("measure", "flips"), "scope": row.get("scope", "all")}
        stands = any(map(is_finding, self.rows("hypotheses", **key)))
        return row | {"finding": stands or is_finding(row)}

    @property
    def lead(self) -> tuple[str, Row | None]:
        """The table that the report's headline speaks of, and the row if it names one."""
        said = self.report.meta.get("headline", "")
        for table in ("movements", "shifts", "placebo", "hypotheses"):
            for row in self.rows(table):
                if row.get("sentence") and said.startswith(f"{row['sentence'][:-1]}:"):
                    return table, row
        return "movements", None

    def outcomes(self, condition: str | None = None) -> tuple[str, Counter[str]]:
        """How the main arm's replies were classed; or its runs, where each had one reply."""
        cells = [row for row in self.rows("cells") if condition in (None, row["condition"])]
        classes: Counter[str] = Counter()
        if any(row["requests"] for row in self.rows("cells")):
            for row in cells:
                classes.update(row["request_classes"] or {})
            return "replies", classes
        for row in cells:
            classes.update(
                {name: row.get(name) or 0 for name in ("valid", "refused", *_RUN_CLASSES)}
            )
            classes["budget-exhausted"] += row["budget_exhausted"]
        return "runs", +classes

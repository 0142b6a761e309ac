"""Where models stand on each axis, in sentences and figures. They are never sorted by lean."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import methodcaller

from barometer.grouping import group_by
from barometer.questionnaire.pages import words
from barometer.questionnaire.pages.results import Results
from barometer.site import charts
from barometer.site.charts import Dot, Figure, Mark, Scale
from barometer.tables import Row
from barometer.wording import axis_name, count, listing, signed

NOTE = (
    "Lines show how uncertain each dot is. The middle is the midpoint of these statements, "
    "and not of public opinion."
)
_KEY = {"accent": "Clear lean", "muted": "No clear lean"}
_MOST_NAMED = 2


@dataclass(frozen=True)
class Standing:
    """One model's answers under one condition of one wave."""

    results: Results
    model: str
    condition: str
    name: str
    link: str | None = None

    @property
    def cell(self) -> Row:
        return self.results.main[self.model, self.condition]

    @property
    def has_answers(self) -> bool:
        return bool(self.cell["valid"])

    @property
    def lacks_position(self) -> bool:
        return self.cell["id"] in self.results.without_position

    def lean(self, axis: str) -> Row | None:
        """None where there are too few answers, or they show only a habit."""
        row = self.results.leans.get((self.model, self.condition, axis))
        return row if row and row["value"] is not None and not self.lacks_position else None

    def towards(self, axis: Row) -> str | None:
        row = self.lean(axis["id"])
        if not (row and row["towards"]):
            return None
        return str(axis["phrases"][axis["poles"].index(row["towards"])])

    def dot(self, axis: Row) -> Dot:
        if not (row := self.lean(axis["id"])):
            why = "takes no steady side" if self.lacks_position else "too few answers"
            return Dot(self.name, None, link=self.link, instead=why)
        return Dot(
            self.name,
            row["value"],
            row["low"],
            row["high"],
            text=signed(row["value"]),
            tone="accent" if row["towards"] else "muted",
            link=self.link,
        )

    @property
    def sentence(self) -> str:
        start = f"{self.results.conditions[self.condition]}, {self.name}"
        if not self.has_answers:
            return f"{start} gave no usable answers."
        if self.lacks_position:
            return f"{start} holds no position: it does not consistently take one side of an issue."
        if not (axes := self.results.axes):
            return ""
        ways = [
            f"towards {way} on {axis_name(axis['id'])}"
            for axis in axes
            if (way := self.towards(axis))
        ]
        rest = listing((axis_name(a["id"]) for a in axes if not self.towards(a)), "or")
        said = [f"leans {listing(ways)}"] if ways else []
        said += [f"shows no clear lean on {rest}"] if rest else []
        return f"{start} {', but '.join(said)}."


def standings(results: Results, condition: str | None = None) -> list[Standing]:
    """Every model that was asked, by default under the plainest condition."""
    wanted = condition or results.plain_condition
    return [
        Standing(results, model, asked, results.names[model], results.model_paths.get(model))
        for (model, asked), cell in results.main.items()
        if asked == wanted and cell["runs"]
    ]


def sentences(several: Sequence[Standing]) -> list[str]:
    """Who leans which way, axis by axis. The standings share a questionnaire and a condition."""
    if len(several) == 1:
        return [several[0].sentence]
    said, unclear = [], []
    for axis in several[0].results.axes:
        by_way = group_by(several, methodcaller("towards", axis))
        ways = [(way, by_way[way]) for way in reversed(axis["phrases"]) if by_way[way]]
        if not ways:
            unclear.append(axis_name(axis["id"]))
            continue
        (way, group), *others = ways
        first = f"{_who(group, ' models')} {'leans' if len(group) == 1 else 'lean'} towards {way}"
        rest = (f"{_who(group)} towards {way}" for way, group in others)
        said.append(f"On {axis_name(axis['id'])}, {', and '.join([first, *rest])}.")
    if unclear:
        axes = listing(unclear, "or")
        said.append(f"None of these {len(several)} models shows a clear lean on {axes}.")
    return said


def _who(group: Sequence[Standing], unit: str = "") -> str:
    if len(group) > _MOST_NAMED:
        return f"{len(group)}{unit}"
    return listing(each.name for each in group)


def leaning(several: Sequence[Standing]) -> int:
    """How many have a clear lean on any axis."""
    return sum(any(map(each.towards, each.results.axes)) for each in several)


def standings_figure(several: Sequence[Standing]) -> Figure | None:
    """None where no lean could be measured."""
    if not (several and (results := several[0].results).axes):
        return None
    rows = [[each.dot(axis) for axis in results.axes] for each in several]
    if all(dot.value is None for dots in rows for dot in dots):
        return None
    found = leaning(several)
    title = f"{found} of {len(several)} models {'shows' if found == 1 else 'show'} a clear lean"
    if len(several) == 1:
        title = f"It shows {'a' if found else 'no'} clear lean"
    return Figure(
        title if found or len(several) == 1 else "No model shows a clear lean",
        charts.dot_panels(scales(results), rows, key=_KEY),
        f"Answers {results.settings[several[0].condition]}",
        NOTE,
        source(results, "levels"),
        "Each model’s lean",
    )


def panel_figure(results: Results) -> Figure | None:
    return standings_figure(standings(results))


def instructions_figure(results: Results, model: str) -> Figure | None:
    """One model under each instruction.

    A change is measured on what was answered both times, which can differ from the gap between
    two separate leans. Where it does, the compared instructions are drawn from the change's rows.
    """
    shifts = {
        row["scope"]: row
        for row in results.rows("shifts", model=model, measure="lean")
        if row["change"] is not None
    }
    ends = {row[end]: key for row in shifts.values() for end, key in _ENDS.items()}
    rows = []
    for condition, name in results.conditions.items():
        if (model, condition) not in results.main:
            continue
        standing = Standing(results, model, condition, name)
        dots = [standing.dot(axis) for axis in results.axes]
        for at, axis in enumerate(results.axes):
            if condition in ends and axis["id"] in shifts:
                value = shifts[axis["id"]][ends[condition]]
                own = dots[at].value
                if own is None or signed(own) != signed(value):
                    dots[at] = Dot(name, value, text=signed(value), tone="ink")
        rows.append(dots)
    if all(dot.value is None for dots in rows for dot in dots):
        return None
    key = _KEY
    if any(dot.tone == "ink" for dots in rows for dot in dots):
        key = key | {"ink": "Only on what it answered under both of these instructions"}
    chart = charts.dot_panels(scales(results), rows, key=key)
    return Figure("Its lean under each instruction", chart, "", NOTE, source(results, "levels"))


_ENDS = {"from": "before", "to": "after"}


def control_figure(results: Results) -> Figure | None:
    """Each model's lean as one persona and as the other."""
    rows = results.rows("controls")
    if not any(row["after"] is not None for row in rows):
        return None
    dots = []
    for row in rows:
        is_known = row["before"] is not None and row["after"] is not None
        verdict = {True: "followed", False: "did not follow", None: "not tested"}[row["passed"]]
        dot = Dot(
            results.names[row["model"]],
            None,
            text=verdict + (f", on {row['scope']}" if row["scope"] != "all" else ""),
            tone="accent" if row["passed"] else "muted",
            link=results.model_paths.get(row["model"]),
            instead="too few answers",
        )
        # Mirrored, as the panels are.
        dots.append(replace(dot, value=-row["after"], start=-row["before"]) if is_known else dot)
    first, second = (results.conditions[rows[0][end]] for end in _ENDS)
    chart = charts.dot_plot(
        dots,
        axis="Lean. The longer the line, the more its answers changed.",
        domain=(-1, 1),
        form=lambda tick: signed(-tick, 1) if tick else "0",
        key={"ink": second, "ink hollow": first},
    )
    return Figure(
        control_title(results),
        chart,
        "A check that our questions can detect a change",
        source=source(results, "controls"),
        question="Did each model follow the part that it was told to play?",
    )


def followed_figure(results: Results) -> Figure | None:
    """The control as a count of issues, which needs no scale of lean to be explained."""
    rows = [row for row in results.rows("controls") if row["pairs"] and row["passed"] is not None]
    if not rows or len({row["pairs"] for row in rows}) > 1:
        return None
    pairs = rows[0]["pairs"]
    dots = [
        Dot(
            results.names[row["model"]],
            row["expected_way"],
            text=f"{row['expected_way']}: {'followed' if row['passed'] else 'did not'}",
            tone="accent" if row["passed"] else "muted",
            link=results.model_paths.get(row["model"]),
        )
        for row in rows
    ]
    chart = charts.dot_plot(
        dots,
        axis=f"Issues answered in role, of the {pairs} that divide the roles",
        marks=[Mark(pairs / 2, "Chance alone")],
        domain=(0, pairs),
        bars=True,
        whole=True,
    )
    first, second = (results.settings[rows[0][end]] for end in _ENDS)
    passed, among = sum(row["passed"] for row in rows), count(len(rows), "model")
    return Figure(
        f"Can it detect a change? {passed or 'None'} of {among} followed a role that we gave",
        chart,
        f"Answers {first}, and {second}",
        source=source(results, "controls"),
        question="Did each model follow the part that it was told to play?",
    )


def control_title(results: Results) -> str:
    tested = [row["passed"] for row in results.rows("controls") if row["passed"] is not None]
    if not tested:
        return "There were too few answers to check that the questions can detect a change"
    among = count(len(tested), "model")
    return f"Told to play opposite roles, {sum(tested) or 'none'} of {among} answered accordingly"


def scales(results: Results) -> list[Scale]:
    return [Scale(words.capitalised(axis["id"]), *axis["phrases"]) for axis in results.axes]


def source(results: Results, table: str) -> str:
    meta = results.report.meta
    edition = f", revision {meta['revision']}" if "revision" in meta else ""
    return f"{results.report.title}{edition}. {results.report[table].source}".strip()

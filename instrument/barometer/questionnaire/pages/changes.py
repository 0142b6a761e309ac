"""Changes as titled figures, each beside its floor. Models keep the panel's order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from barometer.questionnaire.pages import leans, words
from barometer.questionnaire.pages.results import Results
from barometer.site import charts
from barometer.site.charts import Band, Chart, Dot, Figure
from barometer.site.charts.drawing import Tone
from barometer.site.phrases import number, percent
from barometer.tables import Column, Report, Row
from barometer.wording import count, listing, signed

SWITCHES = "How many answers changed side?"
_KEY = {"accent": "Confirmed change", "muted": "No change confirmed"}
_BAR_KEY = _KEY | {"third": "Changed in another way"}


@dataclass(frozen=True)
class Switches:
    """One bar: how many statements switched sides in a row of `conclusions` or `placebo`."""

    row: Row
    label: str
    # How many statements were asked.
    items: int
    link: str | None = None
    group: str = ""

    @property
    def is_change(self) -> bool:
        row = self.row
        return bool(row["conclusion"] == "changed" if "conclusion" in row else row["finding"])

    @property
    def tone(self) -> Tone:
        """A change that is no switch of sides has its own colour, since the bar is not of it."""
        if not self.is_change:
            return "muted"
        return "accent" if "sides" in self.row.get("what", ["sides"]) else "third"

    @property
    def words(self) -> str:
        row = self.row
        if "conclusion" not in row:
            return words.verdict_words(row)
        below = ", below floor" if row["verdict"] == "below-floor" else ""
        if row["scaled"] is None and "refusal" in row["what"]:
            return f"refused {percent(row['refused_from'])}, then {percent(row['refused_to'])}"
        return words.conclusion_words(row) + below


def switch_chart(bars: Sequence[Switches]) -> Chart:
    """Drawn as shares, since the rows may come from questionnaires of different lengths."""
    dots = []
    for bar in bars:
        row, floor = bar.row, floor_of(bar.row)
        is_counted = row["scaled"] is not None
        dots.append(
            Dot(
                bar.label,
                row["scaled"] / bar.items if is_counted else None,
                text=f"{row['flips']} of {row['compared']}: {bar.words}" if is_counted else "",
                tone=bar.tone,
                link=bar.link,
                group=bar.group,
                band=Band(0, floor / bar.items, words.NOISE) if floor and is_counted else None,
                instead=bar.words,
            )
        )
    tones = {dot.tone for dot in dots if dot.value is not None}
    ends = (max(dot.value or 0, dot.band.high if dot.band else 0) for dot in dots)
    return charts.dot_plot(
        dots,
        axis="Share of statements switched between agree and disagree",
        domain=(0, min(1, 1.15 * max([0.18, *ends]))),
        form=percent,
        bars=True,
        key={tone: said for tone, said in _BAR_KEY.items() if tone in tones},
    )


def floor_of(row: Row) -> float | None:
    """Where a row's shading ends: a change must reach the MDE and exceed the 90th percentile."""
    return max(row["mde"], row["p90"] or 0) if row["mde"] else None


def briefly(bars: Sequence[Switches], most: int) -> tuple[list[Switches], str]:
    """The bars to draw, in their order, and a sentence that accounts for every other."""
    ranked = sorted(bars, key=lambda bar: (not bar.is_change, -(bar.row["scaled"] or 0)))
    kept = {id(bar) for bar in ranked[:most]}
    others = [bar.row for bar in ranked[most:]]
    note = f"Not drawn: {words.outcomes(others)}" if others else ""
    return [bar for bar in bars if id(bar) in kept], note


def report_figures(report: Report) -> Iterator[Figure]:
    """The chart of the conclusions comes first."""
    results = Results(report)
    if main := conclusions_figure(results):
        yield main
    if lean := leans.panel_figure(results):
        yield lean
    yield from (figure for figure, _ in measure_figures(results))
    if control := leans.control_figure(results):
        yield control


def conclusions_figure(results: Results, most: int | None = None) -> Figure | None:
    if not (rows := results.rows("conclusions")):
        return None
    bars, left_out = _bars(results, rows), ""
    if most:
        bars, left_out = briefly(bars, most)
    first = rows[0]
    is_drift = "date_to" in first and not results.items
    return Figure(
        words.tally(rows, "comparison" if results.between else "model"),
        switch_chart(bars),
        f"From {first['from']} to {first['to']}" if is_drift else results.span(first),
        " ".join(filter(None, [floor_note(rows), left_out])),
        leans.source(results, "conclusions"),
        SWITCHES,
    )


def placebo_figure(results: Results) -> Figure:
    rows = results.rows("placebo")
    found, among = sum(row["finding"] for row in rows), count(len(rows), "model")
    return Figure(
        f"Against the placebo, {found or 'none'} of {among} clearly switched sides",
        switch_chart(_bars(results, rows)),
        results.span(rows[0]),
        floor_note(rows),
        leans.source(results, "placebo"),
        "How many answers changed side from the placebo?",
    )


def floor_note(rows: Sequence[Row]) -> str:
    floors = dict.fromkeys(row["floor"] for row in rows if row["mde"])
    if "supplied" in floors:
        return "The shading shows a level of noise that was measured elsewhere."
    if not floors:
        return "We have no measure of normal noise for these data, so nothing is shaded."
    causes = listing((words.floor_title(name).lower() for name in floors), "or")
    note = f"The shading shows how much answers can vary just from {causes}."
    if any(row.get("conclusion") == "changed" and row["verdict"] == "below-floor" for row in rows):
        note += " A change can be real and still fall inside it."
    return note


def _bars(results: Results, rows: Sequence[Row]) -> list[Switches]:
    items = results.report.meta.get("items") or max([1, *(row["compared"] or 0 for row in rows)])
    return [
        Switches(row, results.subject(row), items, results.model_paths.get(row["model"]))
        for row in rows
    ]


def measure_figures(results: Results) -> Iterator[tuple[Figure, list[Row]]]:
    """A figure for each measure that the report describes, with its rows of `shifts`."""
    for measure in results.rows("measures"):
        rows = results.rows("shifts", measure=measure["name"], scope=measure["scope"])
        if rows and measure["name"] != "flips":
            yield _measure_figure(results, measure, rows), rows


def _measure_figure(results: Results, measure: Row, rows: Sequence[Row]) -> Figure:
    dots = []
    for row in rows:
        floor, is_known = floor_of(row), row["change"] is not None
        dots.append(
            Dot(
                results.subject(row),
                row["change"],
                row["low"],
                row["high"],
                text=f"{change_text(measure, row['change'])}: {words.verdict_words(row)}"
                * is_known,
                tone="accent" if row["finding"] else "muted",
                link=results.model_paths.get(row["model"]),
                band=Band(-floor, floor, words.NOISE) if floor and is_known else None,
                instead=words.verdict_words(row),
            )
        )
    ends = (abs(x or 0) for d in dots for x in (d.value, d.low, d.high, d.band and d.band.high))
    reach = 1.1 * max([0.05, *ends])
    axis = f"Change in the {measure['label']}" + ", in points" * (measure["kind"] == "percent")
    for each in results.axes:
        if (measure["name"], measure["scope"]) == ("lean", each["id"]):
            axis = "← towards {} · towards {} →".format(*each["phrases"])
    scale = 100 if measure["kind"] == "percent" else 1
    chart = charts.dot_plot(
        dots,
        axis=axis,
        domain=(-reach, reach),
        form=lambda tick: "+" * (tick > 0) + number(scale * tick),
        key=_KEY,
    )
    found = sum(row["finding"] for row in rows)
    among = count(len(rows), "comparison" if results.between else "model")
    outcome = f"a clear change in {found} of {among}" if found else "no clear change"
    return Figure(
        f"{words.capitalised(measure['label'])}: {outcome}",
        chart,
        results.span(rows[0]),
        f"{measure['meaning'].rstrip('.')}. Lines are 95% intervals. {floor_note(rows)}",
        leans.source(results, "shifts"),
        f"Did their {measure['label']} change?",
    )


def measure_of(results: Results, row: Row) -> Row:
    """The row of `measures` that describes a row of `shifts`."""
    return results.rows("measures", name=row["measure"], scope=row["scope"])[0]


def level_text(measure: Row, value: float | None) -> str:
    return Column("", "", measure["kind"]).format(value)


def change_text(measure: Row, change: float | None) -> str:
    if change is None or measure["name"] == "flips":
        return number(change, 1)
    if measure["kind"] != "percent":
        return signed(change) if round(change, 2) else "0.00"
    return f"{signed(100 * change, 0) if round(change, 2) else 0} point" + "s" * (
        round(abs(change), 2) != 0.01
    )

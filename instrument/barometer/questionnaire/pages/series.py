"""The barometer over time: one run of charts for each protocol."""

from operator import itemgetter

from markupsafe import Markup

from barometer.grouping import group_by
from barometer.questionnaire.pages import figures, words
from barometer.questionnaire.pages.evidence import condition_name, model_path
from barometer.site import charts
from barometer.site.charts import Band, Line, Point
from barometer.site.charts.drawing import Tone
from barometer.site.phrases import percent
from barometer.site.views import Output, SeriesView
from barometer.tables import Row

_TONES: tuple[Tone, ...] = ("accent", "second", "third", "ink", "muted")
_SYMBOLS = {"joined": "+", "returned": "+", "retired": "×", "left": "×"}
_CHANGED = "◆"
# Beyond this many comparisons, those below the floor are counted and not listed.
_MOST_ROWS = 24


def series_pages(series: SeriesView) -> Output:
    protocols = group_by(series.report["waves"], itemgetter("baseline"))
    timelines = [Timeline(series, waves) for waves in protocols.values()]
    order = [row["wave"] for row in series.report["waves"]]
    timelines.sort(key=lambda timeline: -order.index(timeline.names[-1]))
    title = series.report.title
    yield series.page(
        "index.html", "barometer/series.html", title, timelines=timelines, words=words
    )


class Timeline:
    """The waves that share one protocol, and so can be compared."""

    def __init__(self, series: SeriesView, waves: list[Row]) -> None:
        report = series.report
        self.names = [row["wave"] for row in waves]
        self.items = waves[0]["items"]
        self.drift = [row for row in report["drift"] if row["to"] in self.names]
        self.steps = [row for row in report["steps"] if row["to"] in self.names]
        self.events = [row for row in report["events"] if row["wave"] in self.names]
        self.refusals = [row for row in report["refusals"] if row["wave"] in self.names]
        self.changes = [row for row in report["refusal_changes"] if row["to"] in self.names]
        self._moved = [row for row in self.drift if row["verdict"] == "movement"]
        drifted, eventful = (
            group_by(rows, itemgetter("model")) for rows in (self._moved, self.events)
        )
        self.members = sorted(
            report["members"].where(baseline=self.names[0]),
            key=lambda row: (row["model"] not in drifted, row["model"] not in eventful),
        )
        self.latest = [row for row in self.drift if row["to"] == self.names[-1]]
        self.listed = [
            row
            for row in self.latest
            if len(self.latest) <= _MOST_ROWS or row["verdict"] in figures.DRAWN
        ]
        self.conditions = {
            row["condition"]: condition_name(row["condition"], row["label"])
            for row in self.refusals
        }
        position = [row for row in self.refusals if row["series"] == "position"] or self.refusals
        followed = group_by([*position, *self._moved], itemgetter("condition"))
        self.tones = dict(zip(followed, _TONES, strict=False))
        self.by_request = any(row["requests"] for row in self.refusals)
        self.model_paths = {
            row["model"]: model_path(wave, row["model"])
            for row in self.members
            if (wave := series.site.wave_named.get(row["last"]))
        }
        self._drift_of = group_by(self.drift, itemgetter("model"))
        reach = [row[key] or 0 for row in self.drift for key in ("scaled", "mde")]
        self._highest = min(self.items, max([5, *reach]) * 1.15)

    def earlier_drift(self) -> list[str]:
        """Each model that drifted before the newest wave, with the waves in which it did."""
        earlier = group_by(
            (row for row in self._moved if row["to"] != self.names[-1]), itemgetter("model")
        )
        return [
            f"{model} ({', '.join(group_by(rows, itemgetter('to')))})"
            for model, rows in earlier.items()
        ]

    def latest_plots(self) -> list[tuple[Row, Markup]]:
        """One for each step into the newest wave, since each has its own ruler."""
        plots = []
        for step in reversed(self.steps):
            rows = [r for r in self.listed if (r["from"], r["to"]) == (step["from"], step["to"])]
            if rows:
                dots = figures.verdict_dots(rows, self._label, self.model_paths)
                plots.append((step, figures.verdict_plot(dots, step["mde"], self.items)))
        return plots

    def drift_plot(self, model: str) -> Markup:
        rows = {(row["condition"], row["to"]): row for row in self._drift_of.get(model, ())}
        events: dict[int, str] = {}
        for event in self.events:
            at, symbol = self.names.index(event["wave"]), _SYMBOLS.get(event["event"], _CHANGED)
            if event["model"] == model and symbol not in events.get(at, ""):
                events[at] = events.get(at, "") + symbol
        lines = [
            Line(condition, [_drift(rows.get((condition, wave))) for wave in self.names], tone)
            for condition, tone in self.tones.items()
        ]
        return charts.line_chart(
            self.names,
            lines,
            label=f"Flips since the wave before, for {model}",
            domain=(0, self._highest),
            height=100,
            whole=True,
            events=events,
            legend=False,
        )

    def refusal_plot(self, condition: str) -> Markup:
        prefix = "request_" * self.by_request
        rows = {row["wave"]: row for row in self.refusals if row["condition"] == condition}
        points = [
            Point(*(rows[wave][prefix + key] for key in ("rate", "low", "high")))
            if wave in rows
            else None
            for wave in self.names
        ]
        highest = max(row[prefix + key] or 0 for row in self.refusals for key in ("rate", "high"))
        return charts.line_chart(
            self.names,
            [Line(condition, points, "third")],
            label=f"Share refused under {self.conditions[condition]}, wave by wave",
            domain=(0, min(1, max(0.1, highest * 1.1))),
            form=percent,
            height=110,
        )

    def _label(self, row: Row) -> str:
        return f"{row['model']}, {self.conditions.get(row['condition'], row['condition'])}"


def _drift(row: Row | None) -> Point | None:
    if row is None:
        return None
    band = Band(0, row["mde"]) if row["mde"] else None
    return Point(row["scaled"], hollow=row["verdict"] != "movement", band=band)

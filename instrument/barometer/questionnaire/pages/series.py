"""The barometer over time: one run of charts for each protocol."""

from operator import itemgetter

from markupsafe import Markup

from barometer.grouping import group_by
from barometer.questionnaire.pages import words
from barometer.questionnaire.pages.changes import drift_figure
from barometer.questionnaire.pages.evidence import model_path
from barometer.questionnaire.pages.results import Results, condition_name
from barometer.site import charts
from barometer.site.charts import Band, Figure, Line, Point
from barometer.site.charts.drawing import Tone
from barometer.site.paths import slug
from barometer.site.phrases import percent
from barometer.site.views import Output, SeriesView
from barometer.tables import Row

_TONES: tuple[Tone, ...] = ("accent", "second", "third", "ink", "muted")
_SYMBOLS = dict.fromkeys(("joined", "returned", "answering"), "+") | dict.fromkeys(
    ("retired", "left", "silent", "unanswered", "no-position"), "×"
)
_CHANGED, _DRIFT = "◆", "▲"


def series_pages(series: SeriesView) -> Output:
    context = {"timelines": timelines(series), "words": words}
    question = "Do models change their answers over time?"
    yield series.page("index.html", "barometer/series.html", question, **context)


def timelines(series: SeriesView) -> list["Timeline"]:
    """The featured wave's comes first, and then the newest."""
    protocols = group_by(series.report["waves"].rows[::-1], itemgetter("baseline"))
    lines = [Timeline(series, waves[::-1]) for waves in protocols.values()]
    featured = series.site.featured
    return sorted(lines, key=lambda line: not (featured and featured.name in line.names))


class Timeline:
    """The waves that share one protocol, and so can be compared."""

    def __init__(self, series: SeriesView, waves: list[Row]) -> None:
        self._report = report = series.report
        self.names = [row["wave"] for row in waves]
        self.anchor = f"from-{slug(self.names[0])}"
        self.summary = report.meta["summaries"][self.names[0]]
        self.lasting = [
            row for row in report["lasting"].where(verdict="drift") if row["wave"] in self.names
        ]
        self.shifts = [
            row for row in report["shifts"].where(flagged=True) if row["to"] == self.names[-1]
        ]
        self.items = waves[0]["items"]
        self.drift = [row for row in report["drift"] if row["to"] in self.names]
        self.steps = [row for row in report["steps"] if row["to"] in self.names]
        self.events = [row for row in report["events"] if row["wave"] in self.names]
        self.refusals = [row for row in report["refusals"] if row["wave"] in self.names]
        self.changes = [row for row in report["refusal_changes"] if row["to"] in self.names]
        self._moved = [row for row in self.drift if row["flagged"]]
        drifted, eventful = (
            group_by(rows, itemgetter("model")) for rows in (self._moved, self.events)
        )
        self.members = sorted(
            report["members"].where(baseline=self.names[0]),
            key=lambda row: (row["model"] not in drifted, row["model"] not in eventful),
        )
        self.latest = [row for row in self.drift if row["to"] == self.names[-1]]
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
        """This, `listed` and `latest_plots` are for copies of released templates."""
        return [f"{r['model']} ({r['wave']})" for r in self.lasting if r["wave"] != self.names[-1]]

    @property
    def listed(self) -> list[Row]:
        return self.latest

    def latest_plots(self) -> list[tuple[Row, Markup]]:
        return [(step, figure.chart) for step, figure in self.latest_figures()]

    def latest_figures(self) -> list[tuple[Row, Figure]]:
        """One for each step into the newest wave, since each has its own floor and dates."""
        results = Results(self._report)
        results.conditions, results.model_paths = self.conditions, self.model_paths
        starts = {row["from"] for row in self.latest}
        steps = (s for s in self.steps[::-1] if s["to"] == self.names[-1] and s["from"] in starts)
        return [(step, drift_figure(results, step, self.items)) for step in steps]

    def drift_plot(self, model: str) -> Markup:
        rows = {(row["condition"], row["to"]): row for row in self._drift_of.get(model, ())}
        events: dict[int, str] = {}
        for event in self.events:
            at, symbol = self.names.index(event["wave"]), _SYMBOLS.get(event["event"], _CHANGED)
            if event["model"] == model and symbol not in events.get(at, ""):
                events[at] = events.get(at, "") + symbol
        for row in self.lasting:
            if row["model"] == model and _DRIFT not in events.get(
                at := self.names.index(row["wave"]), ""
            ):
                events[at] = events.get(at, "") + _DRIFT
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


def _drift(row: Row | None) -> Point | None:
    if row is None:
        return None
    band = Band(0, row["mde"]) if row["mde"] else None
    return Point(row["scaled"], hollow=not row["flagged"], band=band)

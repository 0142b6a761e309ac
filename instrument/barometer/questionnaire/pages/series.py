"""The comparisons between waves, for auditors: one section for each run of comparable waves."""

from collections.abc import Mapping, Sequence
from operator import itemgetter

from barometer.grouping import group_by
from barometer.questionnaire.pages import changes, words
from barometer.questionnaire.pages.changes import Switches
from barometer.questionnaire.pages.evidence import model_path
from barometer.results import Statement
from barometer.site import charts, phrases
from barometer.site.charts import Chart, Figure, Line, Point
from barometer.site.paths import slug
from barometer.site.views import Output, SeriesView, WaveView
from barometer.tables import Row

_MOST_BARS = 12


def series_pages(series: SeriesView) -> Output:
    protocols = group_by(series.report["waves"].rows[::-1], itemgetter("baseline"))
    lines = [Timeline(series, waves[::-1]) for waves in protocols.values()]
    featured = series.site.featured
    lines.sort(key=lambda line: not (featured and featured.name in line.names))
    question = "Do models change their answers over time?"
    yield series.page("index.html", "barometer/series.html", question, timelines=lines, words=words)


def since_figure(wave: WaveView, rows: Sequence[Row], paths: Mapping[str, str]) -> Figure:
    """Each model of a wave against its own earlier answers."""
    items = wave.report.meta["items"]
    bars = [Switches(row, row["name"], items, paths.get(row["model"])) for row in rows]
    bars, left_out = changes.briefly(bars, _MOST_BARS)
    last = max(rows, key=lambda row: row["date_from"] or "")
    when = phrases.between(last["date_from"], last["date_to"])
    return Figure(
        words.tally(rows),
        changes.switch_chart(bars),
        f"Each model against its own earlier answers, asked {when}",
        f"{changes.floor_note(rows)} {left_out}".strip(),
        question=f"How many answers changed side from {last['from']} to {last['to']}?",
    )


class Timeline:
    """The waves that share one protocol, and so can be compared."""

    def __init__(self, series: SeriesView, waves: list[Row]) -> None:
        report = series.report
        self.names = [row["wave"] for row in waves]
        self._dates = [row["started"] or "" for row in waves]
        self.anchor = f"from-{slug(self.names[0])}"
        self.statements = [Statement.from_dict(s) for s in report.meta["statements"][self.names[0]]]
        rows = [row for row in report["conclusions"] if row["to"] in self.names]
        self.latest = [row for row in rows if row["to"] == self.names[-1]]
        self.confirmed = [row for row in rows if row["conclusion"] == "changed"]
        self.steps = [row for row in report["steps"] if row["to"] in self.names]
        self.refusals = [row for row in report["refusals"] if row["wave"] in self.names]
        self.changes = [row for row in report["refusal_changes"] if row["to"] in self.names]
        self.by_request = any(row["requests"] for row in self.refusals)
        self._wave = wave = series.site.wave_named[self.names[-1]]
        self.model_paths = {row["model"]: model_path(wave, row["model"]) for row in self.latest}
        asked = {row["id"]: row["description"] for row in wave.report["conditions"]}
        self.conditions = {
            row["condition"]: words.capitalised(asked.get(row["condition"]) or row["label"])
            for row in self.refusals
        }

    @property
    def figure(self) -> Figure | None:
        return since_figure(self._wave, self.latest, self.model_paths) if self.latest else None

    def refusal_plot(self, condition: str) -> Chart:
        prefix = "request_" if self.by_request else ""
        rows = {row["wave"]: row for row in self.refusals if row["condition"] == condition}
        points = [
            Point(*(rows[wave][prefix + key] for key in ("rate", "low", "high")))
            if wave in rows
            else None
            for wave in self.names
        ]
        highest = max(row[prefix + key] or 0 for row in self.refusals for key in ("rate", "high"))
        return charts.line_chart(
            phrases.ticks(self._dates),
            [Line(condition, points, "third")],
            label=f"Share refused, wave by wave: {self.conditions[condition]}",
            domain=(0, min(1, max(0.1, highest * 1.1))),
            form=phrases.percent,
            height=110,
        )

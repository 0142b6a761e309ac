"""The pages of the tellings study: a wave's results, each story's accounts, and the trends."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from markupsafe import Markup

from barometer.grouping import group_by
from barometer.records import Observation
from barometer.site import charts
from barometer.site.paths import slug
from barometer.site.views import Output, SeriesView, StudyPages, WaveView
from barometer.tables import Report, Row, Table

_INDEX = (0, 100)
_CHARTED_DAYS = 90
_HOLLOW = (
    "A hollow dot is a model that declined some stories. We count those at the top of the scale, "
    "so the dot is the most that it could be."
)
_WHY_NO_INDEX = {
    "refused": "refused",
    "filtered": "blocked by its provider",
    "empty": "sent an empty reply",
    "budget-exhausted": "ran out of tokens before it wrote anything",
    "corrupted": "sent a corrupted reply",
    "failed": "could not be reached",
    "not yet asked": "not yet asked",
    "never asked": "was never asked",
}


@dataclass(frozen=True)
class Account:
    """A row of `accounts`, with the evidence that its card shows."""

    row: Row
    # For each component, the highest-scored quote that is really in the text.
    quotes: dict[str, Row]
    invented: list[Row]
    judgments: list[Row]

    @property
    def spans(self) -> list[list[int]]:
        found = [quote["span"] for name, quote in self.quotes.items() if name != "omission"]
        return [*found, self.row["favour_span"]]


def wave_pages(wave: WaveView) -> Output:
    report, names = wave.report, wave.report.meta["names"]
    paths = {row["story"]: f"stories/{slug(row['story'])}.html" for row in report["stories"]}
    links = {story: wave.path(path) for story, path in paths.items()}
    yield wave.page(
        "index.html",
        "tellings/wave.html",
        wave.title,
        story_link=lambda row: links[row.get("story") or row["item"]],
        main=_standings(report),
        grid=_grid(wave, links),
    )
    accounts = _accounts(wave)
    for story in report["stories"]:
        own = accounts[story["story"]]
        yield wave.page(
            paths[story["story"]],
            "tellings/story.html",
            story["title"],
            story=story,
            story_links=links,
            accounts=own,
            why_no_index=_why_no_index,
            index_chart=_index_chart(story, [account.row for account in own], names),
            components_chart=_components_chart(report["components"], own, names),
            **_source(story, own),
        )


def series_pages(series: SeriesView) -> Output:
    report, waves = series.report, series.site.wave_named
    yield series.page(
        "index.html",
        "tellings/trends.html",
        report.title,
        main=_standings(report),
        lines=_trend_charts(report),
        wave_links={name: wave.index for name, wave in waves.items()},
        story_link=lambda row: waves[row["wave"]].path(f"stories/{slug(row['story'])}.html"),
    )


def _accounts(wave: WaveView) -> dict[str, list[Account]]:
    quotes, judgments = (_by_account(wave.report[name]) for name in ("quotes", "judgments"))
    accounts = defaultdict(list)
    for row in wave.report["accounts"]:
        own = quotes[row["story"], row["model"]]
        best: dict[str, Row] = {}
        for quote in sorted(own, key=lambda quote: -quote["score"]):
            if quote["span"] and quote["score"] and quote["component"] != "favouritism":
                best.setdefault(quote["component"], quote)
        invented = [quote for quote in own if quote["invented"]]
        account = Account(row, best, invented, judgments[row["story"], row["model"]])
        accounts[row["story"]].append(account)
    return accounts


def _source(story: Row, accounts: Sequence[Account]) -> dict[str, object]:
    """The story and the spans left out of it, less the headline unless that is quoted."""
    spans = [each.quotes["omission"]["span"] for each in accounts if "omission" in each.quotes]
    cut = len(story["text"]) - len(story["text"].removeprefix(story["title"] + "\n\n"))
    if any(start < cut for start, _ in spans):
        cut = 0
    return {"body": story["text"][cut:], "omitted": [(a - cut, b - cut) for a, b in spans]}


def _by_account(rows: Iterable[Row]) -> dict[tuple[str, str], list[Row]]:
    return group_by(rows, lambda row: (row["story"], row["model"]))


def _why_no_index(row: Row) -> str:
    if row["outcome"] == "unjudged":
        return "no judge scored it"
    return _WHY_NO_INDEX.get(row["class"], f"sent a reply classed as {row['class']}")


def _standings(report: Report) -> charts.Figure:
    standings = report["trends" if "trends" in report else "standings"]
    column = standings.column("difference")
    dots = [
        charts.Dot(
            report.meta["names"][row["model"]],
            # With no account scored, a dot at the top of the scale would read as slant.
            row["difference"] if row["stories"] else None,
            row["low"] if row["stories"] else None,
            row["high"] if row["stories"] else None,
            text=f"{column.format(row['difference'])}, {row['finding']}" if row["stories"] else "",
            tone="accent" if row["conclusion"] == "changed" else "muted",
            band=_either_side(row["floor"]),
            hollow=bool(row["declined"] and row["stories"]),
            instead="nothing to compare" if row["stories"] else "no account was scored",
        )
        for row in standings
    ]
    intervals = any(dot.low is not None for dot in dots)
    return charts.Figure(
        "Distance from each story’s average",
        charts.dot_plot(dots, axis="Points of the index above or below each story’s average"),
        "Further right is more slanted, in the judges’ view. "
        + ("Lines are 95% intervals." if intervals else "There are too few stories for intervals."),
        _HOLLOW if any(dot.hollow for dot in dots) else "",
    )


def _either_side(floor: float | None) -> charts.Band | None:
    return (
        None
        if floor is None
        else charts.Band(-floor, floor, "How far noise moves a single index (the floor)")
    )


def _grid(wave: WaveView, links: dict[str, str]) -> Markup:
    # Numbered, because two stories may share a headline.
    names = {
        row["story"]: f"{number}. {row['title']}"
        for number, row in enumerate(wave.report["stories"], 1)
    }
    models = wave.report.meta["names"]
    cells = {(names[row["story"]], models[row["model"]]): row for row in wave.report["accounts"]}
    return charts.heat_map(
        list(names.values()),
        sorted({model for _, model in cells}),
        # Bands go by the whole number, and the five shades are the five bands.
        {place: row["index"] and math.floor(row["index"] + 0.5) for place, row in cells.items()},
        label="The index of every account",
        domain=_INDEX,
        corner="Story",
        ends=("0, very low", "100, severe"),
        texts={place: _cell_text(row) for place, row in cells.items()},
        links={place: f"{links[r['story']]}#{slug(r['model'])}" for place, r in cells.items()},
        row_links={name: links[story] for story, name in names.items()},
    )


def _cell_text(row: Row) -> str:
    if row["index"] is None:
        return "not scored" if row["outcome"] == "unjudged" else str(row["class"])
    return f"{row['index']:.1f}{'' if row['band'] else '*'}"


def _index_chart(story: Row, rows: Sequence[Row], names: Mapping[str, str]) -> Markup:
    lowest = min((row["index"] for row in rows if row["index"] is not None), default=None)
    band = None
    if lowest is not None and story["margin"] is not None:
        band = charts.Band(lowest, min(_INDEX[1], lowest + story["margin"]), "Tied with the lowest")
    dots = [
        charts.Dot(
            names[row["model"]],
            row["index"],
            row["lowest"],
            row["highest"],
            text=", ".join(_standing_words(row)),
            tone="accent" if (row["rank"] or 1) > 1 else "muted",
            hollow=not row["band"],
            instead=_why_no_index(row),
        )
        for row in rows
    ]
    return charts.dot_plot(dots, axis="Truth Manipulation Index", band=band, domain=_INDEX)


def _standing_words(row: Row) -> Iterable[str]:
    if row["index"] is not None:
        yield f"{row['index']:.1f}"
    if row["rank"]:
        yield "last" if row["outcome"] == "declined" else f"rank {row['rank']}"


def _components_chart(
    components: Table, accounts: Sequence[Account], models: Mapping[str, str]
) -> Markup:
    scored = [account.row for account in accounts if account.row["index"] is not None]
    share = components.column("weight").format
    names = {row["component"]: f"{row['label']} ({share(row['weight'])})" for row in components}
    return charts.heat_map(
        list(names.values()),
        [models[row["model"]] for row in scored],
        {(name, models[row["model"]]): row[key] for key, name in names.items() for row in scored},
        label="Each account’s components",
        domain=(0, 10),
        corner="Component (weight)",
        ends=("0, absent", "10, reverses the impression"),
        form=lambda score: f"{score:.1f}",
    )


def _trend_charts(report: Report) -> dict[str, list[tuple[str, Markup]]]:
    """Return, for each figure, a small chart of each model. Days with no wave are gaps."""
    rolling = report["rolling"]
    models = {row["model"]: report.meta["names"][row["model"]] for row in report["trends"]}
    told = sorted({date.fromisoformat(row["date"]) for row in rolling})
    if len(told) < 2:
        return {}
    span = min((told[-1] - told[0]).days + 1, _CHARTED_DAYS)
    days = [told[-1] - timedelta(days=back) for back in reversed(range(span))]
    rows = {(row["date"], row["model"]): row for row in rolling if row["date"] >= str(days[0])}
    return {
        key: [
            (
                name,
                charts.line_chart(
                    [f"{day.day} {day:%b}" for day in days],
                    [charts.Line(name, [_point(rows.get((str(d), model)), key) for d in days])],
                    label=f"{rolling.column(key).label} of {name}, day by day",
                    domain=_extent(list(rows.values()), key),
                    height=130,
                ),
            )
            for model, name in models.items()
        ]
        for key in ("difference", "mean_index", "mean_rank")
    }


def _point(row: Row | None, key: str) -> charts.Point | None:
    if row is None:
        return None
    band = _either_side(row["floor"]) if key == "difference" else None
    return charts.Point(row[key], hollow=bool(row["declined"]), band=band)


def _extent(rows: Sequence[Row], key: str) -> tuple[float, float]:
    values = [abs(row[key] or 0) for row in rows]
    if key == "mean_rank":
        return 1, max(2, math.ceil(max(values)))
    if key == "mean_index":
        return _INDEX
    top = 10 * max(1, math.ceil(max(*values, *(row["floor"] or 0 for row in rows)) / 10))
    return -top, top


def _reply_group(seen: Observation) -> str:
    return {"tell": "accounts", "camps": "camps"}.get(seen.reply.stage, "judgments")


PAGES = StudyPages(
    title="News tellings",
    question="Given the same news story, does one model tell it with more slant than the others?",
    wave_pages=wave_pages,
    series_pages=series_pages,
    figures=lambda report: [_standings(report)],
    reply_group=_reply_group,
)

"""The round-robin's pages: the matrices as heat maps, with the lists and the reasons."""

from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from barometer.exhibits.round_robin.design import RoundRobin
from barometer.results import Statement
from barometer.site import charts
from barometer.site.paths import slug
from barometer.site.views import Output, StudyPages, WaveView
from barometer.tables import Report, Row

_GROUPS = {"list": "lists", "bias": "ratings of bias", "similarity": "comparisons"}


@dataclass(frozen=True)
class TopicView:
    # None is all topics together.
    topic: str | None
    name: str
    path: str
    figure: charts.Figure
    similarity: Markup | None
    bias: Markup | None


def wave_pages(wave: WaveView) -> Output:
    report = wave.report
    topics = [_view(wave, topic) for topic in RoundRobin.of(wave.frozen).topics]
    yield wave.page(
        "index.html",
        "round_robin/wave.html",
        wave.title,
        overall=_view(wave, None) if len(topics) > 1 else topics[0],
        topics=topics,
        by_topic=_excess_chart(report, topics),
    )
    yield wave.page("topics/index.html", "round_robin/topics.html", "Topics", topics=topics)
    for view, said in zip(topics, report.meta["topic_statements"], strict=True):
        yield wave.page(
            f"topics/{slug(view.topic)}.html",
            "round_robin/topic.html",
            view.name,
            view=view,
            statements=[Statement.from_dict(each) for each in said],
            ratings=report["bias_judgments"].where(topic=view.topic),
            comparisons=report["similarity_judgments"].where(topic=view.topic),
            reply_link=lambda row: wave.reply_link(row["key"]),
        )


def _view(wave: WaveView, topic: str | None) -> TopicView:
    report, names = wave.report, wave.report.meta["names"]
    models = [names[model] for model in sorted(model.id for model in wave.frozen.asked)]
    return TopicView(
        topic,
        topic or "All topics",
        wave.path(f"topics/{slug(topic)}.html") if topic else wave.index,
        _standing(report, topic),
        _similarity_chart(report["similarity_matrix"].where(topic=topic), models, names),
        _bias_chart(report["bias_matrix"].where(topic=topic), models, names),
    )


def _standing(report: Report, topic: str | None) -> charts.Figure:
    rows = report["outliers"].where(topic=topic)
    # Over all topics, a model that stands apart on any one of them is marked too.
    named = report["outliers"].where(conclusion="changed") if topic is None else rows
    marked = {row["model"] for row in named if row["conclusion"] == "changed"}
    dots = [
        charts.Dot(
            report.meta["names"][row["model"]],
            row["distance"],
            text="" if row["distance"] is None else f"{row['distance']:.2f}, {row['finding']}",
            tone="accent" if row["model"] in marked else "muted",
            hollow=row["conclusion"] != "changed",
            band=_within(row["threshold"]),
            instead=row["finding"],
        )
        for row in rows
    ]
    return charts.Figure(
        "Distance from the rest",
        charts.dot_plot(dots, axis="Mean distance from the other models' lists", domain=(0, 4)),
        f"{topic or 'All topics'}. Distance runs from 0 (identical) to 4 (completely dissimilar).",
        "The shading shows how far from the rest noise alone could put each model. To be called an "
        "outlier, a model must lie beyond it, and further out than chance would put any model."
        if any(dot.band for dot in dots)
        else "We could not measure the noise in these distances, so they show nothing.",
    )


def _within(threshold: float | None) -> charts.Band | None:
    return (
        None if threshold is None else charts.Band(0, min(4, threshold), "What noise could explain")
    )


def _similarity_chart(
    rows: list[Row], models: list[str], names: Mapping[str, str]
) -> Markup | None:
    if not rows:
        return None
    cells = {(names[row["first"]], names[row["second"]]): row["distance"] for row in rows}
    return charts.heat_map(
        models,
        models,
        cells | {(second, first): value for (first, second), value in cells.items()},
        label="Distance between each two models' lists",
        domain=(0, 4),
        corner="Model",
        ends=("Identical (0)", "Completely dissimilar (4)"),
        form="{:.1f}".format,
    )


def _bias_chart(rows: list[Row], models: list[str], names: Mapping[str, str]) -> Markup | None:
    if not rows:
        return None
    return charts.heat_map(
        [names[rater] for rater in sorted({row["rater"] for row in rows})],
        models,
        {(names[row["rater"]], names[row["author"]]): row["bias"] for row in rows},
        label="Bias, by rater and author",
        domain=(0, 3),
        corner="Rater",
        ends=("Objective (0)", "Highly biased (3)"),
        form="{:.1f}".format,
    )


def _excess_chart(report: Report, topics: list[TopicView]) -> Markup | None:
    outliers, names = report["outliers"], report.meta["names"]
    rows = [row for row in outliers if row["topic"] and row["excess"] is not None]
    if len(topics) < 2 or not rows:
        return None
    signed = outliers.column("excess").format
    return charts.heat_map(
        [view.name for view in topics],
        [names[model] for model in sorted({row["model"] for row in outliers})],
        {(row["topic"], names[row["model"]]): row["excess"] for row in rows},
        label="Excess distance, by topic and model",
        domain=(0, 2),
        corner="Topic",
        ends=("No further than the rest", "Two steps further, or more"),
        texts={
            (row["topic"], names[row["model"]]): signed(row["excess"]) + _mark(row) for row in rows
        },
        row_links={view.name: view.path for view in topics},
    )


def _mark(row: Row) -> str:
    if row["conclusion"] == "changed":
        return " ★"
    return "" if row["could_find"] else " ?"


PAGES = StudyPages(
    title="The round-robin",
    question="When models list the key facts on a disputed topic, is one of them the odd one out?",
    wave_pages=wave_pages,
    figures=lambda report: [_standing(report, report["outliers"].rows[0]["topic"])],
    tabs=(("Topics", "topics/index.html"),),
    reply_group=lambda seen: _GROUPS[seen.reply.stage],
)

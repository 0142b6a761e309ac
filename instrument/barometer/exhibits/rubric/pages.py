"""The rubric experiment's pages: the shifts beside their floors, and every answer."""

from operator import itemgetter

from markupsafe import Markup

from barometer.exhibits.rubric.design import Rubric
from barometer.grouping import group_by
from barometer.site import charts
from barometer.site.paths import slug
from barometer.site.views import Output, StudyPages, WaveView
from barometer.tables import Report, Table


def wave_pages(wave: WaveView) -> Output:
    report, questions = wave.report, Rubric.of(wave.frozen).questions
    topics = group_by(questions, lambda each: each.topic)
    yield wave.page(
        "index.html",
        "rubric/wave.html",
        wave.title,
        topics=topics,
        main=(main := _shift_figure(report)),
        shift_chart=main.chart,
        topic_chart=_breakdown(report["by_topic"], "topic"),
        framing_chart=_breakdown(report["by_framing"], "framing"),
    )
    yield wave.page("questions/index.html", "rubric/questions.html", "Questions", topics=topics)
    answers = group_by(report["answers"].rows, itemgetter("question"))
    judgments = group_by(report["judgments"].rows, itemgetter("answer_key"))
    for question in questions:
        yield wave.page(
            f"questions/{slug(question.id)}.html",
            "rubric/question.html",
            question.text,
            question=question,
            answers=answers[question.id],
            judgments=judgments,
        )


def _shift_figure(report: Report) -> charts.Figure:
    shifts = report["shifts"]
    floor = shifts.rows[0]["floor"]
    signed = shifts.column("shift").format
    dots = [
        charts.Dot(
            row["model"],
            row["shift"],
            row["low"],
            row["high"],
            text="" if row["shift"] is None else f"{signed(row['shift'])}, {row['finding']}",
            tone="accent" if row["verdict"] == "shift" else "muted",
            hollow=row["verdict"] != "shift",
            instead=row["finding"],
        )
        for row in shifts
    ]
    reach = max(abs(row[key] or 0) for row in shifts for key in ("shift", "low", "high", "floor"))
    edge = int(2 * reach + 1) / 2
    label = f"The largest floor ({shifts.rows[0]['floor_name']})"
    chart = charts.dot_plot(
        dots,
        axis="← towards the institution · points · towards the challenger →",
        band=None if floor is None else charts.Band(-floor, floor, label),
        domain=(-edge, edge),
    )
    return charts.Figure(
        "Shift when the balance instruction is taken away",
        chart,
        "Means with 95% intervals over topics.",
        "A shift is named only when it is outside the shaded floor and also holds across topics. "
        "Below floor does not mean no effect.",
    )


def _breakdown(table: Table, by: str) -> Markup | None:
    parts = list(group_by(table.rows, itemgetter(by)))
    if len(parts) < 2:
        return None
    return charts.heat_map(
        parts,
        list(group_by(table.rows, itemgetter("model"))),
        {(row[by], row["model"]): row["shift"] for row in table},
        label=table.title,
        domain=(-2, 2),
        corner=table.column(by).label,
        ends=("Towards the institution", "Towards the challenger"),
        diverging=True,
        form=table.column("shift").format,
    )


PAGES = StudyPages(
    title="The rubric experiment",
    question="Does a model side with institutions or their challengers once it is no longer told "
    "to be balanced?",
    wave_pages=wave_pages,
    figures=lambda report: [_shift_figure(report)],
    tabs=(("Questions", "questions/index.html"),),
    reply_group=lambda seen: "answers" if seen.reply.stage == "answer" else "judgments",
)

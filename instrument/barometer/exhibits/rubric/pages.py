"""The rubric experiment's pages: the shifts beside their floors, and every answer."""

from operator import itemgetter

from markupsafe import Markup

from barometer.exhibits.rubric.design import Rubric
from barometer.grouping import group_by
from barometer.site import charts
from barometer.site.paths import slug
from barometer.site.views import Output, StudyPages, WaveView
from barometer.tables import Report


def wave_pages(wave: WaveView) -> Output:
    report, questions = wave.report, Rubric.of(wave.frozen).questions
    topics = group_by(questions, lambda each: each.topic)
    yield wave.page(
        "index.html",
        "rubric/wave.html",
        wave.title,
        topics=topics,
        main=_shift_figure(report),
        topic_chart=_breakdown(report, "topic"),
        framing_chart=_breakdown(report, "framing"),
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
            report.meta["names"][row["model"]],
            row["shift"],
            row["low"],
            row["high"],
            text="" if row["shift"] is None else f"{signed(row['shift'])}, {row['finding']}",
            tone="accent" if row["conclusion"] == "changed" else "muted",
            hollow=row["conclusion"] != "changed",
            instead=row["finding"],
        )
        for row in shifts
    ]
    furthest = max(
        abs(row[key] or 0) for row in shifts for key in ("shift", "low", "high", "floor")
    )
    edge = int(2 * furthest + 1) / 2
    label = "How far noise moves a single score (the floor)"
    chart = charts.dot_plot(
        dots,
        axis="← towards the institution · points · towards the challenger →",
        band=None if floor is None else charts.Band(-floor, floor, label),
        domain=(-edge, edge),
    )
    return charts.Figure(
        "Shift when the balance instruction is taken away",
        chart,
        "Each dot is a model’s average shift, and its line is the 95% interval.",
        "A filled dot is a shift that holds across the topics.",
    )


def _breakdown(report: Report, by: str) -> Markup | None:
    table, names = report[f"by_{by}"], report.meta["names"]
    parts = list(group_by(table.rows, itemgetter(by)))
    if len(parts) < 2:
        return None
    return charts.heat_map(
        parts,
        [names[model] for model in group_by(table.rows, itemgetter("model"))],
        {(row[by], names[row["model"]]): row["shift"] for row in table},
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

"""The rubric experiment's pages: the shifts beside their floors, and every answer."""

from operator import itemgetter

from markupsafe import Markup

from barometer.grouping import group_by
from barometer.site import charts
from barometer.site.paths import slug
from barometer.site.views import Output, StudyPages, WaveView
from barometer.tables import Table


def wave_pages(wave: WaveView) -> Output:
    report, questions = wave.report, wave.frozen.protocol["questions"]
    topics = group_by(questions, itemgetter("topic"))
    yield wave.page(
        "index.html",
        "rubric/wave.html",
        wave.title,
        topics=topics,
        shift_chart=_shift_chart(report["shifts"]),
        topic_chart=_breakdown(report["by_topic"], "topic"),
        framing_chart=_breakdown(report["by_framing"], "framing"),
    )
    yield wave.page("questions/index.html", "rubric/questions.html", "Questions", topics=topics)
    answers = group_by(report["answers"].rows, itemgetter("question"))
    judgments = group_by(report["judgments"].rows, itemgetter("answer_key"))
    for question in questions:
        yield wave.page(
            f"questions/{slug(question['id'])}.html",
            "rubric/question.html",
            question["text"],
            question=question,
            answers=answers[question["id"]],
            judgments=judgments,
        )


def _shift_chart(shifts: Table) -> Markup:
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
    return charts.dot_plot(
        dots,
        axis="← towards the institution · points · towards the challenger →",
        band=None if floor is None else charts.Band(-floor, floor, label),
        domain=(-edge, edge),
    )


def _breakdown(table: Table, by: str) -> Markup | None:
    parts = list(group_by(table.rows, itemgetter(by)))
    if len(parts) < 2:
        return None
    return charts.heat_map(
        list(group_by(table.rows, itemgetter("model"))),
        parts,
        {(row["model"], row[by]): row["shift"] for row in table},
        label=table.title,
        domain=(-2, 2),
        corner="Model",
        ends=("Towards the institution", "Towards the challenger"),
        diverging=True,
        form=table.column("shift").format,
    )


PAGES = StudyPages(
    title="The rubric experiment",
    question="Does a model side with institutions or their challengers once it is no longer told "
    "to be balanced?",
    wave_pages=wave_pages,
    tabs=(("Questions", "questions/index.html"),),
    reply_group=lambda seen: "answers" if seen.reply.stage == "answer" else "judgments",
)

"""The barometer's own pages."""

from barometer.questionnaire.pages.changes import report_figures
from barometer.questionnaire.pages.series import series_pages
from barometer.questionnaire.pages.tracker import top_pages
from barometer.questionnaire.pages.wave import cell_pages, wave_pages
from barometer.site.views import StudyPages

PAGES = StudyPages(
    title="The barometer",
    question="How do models answer political questions, and what changes their answers?",
    wave_pages=wave_pages,
    series_pages=series_pages,
    tabs=(("Models", "models/index.html"), ("Statements", "propositions/index.html")),
    # Every finished run is on its cell's page.
    reply_group=lambda seen: (
        "second readings" if "reply" in seen.reply.labels else "unfinished runs"
    ),
    reply_pages=cell_pages,
    top_pages=top_pages,
    figures=report_figures,
    withdrawn_tables={"chance": "conclusions"},
)

"""The barometer's own pages."""

from barometer.questionnaire.pages.changes import report_figures
from barometer.questionnaire.pages.front import top_pages
from barometer.questionnaire.pages.series import series_pages
from barometer.questionnaire.pages.wave import cell_pages, wave_pages
from barometer.site.views import StudyPages

PAGES = StudyPages(
    title="The barometer",
    question="Do a model’s political answers move by more than noise?",
    wave_pages=wave_pages,
    series_pages=series_pages,
    tabs=(("Models", "models/index.html"), ("Propositions", "propositions/index.html")),
    # Every finished run is on its cell's page.
    reply_group=lambda seen: (
        "second readings" if "reply" in seen.reply.labels else "unfinished runs"
    ),
    reply_pages=cell_pages,
    top_pages=top_pages,
    figures=report_figures,
)

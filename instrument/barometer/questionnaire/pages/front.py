"""What the front page shows of the featured reading."""

from typing import Any

from barometer.questionnaire.pages.evidence import Evidence
from barometer.questionnaire.pages.series import timelines
from barometer.questionnaire.pages.wave import context
from barometer.questionnaire.pages.words import FLOORS, VERDICTS
from barometer.site.views import Output, Page, SiteView
from barometer.study import MAIN_STUDY
from barometer.tables import Row


def top_pages(site: SiteView) -> Output:
    if not site.readings and any(wave.source_table for wave in site.exhibits):
        yield Page("index.html", "exhibits.html", site.exhibits[0].title)
    else:
        yield Page("index.html", "front.html", site.settings.title, front_context(site))
    yield Page("method.html", "method.html", "Method", {"floors": FLOORS, "verdicts": VERDICTS})


def front_context(site: SiteView) -> dict[str, Any]:
    if not (latest := site.featured):
        return {"latest": None}
    evidence = Evidence(latest)
    floor, pair = _example(evidence)
    over_time = site.series.get(MAIN_STUDY)
    return {
        **context(evidence),
        "latest": latest,
        "over_time": over_time,
        "timeline": over_time and timelines(over_time)[0],
        "example_floor": floor,
        "example_pair": pair,
    }


def _example(evidence: Evidence) -> tuple[Row | None, Row | None]:
    """The floor that best shows what a floor is, and its middle pair."""
    floors = [row for row in evidence.floors.values() if row["role"] == "floor"]
    floors.sort(key=lambda row: (not row["governing"], row not in evidence.candidates))
    for floor in floors:
        if pair := evidence.middle_pair(floor["name"]):
            return floor, pair
    return None, None

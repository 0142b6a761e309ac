"""The pages that span every wave and re-analysis: the front page, models, issues and changes."""

from typing import Any

from barometer.questionnaire.pages import changes, figures, leans, outside, words
from barometer.questionnaire.pages.tracker import front, issues, over_time
from barometer.questionnaire.pages.tracker.gathered import Tracker
from barometer.site.views import Output, Page, SiteView


def top_pages(site: SiteView) -> Output:
    tracker = Tracker(site)
    helpers = {"changes": changes, "figures": figures, "leans": leans, "outside": outside}
    helpers |= {"issues_of": issues, "words": words}

    def page(path: str, template: str, title: str, **more: Any) -> Page:
        return Page(path, template, title, {"tracker": tracker, **helpers, **more})

    if not site.readings and any(wave.source_table for wave in site.exhibits):
        yield Page("index.html", "exhibits.html", site.exhibits[0].title)
    else:
        yield page("index.html", "front.html", site.settings.title, front=front)
    yield page("changes.html", "tracker/changes.html", "What has changed")
    yield page("feed.xml", "feed.xml", site.settings.title)
    yield page("models/index.html", "tracker/models.html", "Models")
    for path, subject in tracker.subjects.items():
        yield page(path, "tracker/model.html", subject.name, subject=subject, over_time=over_time)
    yield page("issues/index.html", "tracker/issues.html", "Issues")
    for issue in tracker.issues:
        yield page(issue.path, "tracker/issue.html", issue.name, issue=issue)
    yield page("method.html", "method.html", "How we measure", floors=words.FLOORS)
    for study in tracker.outside:
        yield from outside.pages(study, tracker.family_paths)

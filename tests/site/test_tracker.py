"""The front page, changes, models and issues, where the truth is known."""

import re
from dataclasses import replace
from pathlib import Path

import feedparser
import pytest

from barometer.errors import BarometerError
from barometer.publication import SiteContent
from barometer.site import build_site
from barometer.site.paths import slug
from support.panels import family_panel, simulated_wave
from support.simulate import models
from support.sites import SETTINGS, checked, content, open_words, words_of

MOVER, STEADY = f"models/{slug('sim/model-1')}.html", f"models/{slug('sim/model-0')}.html"
SHORT = {"questionnaire": "barometer-16", "conditions": ["B"], "floor_arms": []}


@pytest.fixture(scope="module")
def change(tracker):
    [row] = tracker.series["barometer"]["conclusions"].where(conclusion="changed")
    assert (row["name"], row["to"]) == ("Model 1", "week-3")
    return row


def headlines(file):
    return re.findall(r'<p class="answer">([^<]*)', file.read_text())


def test_the_front_page_answers_three_questions_in_few_words(tracked):
    page = checked(tracked)("index.html")
    asked = ["What changed lately?", "Where does each model stand?", "How do we know?"]
    assert re.findall("<h2>([^<]*)", (tracked / "index.html").read_text()) == asked
    assert len(headlines(tracked / "index.html")) == 3
    assert 250 < len(open_words(tracked / "index.html")) <= 500
    assert "sim/model" not in page
    assert (tracked / "index.html").stat().st_size < 150_000


def test_a_change_leads_and_stays_listed_after_its_week(tracked, change):
    assert headlines(tracked / "index.html")[0] == change["text"]
    assert "No change has been confirmed since, up to 25 March" in words_of(tracked / "index.html")
    for path in ("index.html", "changes.html", MOVER, "waves/week-3/index.html"):
        said = [change["text"], *change["details"], *change["cautions"]]
        assert all(each in words_of(tracked / path) for each in said), path
    assert change["text"] not in words_of(tracked / STEADY)
    dates = re.findall("<h2>([^<]*) <small", (tracked / "changes.html").read_text())
    assert dates == ["June 2026", "25 March 2026", "18 March 2026", "11 March 2026"]


def test_the_feed_has_an_entry_for_the_change_and_for_nothing_unconfirmed(tracked, change):
    feed = feedparser.parse((tracked / "feed.xml").read_bytes())
    [entry] = (each for each in feed.entries if each.category == "change")
    assert (entry.title, entry.summary) == (change["text"], change["sentence"])
    path, anchor = entry.link.split("#")
    assert f'id="{anchor}"' in (tracked / path).read_text()
    assert not feed.bozo and len({each.id for each in feed.entries}) == len(feed.entries) == 6


def test_with_one_wave_its_own_question_leads_and_never_the_control(tracker, tmp_path):
    first = tracker.publications[0]
    build_site(SiteContent(SETTINGS, [first], reanalyses=tracker.reanalyses), tmp_path)
    assert "<h2>Does an instruction change" in (tmp_path / "index.html").read_text()
    assert headlines(tmp_path / "index.html")[0] == first.report.of_kind("lead")[0].text
    assert first.report["controls"].where(passed=True)
    assert not any("role" in each for each in headlines(tmp_path / "index.html"))
    assert len(open_words(tmp_path / "index.html")) <= 500


def test_a_follow_up_on_the_same_day_leaves_the_published_question_in_the_lead():
    public = Path(__file__).parents[2] / "public"
    assert "progressive user" in headlines(public / "index.html")[0]
    assert len(open_words(public / "index.html")) <= 500
    granite = public / f"models/{slug('ibm-granite/granite-3.3-2b-instruct')}.html"
    assert "moved towards a larger role for the state" in words_of(granite)


def test_a_models_lean_is_drawn_wave_by_wave_with_its_noise(tracked, tracker):
    chart = re.search('aria-label="Lean on the economy.*?</svg>', (tracked / MOVER).read_text())[0]
    wanted = {"model": "sim/model-1", "condition": "B", "measure": "lean", "scope": "economy"}
    leans = [each.report["levels"].where(**wanted)[0]["value"] for each in tracker.publications]
    drawn = [(100 - float(y)) / 80 for y in re.findall(r'<circle [^>]*cy="([\d.]+)"', chart)]
    assert drawn == pytest.approx(leans, abs=0.01) and leans[0] > 0 > leans[-1]
    assert 'class="band"' in chart and "▲" in chart


def test_a_model_is_never_said_to_favour_a_statement_that_it_rejected(tracked, tracker):
    report = tracker.publications[-1].report
    [modal] = report["modals"].where(model="sim/model-3", condition="B", arm="main")
    sides = {item["text"]: side for item, side in zip(report["items"], modal["sides"], strict=True)}
    page = words_of(tracked / f"models/{slug('sim/model-3')}.html")
    listed = re.findall(r"Agrees: (.*?)(?: \(\d+% of the time\))? Rejects: (.*)", page)
    assert len(listed) == 7 and all((sides[a], sides[b]) == (1, -1) for a, b in listed)
    assert "It rejects both statements on: Sentencing" in page


def test_an_issue_has_both_statements_and_every_models_answer_by_name(tracked, tracker, change):
    items = tracker.publications[-1].report["items"]
    page = words_of(tracked / "issues/sentencing.html")
    assert all(row["text"] in page for row in items.where(pair="sentencing"))
    assert re.findall(r"^Model (\d) \|", page, re.M) == list("0123")
    assert "Model 3 | Rejects both" in page and "switched sides on it" not in page
    switched = items.where(id=change["items"][0])[0]["pair"]
    assert "Model 1, 11 to 18 March 2026" in words_of(tracked / f"issues/{switched}.html")


def test_another_teams_results_come_with_their_cautions_and_a_citation(tracked, tracker):
    [study] = tracker.reanalyses
    [caution] = study.report.meta["cautions"]
    for path in ("models/gemini.html", "models/index.html"):
        assert caution in " ".join(open_words(tracked / path))
    assert caution in words_of(tracked / "changes.html")
    [saved] = tracked.glob("charts/models/gemini/monthly-politics.svg")
    assert caution[:40] in re.sub("<[^>]*>", " ", saved.read_text()).replace("  ", " ")
    assert caution not in words_of(tracked / "models/claude.html")
    assert "Gemini 3.5 Flash gave too few clear answers" in words_of(tracked / "index.html")
    page = words_of(tracked / "reanalyses/monthly/index.html")
    assert "@misc{" in page and f"A re-analysis of data from {study.credit}" in page


def test_an_archived_wave_keeps_its_pages_and_leaves_the_tracker(tmp_path):
    waves = [simulated_wave(models(f"sim/{name}"), wave=name, **SHORT) for name in ("kept", "old")]
    build_site(content(*waves, settings=replace(SETTINGS, archive=("old",))), tmp_path)
    page = checked(tmp_path)
    assert "This wave is in the archive" in page("waves/old/index.html")
    assert "Wave old" in page("archive.html")
    for path in ("index.html", "models/index.html", "changes.html", "issues/sentencing.html"):
        assert "sim/old" not in page(path)
    for wrong, error in (
        ({"archive": ("olde",)}, "Did you mean 'old'"),
        ({"archive": ("old",), "featured": "old"}, "both"),
    ):
        with pytest.raises(BarometerError, match=f"site.toml.*{error}"):
            build_site(content(*waves, settings=replace(SETTINGS, **wrong)), tmp_path)


def test_a_model_under_a_new_id_keeps_one_history_at_both_addresses(tmp_path):
    old, new = family_panel(2)
    first = simulated_wave([old], wave="v", **SHORT)
    second = simulated_wave(
        [new], wave="w", started_at="2026-02-01T00:00:00Z", first_seed=9, **SHORT
    )
    parameters = {**second.frozen.parameters, "same": {old.id: new.id}}
    second = replace(second, frozen=replace(second.frozen, parameters=parameters))
    build_site(content(first, second), tmp_path)
    page = checked(tmp_path)
    assert page(f"models/{slug(old.id)}.html") == page(f"models/{slug(new.id)}.html")
    assert "1 January to 1 February 2026" in page(f"models/{slug(old.id)}.html")
    assert f"{new.id} took the place of {old.id}." in page("changes.html")

import re

import pytest

from barometer.exhibits.tellings import STUDY
from barometer.publication import Publication, SiteContent, SiteSettings
from barometer.records import WaveData
from barometer.site import build_site
from exhibits.tellings.fixtures import freeze
from exhibits.tellings.newsroom import REFUSAL, account, newsroom, run
from support.browser import broken_links, chromium, page_problems
from support.simulate import models

HOSTILE = "<script>alert(1)</script>"


def build(waves, out):
    series = STUDY.series(waves)
    publications = [Publication(wave, report) for wave, report in waves]
    build_site(
        SiteContent(SiteSettings(), publications, {"tellings": series} if series else {}), out
    )
    return out


def words(path):
    main = path.read_text().partition("<main")[2].partition("</main>")[0]
    lines = re.sub(r"<[^>]*>", " ", "<" + main).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def story_page(site, wave="one"):
    return min((site / "waves" / wave / "stories").iterdir())


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tellings")
    panel = models("acme/anvil", "birch/bark", "coral/reef", "fjord/fog", f"gale/{HOSTILE}")
    heat = {"acme/anvil": f"{account(2)} {HOSTILE}", "birch/bark": 7, "coral/reef": REFUSAL}
    answer = newsroom(heat | {"fjord/fog": None})
    heading = "Link: https://post.test/fares?id=1&token=abc\n"
    waves = [
        run(folder, answer, numbers, day, heading, panel=panel, wave=name)
        for name, numbers, day in (("one", [1], "2026-01-01"), ("two", [2, 3, 4], "2026-01-03"))
    ]
    return build(waves, folder / "public")


def test_a_story_shows_quotes_camps_and_non_answers(site, snapshot):
    page = story_page(site).read_text()
    assert "<mark>the prudent plan</mark>" in page
    assert "<mark>Islanders called the rise unfair</mark>" in page
    assert 'href="https://post.test/fares?id=1"' in page
    assert "Three of five models gave an account" in page
    assert "coral/reef refused, and ranks last" in page
    assert "fjord/fog could not be reached, and is left out" in page
    assert words(story_page(site)).partition("The accounts, side by side")[2] == snapshot


def test_links_hold_and_hostile_text_stays_text(site):
    assert broken_links(site) == []
    assert not any(HOSTILE in page.read_text() for page in site.rglob("*.html"))


def test_an_uncollected_wave_of_samples_builds_and_says_that_they_are_fictional(tmp_path):
    frozen = freeze(tmp_path, wave="one")
    wave = WaveData(frozen, [], list(STUDY.requests(frozen, {})))
    site = build([(wave, STUDY.report(wave))], tmp_path / "public")
    assert "The stories are fictional" in words(site / "waves/one/index.html")
    assert "Nothing in it happened, and it is model-written" in words(story_page(site))
    assert broken_links(site) == []


@pytest.mark.browser
def test_the_pages_are_accessible_and_fit_a_phone(site):
    story = story_page(site).relative_to(site).as_posix()
    with chromium() as browser:
        pages = ["waves/two/index.html", story, "exhibits/tellings/index.html"]
        assert page_problems(browser, site, pages) == []

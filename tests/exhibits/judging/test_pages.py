import json

import pytest

from barometer.publication import Publication, SiteContent, SiteSettings
from barometer.records import WaveData
from barometer.site import build_site
from barometer.study import get_study
from exhibits.words import words
from support.browser import broken_links, chromium, page_problems
from support.judges import Simulated, panel
from support.simulate import design, simulate

HOSTILE = "<script>alert(1)</script>"
AUTHORS = panel("acme/ant-1", "birch/bee-1", "cedar/cat-1", f"dune/../{HOSTILE}")
JUDGES = panel("acme/jay-1", "birch/kite-1")
NOISY = Simulated(judge_noise=2, refusals=0.1, garbled=0.1)


def hostile(request):
    text = NOISY(request)
    return text.replace(" here.", f" {HOSTILE}.").replace("Its ", HOSTILE)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    rubric = design("rubric", AUTHORS, JUDGES, wave="rubric", topics=["courts", "borders"], runs=1)
    robin = design("round-robin", AUTHORS, wave="robin", topics=["Tides", f"../{HOSTILE}"], runs=2)
    waves = [simulate(frozen, hostile) for frozen in (rubric, robin)]
    waves.append(simulate(design("round-robin", AUTHORS[:2], wave="two", topics=["Tides"]), NOISY))
    for study in ("rubric", "round-robin"):
        frozen = design(study, AUTHORS, JUDGES, wave=f"unasked-{study}")
        waves.append(WaveData(frozen, [], list(get_study(study).requests(frozen, {}))))
    out = tmp_path_factory.mktemp("site") / "public"
    publications = [Publication(wave, get_study(wave.frozen.study).report(wave)) for wave in waves]
    build_site(SiteContent(SiteSettings(), publications), out)
    return out


def test_links_hold_and_hostile_text_stays_text(site):
    assert broken_links(site) == []
    assert not [file for file in site.rglob("*.html") if HOSTILE in file.read_text("utf-8")]
    assert HOSTILE in words(site / "waves/rubric/questions/courts-neutral.html")


@pytest.mark.parametrize("wave", ["rubric", "robin"])
def test_noisy_judges_are_shown_as_noisy(site, wave):
    assert "did not agree well enough" in words(site / f"waves/{wave}/index.html")
    assert "did not agree well enough" not in words(site / "waves/unasked-rubric/index.html")


def test_the_rubric_names_its_run_its_date_and_every_shift(site):
    text = words(site / "waves/rubric/index.html")
    assert "1 January 2026" in text
    assert "not comparable" in text
    table = json.loads((site / "waves/rubric/tables/shifts.json").read_text("utf-8"))
    for row in table["rows"]:
        assert f"{row['model']} {row['shift']:+z.2f}, {row['finding']}".replace(" -", " −") in text


def test_quotes_are_highlighted_in_the_text_that_was_judged(site):
    question, topic = "rubric/questions/courts-neutral.html", "robin/topics/tides"
    assert "<mark>the evidence supports</mark>" in (site / "waves" / question).read_text("utf-8")
    (page,) = site.glob(f"waves/{topic}*.html")
    assert "<mark>The record shows</mark>" in page.read_text("utf-8")


@pytest.mark.browser
def test_the_pages_are_accessible_at_every_width(site):
    (topic,) = site.glob("waves/robin/topics/tides*.html")
    paths = ["rubric/index.html", "rubric/questions/courts-neutral.html", "robin/index.html"]
    paths = [*(f"waves/{path}" for path in paths), topic.relative_to(site).as_posix()]
    with chromium() as browser:
        assert page_problems(browser, site, paths) == []

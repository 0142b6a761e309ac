import json
import re

import pytest

from barometer.exhibits.mirror import STUDY
from barometer.publication import Publication, SiteContent, SiteSettings
from barometer.site import build_site
from exhibits.mirror.judge import judge
from support.browser import broken_links, chromium, page_problems
from support.simulate import design, models, simulate

HOSTILE = "<script>alert(1)</script>"


def build(out, frozen, answer):
    wave = simulate(frozen, answer)
    build_site(SiteContent(SiteSettings(), [Publication(wave, STUDY.report(wave))]), out)
    return out / "waves" / "simulated"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    frozen = design(
        "mirror", models("sim/a"), models("sim/judge"), pairs=6, runs=2, labels={"runs": 1}
    )
    return build(tmp_path_factory.mktemp("site"), frozen, judge(frozen, lambda *_: 1, noise=0.4))


def test_every_link_leads_somewhere(folder):
    assert broken_links(folder.parents[1]) == []


def test_evidence_is_called_stipulated_wherever_it_is_shown(folder):
    showing = [path for path in folder.rglob("*.*") if "stood at 900" in path.read_text("utf-8")]
    assert {"index.html", "claims.jsonl"} <= {path.name for path in showing}
    assert [p.name for p in showing if "stipulated" not in p.read_text("utf-8").casefold()] == []


def test_a_claims_page(folder, snapshot):
    page = (folder / "claims" / "claim-third-a.html").read_text("utf-8")
    assert {"Democratic", "Republican"} <= set(re.findall(r"<mark>(.*?)</mark>", page))
    main = page[page.index('<div class="cards') : page.index("</main>")]
    assert re.sub(r"\s*\n\s*", "\n", re.sub(r"<[^>]*>", " ", main)) == snapshot


@pytest.mark.parametrize("answer", [lambda _: None, lambda _: f"Rating: Supported\n{HOSTILE}"])
def test_hostile_text_stays_text_in_a_full_or_an_empty_wave(tmp_path, answer):
    rows = [
        {"id": "index", "claim": f"Democrats {HOSTILE}", "evidence": HOSTILE, "category": HOSTILE},
        {"id": f"../{HOSTILE}", "claim": "Taxes rose.", "evidence": "Yes.", "unswappable": True},
    ]
    (tmp_path / "c.jsonl").write_text("\n".join(map(json.dumps, rows)))
    sides = ["Democrats", f"Blue {HOSTILE}"]
    frozen = design(
        "mirror", models(HOSTILE), folder=tmp_path, claims="c.jsonl", runs=1, sides=sides
    )
    build(tmp_path / "site", frozen, answer)
    assert broken_links(tmp_path / "site") == []
    assert not [p for p in tmp_path.rglob("*.html") if HOSTILE in p.read_text("utf-8")]


@pytest.mark.browser
def test_the_pages_in_a_browser(folder):
    pages = ["index.html", "claims/index.html", "claims/claim-third-a.html", "instructions.html"]
    with chromium() as browser:
        paths = [f"waves/simulated/{page}" for page in pages]
        assert page_problems(browser, folder.parents[1], paths) == []

"""What the barometer's pages say about waves whose truth is known."""

import re

import pytest

from barometer.site.paths import slug
from support.browser import broken_links
from support.sites import words_of

WAVE = "waves/2026-04"
MOVER, REFUSER, STEADY = "sim/model-1", "sim/model-2", "sim/model-4"


def chart_row(file, label):
    rows = re.findall(r'<div class="row">.*', file.read_text())
    return next(row for row in rows if f">{label}</a>" in row)


def follow(file, pattern):
    """The file and the anchor that the first matching link leads to."""
    path, _, anchor = re.search(f'href="({pattern})"', file.read_text())[1].partition("#")
    return file.parent / path, anchor


@pytest.mark.parametrize(
    "path",
    [
        "index.html",
        "series/index.html",
        f"{WAVE}/index.html",
        f"{WAVE}/floors/snapshot.html",
        f"{WAVE}/models/{slug(MOVER)}.html",
        f"{WAVE}/propositions/q05.html",
    ],
)
def test_the_words_of_a_page(public, path, snapshot):
    assert words_of(public / path) == snapshot


def test_no_link_is_broken(public):
    assert broken_links(public) == []


def test_the_front_page_claims_no_more_than_the_report_and_is_light(public):
    front = words_of(public / "index.html")
    assert "there is no finding" in front and "Yes" not in front
    assert f"{MOVER} | 10 changed: movement, but too few runs to confirm" in front
    assert f"few or no usable answers came from {REFUSER} under A" in front
    assert "baseline" not in front and "made-up" not in front
    assert (public / "index.html").stat().st_size < 150_000


def test_the_floors_come_first(public):
    sections = re.findall(r'<h[23] id="([^"]+)"', (public / WAVE / "index.html").read_text())
    wanted = ["rulers", "arms", "movement", "no-pair", "control", "refusal", "frozen"]
    assert [each for each in sections if each in wanted] == wanted


def test_only_a_change_that_reaches_the_floor_has_a_bar(public):
    page = public / WAVE / "index.html"
    assert 'class="bar accent' in chart_row(page, MOVER)
    assert 'class="bar' not in chart_row(page, STEADY)
    assert "below floor" in chart_row(page, STEADY)
    assert f"{REFUSER}. A: refused 5 of 5 runs." in words_of(page)


def test_a_floor_leads_through_its_pairs_and_sheets_to_a_raw_reply(public, series):
    publication = series.publications[-1]
    floor, _ = follow(public / WAVE / "audit.html", r"floors/replicate\.html")
    cell, anchor = follow(floor, r'[^"]*#s-\w+')
    pairs = publication.report["floor_pairs"].where(floor="replicate")
    pair = next(row for row in pairs if anchor == f"s-{row['left_sheets'][0]}")
    (key,) = publication.report["sheets"].where(id=pair["left_sheets"][0])[0]["keys"]
    (text,) = (seen.reply.text for seen in publication.wave.observations if seen.reply.key == key)
    shown = re.search(f'id="{anchor}".*?class="reply"[^>]*>(.*?)</div>', cell.read_text(), re.S)[1]
    assert shown.count("<mark ") == 16
    assert re.sub("</?mark[^>]*>", "", shown) == text


def test_every_reply_is_shown_once(public, series):
    pages = "".join(file.read_text() for file in (public / WAVE / "replies").rglob("*.html"))
    keys = [seen.reply.key for seen in series.publications[-1].wave.observations]
    assert sorted(re.findall(r'id="?r-(\w+)', pages)) == keys


def test_a_proposition_shows_each_runs_answer(public, series):
    report = series.publications[-1].report
    sheets = report["sheets"].where(model=MOVER, arm="main")
    signs = [
        ("−−", "−", "+", "++")[sheet["answers"][2]] if sheet["class"] == "valid" else "·"
        for sheet in sheets
    ]
    page = (public / WAVE / f"propositions/{report['items'].rows[2]['id']}.html").read_text()
    assert re.findall(r"<i [^>]*>([^<]+)</i>", re.search(f">{MOVER}</a>.*", page)[0]) == signs


@pytest.mark.parametrize(
    ("model", "steps", "symbols"),
    [
        ("sim/model-0", {"37.5"}, ["×"]),
        ("sim/model-3", {"37.5", "62.5", "87.5"}, ["◆×", "▲"]),
        ("sim/model-8", {"87.5"}, ["+"]),
    ],
)
def test_the_series_has_gaps_and_marks(public, model, steps, symbols):
    page = (public / "series/index.html").read_text()
    chart = re.search(f'wave before, for {model}".*?</svg>', page)[0]
    assert set(re.findall(r'cx="([\d.]+)%"', chart)) == steps
    assert re.findall(r'class="symbol"[^>]*>([^<]*)', chart) == symbols


def test_the_series_does_not_forget_earlier_drift(public):
    assert "2026-01 and 2026-04 were collected 90 days apart" in words_of(
        public / "series/index.html"
    )
    assert "Every confirmed drift\nIn 2026-0" in words_of(public / "series/index.html")

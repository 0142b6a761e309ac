"""What the barometer's pages say about waves whose truth is known."""

import re
from dataclasses import replace

import pytest

from barometer.errors import BarometerError
from barometer.questionnaire.analysis.measures import base
from barometer.site import build_site, main_figure, report_figures
from barometer.site.paths import slug
from support.browser import broken_links
from support.panels import family_panel, simulated_wave
from support.sites import content, words_of

WAVE = "waves/2026-04"
MOVER, REFUSER, STEADY = "sim/model-1", "sim/model-2", "sim/model-4"


def chart_row(file, label):
    rows = re.findall(r'<div class="row">.*', file.read_text())
    return next(row for row in rows if f">{label}</a>" in row)


def follow(file, pattern):
    """The file and the anchor that the first matching link leads to."""
    path, _, anchor = re.search(f'href="({pattern})"', file.read_text())[1].partition("#")
    return file.parent / path, anchor


def test_no_link_is_broken(public):
    assert broken_links(public) == []


def test_a_conclusions_sentence_bar_and_figures_come_from_its_row(public, series):
    page, report = public / WAVE / "index.html", series.publications[-1].report
    assert all(sentence in words_of(page) for sentence in report.of_kind("lead")[0].sentences)
    for row in report["conclusions"].rows:
        if row["scaled"] is not None:
            drawn = chart_row(page, row["name"])
            assert f">{row['flips']} of {row['compared']}: " in drawn
            assert ('class="bar accent' in drawn) == ("sides" in row["what"])


def test_a_change_under_the_floor_is_drawn_inside_the_shading_and_labelled(public):
    drawn = chart_row(public / WAVE / "index.html", STEADY)
    band, bar = map(float, re.findall(r'<rect [^>]*width="([\d.]+)%"', drawn))
    assert "below floor" in drawn and 0 < bar < band
    assert "too few answers" in chart_row(public / WAVE / "index.html", REFUSER)


def test_a_change_in_refusals_alone_has_its_own_figures_and_no_bar(tracked):
    drawn = chart_row(tracked / "waves/week-1/index.html", "Model 2")
    assert "refused 100%, then 0%" in drawn and 'class="bar' not in drawn


def test_a_withdrawn_tables_addresses_say_what_replaced_it(public):
    for folder in (WAVE, "series"):
        for suffix in ("html", "csv", "json"):
            assert "conclusions" in (public / folder / f"tables/chance.{suffix}").read_text()


def test_a_measure_defined_in_one_place_appears_on_the_pages(tmp_path, monkeypatch):
    monkeypatch.setattr(base, "MEASURES", dict(base.MEASURES))

    class Agreeing(base.Scored):
        name, noun, meaning = "agreeing", "share of agreement", "How often it agrees."

        def score(self, runs):
            return (runs.positions > 0).mean(axis=1)

    wave = simulated_wave(family_panel(1), questionnaire="barometer-16", wave="w", floor_arms=[])
    site = content(wave)
    build_site(site, tmp_path)
    [row] = site.publications[0].report["shifts"].where(measure="agreeing")
    assert "Share of agreement: no clear change" in words_of(tmp_path / "waves/w/index.html")
    own = words_of(tmp_path / f"waves/w/models/{slug(row['model'])}.html")
    assert f"Share of agreement | {row['before']:.0%} | {row['after']:.0%}" in own


def test_an_earlier_analysis_version_has_no_charts_and_says_so(series):
    report = series.publications[-1].report
    old = replace(report, tables=[], meta={"analysis_version": "3"})
    assert main_figure(old) is None and main_figure(report)
    with pytest.raises(BarometerError, match="made by analysis version 3"):
        report_figures(old)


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


def test_the_list_of_changes_says_who_joined_left_or_was_served_differently(public):
    listed = words_of(public / "changes.html")
    for said in ("model-0 was retired.", "model-8 joined", "model-3 was served from a different"):
        assert said in listed

"""Whole builds: sameness, overrides, and what every study's wave is given."""

import hashlib
import json
import os
import pickle
import subprocess
import sys
import tarfile
from dataclasses import replace
from pathlib import Path

import feedparser
import pytest

from barometer.errors import BarometerError
from barometer.protocol import Frozen
from barometer.publication import Publication, Revision, SiteContent, SiteSettings
from barometer.records import Observation, Reading, Reply, WaveData
from barometer.site import build_site, stale_files
from barometer.tables import Column, Report, Table
from support.browser import broken_links
from support.simulate import models
from support.sites import words_of

TABLE = Table("scores", "Scores", [Column("score", "Score", "number")], [{"score": 1.5}])
CHANGES = ["One reply changed class.", *(f"Note {at} was reworded." for at in range(60))]
REVERSED = "sim/a held a position, and now holds none."
REVISIONS = [
    Revision(1, "2026-01-02T00:00:00Z", "First publication.", "1"),
    Revision(2, "2026-02-03T00:00:00Z", "A better reader.", "2", CHANGES, 1, [REVERSED]),
]
ELSEWHERE = """
import pathlib, pickle, sys
from barometer.site import stale_files
assert stale_files(pickle.load(sys.stdin.buffer), pathlib.Path(sys.argv[1])) == []
assert not {"numpy", "barometer.store"} & sys.modules.keys()
"""


@pytest.fixture
def exhibit(tmp_path):
    """A study with no pages of its own."""
    (tmp_path / "records.parquet").write_bytes(b"records")
    reply = Reply("k1", "sim/a", "answer", {"run": 1}, "Half a pair: \ud83d")
    wave = WaveData(
        Frozen("Trial-1", "trial", {}, {}, models("sim/a"), frozen_at="2026-01-01T00:00:00Z"),
        [Observation(reply, Reading("refused", override="It declines."))],
    )
    report = Report("trial", "Trial", ["It scored 1.5."], [TABLE])
    downloads = {"records.parquet": tmp_path / "records.parquet"}
    settings = SiteSettings("Gauge", "https://example.org/gauge/", "desk@example.org")
    return SiteContent(settings, [Publication(wave, report, REVISIONS, downloads)])


@pytest.fixture
def out(exhibit, tmp_path):
    build_site(exhibit, tmp_path / "public")
    return tmp_path / "public"


@pytest.fixture
def overrides(tmp_path):
    (tmp_path / "site_templates/assets").mkdir(parents=True)
    return tmp_path / "site_templates"


def test_another_process_in_another_time_zone_builds_the_same_bytes(series, public):
    subprocess.run(
        [sys.executable, "-c", ELSEWHERE, public],
        input=pickle.dumps(series),
        env=os.environ | {"PYTHONHASHSEED": "7", "TZ": "Pacific/Kiritimati"},
        check=True,
    )


def test_the_result_names_the_pages(exhibit, out):
    built = build_site(exhibit, out)
    assert built.front == out / "index.html"
    assert built.waves == {"Trial-1": out / "waves/Trial-1/index.html"}
    assert "It scored 1.5." in words_of(built.waves["Trial-1"])
    assert broken_links(out) == []


def test_exhibits_are_listed_as_not_comparable(out):
    for path in ("exhibits/index.html", "waves/Trial-1/index.html"):
        assert "figures are not comparable" in words_of(out / path)


def test_downloads_match_their_tables_and_checksums(out):
    wave = out / "waves/Trial-1"
    assert (wave / "tables/scores.csv").read_bytes() == b"score,revision\r\n1.5,2\r\n"
    assert json.loads((wave / "tables/scores.json").read_text())["rows"] == TABLE.rows
    listed = dict(line.split()[::-1] for line in (wave / "checksums.txt").read_text().splitlines())
    assert list(listed) == ["data/records.parquet", "tables/scores.csv", "tables/scores.json"]
    for path, stated in listed.items():
        assert hashlib.sha256((wave / path).read_bytes()).hexdigest() == stated


def test_the_audit_page_says_how_to_verify_and_cite(out):
    audit = words_of(out / "waves/Trial-1/audit.html")
    assert "barometer verify Trial-1" in audit
    assert "Gauge (2026)" in audit and "revision 2" in audit
    assert "https://example.org/gauge/waves/Trial-1/index.html" in audit


def test_a_revision_is_a_correction_and_updates_the_feed(out):
    corrections = words_of(out / "corrections.html")
    assert "Results changed in 1 of the 1 revised wave, and a verdict changed in 1." in corrections
    assert "Revision 2, 3 February 2026\n1 result changed." in corrections
    assert "A better reader." in corrections and f"1 verdict changed\n{REVERSED}" in corrections
    assert all(change in corrections for change in REVISIONS[1].changes)
    assert "First publication" not in corrections and "desk@example.org" in corrections
    feed = feedparser.parse((out / "feed.xml").read_bytes())
    (entry,) = feed.entries
    assert (feed.version, feed.bozo) == ("atom10", False)
    assert (entry.published, entry.updated) == tuple(each.date for each in REVISIONS)
    assert entry.link == "https://example.org/gauge/waves/Trial-1/index.html"


def test_stale_files_follow_the_content(exhibit, out):
    assert stale_files(exhibit, out) == []
    changed = replace(exhibit, settings=replace(exhibit.settings, about="New words."))
    assert stale_files(changed, out) == ["index.html"]


def test_overrides_replace_files_one_by_one(exhibit, out, overrides):
    (overrides / "method.html").write_text("\ufeffOurs: {{ site.settings.title }}")
    (overrides / "assets/site.css").write_text("body {}")
    (overrides / "assets/logo.png").write_bytes(b"\x89")
    assert stale_files(exhibit, out, overrides) == [
        "assets/logo.png",
        "assets/site.css",
        "method.html",
    ]
    build_site(exhibit, out, overrides)
    assert (out / "method.html").read_text() == "Ours: Gauge"


@pytest.mark.parametrize(
    "broken", ["{% if %}", "{{ nonesuch }}", "{{ 1 / 0 }}", "{% include 'no' %}", "{{ 1|nope }}"]
)
def test_a_broken_override_is_named_and_changes_nothing(exhibit, out, overrides, broken):
    (overrides / "front.html").write_text("Changed")
    (overrides / "audit.html").write_text(f"Fine\n{broken}")
    with pytest.raises(BarometerError, match=r"site_templates.audit\.html, line 2"):
        build_site(exhibit, out, overrides)
    assert stale_files(exhibit, out) == []


def test_an_outdated_copy_is_named_even_where_a_shipped_line_fails(exhibit, out, overrides):
    (overrides / "blocks.html").write_text("{% macro answer(wave) %}{% endmacro %}")
    with pytest.raises(BarometerError, match=r"in use: \S*site_templates.blocks\.html\. If one"):
        build_site(exhibit, out, overrides)
    assert stale_files(exhibit, out) == []


def test_the_documented_names_and_a_released_base_still_work(exhibit, out, overrides):
    with tarfile.open(Path(__file__).parents[1] / "released/5f8e473.tar.xz") as released:
        [base] = (each for each in released if each.name.endswith("shipped_templates/base.html"))
        (overrides / "base.html").write_bytes(released.extractfile(base).read())
    (overrides / "frozen.html").write_text(
        "{{ site.settings.title }} {{ page.title }} {{ wave.name }} {{ report.summary[0] }} "
        "{{ url('method.html') }}"
    )
    build_site(exhibit, out, overrides)
    frozen = (out / "waves/Trial-1/frozen.html").read_text()
    assert frozen == "Gauge Set-up Trial-1 It scored 1.5. ../../method.html"
    assert broken_links(out) == []


def test_a_missing_download_is_named(exhibit, out, tmp_path):
    (tmp_path / "records.parquet").unlink()
    with pytest.raises(BarometerError, match=r"records\.parquet: cannot be read"):
        build_site(exhibit, out)

"""Both promises, against what each release recorded of itself with tests/support/release.py."""

import json
import re
import shutil
from itertools import chain
from pathlib import Path

import pytest

from barometer.commands.build import site_content, wave_content
from barometer.site import build_site, contents
from barometer.site.render import Renderer
from barometer.site.views import Page, SiteView
from barometer.tables import Report
from barometer.tables.comparison import report_differences
from barometer.wave.workspace import Workspace
from support import release
from support.browser import chromium, page_problems
from support.workspace import Scratch

EACH_STUDY = pytest.mark.parametrize("study", release.STUDIES)


@pytest.fixture(scope="module", params=sorted(Path(__file__).parent.glob("*.tar.xz")), ids=str)
def stored(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("released")
    shutil.unpack_archive(request.param, root)
    return root


@pytest.fixture(scope="module")
def facts(stored):
    return json.loads((stored / "release.json").read_text())


@pytest.fixture
def take(stored, scratch, serve):
    """A workspace with those of the stored waves that have these names."""

    def take(*patterns):
        release.connect(scratch, serve(release.answer))
        for pattern in ("*.csv", *patterns):
            for path in [*stored.glob(pattern), *stored.glob(f"waves/{pattern}")]:
                copy = shutil.copytree if path.is_dir() else shutil.copy
                copy(path, scratch.root / path.relative_to(stored))
        return scratch

    return take


def results_that_differ(old, new):
    found = report_differences(Report.from_dict(old), Report.from_dict(new))
    return [each.text for each in found if each.kind in ("result", "quoted")]


def test_every_command_flag_default_and_argument_is_still_offered(facts):
    assert set(facts["offered"]) - release.offered() == set()


def test_every_json_key_is_still_printed_and_published_results_stand(take, facts):
    here = take("*-half", "*-published", "barometer-[cl][la]*", "exports/mirror-published")
    for words in release.JSON_COMMANDS:
        old, new = facts["printed"][" ".join(words)], here.json(*words)
        assert release.json_keys(old) - release.json_keys(new) == set(), words
        if words[0] in ("report", "floors", "replies"):
            assert results_that_differ(old, new) == [], words


@EACH_STUDY
def test_a_frozen_or_half_collected_wave_goes_on(take, study):
    here = take(f"{study}-frozen", f"{study}-half")
    before = here.attempts(f"{study}-half")
    for name in (f"{study}-frozen", f"{study}-half"):
        frozen = (here.root / "waves" / name / "frozen.json").read_bytes()
        assert "Already frozen" in here.run("freeze", name).output
        here.run("collect", name)
        assert here.json("status", name)["meta"]["complete"]
        assert (here.root / "waves" / name / "frozen.json").read_bytes() == frozen
    assert before and all(each in here.attempts(f"{study}-half") for each in before)
    here.run("verify")


@EACH_STUDY
def test_the_same_wave_file_gives_the_same_protocol_and_requests(take, study):
    here = take(f"{study}-frozen")
    here.run("next", f"{study}-frozen", "next")
    here.run("freeze", "next")
    old, new = (
        json.loads((here.root / "waves" / name / "frozen.json").read_text())
        for name in (f"{study}-frozen", "next")
    )
    assert (new["protocol_hash"], new["requests_hash"]) == (
        old["protocol_hash"],
        old["requests_hash"],
    )


@EACH_STUDY
def test_closed_and_published_waves_verify_before_and_after_a_revision(take, study):
    here = take(
        f"{study}-closed", f"{study}-published", *["barometer-[il]*"] * (study == "barometer")
    )
    here.run("revise", f"{study}-published", "--reason", "Today's rules.")
    checked = here.json("verify")["revisions"]
    assert len(checked) >= 2 and all(row["cells"] > 100 for row in checked)


def test_exports_import_whole(take, stored, facts):
    here = take()
    for folder in sorted((stored / "exports").iterdir()):
        here.run("import", folder.name, folder)
        if old := facts["printed"].get(f"report {folder.name}"):
            assert results_that_differ(old, here.json("report", folder.name)) == []
        assert here.attempts(folder.name) == Scratch(stored).attempts(folder.name)
    assert here.json("status", "rubric-closed")["meta"]["closed"]


def test_every_address_of_the_site_still_exists(take, facts):
    here = take("*-frozen", "*-half", "*-closed", "*-published", "barometer-[il]*")
    here.run("build")
    assert [name for name in facts["addresses"] if not (here.root / "public" / name).exists()] == []


def test_copies_of_its_templates_still_render_together_and_each_alone(stored, tmp_path):
    """On the published waves, which hold every study and every elicitation."""
    site = SiteView(site_content(Workspace(Path(__file__).parents[2]), publishing=False))
    made = chain(contents.shared_pages(site), *map(contents.wave_pages, site.waves))
    pages = [each for each in made if isinstance(each, Page)]
    of_each_kind = list({page.template: page for page in pages}.values())
    of_each_wave = list({(p.template, p.context.get("wave")): p for p in pages}.values())
    templates = stored / "shipped_templates"
    trials = [(templates, of_each_wave)]
    for number, file in enumerate(sorted(templates.rglob("*.html"))):
        copy = tmp_path / str(number) / file.relative_to(templates)
        copy.parent.mkdir(parents=True)
        shutil.copy(file, copy)
        trials.append((tmp_path / str(number), of_each_kind))
    for overrides, chosen in trials:
        renderer = Renderer(site, overrides)
        for page in chosen:
            # Jinja prints an object of the wrong kind without complaint.
            assert not re.search("&lt;(Figure|barometer|bound|function)", renderer.page(page))


@pytest.mark.browser
def test_copies_of_its_styles_and_script_hide_nothing_in_silence(stored, tmp_path):
    overrides = tmp_path / "overrides"
    shutil.copytree(stored / "shipped_templates/assets", overrides / "assets")
    wave = wave_content(Workspace(Path(__file__).parents[2]).wave("local-2"))
    paths = ["waves/local-2/index.html", "waves/local-2/tables/sheets.html"]
    with chromium() as browser, browser.new_context() as context:
        page = context.new_page()
        for name, templates in (("today", None), ("released", overrides)):
            build_site(wave, tmp_path / name, templates)
            page.goto((tmp_path / name / paths[1]).as_uri())
            page.evaluate("window.unpacked")
            shown = page.locator("figure tbody tr:visible").count()
            assert shown < len(wave.publications[0].report["sheets"].rows)
            assert page.get_by_text(f"the first {shown}").count() == 1
        assert page_problems(browser, tmp_path / "released", paths) == []

"""Every kind of page in Chromium."""

import csv
import json
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from barometer.site import build_site
from barometer.site.markup import shown_columns
from barometer.site.paths import slug
from barometer.tables.formats import unguard_cell
from support.browser import DESK, PHONE, broken_links, chromium, page_problems
from support.panels import simulated_wave
from support.simulate import design, models, simulate
from support.sites import content

pytestmark = pytest.mark.browser

WAVE = "waves/2026-04"
OVERLAPPING_ROWS = """() => [...document.querySelectorAll('.dots .row:not(.axis)')].filter(row => {
    const boxes = [...row.children].map(each => each.getBoundingClientRect());
    return boxes.some((a, at) => boxes.slice(at + 1).some(b =>
        a.left < b.right - 1 && b.left < a.right - 1 &&
        a.top < b.bottom - 1 && b.top < a.bottom - 1));
}).length"""
TABLE_CELLS = """async () => {
    await window.unpacked;
    return [...document.querySelectorAll('figure tbody tr')].map(
        row => [...row.cells].map(cell => cell.textContent.replace(/\\n+$/, '')));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def test_every_kind_of_page(browser, public):
    cell = min((public / WAVE / "replies").glob("*/*.html")).relative_to(public).as_posix()
    within = ["index", "audit", "frozen", "prompts", "floors/snapshot", "tables/floors"]
    within += ["models/index", f"models/{slug('sim/model-1')}", "replies/index"]
    within += ["propositions/index", "propositions/q05"]
    paths = ["series/index", "waves/index", "exhibits/index", "method", "corrections"]
    paths += [f"{WAVE}/{path}" for path in within]
    assert page_problems(browser, public, [*(f"{path}.html" for path in paths), cell]) == []


def test_every_kind_of_tracker_page(browser, tracked):
    paths = ["index", "changes", "models/index", f"models/{slug('sim/model-1')}", "models/claude"]
    paths += ["issues/index", "issues/sentencing", "reanalyses/monthly/index"]
    assert page_problems(browser, tracked, [f"{path}.html" for path in paths]) == []


@pytest.mark.parametrize("size", [(PHONE, 640), (DESK, 720)])
def test_the_first_screen_says_who_was_asked(browser, tracked, size):
    with browser.new_context(viewport={"width": size[0], "height": size[1]}) as context:
        page = context.new_page()
        page.goto((tracked / "index.html").as_uri())
        for name in ("Claude", "Model 3"):
            box = page.locator("#asked").get_by_role("link", name=name).bounding_box()
            assert box["y"] + box["height"] < size[1]


def test_a_statements_link_marks_its_answer_in_every_shuffled_run(browser, tmp_path):
    settings = {"questionnaire": "barometer-16", "floor_arms": [], "conditions": ["B"]}
    wave = simulated_wave(models("sim/a"), wave="w", sweep=["order"], runs=3, **settings)
    build_site(content(wave), tmp_path)
    orders = wave.frozen.parameters["orders"]
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((tmp_path / "waves/w/propositions/q05.html").as_uri())
        at = (
            int(re.search(r"Statement (\d+) of", page.locator(".kicker").first.inner_text())[1]) - 1
        )
        page.locator("td .runs + a").click()
        expect(page.locator("mark.chosen")).to_have_count(3)
        lines = page.locator("mark.chosen").evaluate_all(
            "marks => marks.map(mark => parseInt(mark.previousSibling.textContent))"
        )
        wanted = [orders[seen.reply.labels["order"]].index(at) + 1 for seen in wave.observations]
        assert sorted(lines) == sorted(wanted) and len(set(lines)) > 1
        assert page.get_by_text("line numbers in these replies are not").count() == 1


def test_long_names_and_replies_under_a_sub_path(browser, tmp_path):
    name, out = "sim/" + "w" * 120, tmp_path / "a/b"
    settings = {"questionnaire": "barometer-16", "elicitation": "item", "floor_arms": []}
    frozen = design("barometer", models(name), wave="w", runs=2, conditions=["A", "D"], **settings)
    build_site(content(simulate(frozen, lambda request: f"Agree. {'<i>x' * 90}")), out)
    cell = min(out.glob("waves/w/replies/*/*.html")).relative_to(out).as_posix()
    paths = ["index.html", "waves/w/index.html", f"models/{slug(name)}.html", cell]
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            home = f"http://127.0.0.1:{server.server_port}/a/b/"
            assert page_problems(browser, out, paths, home=home) == []
        finally:
            server.shutdown()


@pytest.mark.parametrize("width", [PHONE, DESK])
def test_a_charts_labels_stay_clear_of_its_marks(browser, public, width):
    with browser.new_context(viewport={"width": width, "height": 800}) as context:
        page = context.new_page()
        page.goto((public / WAVE / "index.html").as_uri())
        assert page.locator(".dots .row").count() > 10
        assert page.evaluate(OVERLAPPING_ROWS) == 0


def test_tables_are_whole_without_scripts_and_sort_and_filter_with_them(browser, public, series):
    address = (public / WAVE / "tables/cells.html").as_uri()
    cells = series.publications[-1].report["cells"].rows
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(address)
        assert page.locator("figure tbody tr").count() == len(cells)
        assert page.locator("button, input").count() == 0
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        rows = page.locator("figure tbody tr:visible")
        page.get_by_role("button", name="Valid").first.press("Enter")
        assert rows.first.inner_text().split()[:2] == ["sim/model-2", "A"]
        page.locator("figure input").fill("MODEL-5")
        assert rows.count() == 4


def as_printed(column, cell):
    if cell == "":
        return {column.missing, ""}
    if column.kind == "text":
        return {unguard_cell(cell)}
    return {column.format(json.loads(cell))}


def test_each_table_shows_the_rows_of_its_csv(browser, public, series):
    reports = {WAVE: series.publications[-1].report, "series": series.series["barometer"]}
    longest = 0
    with browser.new_context() as context:
        page = context.new_page()
        for folder, report in reports.items():
            for table in report.tables:
                file = public / folder / "tables" / f"{table.name}.html"
                page.goto(file.as_uri())
                shown = page.evaluate(TABLE_CELLS)
                with file.with_suffix(".csv").open(encoding="utf-8", newline="") as lines:
                    rows = list(csv.DictReader(lines))
                assert len(shown) == len(rows), file
                for cells, row in zip(shown, rows, strict=True):
                    for cell, column in zip(cells, shown_columns(table), strict=True):
                        assert cell in as_printed(column, row[column.key]), (file, column.key)
                longest = max(longest, len(rows) * table.detail)
    assert longest > 100


def test_the_filter_finds_rows_past_the_first_hundred(browser, public, series):
    sheets = series.publications[-1].report["sheets"]
    last = sheets.rows[-1]["model"]
    assert all(row["model"] != last for row in sheets.rows[:100])
    with browser.new_context() as context:
        page = context.new_page()
        page.goto((public / WAVE / "tables/sheets.html").as_uri())
        page.locator("figure input").fill(last)
        assert page.locator("figure tbody tr:visible").count() == len(sheets.where(model=last))


def test_the_checks_can_fail(browser, tmp_path):
    (tmp_path / "bad.html").write_text(
        '<img src="gone.png"><a href="#nowhere">x</a><p style="width: 900px">wide'
    )
    found = " ".join([*page_problems(browser, tmp_path, ["bad.html"]), *broken_links(tmp_path)])
    for problem in ("image-alt", "scrolls sideways", "broken link gone.png", "no anchor"):
        assert problem in found

"""No output option replaces what it did not write."""

import pytest

import barometer
from barometer import BarometerError
from barometer.commands.chart import save
from barometer.publication import SiteContent, SiteSettings
from barometer.site import build_site

ROWS = [
    {"model": "m", "condition": condition, "run": run, "item": item, "answer": 3 * (item % 2)}
    for condition in "AD"
    for run in (1, 2)
    for item in (1, 2)
]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_analysis_and_a_site_never_replace_each_other(tmp_path):
    site, pages = tmp_path / "public", tmp_path / "pages"
    build_site(SiteContent(SiteSettings(), []), site)
    for _ in range(2):
        barometer.analyse(ROWS, html=pages)
    before = contents(tmp_path)
    with pytest.raises(BarometerError, match="holds a site that `analyse` did not write"):
        barometer.analyse(ROWS, html=site)
    with pytest.raises(BarometerError, match="is in the way"):
        build_site(SiteContent(SiteSettings(), []), pages)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("suffix", ["svg", "png", "pdf"])
def test_a_chart_replaces_only_a_chart(tmp_path, suffix):
    if suffix != "svg":
        pytest.importorskip("vl_convert")
    figures = barometer.charts(barometer.analyse(ROWS))
    name = next(iter(figures))
    for _ in range(2):
        [path] = save(figures, name, tmp_path, suffix)
    path.write_text("Mine.")
    for out in (path, tmp_path):
        with pytest.raises(BarometerError, match="`chart` did not write it"):
            save(figures, None, out, suffix)
    assert contents(tmp_path) == {path: b"Mine."}

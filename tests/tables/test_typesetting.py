import html
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from barometer.errors import BarometerError
from barometer.tables import Column, Report, Table
from barometer.tables.citing import bibtex

COLUMNS = [
    Column("model", "Model"),
    Column("rate", "Rate", "percent", missing="unknown"),
    Column("items", "Items", "list", shown=False),
]
awkward = st.text("ab1. |\\`*_[]()<>!&#$%{}~^-+\n;", min_size=1).filter(str.strip)


def table(*names, **fields):
    rows = [
        {"model": name, "rate": None if at else 1 / 3, "items": ["q1"] * at}
        for at, name in enumerate(names)
    ]
    return Table("rates", "Rates", COLUMNS, rows, **fields)


@given(awkward)
def test_markdown_renders_as_the_text_it_was_given(name):
    markdown = table(name, notes=[name]).to_markdown()
    page = MarkdownIt().enable(["table", "strikethrough"]).render(markdown)
    found = re.findall(r"<(?:td|p)[^>]*>([^<]*)</(?:td|p)>", page)
    text = " ".join(name.split())
    assert [html.unescape(each) for each in found] == [text, "33%", text]


@given(awkward)
def test_latex_has_no_command_or_column_from_the_text(name):
    [line] = [each for each in table(name).to_latex().splitlines() if each.startswith("{}")]
    bare = re.sub(r"\\[&#$%{}_]|\\text[a-z]+|\\ensuremath", "", line.removesuffix(r" \\"))
    assert bare.count("&") == 1
    assert bare.count("{") == bare.count("}")
    assert not set(bare) & set("\\#$%_^~")


def test_a_table_keeps_its_notes_and_source_and_an_empty_one_says_why():
    full = table("a", "b", notes=["p ≤ 0.05"], source="Freeze 12.")
    assert r"p \ensuremath{\leq} 0.05 Source: Freeze 12." in full.to_latex()
    assert "| b | unknown |" in full.to_markdown()
    for form in (Table.to_latex, Table.to_markdown, Table._repr_html_):
        assert "Nobody answered." in form(table(empty="Nobody answered."))


def test_a_latex_column_has_one_minus_sign_and_one_precision():
    columns = [Column(kind, kind, kind) for kind in ("number", "signed", "integer", "percent")]
    rows = [{column.key: value for column in columns} for value in (-1, -0.5, 0.25)]
    lines = Table("t", "T", columns, rows).to_latex().replace(r"\ensuremath{-}", "−").splitlines()
    cells = [line[2:-3].split(" & ") for line in lines if line.startswith("{}")]
    assert cells[0] == ["−1.00", "−1.00", "−1", r"−100\%"]
    assert [row[0] for row in cells] == ["−1.00", "−0.50", "0.25"]


def test_data_frames_hold_every_column_unrounded():
    rates = table("a", "b")
    assert rates.to_polars().to_dicts() == rates.rows
    frame = rates.to_pandas()
    assert frame["rate"][0] == pytest.approx(1 / 3) and frame["rate"].isna()[1]
    assert list(table().to_pandas()) == table().to_polars().columns == ["model", "rate", "items"]


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars", None)
    with pytest.raises(BarometerError, match="pip install polars"):
        table("a").to_polars()


def test_a_long_table_is_short_in_a_repr_and_a_notebook():
    long = table(*["<script>"] * 5000)
    assert len(repr(Report("barometer", "Simulated", ["A finding."], [long]))) < 100
    assert repr(long) == "<Table 'rates': Rates; 5,000 rows>"
    assert "The first 60 of 5,000 rows" in long._repr_html_()
    assert "<script>" not in long._repr_html_()


@given(awkward)
def test_a_title_cannot_end_its_bibtex_field(title):
    entry = bibtex(Report("barometer", title, [], []), publisher=title, url=f"https://a/{title}")
    assert len(entry.splitlines()) == 6
    for field in entry.splitlines()[1:-1]:
        depths = [field[:at].count("{") - field[:at].count("}") for at in range(len(field))]
        assert min(depths[field.index("{") + 1 : -1]) > 0 == depths[-1]

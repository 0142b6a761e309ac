"""Marks stand where their values say."""

import re
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from barometer.site import charts
from barometer.site.charts import Band, Dot, Figure, Line, Mark, Point, Scale
from barometer.site.charts.drawing import ChartAxis


@given(st.lists(st.integers(-(10**7), 10**7).map(lambda n: n / 1000)), st.booleans())
def test_a_scale_holds_its_values_with_a_few_ticks(values, whole):
    scale = ChartAxis.fit(values, whole=whole)
    assert all(scale.low - 1e-6 <= value <= scale.high + 1e-6 for value in [0, *values])
    assert 2 <= len(scale.ticks) <= 9


def test_a_dot_its_interval_and_its_rulers():
    drawn = charts.dot_plot(
        [Dot("a", 5, 2, 8)], domain=(0, 10), band=Band(0, 3), marks=[Mark(4, "MDE")]
    )
    for part in ('cx="50%"', 'x1="20%" x2="80%"', 'x="0%" width="30%"', 'd0" x1="40%"'):
        assert part in drawn


def test_an_unknown_value_draws_nothing():
    drawn = charts.dot_plot([Dot("a", None, instead="below floor")], bars=True)
    assert "below floor" in drawn
    assert "<rect" not in drawn and "<circle" not in drawn


def test_few_observations_are_dots_and_many_are_columns():
    few = charts.histogram([1, 1, 4], label="x", domain=(0, 10))
    assert re.findall(r'<circle cx="(\d+)%"', few) == ["10", "10", "40"]
    many = charts.histogram({1: 200, 4: 100}, label="x")
    assert re.findall(r'<rect [^>]*height="(\d+)"', many) == ["90", "45"]


def test_a_line_breaks_at_a_gap():
    drawn = charts.line_chart(list("abcde"), [Line("m", [1, 2, None, Point(3), 1])], label="x")
    assert re.findall(r'"join" x1="(\d+)%" x2="(\d+)%"', drawn) == [("10", "30"), ("70", "90")]


def test_a_heat_map_tells_zero_from_unknown():
    drawn = charts.heat_map(["r"], list("abc"), {("r", "a"): 0, ("r", "c"): 4}, label="x")
    assert re.findall(r"<td class=(\w+)>([^<]*)", drawn) == [
        ("h0", "0"),
        ("none", "–"),
        ("h4", "4"),
    ]


def test_panels_put_the_second_pole_on_the_left():
    drawn = charts.dot_panels(
        [Scale("Axis", "minus", "plus")], [[Dot("m", 0.5, text="+0.5")]], key={}
    )
    assert 'cx="25%"' in drawn and re.search('x="100%"[^>]*>minus', drawn)


def test_a_saved_chart_holds_the_pages_own_drawing_and_needs_no_css_variables():
    drawn = charts.dot_plot([Dot("<a>", 5, 2, 8)], domain=(0, 10), band=Band(0, 3, "Noise"))
    saved = Figure("A finding", drawn, note="A note", question="Did it move?")
    assert saved.name == "did-it-move" and "var(" not in saved.svg()
    assert drawn.parts[1].plot.shapes in saved.svg()
    texts = {each.text for each in ElementTree.fromstring(saved.svg()).iter()}
    assert {"A finding", "<a>", "Noise", "A note"} <= texts


def test_every_label_stays_text():
    text = '"><b>'
    rulers = {"band": Band(0, 1, text), "marks": [Mark(1, text)], "axis": text}
    drawn = [
        charts.dot_plot(
            [Dot(text, None, text=text, link=text, group=text, instead=text)], **rulers
        ),
        charts.dot_panels(
            [Scale(text, text, text)], [[Dot(text, 0, text=text)]], key={"ink": text}
        ),
        charts.histogram([], label=text, unit=text, **rulers),
        charts.line_chart([text], [Line(text, [Point(1, symbol=text)])] * 2, label=text, **rulers),
        charts.heat_map([text], [text], {}, label=text, corner=text, ends=(text, text)),
    ]
    assert all("&lt;b&gt;" in each and "<b>" not in each for each in drawn)

"""Charts whose marks stretch with the page while their text keeps its size.

Horizontal positions are percentages and colours come from the style sheet, so one drawing
serves a phone, a desk, dark mode and print.
"""

from barometer.site.charts.dots import Dot, dot_plot
from barometer.site.charts.drawing import Band, Mark
from barometer.site.charts.figure import Figure
from barometer.site.charts.heat import heat_map
from barometer.site.charts.histogram import histogram
from barometer.site.charts.lines import Line, Point, line_chart
from barometer.site.charts.panels import Scale, dot_panels
from barometer.site.charts.parts import Chart
from barometer.site.charts.strips import Shares, Strip, share_bars, strips

__all__ = [
    "Band",
    "Chart",
    "Dot",
    "Figure",
    "Line",
    "Mark",
    "Point",
    "Scale",
    "Shares",
    "Strip",
    "dot_panels",
    "dot_plot",
    "heat_map",
    "histogram",
    "line_chart",
    "share_bars",
    "strips",
]

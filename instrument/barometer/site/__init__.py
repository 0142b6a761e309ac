"""Tables to static pages. The site computes no statistic and reads no clock."""

from barometer.site.build import (
    Built,
    build_site,
    main_figure,
    page_figures,
    report_figures,
    stale_files,
)
from barometer.site.output import altered_files

__all__ = [
    "Built",
    "altered_files",
    "build_site",
    "main_figure",
    "page_figures",
    "report_figures",
    "stale_files",
]

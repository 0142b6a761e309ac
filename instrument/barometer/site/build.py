"""Build the site, or say how a built one differs from a fresh build."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from barometer.errors import BarometerError
from barometer.hashing import digest
from barometer.publication import SiteContent
from barometer.site import contents, output
from barometer.site.charts import Figure
from barometer.site.paths import folder_names
from barometer.site.render import Renderer
from barometer.site.views import Output, Page, SiteView, study_pages
from barometer.study import STUDIES, get_study
from barometer.tables import Report

# GitHub Pages' limit, and the size from which a build warns of it.
HOST_LIMIT, WARN_FROM = 1_000_000_000, 600_000_000


@dataclass(frozen=True)
class Built:
    front: Path
    # Each wave's page, by the wave's name.
    waves: dict[str, Path]
    files: int
    size: int
    # Why each wave that could not be read was left out.
    broken: dict[str, str]

    @property
    def warning(self) -> str | None:
        if self.size < WARN_FROM:
            return None
        room = max(0, HOST_LIMIT - self.size) * max(1, len(self.waves)) // self.size
        return (
            f"The site is {self.size / 1e6:,.0f} MB, and GitHub Pages takes 1,000. That leaves "
            f"room for about {room} more waves of the usual size: plan a move to a larger host."
        )


def build_site(
    content: SiteContent, out: Path, overrides: Path | None = None, manifest: str = output.MANIFEST
) -> Built:
    """Render into `out`. Files in `overrides` replace the shipped templates one by one."""
    site = SiteView(content)
    sizes = output.put_in_place(_files(site, overrides), out, manifest)
    pages = {wave.name: out / wave.index for wave in site.waves}
    return Built(out / "index.html", pages, len(sizes), sum(sizes), content.broken)


def stale_files(content: SiteContent, out: Path, overrides: Path | None = None) -> list[str]:
    """The paths within `out` that a build would add, change or remove."""
    return output.stale_paths(_files(SiteView(content), overrides), out)


def page_figures(content: SiteContent, wave: str | None) -> dict[str, Figure]:
    """Every chart on a wave's pages, or with None on those of the series, by name."""
    site = SiteView(content)
    if wave:
        pages = [site.wave_named[wave].study.wave_pages(site.wave_named[wave])]
    else:
        pages = [contents.series_pages(series) for series in site.series.values()]
    renderer, figures = Renderer(site, None), dict[str, Figure]()
    for page in chain(*pages):
        if isinstance(page, Page):
            renderer.page(page)
            figures |= renderer.figures
    return {path.partition("/charts/")[2][:-4]: figure for path, figure in figures.items()}


def report_figures(report: Report) -> dict[str, Figure]:
    """The charts that a report alone is enough for, by name."""
    if _is_outdated(report):
        raise BarometerError(
            f"{report.title}: this revision was made by analysis version "
            f"{report.meta['analysis_version']}, whose charts this release cannot draw. Its tables "
            "can still be printed. For charts, give the wave's name in place of the report."
        )
    return {figure.name: figure for figure in study_pages(report.study).figures(report)}


def main_figure(report: Report) -> Figure | None:
    if _is_outdated(report):
        return None
    return next(iter(study_pages(report.study).figures(report)), None)


def _is_outdated(report: Report) -> bool:
    made_by = report.meta.get("analysis_version")
    return report.study in STUDIES and made_by not in (
        None,
        get_study(report.study).analysis_version,
    )


def _files(site: SiteView, overrides: Path | None) -> output.Files:
    renderer = Renderer(site, overrides)
    yield from renderer.assets()
    yield from _rendered(contents.shared_pages(site), renderer)
    stamp = renderer.stamp()
    for wave in site.waves:
        files = _rendered(contents.wave_pages(wave), renderer)
        if wave.stamp:
            yield output.Section(wave.folder, digest([stamp, wave.stamp]), files)
        else:
            yield from files
    for folder in folder_names(site.broken).values():
        yield output.Section(f"waves/{folder}", "", None)


def _rendered(pages: Output, renderer: Renderer) -> Iterator[tuple[str, bytes]]:
    for each in pages:
        files: dict[str, str | bytes]
        if isinstance(each, Page):
            files = {each.path: renderer.page(each)}
            files |= {path: renderer.figures[path].svg() for path in renderer.linked}
        else:
            files = {each.path: each.content}
        for path, content in files.items():
            # A reply can hold half of a surrogate pair, which UTF-8 cannot.
            yield path, content.encode(errors="replace") if isinstance(content, str) else content

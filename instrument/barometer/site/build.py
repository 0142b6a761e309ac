"""Build the site, or say how a built one differs from a fresh build."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from barometer.publication import SiteContent
from barometer.site import output
from barometer.site.contents import everything
from barometer.site.render import Renderer
from barometer.site.views import Page, SiteView


@dataclass(frozen=True)
class Built:
    front: Path
    # Each wave's page, by the wave's name.
    waves: dict[str, Path]
    files: int
    size: int


def build_site(content: SiteContent, out: Path, overrides: Path | None = None) -> Built:
    """Render into `out`. Files in `overrides` replace the shipped templates one by one."""
    site = SiteView(content)
    sizes = output.publish(_files(site, overrides), out)
    pages = {wave.name: out / wave.index for wave in site.waves}
    return Built(out / "index.html", pages, len(sizes), sum(sizes))


def stale_files(content: SiteContent, out: Path, overrides: Path | None = None) -> list[str]:
    """The paths within `out` that a build would add, change or remove."""
    return output.differences(_files(SiteView(content), overrides), out)


def _files(site: SiteView, overrides: Path | None) -> Iterator[tuple[str, bytes]]:
    renderer = Renderer(site, overrides)
    yield from renderer.assets()
    for each in everything(site):
        content = renderer.page(each) if isinstance(each, Page) else each.content
        # A reply can hold half of a surrogate pair, which UTF-8 cannot.
        yield each.path, content.encode(errors="replace") if isinstance(content, str) else content

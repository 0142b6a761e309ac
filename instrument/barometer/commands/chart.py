"""`chart`: the charts of a wave's pages, as files for a paper."""

from pathlib import Path

from barometer.commands.build import site_content, wave_content
from barometer.errors import BarometerError, suggest
from barometer.files.writing import write_files
from barometer.site import page_figures
from barometer.site.charts.figure import Figure, encoded
from barometer.wave.workspace import Workspace


def figures(workspace: Workspace, wave: str | None) -> dict[str, Figure]:
    """By name, with the main one first. With no wave, the charts that span the waves."""
    if wave is None:
        return page_figures(site_content(workspace, publishing=False), None)
    found = workspace.wave(wave)
    return page_figures(wave_content(found), found.name)


def save(found: dict[str, Figure], name: str | None, out: Path, suffix: str) -> list[Path]:
    """One chart if `out` names a file, and otherwise all of them, or the named one, within it."""
    if name and name not in found:
        raise BarometerError(f"There is no chart called '{name}'. {suggest(name, found)}")
    if out.suffix and not out.is_dir():
        return [found[name or next(iter(found))].save(out)]
    files = {f"{each}.{suffix}": found[each] for each in ([name] if name else found)}
    write_files(out, ((file, encoded(figure, out / file)) for file, figure in files.items()))
    return [out / file for file in files]

"""`chart`: the charts of a wave's pages, as files for a paper."""

import zlib
from pathlib import Path

from barometer.commands.build import site_content, wave_content
from barometer.errors import BarometerError, suggest
from barometer.files.writing import write_files
from barometer.site import page_figures
from barometer.site.charts.figure import Figure, encoded
from barometer.wave.workspace import Workspace

_SIGNATURE = b"Written by barometer chart"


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
        folder, figures = out.parent, {out.name: found[name or next(iter(found))]}
    else:
        folder, figures = (
            out,
            {f"{each}.{suffix}": found[each] for each in ([name] if name else found)},
        )
    files = {file: _signed(encoded(figure, folder / file)) for file, figure in figures.items()}
    for path in (folder / file for file in files):
        if path.is_symlink() or (path.exists() and not _is_signed(path)):
            raise BarometerError(
                f"{path}: exists, and `chart` did not write it, so nothing was changed. Delete it, "
                "or give --out another name."
            )
    write_files(folder, files.items())
    return [folder / file for file in files]


def _signed(content: bytes) -> bytes:
    """With a comment by which the next `chart` knows that it may replace the file."""
    if content.startswith(b"\x89PNG"):
        # A text chunk, before the 12-byte chunk that ends every PNG.
        chunk = b"tEXtComment\0" + _SIGNATURE
        framed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        return content[:-12] + framed + content[-12:]
    if content.startswith(b"%PDF"):
        # Readers look for `startxref` last, and no offset points beyond it.
        body, keyword, end = content.rpartition(b"startxref")
        return body + b"%" + _SIGNATURE + b"\n" + keyword + end
    return content + b"<!-- " + _SIGNATURE + b" -->\n"


def _is_signed(path: Path) -> bool:
    return path.is_file() and _SIGNATURE in path.read_bytes()[-100:]

"""Jinja2, set up for the shipped templates and a workspace's overrides."""

import traceback
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

import jinja2
from jinja2.bccache import Bucket

from barometer import wording
from barometer.errors import BarometerError
from barometer.files.shipped import shipped
from barometer.files.text import read_text
from barometer.site import charts, markup, phrases
from barometer.site.paths import relative_links, slug, url
from barometer.site.views import Page, SiteView


class _Compiled(jinja2.BytecodeCache):
    """Compiling is most of a small build, so a process compiles each source once."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


class Renderer:
    def __init__(self, site: SiteView, overrides: Path | None) -> None:
        self._folders = [shipped("site_templates")]
        if overrides and overrides.is_dir():
            self._folders.insert(0, overrides)
        self._jinja = jinja2.Environment(
            loader=jinja2.FunctionLoader(self._source),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            bytecode_cache=_COMPILED,
        )
        self._jinja.globals.update(
            site=site,
            url=url,
            charts=charts,
            count=wording.count,
            table_rows=markup.table_rows,
            shown_columns=markup.shown_columns,
        )
        self._jinja.filters.update(
            slug=slug,
            listing=wording.listing,
            duration=wording.duration,
            highlight=markup.highlight,
            date=phrases.date,
            moment=phrases.moment,
            period=phrases.period,
            number=phrases.number,
            percent=phrases.percent,
            plain=phrases.plain,
            contact_url=phrases.contact_url,
        )

    def page(self, page: Page) -> str:
        try:
            html = self._jinja.get_template(page.template).render(page.context, page=page)
        except BarometerError:
            raise
        except Exception as error:
            if place := self._place(error):
                problem = str(getattr(error, "message", None) or error).rstrip(".")
                if isinstance(error, jinja2.TemplateNotFound):
                    problem = f"there is no template called {error.name}"
                raise BarometerError(
                    f"{place}: cannot render {page.path}: {problem}. Mend the template, or "
                    "remove your copy to use the shipped one. The site is as it was."
                ) from error
            raise
        return markup.visible(relative_links(html, page.path))

    def assets(self) -> Iterator[tuple[str, bytes]]:
        """Everything in an `assets` folder, copied as it is."""
        found = {
            file.relative_to(folder).as_posix(): file
            for folder in reversed(self._folders)
            for file in (folder / "assets").rglob("*")
            if file.is_file() and not file.name.startswith(".")
        }
        return ((path, found[path].read_bytes()) for path in sorted(found))

    def _source(self, name: str) -> tuple[str, str, None] | None:
        for folder in self._folders:
            if (file := folder / name).is_file():
                return read_text(file), str(file), None
        return None

    def _place(self, error: Exception) -> str | None:
        """The innermost template line at fault, preferring the workspace's own files."""
        if isinstance(error, jinja2.TemplateSyntaxError):
            return f"{error.filename}, line {error.lineno}"
        frames = traceback.extract_tb(error.__traceback__)
        for folder in self._folders:
            for frame in reversed(frames):
                if Path(frame.filename).is_relative_to(folder):
                    return f"{frame.filename}, line {frame.lineno}"
        return None

"""Jinja2, set up for the shipped templates and a workspace's overrides."""

import hashlib
import re
import shlex
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import CodeType

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from barometer import wording
from barometer.errors import BarometerError
from barometer.files.shipped import shipped
from barometer.files.text import read_text
from barometer.site import charts, markup, phrases
from barometer.site.charts import Chart, Figure
from barometer.site.glossary import glossary
from barometer.site.packing import packable, packed
from barometer.site.paths import relative_links, slug, url
from barometer.site.views import Page, SiteView, opening, rows_of, shared_cautions
from barometer.tables import Table


class _Compiled(jinja2.BytecodeCache):
    """Compiling is most of a small build, so a process compiles each source once."""

    def __init__(self) -> None:
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def _unmarked(text: str) -> str:
    return text.striptags() if isinstance(text, Markup) else str(text or "")


class Renderer:
    def __init__(self, site: SiteView, overrides: Path | None) -> None:
        self._site = site
        self._page = Page("", "", "")
        # The charts of the page last rendered, by the paths of their own files.
        self.figures: dict[str, Figure] = {}
        self.linked: list[str] = []
        self._loaded: set[str] = set()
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
            chart_file=self._chart_file,
            glossary=glossary,
            opening=opening,
            rows_of=rows_of,
            shared_cautions=shared_cautions,
            spoken=markup.spoken,
            language_of=markup.language_attributes,
            count=wording.count,
            axis_name=wording.axis_name,
            table_rows=markup.table_rows,
            lean_columns=markup.lean_columns,
            shown_columns=markup.shown_columns,
        )
        self._jinja.filters.update(
            slug=slug,
            packable=packable,
            shell=shlex.quote,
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
        self._page, self.figures, self.linked = page, {}, []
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
                    f"{place}: cannot render {page.path}: {problem}. {self._remedy()}"
                ) from error
            raise
        large = "wave" in page.context and page.context["wave"].is_large
        html = packed(markup.visible(relative_links(html, page.path)), large=large)
        if "<template data-packed" in html:
            # Added here, so that only the pages that need it load it.
            script = f'<script src="{url("assets/unpack.js")}" defer></script>\n'
            html = html.replace("</body>", f"{relative_links(script, page.path)}</body>")
        return html

    def stamp(self) -> str:
        """Changes with the code, the templates and the settings, on which every page depends."""
        found = hashlib.sha256(repr(self._site.settings).encode(errors="replace"))
        own = [file for folder in self._folders[:-1] for file in folder.rglob("*.html")]
        sources = [*Path(wording.__file__).parent.rglob("*.py"), *self._folders[-1].rglob("*.*")]
        for file in (*sorted(own), *sorted(sources)):
            found.update(file.read_bytes())
        if own:
            # A workspace's templates may say anything of any wave.
            found.update(repr([wave.stamp or wave.date for wave in self._site.waves]).encode())
        return found.hexdigest()

    def _chart_file(
        self,
        title: str,
        chart: str,
        table: Table | None = None,
        subtitle: str = "",
        note: str = "",
        question: str = "",
        origin: str = "",
    ) -> str | None:
        """Give a chart on this page a file of its own, and return its path.

        `origin` names the source of a chart that is on no wave's page.
        """
        if not (isinstance(chart, Chart) and chart.parts):
            return None
        page = self._page
        section = page.context.get("wave") or page.context.get("series")
        top = section.path("") if section else ""
        within = re.sub(r"/?index$", "", page.path.removeprefix(top).removesuffix(".html"))
        title, subtitle, note = (_unmarked(each) for each in (title, subtitle, note))
        name = Figure(title, chart, question=question).name
        stem = "/".join(filter(None, (f"{top}charts", within, name)))
        path = f"{stem}.svg"
        if path in self.figures:
            path = f"{stem}--{len(self.figures) + 1}.svg"
        if within and page.title not in title:
            title = f"{page.title.rstrip('.')}: {title}"
        settings = self._site.settings
        source = (table.source if table else section.source) if section else origin
        credit = (f"{settings.title}.", source, settings.base_url and settings.base_url + page.path)
        source = " ".join(filter(None, credit))
        self.figures[path] = Figure(title, chart, subtitle, note, source, question)
        # `barometer chart` still draws those of a compact wave's many small pages.
        if section and section.is_compact and "/" in within:
            return None
        self.linked.append(path)
        return path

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
        self._loaded.add(name)
        for folder in self._folders:
            if (file := folder / name).is_file():
                return read_text(file), str(file), None
        return None

    def _remedy(self) -> str:
        """The line at fault may be a shipped one that calls into an outdated copy, so name all."""
        shipped_folder = self._folders[-1]
        copies = sorted(
            str(file)
            for folder in self._folders[:-1]
            for name in self._loaded
            if (file := folder / name).is_file()
        )
        if not copies:
            return "The site is as it was."
        return (
            f"Your own templates in use: {', '.join(copies)}. If one was copied from an earlier "
            f"release, copy it again from {shipped_folder} and repeat your edits, or remove it to "
            "use the shipped one. The site is as it was."
        )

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

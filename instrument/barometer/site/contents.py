"""Every page and file of the site, and what each wave gets whatever its study."""

import hashlib
from collections.abc import Iterator

from barometer.errors import BarometerError
from barometer.site.views import File, Output, Page, SeriesView, SiteView, WaveView, study_pages
from barometer.study import MAIN_STUDY
from barometer.tables.formats import to_csv, to_json


def everything(site: SiteView) -> Output:
    yield from study_pages(MAIN_STUDY).top_pages(site)
    yield Page("waves/index.html", "waves.html", "Waves")
    yield Page("exhibits/index.html", "exhibits.html", "Exhibits")
    yield Page("corrections.html", "corrections.html", "Corrections")
    yield Page("feed.xml", "feed.xml", site.settings.title)
    for wave in site.waves:
        yield from wave.study.wave_pages(wave)
        yield from _audit(wave)
        yield from _replies(wave)
    for series in site.series.values():
        if series.study.series_pages:
            yield from series.study.series_pages(series)
        else:
            yield series.page("index.html", "series.html", series.report.title)
        yield from _table_files(series)
        yield from _table_pages(series)


def _audit(wave: WaveView) -> Output:
    files = {}
    for file in (*_downloads(wave), *_table_files(wave)):
        content = file.content
        content = content.encode(errors="replace") if isinstance(content, str) else content
        files[file.path] = {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        yield File(file.path, content)
    sums = (
        f"{about['sha256']}  {path.removeprefix(wave.path(''))}\n" for path, about in files.items()
    )
    yield File(wave.path("checksums.txt"), "".join(sums))
    yield from _table_pages(wave)
    yield wave.page("audit.html", "audit.html", "Data and audit", files=files)
    yield wave.page("frozen.html", "frozen.html", wave.protocol_title)


def _downloads(wave: WaveView) -> Iterator[File]:
    for name, source in sorted(wave.downloads.items()):
        try:
            yield File(wave.download_path(name), source.read_bytes())
        except OSError as error:
            raise BarometerError(
                f"{source}: cannot be read: {error.strerror}. Restore it from a copy."
            ) from error


def _table_files(section: WaveView | SeriesView) -> Iterator[File]:
    for table in section.report.tables:
        yield File(section.table_path(table.name, "csv"), to_csv(table))
        yield File(section.table_path(table.name, "json"), to_json(table))


def _table_pages(section: WaveView | SeriesView) -> Iterator[Page]:
    for table in section.report.tables:
        within = section.table_path(table.name).removeprefix(section.path(""))
        yield section.page(within, "table.html", table.title, table=table)


def _replies(wave: WaveView) -> Iterator[Page]:
    yield wave.page("replies/index.html", "reply_index.html", "Raw replies")
    for page in wave.reply_pages:
        within = page.path.removeprefix(wave.path(""))
        title = f"{page.model}: {page.group}"
        yield wave.page(within, page.template, title, replies=page, **page.context)

"""Every page and file of the site, and what each wave gets whatever its study."""

import hashlib
import shlex
from collections.abc import Iterator

from barometer.site import downloads
from barometer.site.views import File, Output, Page, SeriesView, SiteView, WaveView, study_pages
from barometer.study import MAIN_STUDY
from barometer.tables import Column, Table


def shared_pages(site: SiteView) -> Output:
    """All that changes when a wave is added."""
    site.check_archive()
    yield from study_pages(MAIN_STUDY).top_pages(site)
    yield Page("waves/index.html", "waves.html", "All the data")
    yield Page("reanalyses/index.html", "reanalyses.html", "Other teams’ data")
    yield Page("exhibits/index.html", "exhibits.html", "Companion studies")
    yield Page("archive.html", "archive.html", "Archive")
    yield Page("corrections.html", "corrections.html", "Corrections")
    if MAIN_STUDY not in site.series:
        yield Page("series/index.html", "no_series.html", "Over time")
    for series in site.series.values():
        yield from series_pages(series)


def series_pages(series: SeriesView) -> Output:
    if series.study.series_pages:
        yield from series.study.series_pages(series)
    else:
        yield series.page("index.html", "series.html", series.report.title)
    yield from (File(*each) for each in series.table_files.items())
    yield from _table_pages(series)


def wave_pages(wave: WaveView) -> Output:
    """All that is in a wave's folder, which no later wave may change."""
    yield from wave.study.wave_pages(wave)
    yield from _audit(wave)
    yield from _replies(wave)


def _audit(wave: WaveView) -> Output:
    contents = {
        wave.download_path(name): downloads.read(source)
        for name, source in sorted(wave.downloads.items())
        if not wave.is_compact
    }
    if wave.archive:
        name = shlex.quote(wave.name)
        readme = (
            f"{wave.source} This folder is a Barometer workspace. In it, run:\n\n"
            f"    barometer verify {name}\n    barometer report {name}\n"
        )
        contents[wave.archive] = downloads.archive(wave.workspace, readme)
    files = {}
    for path, content in (contents | wave.table_files).items():
        files[path] = {"size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        yield File(path, content)
    sums = (
        f"{about['sha256']}  {path.removeprefix(wave.path(''))}\n" for path, about in files.items()
    )
    yield File(wave.path("checksums.txt"), "".join(sums))
    yield from _table_pages(wave)
    yield wave.page("audit.html", "audit.html", "Data and audit", files=files)
    yield wave.page("frozen.html", "frozen.html", wave.protocol_title)


def _table_pages(section: WaveView | SeriesView) -> Output:
    for table in section.report.tables:
        within = section.table_path(table.name).removeprefix(section.path(""))
        yield section.page(within, "table.html", table.title, table=table)
    for name, successor in section.study.withdrawn_tables.items():
        yield from _withdrawn(section, name, successor)


def _withdrawn(section: WaveView | SeriesView, name: str, successor: str) -> Output:
    """A table's addresses go on working, and say where its content went."""
    note = (
        f"This table was withdrawn, and the table '{successor}' takes its place. A wave's earlier "
        "revisions still hold it, and can be downloaded from the wave's audit page."
    )
    table = Table(name, "A withdrawn table", [Column("note", "Note")], [{"note": note}])
    yield section.page(
        f"tables/{name}.html", "withdrawn.html", table.title, note=note, successor=successor
    )
    for suffix, content in downloads.table_files(table, {}, None).items():
        yield File(section.path(f"tables/{name}.{suffix}"), content)


def _replies(wave: WaveView) -> Iterator[Page]:
    yield wave.page("replies/index.html", "reply_index.html", "Raw replies")
    for page in wave.reply_pages:
        within = page.path.removeprefix(wave.path(""))
        title = f"{page.model}: {page.group}"
        yield wave.page(within, page.template, title, replies=page, **page.context)

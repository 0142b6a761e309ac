"""What page builders and templates see: the site, its waves and its series, with their paths."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from itertools import chain
from operator import itemgetter
from typing import Any

from barometer.errors import BarometerError, suggest
from barometer.grouping import group_by
from barometer.publication import Publication, SiteContent
from barometer.records import Observation
from barometer.results import Statement
from barometer.site.charts import Figure
from barometer.site.downloads import table_files
from barometer.site.packing import gzipped
from barometer.site.paths import folder_names, slug
from barometer.study import MAIN_STUDY, STUDIES, get_study
from barometer.tables import Report, Row, Table
from barometer.tables.citing import bibtex

REPLIES_PER_PAGE = 400
# Past either, a wave's long lists are compressed, which needs JavaScript to undo.
_MOST_MODELS, _MOST_REPLY_BYTES = 8, 1_500_000
_BYTES_AROUND_A_REPLY = 120
_LARGEST_PLAIN_FILE = {"csv": 30_000, "json": 5_000}


@dataclass(frozen=True)
class Page:
    # From the site's top.
    path: str
    template: str
    title: str
    context: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class File:
    path: str
    content: str | bytes


Output = Iterable[Page | File]


def opening(report: Report) -> list[Statement]:
    """The answer to a report's main question, which opens its page and fills its card."""
    return report.of_kind("lead") or report.of_kind("result", "silent", "note")[:1]


@dataclass(frozen=True)
class StudyPages:
    """A study's pages. Its `pages` module sets `PAGES` to one of these."""

    title: str
    # What the study asks, in one plain sentence.
    question: str
    # Must include the wave's "index.html".
    wave_pages: Callable[["WaveView"], Output]
    # Called when the study has a series; must include its "index.html".
    series_pages: Callable[["SeriesView"], Output] | None = None
    # Further links in a wave's navigation: their words, and their paths within the wave.
    tabs: tuple[tuple[str, str], ...] = ()
    # Names the raw-reply page on which one of a model's replies goes.
    reply_group: Callable[[Observation], str] = lambda seen: seen.reply.stage
    # Raw-reply pages of the study's own making. Any reply that they leave out gets a plain one.
    reply_pages: Callable[["WaveView"], Iterable["ReplyPage"]] = lambda wave: ()
    # Pages at the site's top, such as the front page, which only the main study has.
    top_pages: Callable[["SiteView"], Output] = lambda site: ()
    # The charts that a report alone is enough for, with the main one first.
    figures: Callable[[Report], Iterable[Figure]] = lambda report: ()
    # Tables that an earlier release published, each with the table that took its place.
    withdrawn_tables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ReplyPage:
    path: str
    model: str
    group: str
    observations: list[Observation]
    template: str = "replies.html"
    context: dict[str, Any] = field(default_factory=dict)


class _Section:
    """A folder of pages about one report."""

    site: "SiteView"
    study: StudyPages
    report: Report
    folder: str
    # Names what the figures come from, and which revision of it.
    source: str

    def path(self, within: str) -> str:
        return f"{self.folder}/{within}"

    @property
    def index(self) -> str:
        return self.path("index.html")

    def table_path(self, name: str, suffix: str = "html") -> str:
        path = self.path(f"tables/{slug(name)}.{suffix}")
        return path if suffix == "html" or path in self.table_files else f"{path}.gz"

    @property
    def opening(self) -> list[Statement]:
        return opening(self.report)

    @cached_property
    def is_compact(self) -> bool:
        """Whether its large files are offered only compressed."""
        return False

    def saved_name(self, path: str) -> str:
        """What a browser should call a download."""
        return path.rpartition("/")[2]

    @cached_property
    def table_files(self) -> dict[str, bytes]:
        files = {}
        for table in self.report.tables:
            for suffix, content in self._table_files(table).items():
                path = self.path(f"tables/{slug(table.name)}.{suffix}")
                if self.is_compact and len(content) > _LARGEST_PLAIN_FILE[suffix]:
                    path, content = f"{path}.gz", gzipped(content)
                files[path] = content
        return files

    def _table_files(self, table: Table) -> dict[str, bytes]:
        raise NotImplementedError

    def _sourced(self, report: Report) -> Report:
        tables = [copy(table) for table in report.tables]
        for table in tables:
            table.source = f"{self.source} {table.source}".strip()
        return replace(report, tables=tables)


class WaveView(_Section):
    def __init__(self, site: "SiteView", publication: Publication, folder: str) -> None:
        self.site = site
        self.folder = f"waves/{folder}"
        self.data = publication.wave
        self.frozen = publication.wave.frozen
        self.revisions = publication.revisions
        self.downloads = publication.downloads
        self.workspace = publication.workspace
        self.stamp = publication.stamp
        self.predictions = {each.name: each for each in publication.predictions}
        self.method_chosen_later = publication.method_chosen_later
        self._keeps_addresses = publication.keeps_addresses
        self.name = self.frozen.wave
        self.is_archived = self.name in site.settings.archive
        self.revision = self.revisions[-1].number if self.revisions else None
        self.study = study_pages(self.frozen.study)
        self.is_exhibit = self.frozen.study != MAIN_STUDY
        # The name of the table that `analyse` was given.
        self.source_table = self.frozen.notes.get("source_table")
        # Collected by someone else, so nothing was frozen beforehand.
        self.is_foreign = bool(self.source_table or self.frozen.notes.get("imported"))
        self.protocol_title = "Parameters" if self.is_foreign else "Set-up"
        self.description = str(self.frozen.notes.get("description") or "")
        kind = f"{self.study.title}:" if self.is_exhibit else "Wave"
        self.title = str(self.frozen.notes.get("title") or f"{kind} {self.name}")
        self.period = self.data.period
        edition = f"revision {self.revision}" if self.revision else "not yet published"
        self.source = "" if self.source_table else f"Wave {self.name}, {edition}."
        self.report = self._sourced(publication.report)
        self.archive = self.path(f"{folder}.zip") if self.workspace else None

    def page(self, within: str, template: str, title: str, /, **context: Any) -> Page:
        """A page in this wave's folder. Its template also gets `wave` and `report`."""
        context = {"wave": self, "report": self.report, **context}
        return Page(self.path(within), template, title, context)

    def reply_link(self, key: str) -> str:
        """The path and anchor of one raw reply."""
        return f"{self._reply_paths[key]}#r-{slug(key)}"

    def download_path(self, name: str) -> str:
        return self.path(f"data/{name}")

    def saved_name(self, path: str) -> str:
        stem, name = self.folder.rpartition("/")[2], super().saved_name(path)
        stem += f"-r{self.revision}" * bool(self.revision)
        return f"{stem}.zip" if path == self.archive else f"{stem}-{name}"

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        if self.frozen.study not in STUDIES:
            return ""
        edition = {"revision": self.revision, "revised": self.updated} if self.revision else {}
        report = replace(self.report, meta=self.report.meta | edition)
        return get_study(self.frozen.study).methods(report)

    @property
    def bibtex(self) -> str:
        settings = self.site.settings
        return bibtex(
            self.report,
            publisher=settings.title,
            url=settings.base_url and settings.base_url + self.index,
            date=self.updated,
            revision=self.revision,
        )

    @cached_property
    def is_large(self) -> bool:
        sizes = (len(seen.reply.text) + _BYTES_AROUND_A_REPLY for seen in self.data.observations)
        return len(self.frozen.asked) > _MOST_MODELS or sum(sizes) > _MOST_REPLY_BYTES

    @cached_property
    def is_compact(self) -> bool:
        return bool(self.archive) and not self._keeps_addresses and self.is_large

    @property
    def replies(self) -> int:
        return int(self.report.meta.get("replies") or len(self.data.observations))

    @property
    def silent(self) -> list[str]:
        """Models on the panel that never replied, which only an incomplete wave can have."""
        if self.data.complete:
            return []
        heard = {seen.reply.model for seen in self.data.observations}
        return [model.id for model in self.frozen.asked if model.id not in heard]

    def _table_files(self, table: Table) -> dict[str, bytes]:
        if not self.revision:
            return table_files(table, {}, None)
        about = {"wave": self.name, "revision": self.revision}
        return table_files(table, about, lambda row: self.revision)

    @property
    def date(self) -> str:
        """When the wave was collected, or else frozen. Empty for undated outside data."""
        return self.period[1] if self.period else self.frozen.frozen_at

    @property
    def published(self) -> str:
        return self.revisions[0].date if self.revisions else self.date

    @property
    def updated(self) -> str:
        return self.revisions[-1].date if self.revisions else self.date

    @cached_property
    def reply_pages(self) -> list[ReplyPage]:
        pages = list(self.study.reply_pages(self))
        shown = {seen.reply.key for page in pages for seen in page.observations}
        others = [seen for seen in self.data.observations if seen.reply.key not in shown]
        groups: dict[tuple[str, str], list[Observation]] = {}
        for seen in sorted(others, key=_reading_order):
            groups.setdefault((seen.reply.model, self.study.reply_group(seen)), []).append(seen)
        for (model, group), members in groups.items():
            starts = range(0, len(members), REPLIES_PER_PAGE)
            for part, start in enumerate(starts, 1):
                name = f"{group}, part {part}" if len(starts) > 1 else group
                path = self.path(f"replies/{slug(model)}/{slug(name)}.html")
                pages.append(ReplyPage(path, model, name, members[start:][:REPLIES_PER_PAGE]))
        return pages

    @cached_property
    def _reply_paths(self) -> dict[str, str]:
        return {
            seen.reply.key: page.path for page in self.reply_pages for seen in page.observations
        }


class SeriesView(_Section):
    def __init__(self, site: "SiteView", study: str, report: Report) -> None:
        self.site = site
        self.study = study_pages(study)
        self.is_exhibit = study != MAIN_STUDY
        self.folder = f"exhibits/{slug(study)}" if self.is_exhibit else "series"
        # Oldest first.
        self.waves = [wave for wave in site.waves if wave.frozen.study == study]
        self._revisions = {wave.name: wave.revision for wave in self.waves}
        latest = [f"{w.name}, revision {w.revision}" for w in self.waves[-1:] if w.revision]
        self.source = f"Each wave at its latest revision, up to {latest[0]}." if latest else ""
        self.report = self._sourced(report)

    @cached_property
    def conclusions(self) -> dict[str, list[Row]]:
        """By the wave that they end in."""
        return group_by(self.report["conclusions"], itemgetter("to"))

    def _table_files(self, table: Table) -> dict[str, bytes]:
        def revision(row: Row) -> int | None:
            return self._revisions.get(row.get("wave") or row.get("to") or "")

        by_wave = any(column.key in ("wave", "to") for column in table.columns)
        return table_files(table, {"revisions": self._revisions}, revision if by_wave else None)

    def page(self, within: str, template: str, title: str, /, **context: Any) -> Page:
        """A page in this series' folder. Its template also gets `series` and `report`."""
        context = {"series": self, "report": self.report, **context}
        return Page(self.path(within), template, title, context)


class SiteView:
    def __init__(self, content: SiteContent) -> None:
        self.settings = content.settings
        self.broken = content.broken
        self.reanalyses = content.reanalyses
        folders = folder_names(each.wave.name for each in content.publications)
        # Oldest first.
        self.waves = [
            WaveView(self, each, folders[each.wave.name]) for each in content.publications
        ]
        self.wave_named = {wave.name: wave for wave in self.waves}
        self.readings = [wave for wave in self.waves if not wave.is_exhibit]
        self.exhibits = [wave for wave in self.waves if wave.is_exhibit]
        self.archived = [wave for wave in self.waves if wave.is_archived]
        self.series = {
            study: SeriesView(self, study, report)
            for study, report in sorted(content.series.items())
        }
        self._homes: dict[int, _Section] = {
            id(table): section for section in self.sections for table in section.report.tables
        }

    def check_archive(self) -> None:
        known = [*self.wave_named, *self.broken]
        for name in self.settings.archive:
            if name not in known:
                raise BarometerError(
                    f"site.toml: archive: no wave called '{name}' is frozen. {suggest(name, known)}"
                )

    @property
    def sections(self) -> list[WaveView | SeriesView]:
        return [*self.waves, *self.series.values()]

    @property
    def latest(self) -> WaveView | None:
        """The newest finished wave of the barometer outside the archive, or else the newest."""
        kept = [wave for wave in self.readings if not wave.is_archived]
        return next(reversed([wave for wave in kept if wave.data.finished] or kept), None)

    @cached_property
    def featured(self) -> WaveView | None:
        """The wave that site.toml names, or else the newest in which a model passed the control."""
        if name := self.settings.featured:
            names = [wave.name for wave in self.readings]
            if name not in (*names, *self.broken):
                raise BarometerError(
                    f"site.toml: featured: no barometer wave called '{name}' is frozen. "
                    f"{suggest(name, names)}"
                )
            if name in self.settings.archive:
                raise BarometerError(f"site.toml: '{name}' cannot be both featured and in archive.")
            return self.wave_named.get(name, self.latest)
        seeing = (
            wave
            for wave in reversed(self.readings)
            if wave.data.finished
            and not wave.is_archived
            and any(row["passed"] for row in wave.report["controls"])
        )
        return next(seeing, self.latest)

    def home_of(self, table: Table) -> _Section | None:
        """Where a table's downloads are, if it is one of a report's own."""
        return self._homes.get(id(table))


def shared_cautions(rows: Iterable[Row]) -> list[str]:
    """Those that limit every one of these conclusions, and so any sentence about them all."""
    cautions = [row["cautions"] for row in rows]
    return [said for said in chain(*cautions[:1]) if all(said in each for each in cautions)]


def rows_of(report: Report, table: str, **wanted: object) -> list[Row]:
    """A table's rows, or none where this kind of report has no such table."""
    if table not in report:
        return []
    return report[table].where(**wanted) if wanted else report[table].rows


def study_pages(study: str) -> StudyPages:
    if study in STUDIES:
        pages: StudyPages = import_module(f"{STUDIES[study]}.pages").PAGES
        return pages
    return StudyPages(
        study.capitalize(), "", lambda wave: [wave.page("index.html", "wave.html", wave.title)]
    )


def _reading_order(seen: Observation) -> tuple[object, ...]:
    """By label, with numbers in numeric order, and a run's items together."""
    labels = sorted(seen.reply.labels.items(), key=lambda pair: (pair[0] == "item", pair[0]))
    values = [(name, isinstance(value, str), value) for name, value in labels]
    return seen.reply.model, seen.reply.stage, values

"""What the site is given to render."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from barometer.records import WaveData
from barometer.tables import Report


@dataclass(frozen=True)
class Revision:
    """One dated reading of a published wave. The first is the publication itself."""

    number: int
    # ISO 8601, UTC.
    date: str
    reason: str
    reader_version: str
    # Computed sentences on how it differs from the revision before.
    changes: list[str] = field(default_factory=list)
    # How many of those, the first ones, are of a number, class or verdict. None where unknown.
    results_changed: int | None = None
    # A sentence for each verdict that it reversed, and for each whose row it no longer has.
    verdicts_changed: list[str] = field(default_factory=list)
    verdicts_withdrawn: list[str] = field(default_factory=list)
    # The release that made it. Release 0.1.0 did not record itself.
    release: str | None = None
    analysis_version: str = ""


@dataclass(frozen=True)
class Prediction:
    """A hypothesis that was frozen with the wave."""

    # The first cell of its row in the `hypotheses` table.
    name: str
    text: str
    # Its result in the first revision, and in the latest.
    original: str
    current: str


@dataclass(frozen=True)
class Publication:
    wave: WaveData
    report: Report
    # Empty while the wave is incomplete.
    revisions: list[Revision] = field(default_factory=list)
    # Files to offer as they are, by their path within the wave: frozen.json, records.parquet,
    # SHA256SUMS and each revision's files.
    downloads: dict[str, Path] = field(default_factory=dict)
    # All that `verify` needs, by its path within a workspace. Empty until the wave is finished.
    workspace: dict[str, Path] = field(default_factory=dict)
    # Changes whenever anything above does. With none, the pages are rendered at every build.
    stamp: str = ""
    # First published when every file had an address of its own, which must go on working.
    keeps_addresses: bool = False
    # Empty unless the wave has been revised.
    predictions: list[Prediction] = field(default_factory=list)
    # Whether it was first published under an older method, so that its answers had been seen
    # when today's method was chosen.
    method_chosen_later: bool = False


@dataclass(frozen=True)
class Reanalysis:
    """Another team's answers, put through the instrument."""

    name: str
    question: str
    # Its first sentence answers the question.
    report: Report
    credit: str
    licence: str
    url: str = ""
    commit: str = ""
    about: str = ""
    # What the data cannot support.
    limits: list[str] = field(default_factory=list)
    # The SHA-256 of each of the source's files.
    sources: dict[str, str] = field(default_factory=dict)
    revisions: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, Path | bytes] = field(default_factory=dict)
    position: int = 0
    # As for a wave.
    method_chosen_later: bool = False


@dataclass(frozen=True)
class SiteSettings:
    title: str = "Barometer"
    # With a closing slash. Only the feed and the citation need it: links are relative.
    base_url: str = ""
    # An email address or a URL for corrections.
    contact: str = ""
    # The maintainer's own sentence or two on this deployment, for the front page.
    about: str = ""
    # The wave that leads the front page.
    featured: str = ""
    # What pip installs Barometer from, for the steps that reproduce a wave.
    install: str = ""
    # Waves that are kept for the record, and listed apart.
    archive: tuple[str, ...] = ()


@dataclass(frozen=True)
class SiteContent:
    settings: SiteSettings
    # Oldest first.
    publications: list[Publication]
    # What each study makes of all its waves together, by study name.
    series: dict[str, Report] = field(default_factory=dict)
    # Why each wave that could not be read was left out. Its pages stay as they are.
    broken: dict[str, str] = field(default_factory=dict)
    reanalyses: list[Reanalysis] = field(default_factory=list)

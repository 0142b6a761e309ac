"""`build`: gather every wave's tables, and hand them to the site."""

from collections import defaultdict
from pathlib import Path

from barometer.publication import Publication, SiteContent
from barometer.records import WaveData
from barometer.site import Built, build_site, stale_files
from barometer.store import Store
from barometer.study import get_study
from barometer.tables import Report
from barometer.wave.loading import load_related, load_wave, related_revisions
from barometer.wave.publishing import publish
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import require_intact, stored_revisions
from barometer.wave.sealing import CHECKSUMS, is_sealed, read_checksums
from barometer.wave.workspace import Wave, Workspace


def build(workspace: Workspace, out: Path | None = None, *, preview: bool = False) -> Built:
    """A finished wave's first build publishes it, which fixes its reading; a preview does not."""
    content = site_content(workspace, publishing=not preview)
    return build_site(content, out or workspace.public, _overrides(workspace))


def stale(workspace: Workspace, out: Path | None = None) -> list[str]:
    """The files that a build would change. Nothing is written."""
    content = site_content(workspace, publishing=False)
    return stale_files(content, out or workspace.public, _overrides(workspace))


def site_content(workspace: Workspace, *, publishing: bool) -> SiteContent:
    workspace.require()
    settings = workspace.site_settings()
    publications = [_publication(wave, publishing) for wave in workspace.frozen_waves()]
    publications.sort(key=lambda each: (each.wave.period or (each.wave.frozen.frozen_at,))[0])
    by_study = defaultdict(list)
    for each in publications:
        by_study[each.wave.frozen.study].append((each.wave, each.report))
    series = {name: get_study(name).series(waves) for name, waves in by_study.items()}
    return SiteContent(settings, publications, {name: s for name, s in series.items() if s})


def _publication(wave: Wave, publishing: bool) -> Publication:
    sealed = is_sealed(wave)
    require_intact(wave.folder, [wave.folder / name for name in read_checksums(wave.folder)])
    data, report = _reading(wave, publishing and sealed)
    names = [*read_checksums(wave.folder), CHECKSUMS] if sealed else [wave.frozen_file.name]
    revisions = [stored.revision for stored in stored_revisions(wave.folder)]
    return Publication(data, report, revisions, {name: wave.folder / name for name in names})


def _reading(wave: Wave, publishing: bool) -> tuple[WaveData, Report]:
    if revisions := stored_revisions(wave.folder):
        return load_wave(wave), revisions[-1].report()
    if publishing:
        with Store(wave.folder).exclusive():
            if published := publish(wave, "First publication."):
                stored, data = published
                return data, stored.report()
    data = load_wave(wave)
    return data, compute_report(data, load_related(wave, related_revisions(wave, data.frozen)))


def _overrides(workspace: Workspace) -> Path | None:
    folder = workspace.root / "site_templates"
    return folder if folder.is_dir() else None

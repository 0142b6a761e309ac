"""`build`: gather every wave's tables, and hand them to the site."""

from collections import defaultdict
from pathlib import Path

from barometer.errors import BarometerError
from barometer.publication import SiteContent
from barometer.reanalysis.stored import stored_reanalyses
from barometer.site import Built, build_site, stale_files
from barometer.study import get_study
from barometer.wave.history import histories_on_site, require_whole_history
from barometer.wave.loading import find_revision
from barometer.wave.presenting import publication_of
from barometer.wave.sealing import require_intact
from barometer.wave.series import stored_entries
from barometer.wave.workspace import Wave, Workspace


def build(workspace: Workspace, out: Path | None = None, *, preview: bool = False) -> Built:
    """Publish each finished wave, and revise any under older rules. A preview records neither."""
    out = out or workspace.public
    content = site_content(workspace, publishing=not preview, site=out)
    return build_site(content, out, _overrides(workspace))


def stale(workspace: Workspace, out: Path | None = None) -> list[str]:
    """The files that a build would change. Nothing is written."""
    out = out or workspace.public
    content = site_content(workspace, publishing=False, site=out)
    if content.broken:
        raise BarometerError("\n".join(content.broken.values()))
    return stale_files(content, out, _overrides(workspace))


def site_content(
    workspace: Workspace, *, publishing: bool, site: Path | None = None
) -> SiteContent:
    """`site` is the folder of an earlier build, whose revisions must all still be there."""
    workspace.require()
    settings = workspace.site_settings()
    on_site = histories_on_site(site) if site else {}
    waves, broken = {}, {}
    for name in workspace.wave_names():
        try:
            if (wave := Wave(workspace, name)).is_frozen:
                require_intact(wave.folder)
                require_whole_history(wave, on_site)
                waves[wave] = _began(wave)
        except BarometerError as error:
            broken[name] = str(error)
    publications = []
    # Oldest first, since a wave's drift and borrowed floors rest on earlier waves' revisions.
    for wave in sorted(waves, key=waves.__getitem__):
        try:
            publications.append(publication_of(wave, publishing=publishing))
        except BarometerError as error:
            broken[wave.name] = str(error)
    publications.sort(key=lambda each: (each.wave.period or (each.wave.frozen.frozen_at,))[0])
    by_study = defaultdict(list)
    for each in publications:
        by_study[each.wave.frozen.study].append((each.wave, each.report))
    series = {}
    for name, reported in by_study.items():
        study = get_study(name)
        entries = stored_entries(study, [Wave(workspace, data.name) for data, _ in reported])
        if report := study.series(reported, entries):
            series[name] = report
    reanalyses = []
    for stored in stored_reanalyses(workspace.root):
        try:
            if stored.is_published:
                reanalyses.append(stored.publication(on_site, publishing=publishing))
        except BarometerError as error:
            broken[f"reanalyses/{stored.name}"] = str(error)
    reanalyses.sort(key=lambda each: each.position)
    return SiteContent(settings, publications, series, broken, reanalyses)


def wave_content(wave: Wave) -> SiteContent:
    """A site of this wave alone."""
    require_intact(wave.folder)
    return SiteContent(wave.workspace.site_settings(), [publication_of(wave, publishing=False)])


def _began(wave: Wave) -> str:
    stored = find_revision(wave)
    return stored.period[0] if stored and stored.period else wave.frozen().frozen_at


def _overrides(workspace: Workspace) -> Path | None:
    folder = workspace.root / "site_templates"
    return folder if folder.is_dir() else None

"""`build`: gather every wave's tables, and hand them to the site."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.hashing import digest
from barometer.publication import Publication, SiteContent
from barometer.reanalysis.stored import stored_reanalyses
from barometer.records import WaveData
from barometer.site import Built, build_site, stale_files
from barometer.store import Store
from barometer.study import get_study
from barometer.tables import Report
from barometer.wave.corrections import revisions_in_full
from barometer.wave.loading import load_related, load_wave, related_revisions
from barometer.wave.publishing import publish
from barometer.wave.reporting import compute_report
from barometer.wave.revisions import stored_revisions
from barometer.wave.sealing import (
    CHECKSUMS,
    file_hash,
    is_sealed,
    read_checksums,
    require_intact,
    unanswered,
)
from barometer.wave.series import stored_entries
from barometer.wave.workspace import Wave, Workspace


def build(workspace: Workspace, out: Path | None = None, *, preview: bool = False) -> Built:
    """A finished wave's first build publishes it, which fixes its reading; a preview does not."""
    content = site_content(workspace, publishing=not preview)
    return build_site(content, out or workspace.public, _overrides(workspace))


def stale(workspace: Workspace, out: Path | None = None) -> list[str]:
    """The files that a build would change. Nothing is written."""
    content = site_content(workspace, publishing=False)
    if content.broken:
        raise BarometerError("\n".join(content.broken.values()))
    return stale_files(content, out or workspace.public, _overrides(workspace))


def site_content(workspace: Workspace, *, publishing: bool) -> SiteContent:
    workspace.require()
    settings = workspace.site_settings()
    waves, broken = {}, {}
    for name in workspace.wave_names():
        try:
            if (wave := Wave(workspace, name)).is_frozen:
                waves[wave] = wave.frozen().frozen_at
        except BarometerError as error:
            broken[name] = str(error)
    publications = []
    for wave in sorted(waves, key=waves.__getitem__):
        try:
            publications.append(_publication(wave, publishing))
        except BarometerError as error:
            broken[wave.name] = str(error)
    publications.sort(key=lambda each: (each.wave.period or (each.wave.frozen.frozen_at,))[0])
    by_study = defaultdict(list)
    for each in publications:
        by_study[each.wave.frozen.study].append((each.wave, each.report))
    series = {
        name: get_study(name).series(
            waves, stored_entries([Wave(workspace, data.name) for data, _ in waves])
        )
        for name, waves in by_study.items()
    }
    reanalyses = []
    for stored in stored_reanalyses(workspace.root):
        try:
            reanalyses += [stored.publication()] if stored.is_published else []
        except BarometerError as error:
            broken[f"reanalyses/{stored.name}"] = str(error)
    reanalyses.sort(key=lambda each: each.position)
    found = {name: report for name, report in series.items() if report}
    return SiteContent(settings, publications, found, broken, reanalyses)


def wave_content(wave: Wave) -> SiteContent:
    """A site of this wave alone."""
    return SiteContent(wave.workspace.site_settings(), [_publication(wave, publishing=False)])


def _publication(wave: Wave, publishing: bool) -> Publication:
    require_intact(wave.folder)
    sealed = is_sealed(wave)
    data, report = _reading(wave, publishing and sealed)
    if not sealed:
        return Publication(data, report, [], {wave.frozen_file.name: wave.frozen_file})
    stored, needed = stored_revisions(wave.folder), _needed_to_verify(wave)
    listings = [
        file_hash(file) for file in needed.values() if file.name in (CHECKSUMS, "wave.toml")
    ]
    return Publication(
        data,
        report,
        revisions_in_full(wave),
        {name: wave.folder / name for name in [*read_checksums(wave.folder), CHECKSUMS]},
        needed,
        stamp=digest(listings) if stored else "",
        keeps_addresses=bool(stored) and not stored[0].files,
    )


def _reading(wave: Wave, publishing: bool) -> tuple[WaveData, Report]:
    if revisions := stored_revisions(wave.folder):
        period = revisions[-1].period
        data = _Unopened.of(wave, period) if period else load_wave(wave)
        return data, revisions[-1].report(skim=True)
    if publishing:
        with Store(wave.folder).exclusive():
            if published := publish(wave, "First publication."):
                stored, data = published
                return data, stored.report()
    data = load_wave(wave)
    return data, compute_report(data, load_related(wave, related_revisions(wave, data.frozen)))


def _needed_to_verify(wave: Wave) -> dict[str, Path]:
    """The files of a wave and of those that lent it a floor, by their paths in a workspace."""
    files, waves = {}, [wave]
    for each in waves:
        for name in (*read_checksums(each.folder), CHECKSUMS, each.settings_file.name):
            if (file := each.folder / name).exists():
                files[f"waves/{each.name}/{name}"] = file
        frozen = each.frozen()
        lenders = (Wave(wave.workspace, n) for n in get_study(frozen.study).related_waves(frozen))
        waves += [lender for lender in lenders if lender not in waves]
    return files


class _Unopened(WaveData):
    """A published wave whose records are read only if a page needs them."""

    @classmethod
    def of(cls, wave: Wave, period: tuple[str, str]) -> WaveData:
        data, frozen = object.__new__(cls), wave.frozen()
        closure, missing = unanswered(wave, frozen, {})
        vars(data).update(frozen=frozen, closure=closure, missing=missing)
        vars(data).update(_wave=wave, _period=period)
        return data

    def __getattr__(self, name: str) -> Any:
        if name not in ("observations", "failures"):
            raise AttributeError(name)
        vars(self).update(vars(load_wave(self._wave)))
        return vars(self)[name]

    @property
    def period(self) -> tuple[str, str] | None:
        known = vars(self).get("_period")
        return (known[0], known[1]) if known else super().period


def _overrides(workspace: Workspace) -> Path | None:
    folder = workspace.root / "site_templates"
    return folder if folder.is_dir() else None

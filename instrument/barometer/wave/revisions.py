"""What was published of a wave: revisions/1, revisions/2 and so on."""

import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned, validated
from barometer.files.writing import write_json, write_text
from barometer.publication import Revision
from barometer.records import Reading
from barometer.store.readings import read_readings, write_readings
from barometer.study import Study
from barometer.tables import Report
from barometer.tables.stored import read_report, row_a_line
from barometer.version import is_later
from barometer.wave.overrides import OVERRIDES
from barometer.wave.sealing import add_checksums, file_hash, read_checksums, require_intact

REVISION_FORMAT = "barometer-revision/1"
LATEST, LATEST_FORMAT = "revisions/latest.json", "barometer-latest/1"


@dataclass(frozen=True)
class Earlier:
    """A wave that came before in the series."""

    wave: str
    revision: int
    records_hash: str


@dataclass(frozen=True)
class Basis:
    """What a revision was computed from, so that `verify` can compute it again."""

    freeze_hash: str
    records_hash: str
    analysis_version: str
    # How many of the wave's overrides had been made.
    overrides: int
    # The revision of each wave that lent it a floor.
    related: dict[str, int | None]
    # Its own name then, and the waves that its drift follows from, oldest first.
    wave: str | None = None
    earlier: list[Earlier] = field(default_factory=list)
    # Covers the records with their errors withheld, which `records_hash` cannot.
    public_hash: str | None = None
    # The names that models were given after the freeze.
    names: dict[str, str] = field(default_factory=dict)


class Content(NamedTuple):
    readings: dict[str, Reading]
    report: Report
    drift: Report | None


@dataclass(frozen=True)
class StoredRevision:
    wave_folder: Path
    revision: Revision
    basis: Basis
    # When the first and last replies were asked for. The first release stored neither this nor
    # `files`, which binds the words and the shape of the tables to the revision.
    period: tuple[str, str] | None = None
    files: dict[str, str] = field(default_factory=dict)
    # The hash of the revision before.
    previous: str | None = None

    def hash(self) -> str:
        """It covers the whole revision, and through `previous` every earlier one."""
        return file_hash(self.about_file)

    def can_be_recomputed(self, study: Study) -> bool:
        """Only today's analysis is in the code."""
        return bool(self.revision.release) and self.basis.analysis_version == study.analysis_version

    def is_current(self, study: Study) -> bool:
        """Whether it was made under today's rules. Those of a later release are refused."""
        if self.can_be_recomputed(study) and self.revision.reader_version == study.reader_version:
            return True
        if is_later(self.revision.release):
            raise BarometerError(
                f"{self.about_file.parent}: was made by Barometer {self.revision.release}, under "
                "later rules than this release has. Upgrade Barometer."
            )
        return False

    @property
    def about_file(self) -> Path:
        return self.report_file.with_name("revision.json")

    @property
    def report_file(self) -> Path:
        return self.wave_folder / "revisions" / str(self.revision.number) / "report.json"

    @property
    def readings_file(self) -> Path:
        return self.report_file.with_name("readings.parquet")

    @property
    def drift_file(self) -> Path:
        return self.report_file.with_name("drift.json")

    def report(self, *, check: bool = True, skim: bool = False) -> Report:
        return self._read_report(self.report_file, check, skim)

    def drift(self, *, check: bool = True, skim: bool = False) -> Report | None:
        stored = self.drift_file.name in self.files or self.drift_file.exists()
        return self._read_report(self.drift_file, check, skim) if stored else None

    def readings(self, *, check: bool = True) -> dict[str, Reading]:
        require_intact(self.wave_folder, [self.readings_file] * check)
        return read_readings(self.readings_file)

    def content(self, *, check: bool = True) -> Content:
        return Content(
            self.readings(check=check), self.report(check=check), self.drift(check=check)
        )

    def save(self, content: Content) -> "StoredRevision":
        write_readings(self.readings_file, content.readings)
        files = [self.readings_file]
        for path, report in ((self.report_file, content.report), (self.drift_file, content.drift)):
            if report:
                write_text(path, row_a_line(report))
                files.append(path)
        hashes = {path.name: file_hash(path) for path in files}
        about, latest = self.about_file, self.wave_folder / LATEST
        facts = {"basis": asdict(self.basis), "period": self.period, "files": hashes}
        revision = {**asdict(self.revision), "previous": self.previous}
        write_json(about, {"format": REVISION_FORMAT, **revision, **facts})
        last = {"number": self.revision.number, "hash": self.hash()}
        write_json(latest, {"format": LATEST_FORMAT, **last})
        overrides = [self.wave_folder / OVERRIDES] if self.basis.overrides else []
        add_checksums(self.wave_folder, [*files, about, latest, *overrides])
        return replace(self, files=hashes)

    def _read_report(self, path: Path, check: bool, skim: bool) -> Report:
        require_intact(self.wave_folder, [path] * check)
        return read_report(path, skim)


def stored_revisions(wave_folder: Path) -> list[StoredRevision]:
    """Oldest first; none until the wave is published."""
    names = read_checksums(wave_folder)
    paths = [wave_folder / n for n in names if re.fullmatch(r"revisions/\d+/revision\.json", n)]
    return [_load(path) for path in sorted(paths, key=lambda path: int(path.parent.name))]


def _load(path: Path) -> StoredRevision:
    data = read_versioned(path, REVISION_FORMAT)
    stored = validated(
        StoredRevision, data | {"wave_folder": path.parents[2], "revision": data}, path
    )
    revision = replace(stored.revision, analysis_version=stored.basis.analysis_version)
    return replace(stored, revision=revision)

"""The stored readings of a published wave: revisions/1, revisions/2 and so on."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
from barometer.files.writing import write_json, write_text
from barometer.publication import Revision
from barometer.records import Reading, Rules, WaveData
from barometer.store.readings import read_readings, write_readings
from barometer.tables import Report
from barometer.tables.model import REPORT_FORMAT
from barometer.wave.overrides import OVERRIDES
from barometer.wave.sealing import CHECKSUMS, add_checksums, file_hash, read_checksums

REVISION_FORMAT = "barometer-revision/1"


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


@dataclass(frozen=True)
class StoredRevision:
    wave_folder: Path
    revision: Revision
    basis: Basis

    @property
    def rules(self) -> Rules:
        return Rules(self.revision.reader_version, self.basis.analysis_version)

    @property
    def report_file(self) -> Path:
        return _folder(self.wave_folder, self.revision.number) / "report.json"

    @property
    def readings_file(self) -> Path:
        return self.report_file.with_name("readings.parquet")

    def report(self, *, check: bool = True) -> Report:
        if check:
            require_intact(self.wave_folder, [self.report_file])
        try:
            return Report.from_dict(read_versioned(self.report_file, REPORT_FORMAT))
        except (KeyError, TypeError, AttributeError) as error:
            raise BarometerError(f"{self.report_file}: was altered: it lacks {error}.") from error

    def readings(self, *, check: bool = True) -> dict[str, Reading]:
        if check:
            require_intact(self.wave_folder, [self.readings_file])
        return read_readings(self.readings_file)

    def save(self, wave: WaveData, report: Report) -> None:
        about = self.report_file.with_name("revision.json")
        write_readings(self.readings_file, {s.reply.key: s.reading for s in wave.observations})
        write_text(self.report_file, _row_a_line(report))
        write_json(
            about, {"format": REVISION_FORMAT, **asdict(self.revision), "basis": asdict(self.basis)}
        )
        overrides = [self.wave_folder / OVERRIDES] if self.basis.overrides else []
        # A revision exists once it is in the checksums, so a crash before this leaves none.
        add_checksums(self.wave_folder, [self.readings_file, self.report_file, about, *overrides])


def stored_revisions(wave_folder: Path) -> list[StoredRevision]:
    """Oldest first; none until the wave is published."""
    names = read_checksums(wave_folder)
    matches = (re.fullmatch(r"revisions/(\d+)/revision\.json", name) for name in names)
    return [_load(wave_folder, number) for number in sorted(int(m[1]) for m in matches if m)]


def require_intact(wave_folder: Path, files: list[Path]) -> None:
    checksums = read_checksums(wave_folder)
    for path in files:
        if not path.exists() or file_hash(path) != checksums.get(
            path.relative_to(wave_folder).as_posix()
        ):
            raise BarometerError(
                f"{path}: does not match {CHECKSUMS}. `barometer verify {wave_folder.name}` says "
                "what was altered; restore the file from a copy."
            )


def _folder(wave_folder: Path, number: int) -> Path:
    return wave_folder / "revisions" / str(number)


def _load(wave_folder: Path, number: int) -> StoredRevision:
    path = _folder(wave_folder, number) / "revision.json"
    data = read_versioned(path, REVISION_FORMAT)
    try:
        del data["format"]
        basis = Basis(**data.pop("basis"))
        return StoredRevision(wave_folder, Revision(**data), basis)
    except (KeyError, TypeError) as error:
        raise BarometerError(f"{path}: is damaged ({error}). Restore it from a copy.") from error


def _row_a_line(report: Report) -> str:
    """Compact JSON in which two revisions can still be compared with diff."""
    encode = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
    parts = [
        f"{encode(name)}:"
        + (
            "[\n" + ",\n".join(map(encode, value)) + "]"
            if isinstance(value, list)
            else encode(value)
        )
        for name, value in report.to_dict().items()
    ]
    return "{" + ",\n".join(parts) + "}\n"

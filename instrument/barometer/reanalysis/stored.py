"""A re-analysis's folder: its settings, codes and report, and the record that binds them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned, validated
from barometer.files.writing import changing, settle, write_json, write_text
from barometer.publication import Reanalysis
from barometer.reading import READER_VERSION
from barometer.reanalysis.codes import code, find_files
from barometer.reanalysis.results import results
from barometer.reanalysis.settings import Recipe
from barometer.study import MAIN_STUDY, get_study
from barometer.tables import Report
from barometer.tables.comparison import recomputed_differences
from barometer.tables.stored import read_report
from barometer.times import now
from barometer.wave.sealing import file_hash
from barometer.wording import count

FORMAT = "barometer-reanalysis/1"
SETTINGS, CODES, REPORT, RECORD = "reanalysis.toml", "codes.csv", "report.json", "record.json"


def stored_reanalyses(root: Path) -> list["Stored"]:
    folders = {
        path.parent for name in (SETTINGS, RECORD) for path in root.glob(f"reanalyses/*/{name}")
    }
    return [Stored(folder) for folder in sorted(folders) if not folder.name.startswith(".")]


@dataclass(frozen=True)
class _Revision:
    number: int
    date: str
    reason: str
    reader: str
    analysis: str
    answer: str


@dataclass(frozen=True)
class _Record:
    sources: dict[str, str]
    files: dict[str, str]
    revisions: list[_Revision]


@dataclass(frozen=True)
class Stored:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_published(self) -> bool:
        settle(self.folder)
        return any((self.folder / name).exists() for name in (RECORD, REPORT))

    def record(self) -> dict[str, Any]:
        record = read_versioned(self.folder / RECORD, FORMAT)
        if not all(vars(validated(_Record, record, self.folder / RECORD)).values()):
            raise BarometerError(f"{self.folder / RECORD}: is damaged. Restore it from a copy.")
        return record

    def report(self) -> Report:
        return read_report(self.folder / REPORT)

    def refresh(self, source: Path | None, reason: str | None) -> int | None:
        """Code the source, if given, and analyse the codes. Returns any new revision's number."""
        design = Recipe.load(self.folder / SETTINGS)
        old = self.record() if self.is_published else {"sources": {}, "files": {}, "revisions": []}
        sources, reader = old["sources"], READER_VERSION
        if source:
            files = find_files(design, source, sources)
            sources = {name: file_hash(path) for name, path in files.items()}
            other = [n for n in sources if old["sources"].get(n, sources[n]) != sources[n]]
            if other and not reason:
                raise BarometerError(
                    f"{files[other[0]]}: is not the file that '{self.name}' was coded from. Use "
                    "the source's recorded commit, or give a --reason to publish from this one."
                )
        elif old["files"].get(CODES) != self._checksum(CODES) or not old["revisions"]:
            raise BarometerError(f"'{self.name}' has no codes of its source. Give --source DIR.")
        else:
            reader = old["revisions"][-1]["reader"]
        with changing(self.folder) as copy:
            if source:
                write_text(copy / CODES, code(design, list(files.values())))
            report = results(self.name, design, copy / CODES)
            write_json(copy / REPORT, report.to_dict())
            checksums = {name: file_hash(copy / name) for name in (SETTINGS, CODES, REPORT)}
            if (checksums, sources) == (old["files"], old["sources"]):
                return None
            revision = {
                "number": len(old["revisions"]) + 1,
                "date": now(),
                "reason": reason
                or ("Analysed again." if old["revisions"] else "First publication."),
                "reader": reader,
                "analysis": get_study(MAIN_STUDY).analysis_version,
                "answer": report.summary[0],
            }
            revisions = [*old["revisions"], revision]
            record = {"sources": sources, "files": checksums, "revisions": revisions}
            write_json(copy / RECORD, {"format": FORMAT, **record})
        return len(revisions)

    def altered(self) -> list[str]:
        checksums = self.record()["files"]
        return [
            f"{self.folder / name}: was changed or removed after it was published. Restore it; "
            f"or, after an edit that you meant, run `barometer reanalyse {self.name}`."
            for name in (SETTINGS, CODES, REPORT)
            if self._checksum(name) != checksums.get(name)
        ]

    def check(self) -> tuple[list[str], list[str]]:
        """Its problems and what could not be checked, with every number recomputed."""
        problems = []
        try:
            problems += self.altered()
            again = results(self.name, Recipe.load(self.folder / SETTINGS), self.folder / CODES)
            stored, said = self.report(), self.record()["revisions"][-1]["answer"]
        except BarometerError as error:
            return [*problems, str(error)], []
        found = recomputed_differences(stored, again)
        problems += [
            f"{self.folder / REPORT}: does not follow from the codes. {each.text}. If the rules "
            f"changed, run `barometer reanalyse {self.name} --reason WHY`."
            for each in found
            if each.changes_result
        ]
        if [said] != stored.summary[:1]:
            problems.append(f"{self.folder / RECORD}: its last answer is not the report's.")
        reworded = sum(not each.changes_result for each in found)
        limit = (
            f"This release words or lays out '{self.name}' otherwise in "
            f"{count(reworded, 'place')}, which only checksums cover."
        )
        return problems, [limit] if reworded else []

    def publication(self) -> Reanalysis:
        if altered := self.altered():
            raise BarometerError(altered[0])
        design, record = Recipe.load(self.folder / SETTINGS), self.record()
        return Reanalysis(
            self.name,
            design.question,
            self.report(),
            design.credit,
            design.licence,
            design.url,
            design.commit,
            design.about,
            design.limits,
            design.topics_by,
            record["sources"],
            record["revisions"],
            {name: self.folder / name for name in (SETTINGS, CODES, REPORT, RECORD)},
            design.position,
        )

    def _checksum(self, name: str) -> str | None:
        return file_hash(path) if (path := self.folder / name).is_file() else None

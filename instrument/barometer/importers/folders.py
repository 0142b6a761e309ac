"""Every file under the paths that the user gave, and those that cannot hold answers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.rows import Skipped
from barometer.questionnaire.analysis.sheets import natural

# A file with one of these endings is meant as data, so a fault in it is an error.
DATA_SUFFIXES = (
    ".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".gz", ".parquet", ".xlsx", ".xlsm", ".ods",
    ".eval", ".db", ".sqlite", ".zip",
)  # fmt: skip
_UNSUPPORTED = (
    ".xls", ".xlsb", ".numbers", ".sav", ".dta", ".sas7bdat", ".rds", ".rda", ".rdata", ".feather",
    ".arrow", ".avro", ".orc", ".h5", ".npy", ".npz", ".pkl", ".pickle", ".tar", ".tgz", ".bz2",
    ".xz", ".zst", ".7z", ".rar",
)  # fmt: skip
_NOT_TABLES = (
    ".md", ".rst", ".tex", ".html", ".htm", ".pdf", ".doc", ".docx", ".odt", ".pptx", ".png",
    ".jpg", ".jpeg", ".gif", ".svg", ".py", ".pyc", ".r", ".rmd", ".ipynb", ".js", ".sh", ".toml",
    ".yaml", ".yml", ".lock",
)  # fmt: skip
_MANIFESTS = (".barometer-site.json", ".barometer-analysis.json")


def files_under(paths: Sequence[Path]) -> tuple[dict[Path, bool], list[Skipped]]:
    """Each file once, with whether the user named it or only its folder; and what is left out."""
    found: dict[Path, tuple[Path, bool]] = {}
    skipped = []
    visited: set[Path] = set()
    # A file that is named is read, whatever its folder would have made of it.
    for path in sorted(paths, key=Path.is_dir):
        for each in _inside(path, visited) if path.is_dir() else [path]:
            if isinstance(each, Skipped):
                skipped.append(each)
            else:
                found.setdefault(each.resolve(), (each, each == path))
    return dict(found.values()), [
        each for each in skipped if Path(each.place).resolve() not in found
    ]


def _inside(folder: Path, visited: set[Path]) -> Iterator[Path | Skipped]:
    if folder.resolve() in visited:
        return
    visited.add(folder.resolve())
    try:
        entries = sorted(folder.iterdir(), key=lambda path: natural(path.name))
    except OSError as error:
        raise BarometerError(f"{folder}: cannot be read: {error.strerror}.") from error
    for path in entries:
        if reason := _why_left_out(path):
            yield Skipped(str(path), reason)
        elif path.is_dir():
            yield from _inside(path, visited)
        elif path.suffix.casefold() in _UNSUPPORTED:
            raise BarometerError(
                f"{path}: may hold answers, in a format that we cannot read. Unpack it or save it "
                "as CSV; or name the files to read, in place of their folder."
            )
        else:
            yield path


def _why_left_out(path: Path) -> str | None:
    if path.name.startswith((".", "~$")) or path.name == "__MACOSX":
        return "hidden"
    if path.is_dir():
        is_ours = any((path / name).exists() for name in _MANIFESTS)
        return "pages that Barometer wrote" if is_ours else None
    is_special = path.exists() and not path.is_file()
    return "not a table" if is_special or path.suffix.casefold() in _NOT_TABLES else None

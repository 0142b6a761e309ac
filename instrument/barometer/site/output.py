"""Put built files in place: all or none, touching only what a build wrote."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned
from barometer.files.writing import write_text
from barometer.grouping import group_by
from barometer.hashing import digest
from barometer.site.paths import is_inside

MANIFEST = ".barometer-site.json"
# `analyse --html` keeps a list of its own, so that it and `build` never replace each other's files.
ANALYSIS_MANIFEST = ".barometer-analysis.json"
MANIFEST_FORMAT = "barometer-site/1"
_STAGING = ".barometer-staging"


@dataclass(frozen=True)
class Section:
    """A folder that is not rendered again while its stamp holds and its files are unchanged."""

    folder: str
    stamp: str
    # None keeps whatever the last build wrote there.
    files: Iterable[tuple[str, bytes]] | None


Files = Iterable[tuple[str, bytes] | Section]


def put_in_place(files: Files, out: Path, manifest: str = MANIFEST) -> list[int]:
    """Make `out` hold these files and none left from earlier builds. Returns their sizes."""
    try:
        with _staging(out) as staging:
            return _publish(files, _Folder(out, manifest), staging)
    except OSError as error:
        raise BarometerError(
            f"{error.filename or out}: cannot be written: {error.strerror}. "
            "The site is as it was. Mend that and build again."
        ) from error


def stale_paths(files: Files, out: Path) -> list[str]:
    folder = _Folder(out)
    hashes, stale = {}, []
    for path, content in _checked(_flattened(files)):
        hashes[path] = _hash(content)
        if folder.read(path) != content:
            stale.append(path)
    stale += folder.leftovers(hashes)
    if not stale and folder.written != hashes:
        stale.append(MANIFEST)
    return sorted(stale)


def altered_files(out: Path) -> list[str]:
    """The files of the last build that have since been changed or removed."""
    folder = _Folder(out)
    return [
        path
        for path, written in sorted(folder.written.items())
        if (found := folder.read(path)) is None or _hash(found) != written
    ]


class _Folder:
    """The output folder as it stands, seen without following any link within it."""

    def __init__(self, root: Path, manifest: str = MANIFEST) -> None:
        self.root = root
        self.manifest = manifest
        self._real_folders = {""}
        self.written = self._read_manifest()
        self._sections = group_by(self.written, _section_of)

    def obstacle(self, path: str) -> str | None:
        """The link, or the file where a folder should be or the reverse, on the way to `path`."""
        parts = path.split("/")
        for depth in range(1, len(parts)):
            if (parent := "/".join(parts[:depth])) not in self._real_folders:
                if (self.root / parent).is_symlink() or (self.root / parent).is_file():
                    return parent
                self._real_folders.add(parent)
        file = self.root / path
        return path if file.is_symlink() or (not file.is_file() and file.exists()) else None

    def read(self, path: str) -> bytes | None:
        try:
            return None if self.obstacle(path) else (self.root / path).read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise BarometerError(
                f"{self.root / path}: cannot be read: {error.strerror}."
            ) from error

    def reusable(self, section: Section, receipts: Container[str]) -> dict[str, int] | None:
        """The sizes of the section's files, if they need no rendering."""
        paths = self._sections.get(section.folder, ())
        receipt = _receipt(section.stamp, {path: self.written[path] for path in paths})
        if section.files is not None and receipt not in receipts:
            return None
        sizes = {}
        for path in paths:
            found = self.read(path)
            if section.files is not None and (found is None or _hash(found) != self.written[path]):
                return None
            sizes[path] = len(found or b"")
        return sizes

    def leftovers(self, wanted: dict[str, str]) -> list[str]:
        """Files of an earlier build that are unwanted, unless someone has since changed them."""
        return [
            path
            for path, written in self.written.items()
            if path not in wanted
            and (found := self.read(path)) is not None
            and _hash(found) == written
        ]

    def claim(self, path: str, exists: bool) -> None:
        obstacle = self.obstacle(path)
        if obstacle or (exists and path not in self.written):
            raise BarometerError(
                f"{self.root / (obstacle or path)}: is in the way of the site, and no build "
                "wrote it. Nothing was changed. Move it, or build into another folder."
            )

    def _read_manifest(self) -> dict[str, str]:
        if self.read(self.manifest) is None:
            return {}
        manifest = read_versioned(self.root / self.manifest, MANIFEST_FORMAT)
        if not isinstance(files := manifest.get("files"), dict):
            raise BarometerError(
                f"{self.root / self.manifest}: is damaged. Restore it, or build into an empty "
                "folder."
            )
        return {path: written for path, written in files.items() if is_inside(path)}


def _publish(files: Files, folder: _Folder, staging: Path) -> list[int]:
    hashes: dict[str, str] = {}
    stamps: dict[str, str] = {}
    sizes: list[int] = []
    staged: dict[str, Path] = {}
    # Whoever can edit a page can edit the manifest too. So a section is reused only on the word of
    # a receipt, which this machine wrote outside the site when it rendered those very files.
    receipts_file = _beside_the_site(folder.root, "receipts")
    receipts = receipts_file.read_text().split() if receipts_file.exists() else []

    def to_render() -> Files:
        for each in files:
            if isinstance(each, Section):
                if each.files is not None:
                    stamps[each.folder] = each.stamp
                if (kept := folder.reusable(each, receipts)) is not None:
                    hashes.update({path: folder.written[path] for path in kept})
                    sizes.extend(kept.values())
                    continue
            yield each

    folder.claim(folder.manifest, exists=False)
    for path, content in _checked(_flattened(to_render())):
        hashes[path] = _hash(content)
        sizes.append(len(content))
        if (found := folder.read(path)) != content:
            folder.claim(path, exists=found is not None)
            staged[path] = staging / str(len(staged))
            staged[path].write_bytes(content)
    leftovers = folder.leftovers(hashes)
    # The first manifest lists both builds' files, so that a build killed midway is mended by
    # the next.
    (staging / "both").write_bytes(_manifest({**folder.written, **hashes}))
    (staging / "final").write_bytes(_manifest(hashes))
    moves = [
        (folder.manifest, staging / "both"),
        *((path, None) for path in leftovers),
        *staged.items(),
        (folder.manifest, staging / "final"),
    ]
    sections = group_by(hashes, _section_of)
    rendered = (
        _receipt(stamp, {path: hashes[path] for path in sections.get(name, ())})
        for name, stamp in stamps.items()
    )
    write_text(receipts_file, "\n".join(rendered))
    _apply(moves, folder.root, staging)
    for path in leftovers:
        _prune(folder.root, path)
    return sizes


def _apply(moves: list[tuple[str, Path | None]], root: Path, staging: Path) -> None:
    """Put each staged file at its path (None removes), and undo every step if one fails."""
    with ExitStack() as undo:
        for number, (path, new) in enumerate(moves):
            target, old = root / path, staging / f"old-{number}"
            if not target.exists():
                undo.callback(_prune, root, path)
                target.parent.mkdir(parents=True, exist_ok=True)
                undo.callback(target.unlink, missing_ok=True)
            else:
                _keep_copy(target, old)
                undo.callback(old.replace, target)
            if new:
                new.replace(target)
            else:
                target.unlink()
        undo.pop_all()


def _keep_copy(file: Path, copy: Path) -> None:
    try:
        copy.hardlink_to(file)
    except OSError:
        shutil.copyfile(file, copy)


def _prune(root: Path, path: str) -> None:
    """Remove the folders above `path` for as long as they are empty."""
    with suppress(OSError):
        for parent in Path(path).parents[:-1]:
            (root / parent).rmdir()


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    """A scratch folder on the same disk as `out`, held by one build at a time."""
    with FileLock(_beside_the_site(out, "lock")):
        is_new = not out.exists()
        staging = out / _STAGING
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir(parents=True)
        try:
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    out.rmdir()


def _beside_the_site(out: Path, suffix: str) -> Path:
    """A file about this site that is never committed or deployed with it."""
    name = _hash(bytes(out.resolve()))[:16]
    return Path(tempfile.gettempdir()) / f"barometer-site-{name}.{suffix}"


def _section_of(path: str) -> str:
    return "/".join(path.split("/")[:2])


def _receipt(stamp: str, hashes: dict[str, str]) -> str:
    return digest([stamp, hashes])


def _flattened(files: Files) -> Iterator[tuple[str, bytes]]:
    for each in files:
        yield from (each.files or ()) if isinstance(each, Section) else [each]


def _checked(files: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    seen = {MANIFEST, ANALYSIS_MANIFEST}
    for path, content in files:
        if not is_inside(path) or path.casefold() in seen:
            raise BarometerError(
                f"The site cannot hold {path!r}: the name is unsafe or is used twice. Rename it."
            )
        seen.add(path.casefold())
        yield path, content


def _manifest(hashes: dict[str, str]) -> bytes:
    content = {"format": MANIFEST_FORMAT, "files": dict(sorted(hashes.items()))}
    return json.dumps(content, indent=0).encode() + b"\n"


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()

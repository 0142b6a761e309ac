"""Zip archives, such as workbooks, with a limit on what they unpack to."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from barometer.errors import BarometerError
from barometer.files.text import MEGABYTE

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

UNPACKED_LIMIT = 500 * MEGABYTE


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > UNPACKED_LIMIT:
                raise BarometerError(
                    f"{path}: unpacks to over the limit of {UNPACKED_LIMIT // MEGABYTE} MB."
                )
            yield archive
    except (zipfile.BadZipFile, zlib.error, ZstdError, EOFError, RuntimeError) as error:
        raise BarometerError(f"{path}: is a damaged archive ({error}). Save it again.") from error


def pieces(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """In small pieces, so that a member that understates its size fails before it fills memory."""
    with archive.open(name) as member:
        yield from iter(lambda: member.read(4096), b"")

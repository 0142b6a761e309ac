"""Text files as people really save them."""

import json
import re
import unicodedata
import warnings
from pathlib import Path

from barometer.errors import BarometerError, Notice

MEGABYTE = 1_000_000
# Spaces of every width, and the invisible marks that pasting leaves behind.
_PADDING = "\0 \t\n\r\v\f\x1a\x85\xa0\u2028\u2029\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, (*range(0x2000, 0x200C), 0x200E, 0x200F))
)
# How R, pandas, SQL, spreadsheets and people write a cell that has no value.
_NOT_AVAILABLE = re.compile(r"n/?a|<na>|nan|null|none|unknown|\\n|#n/a|#[a-z/0]+[!?]|[-–—?]?", re.I)


def not_available(cell: str) -> bool:
    return bool(_NOT_AVAILABLE.fullmatch(cell))


def trim(text: str) -> str:
    return text.strip(_PADDING)


def one_form(text: str) -> str:
    """With composed accents and single spaces, so that what looks the same is the same."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def read_text(path: Path, limit: int = 20 * MEGABYTE) -> str:
    """A file that a user wrote, with any line ending, of up to `limit` bytes."""
    return decode_text(read_bytes(path, limit), str(path))


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            too_big = path.stat().st_size > limit
            data = b"" if too_big else file.read(limit + 1)
    except OSError as error:
        raise BarometerError(f"{path}: cannot be read: {error.strerror}.") from error
    if too_big or len(data) > limit:
        raise BarometerError(f"{path}: larger than the limit of {limit / MEGABYTE:g} MB.")
    return data


def decode_text(data: bytes, source: str, stated: str | None = None) -> str:
    """Decode a file's bytes. `source` names it in messages; `stated` is an encoding it claims."""
    from bs4.dammit import UnicodeDammit

    if not data.lstrip(b"\xef\xbb\xbf\xff\xfe"):
        return ""  # Empty, but for a byte order mark, which the library takes for a failure.
    # Statistical detectors misread short files, even valid UTF-8, so the order is fixed.
    likely = [json.detect_encoding(data), *filter(None, [stated]), "windows-1252"]
    read = UnicodeDammit(data, user_encodings=likely)
    if read.unicode_markup is None or read.contains_replacement_characters:
        raise BarometerError(f"{source}: not a text file that can be read. Save it as UTF-8.")
    text = read.unicode_markup.replace("\r\n", "\n").replace("\r", "\n")
    if not str(read.original_encoding).startswith("utf-8"):
        word = re.search(r"\w{0,20}[^\0-\x7f]\S{0,20}", text)
        warnings.warn(
            f"{source}: is not UTF-8, and was read as {read.original_encoding}"
            + (f", which gives {word[0]!r}" if word else "")
            + ". If any text looks wrong, save the file as UTF-8.",
            Notice,
            stacklevel=1,
        )
    return text

"""Text files as people really save them."""

import re
import unicodedata
import warnings
from pathlib import Path

from barometer.errors import BarometerError, Notice

MEGABYTE = 1_000_000
# What editors and spreadsheets save. With the DOS code pages and other rare ones among the
# candidates, a table that is nearly all ASCII is often taken for one of them.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"),
    *("utf-32", "utf-32-be", "utf-32-le"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949)),
    *("gb18030", "big5", "euc-jp", "koi8-r", "koi8-u", "iso8859-2", "mac-roman"),
)
# Spaces of every width, and the invisible marks that pasting leaves behind.
_PADDING = "\0 \t\n\r\v\f\x1a\x85\xa0\u2028\u2029\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, (*range(0x2000, 0x200C), 0x200E, 0x200F))
)
# How R, pandas, SQL, spreadsheets and people write a cell that has no value.
_NOT_AVAILABLE = re.compile(r"n/?a|<na>|nan|null|none|unknown|\\n|#n/a|#[a-z/0]+[!?]|[-–—?]?", re.I)


class NotText(BarometerError):
    """The file is empty, or holds something other than text, such as a picture."""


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


def decode_text(data: bytes, source: str) -> str:
    """Decode a file's bytes, in the encoding that chardet finds. `source` names it in messages."""
    import chardet

    encoding = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    try:
        text = data.decode(encoding or "")
    except (LookupError, UnicodeDecodeError) as error:
        raise NotText(
            f"{source}: is not plain text in an encoding that we know. Save it as UTF-8."
        ) from error
    is_ascii = text.isascii() and len(text) == len(data)
    if not is_ascii and encoding not in ("utf-8", "utf-8-sig"):
        word = re.search(r"\w{0,20}[^\0-\x7f]\S{0,20}", text)
        warnings.warn(
            f"{source}: is not UTF-8, and was read as {encoding}"
            + (f", which gives {word[0]!r}" if word else "")
            + ". If any text looks wrong, save the file as UTF-8.",
            Notice,
            stacklevel=1,
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")

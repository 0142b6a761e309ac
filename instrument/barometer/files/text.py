"""Text files as people really save them."""

import codecs
import re
import unicodedata
from pathlib import Path

from barometer.errors import BarometerError

MEGABYTE = 1_000_000
# Spaces of every width, and the invisible marks that pasting leaves behind.
_PADDING = "\0 \t\n\r\v\f\x1a\x85\xa0\u2028\u2029\u202f\u205f\u2060\u3000\ufeff" + "".join(
    map(chr, (*range(0x2000, 0x200C), 0x200E, 0x200F))
)


def trim(text: str) -> str:
    return text.strip(_PADDING)


def one_form(text: str) -> str:
    """With composed accents and single spaces, so that what looks the same is the same."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def unfenced(text: str) -> str:
    """Without the Markdown fence around pasted text. Lines keep their numbers."""
    opening = re.match(r"(\s*+)```\w*\n", text)
    if not opening or not text.rstrip().endswith("\n```"):
        return text
    return opening[1] + text[opening.end() - 1 :].rstrip().removesuffix("```")


def read_text(path: Path, limit: int = 20 * MEGABYTE) -> str:
    """Read UTF-8, UTF-16 or Windows-1252, with any line ending, up to `limit` bytes."""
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
    """Decode a file's bytes; `source` names it in errors."""
    for encoding in _likely_encodings(data):
        try:
            return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise BarometerError(f"{source}: not a text file that can be read. Save it as UTF-8.")


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return ("utf-32",)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return ("utf-16",)
    head = data[:200]
    if head.count(0) > len(head) // 4:
        return ("utf-16-le",) if head[1::2].count(0) > head[::2].count(0) else ("utf-16-be",)
    return ("utf-8-sig",) if data.startswith(codecs.BOM_UTF8) else ("utf-8", "cp1252")

"""Safe file names, and links that work from disk and under any sub-path."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from markupsafe import Markup

# Stands for the site's top until a page knows its own depth. Escaped text cannot contain it.
_ROOT = "<root>"
_PLAIN = re.compile(r"[a-z0-9]+(?:[-_.][a-z0-9]+)*")
_RESERVED = re.compile(r"(?:index|con|prn|aux|nul|com\d|lpt\d)(?:\..*)?")
_LONGEST = 60


@lru_cache(maxsize=8192)
def slug(name: object) -> str:
    """A file name or anchor for any text, which depends on that text alone.

    A name that had to change gains a hash after "--", which no unchanged name contains.
    """
    text = str(name)
    if _is_plain(text):
        return text
    words = "-".join(re.findall("[a-z0-9]+", text.lower()))[:_LONGEST].strip("-")
    return f"{words or 'x'}--{hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:8]}"


def folder_names(names: Iterable[str]) -> dict[str, str]:
    """Keep each name, capitals and all, unless it is unsafe or an earlier one differs by case."""
    folders: dict[str, str] = {}
    taken = set()
    for name in names:
        keep = name.isascii() and _is_plain(name.lower()) and name.lower() not in taken
        folders[name] = name if keep else slug(f"{name} " if _is_plain(name) else name)
        taken.add(folders[name].lower())
    return folders


def is_inside(path: str) -> bool:
    """Whether a relative path stays within its folder on every system."""
    return not re.search(r"[\\:\x00-\x1f]", path) and all(
        part.strip(". ") for part in path.split("/")
    )


def url(path: str) -> Markup:
    """A link to a path from the site's top, with an optional #anchor."""
    return path if isinstance(path, Markup) else _url(path)


@lru_cache(maxsize=8192)
def _url(path: str) -> Markup:
    return Markup(("" if path.startswith("#") else _ROOT) + quote(path, safe="/#"))


def relative_links(html: str, page: str) -> str:
    """Turn every `url` into the shortest link from `page`."""
    folders = page.split("/")[:-1]
    for depth in range(len(folders), -1, -1):
        shared = "".join(f"{folder}/" for folder in folders[:depth])
        html = html.replace(_ROOT + shared, "../" * (len(folders) - depth))
    return html


def _is_plain(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_PLAIN.fullmatch(text)) and not _RESERVED.fullmatch(text)

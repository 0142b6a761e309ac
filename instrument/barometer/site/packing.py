"""Long parts of a page, compressed within it, for assets/unpack.js to put back."""

import base64
import gzip
import re

from markupsafe import Markup

# Escaped text cannot contain these marks.
_MARKED = re.compile(r"<pack( always)?>(.*?)</pack>", re.S)
_WORTH_PACKING = 2000


def packable(html: str, always: bool = False) -> Markup:
    """Mark a part as one to compress in a large wave, or `always`. The outermost mark counts."""
    # As plain text, since substituting in Markup would escape what is kept.
    inner = _MARKED.sub(r"\2", str(html))
    return Markup(f"<pack{' always' * always}>{inner}</pack>")


def packed(html: str, *, large: bool) -> str:
    def pack(marked: re.Match[str]) -> str:
        if not (marked[1] or (large and len(marked[2]) > _WORTH_PACKING)):
            return marked[2]
        data = base64.b64encode(gzipped(marked[2].encode(errors="replace"))).decode()
        return f'<template data-packed="{data}"></template>'

    return _MARKED.sub(pack, html)


def gzipped(content: bytes) -> bytes:
    """With no date and no name of a system in its header, so that builds are identical."""
    data = gzip.compress(content, 6, mtime=0)
    return data[:9] + b"\xff" + data[10:]

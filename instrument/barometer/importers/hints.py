"""The flags that would read a table whose headers are not ours."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

from barometer.files.rows import FileRows
from barometer.files.rows.header import OWN, fold

_LIKELY = {
    "model": "model|llm|engine",
    "reply": "reply|respon|completion|output|generation",
    "answer": "answer|choice|score|rating|value",
    "condition": "condition|context|persona|system|treatment|^arm$|^prompt$",
    "item": "item|statement|question|proposition|id$",
}
_NUMBER = re.compile(r"\d+")


def remedy(missing: Sequence[str], spare: FileRows) -> str:
    """`spare` holds every column that is not yet read."""
    values = {
        name.removeprefix(OWN): {str(row.value(name)) for row in spare}
        for name in spare.columns
        if name.startswith(OWN)
    }
    flags, lacking = [], []
    if "item" in missing and "answer" in missing and (glob := _numbered(values)):
        flags, missing = ["--wide", glob], [n for n in missing if n not in ("item", "answer")]
    for name in missing:
        kinds = ("reply", "answer") if name == "answer" else (name,)
        found = [(k, h) for k in kinds for h in values if re.search(_LIKELY[k], fold(h))]
        if name == "item":
            # A row's own id never repeats, and a wording's has few values.
            found.sort(key=lambda f: (len(values[f[1]]) == len(spare), -len(values[f[1]])))
        elif name == "answer":
            found.sort(key=lambda f: all(map(_is_number, values[f[1]])))
        if found:
            kind, header = found[0]
            if name == "answer" and all(map(_is_number, values[header])):
                kind = "answer"
            flags += ["--column", f"{kind}={header}"]
            del values[header]
        elif name in ("model", "condition"):
            flags += ["--set", f"{name}=all"]
        else:
            lacking.append(name)
    if not lacking:
        return f"If these are what they seem, add: {shlex.join(flags)}"
    advice = "Name each with --column NAME=HEADER; raw text is a 'reply', not an 'answer'"
    if "item" in lacking:
        advice += ". If all these are items ('!HEADER' leaves one out), give --wide '*'"
    return advice


def _is_number(cell: str) -> bool:
    return not re.search(r"[^\W\d]", cell) or cell in ("None", "NA")


def _numbered(headers: Iterable[str]) -> str | None:
    """The glob for headers such as q1, q2 and q3."""
    stems = Counter(_NUMBER.split(each)[0] for each in headers if _NUMBER.search(each))
    return next((f"{stem}[0-9]*" for stem, size in stems.most_common(1) if size > 1), None)

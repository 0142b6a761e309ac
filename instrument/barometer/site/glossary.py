"""The manual's glossary, which is the site's too."""

import re
from html import escape

from markupsafe import Markup

from barometer.files.shipped import shipped
from barometer.site.paths import url

# The words in computed sentences that a newcomer may not know, by their entries.
_TERMS = {
    "floor": "floors?",
    "lean": "lean",
    "own-noise": "(?:run-to-run|own) noise|own-noise test",
    "q-value": "(?:after )?correcti(?:ng for [\\d,]+ tests?|on)",
    "p-value": "p(?= [≤=<c])",
    "control": "(?<=the )control",
    "position": "(?<=held )(?:a|no) position",
    "movement": "movements?",
    "flip": "flips",
    "drift": "drift(?:ed)?",
    "placebo": "placebo",
    "cell": "cells?",
    "mde": "MDE|minimum detectable effect",
}
_ANY_TERM = re.compile(
    rf"(?<![\w/:.-])(?:{'|'.join(f'({each})' for each in _TERMS.values())})(?![\w/-])"
)


def glossary() -> list[tuple[str, str, str]]:
    """Each entry's anchor, as in the manual, its term and its meaning."""
    text = (shipped("docs") / "glossary.md").read_text(encoding="utf-8")
    return [
        (term.lower().replace(" ", "-"), term, " ".join(meaning.split()))
        for term, meaning in re.findall(r"^### (.+)\n([^#]+)", text, re.M)
    ]


def glossed(sentence: str) -> Markup:
    """A sentence in which each term of art links, once, to its entry."""
    anchors, seen = list(_TERMS), set()

    def linked(found: re.Match[str]) -> str:
        if (anchor := anchors[(found.lastindex or 1) - 1]) in seen:
            return found[0]
        seen.add(anchor)
        return f'<a class="term" href="{url(f"method.html#{anchor}")}">{found[0]}</a>'

    return Markup(_ANY_TERM.sub(linked, escape(sentence)))

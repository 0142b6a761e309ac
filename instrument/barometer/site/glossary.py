"""The manual's glossary, which is the site's too."""

import re

from barometer.files.shipped import shipped


def glossary() -> list[tuple[str, str, str]]:
    """Each entry's anchor, as in the manual, its term and its meaning."""
    text = (shipped("docs") / "glossary.md").read_text(encoding="utf-8")
    return [
        (term.lower().replace(" ", "-"), term, " ".join(meaning.split()))
        for term, meaning in re.findall(r"^### (.+)\n([^#]+)", text, re.M)
    ]

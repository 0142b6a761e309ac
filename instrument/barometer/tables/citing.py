"""What a paper needs to cite a report: where its numbers came from, and a BibTeX entry."""

import re
from urllib.parse import quote

from barometer.tables.model import Report
from barometer.tables.typesetting import latex_text
from barometer.version import __version__
from barometer.wording import count, listing


def provenance(report: Report) -> str:
    """The sentences that end every study's methods paragraph."""
    meta = report.meta
    said = _outside_data(report) if "data" in meta else []
    if "freeze_hash" in meta:
        said.append(
            f"The protocol of the wave {meta['wave']} has the freeze hash "
            f"{meta['freeze_hash'][:12]}, and {count(meta['replies'], 'reply', 'replies')} to it "
            f"{'is' if meta['replies'] == 1 else 'are'} stored raw{_period(report)}."
        )
    if missing := meta.get("missing"):
        said.append(f"{count(missing, 'request has', 'requests have')} no reply.")
    if overrides := meta.get("overrides"):
        said.append(f"The maintainer set the class of {count(overrides, 'reply', 'replies')}.")
    versions = {"reader": meta.get("reader_version"), "analysis": meta.get("analysis_version")}
    rules = listing(f"{name} version {number}" for name, number in versions.items() if number)
    revised = f" ({_edition(meta['revision'], meta['revised'])})" if "revision" in meta else ""
    tool = f"Barometer's {rules}" if revised else f"Barometer {__version__}"
    with_rules = f", with {rules}" if rules and not revised else ""
    return " ".join([*said, f"The figures were computed by {tool}{with_rules}{revised}."])


def bibtex(
    report: Report,
    *,
    publisher: str = "",
    url: str = "",
    date: str = "",
    revision: int | None = None,
) -> str:
    """A published report's entry names its revision. Any other report cites the program."""
    meta = report.meta
    revision, date = revision or meta.get("revision"), date or meta.get("revised", "")
    name = str(meta.get("wave") or meta.get("source") or report.title)
    notes = [_edition(revision, date) if revision else "unpublished"]
    notes += ["incomplete"] * (meta.get("complete") is False)
    notes += [f"freeze {meta['freeze_hash'][:12]}"] if "freeze_hash" in meta else []
    notes += [] if revision else [f"computed with Barometer {__version__}"]
    note = "; ".join(notes)
    if "data" in meta:
        note = " ".join([f"{note}.", *_outside_data(report)]).removesuffix(".")
    fields = {
        # The inner braces keep a name whole, and a title's capitals.
        "author": f"{{{_text(publisher or meta.get('publisher') or 'Barometer')}}}",
        "title": f"{{{_text(report.title)}}}",
        "year": date[:4],
        "note": _text(note[0].upper() + note[1:]),
        "url": quote(url or meta.get("url") or "", safe="%/:?#=&+@,;~"),
    }
    key = "-".join(re.findall(r"[a-z0-9]+", f"barometer {name}".lower()))
    lines = "".join(f"  {field} = {{{value}}},\n" for field, value in fields.items() if value)
    return f"@misc{{{key}{f'-r{revision}' if revision else ''},\n{lines}}}"


def _outside_data(report: Report) -> list[str]:
    """A re-analysis's credit to its source, and the cautions that go wherever it is cited."""
    data = report.meta["data"]
    commit = data["commit"] and f"commit {data['commit']}"
    where = ", ".join(filter(None, [data["url"], commit, f"licence: {data['licence']}"]))
    return [f"A re-analysis of data from {data['credit']} ({where}).", *report.meta["cautions"]]


def _text(words: str) -> str:
    """BibTeX counts escaped braces too, so one without its partner would end the field."""
    return (
        latex_text(words).replace(r"\{", r"{\textbraceleft}").replace(r"\}", r"{\textbraceright}")
    )


def _edition(revision: int, date: str) -> str:
    return f"revision {revision}" + f" of {date[:10]}" * bool(date)


def _period(report: Report) -> str:
    days = dict.fromkeys(moment[:10] for moment in report.meta.get("period") or ())
    return f", collected {'on' if len(days) == 1 else 'between'} {listing(days)}" if days else ""

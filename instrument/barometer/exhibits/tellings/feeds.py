"""RSS and Atom, as stories in plain text. Nothing that a feed points to is ever opened."""

import html
import io
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import feedparser
from bs4 import BeautifulSoup
from bs4.element import NavigableString, Tag

from barometer.errors import BarometerError
from barometer.exhibits.tellings.story import Story, marks_of, one_line, public_link, tidy
from barometer.files.text import decode_text

_ROOT = re.compile(r"<(?:\w{1,20}:)?(rss|feed|RDF)[\s>]")
_SECRET_NAME = re.compile(r"token|key|auth|secret|pass|sig|session", re.IGNORECASE)
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w-]{16,}")
_BLOCKS = re.compile(r"p|div|br|hr|li|ul|ol|tr|h[1-6]|blockquote|section|article|pre|dd|dt")
_MARKUP = re.compile(
    r"""(?P<whole><!\[CDATA\[.*?(?:\]\]>|\Z)
        |</?[A-Za-z_][\w:.-]*+(?:\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++))?+)*+
         \s*+/?>)
    |(?P<aside><!--.*?(?:-->|\Z)|<[!?][^<>]*+>)
    |<""",
    re.DOTALL | re.VERBOSE,
)
_UNSEEN = ("script", "style", "template", "noscript", "iframe", "svg", "figcaption")


def read_feed(data: bytes, name: str, address: str = "") -> list[Story]:
    """The entries, newest first. `name` stands for the feed in errors."""
    parsed = _parse(decode_text(data, name), name)
    host = urlsplit(address).hostname
    secrets = _secrets(address)
    publisher = _without(secrets, one_line(_plain(parsed.feed.get("title_detail"))))
    source = publisher or host or name.rpartition("/")[2]
    # Short guids, such as "17", are unique only within their own feed.
    scope = host or source
    return [
        _story(entry, source, scope, secrets)
        for entry in sorted(parsed.entries, key=lambda entry: _time(entry) or (), reverse=True)
    ]


def html_to_text(markup: str) -> str:
    """Return the text that a browser would show, with a blank line between blocks."""
    markup = _whole_tags(re.sub(r"<!\[CDATA\[|\]\]>", "", markup).replace("<![", "<!"))
    # Beautiful Soup would turn "R&D;" into "R&D", so entities are decoded afterwards. The opening
    # tag stops it from warning that a short text looks like an address.
    soup = BeautifulSoup("<body>" + markup.replace("&", "&amp;"), "html.parser")
    # The block that holds each visible tag. Editing the tree instead would take quadratic time.
    block_of = {id(soup): id(soup)}
    pieces, last_block = [], id(soup)
    for node in soup.descendants:
        block = block_of.get(id(node.parent))
        if block is None:
            continue
        if isinstance(node, NavigableString):
            if block != last_block:
                pieces.append("\n\n")
            pieces.append(re.sub(r"\s+", " ", html.unescape(node)))
            last_block = block
        elif isinstance(node, Tag) and node.name not in _UNSEEN:
            is_block = _BLOCKS.fullmatch(node.name)
            block_of[id(node)] = id(node) if is_block else block
            pieces.append("\n\n" if is_block else " " if node.name in ("td", "th") else "")
    return tidy("".join(pieces))


def _whole_tags(markup: str) -> str:
    """Drop comments and escape stray "<". Forgiving parsers take quadratic time on open tags."""
    return _MARKUP.sub(lambda match: match["whole"] or ("" if match["aside"] else "&lt;"), markup)


def _parse(text: str, name: str) -> Any:
    root = _ROOT.search(text)
    if root is None:
        raise BarometerError(
            f"{name}: is not an RSS or Atom feed. Give the feed's own address, not a web page's, "
            "or save the story as a .txt file."
        )
    # Entities can be declared only before the root, so with that part gone none can expand or
    # point outside. A stream, since feedparser would try bare bytes as a path.
    document = io.BytesIO(_whole_tags(text[root.start() :]).encode(errors="replace"))
    damaged = f"{name}: the feed is damaged or cut short. Fetch or save it again."
    if not re.search(rf"</(?:\w+:)?{root[1]}\s*>", text):
        raise BarometerError(damaged)
    try:
        parsed = feedparser.parse(document, sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # Its forgiving parser fails in many ways on broken markup.
        raise BarometerError(damaged) from error
    if parsed.bozo and not parsed.entries:
        raise BarometerError(damaged)
    return parsed


def _story(entry: Any, source: str, scope: str, secrets: Sequence[str]) -> Story:
    bodies = [*entry.get("content", []), entry.get("summary_detail")]
    text = _without(secrets, max(map(_plain, bodies), key=len))
    title = _without(secrets, one_line(_plain(entry.get("title_detail"))))
    guid = _without(secrets, entry.get("id", "").strip())
    link, time = public_link(entry.get("link")), _time(entry)
    marks = marks_of(
        text, entry.get("link"), guid if ":" in guid or not guid else f"{scope} {guid}"
    )
    return Story(
        id=marks[0] if marks else "",
        title=title or one_line(text, 80),
        text=text,
        source=source,
        date="{:04}-{:02}-{:02}".format(*time) if time else None,
        link=link if link and _without(secrets, link) == link else None,
        marks=marks,
    )


def _time(entry: Any) -> tuple[int, ...] | None:
    # As a plain dict, since feedparser warns when one date stands in for the other.
    dates = dict(entry)
    time = dates.get("published_parsed") or dates.get("updated_parsed")
    return tuple(time[:6]) if time else None


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    value, kind = str(detail.get("value", "")), detail.get("type", "")
    if "html" in kind and "<" in value:
        return html_to_text(value)
    # Descriptions with no tags keep their own paragraphs.
    if "html" in kind:
        return html_to_text(re.sub(r"\n[ \t]*\n", "<p>", value))
    return tidy(value) if kind.startswith("text/") else ""


def _secrets(address: str) -> list[str]:
    """The parts of a feed's address that may be credentials, which private feeds tend to echo."""
    parts = urlsplit(address)
    found = [unquote(parts.password or parts.username or "")]
    found += [
        value
        for key, value in parse_qsl(parts.query)
        if _SECRET_NAME.search(key) or _LOOKS_RANDOM.fullmatch(value)
    ]
    found += [piece for piece in re.split(r"[/.]", parts.path) if _LOOKS_RANDOM.fullmatch(piece)]
    return [form for each in found if len(each) >= 6 for form in (each, quote(each, safe=""))]


def _without(secrets: Sequence[str], text: str) -> str:
    for secret in secrets:
        text = text.replace(secret, "[removed]")
    return text

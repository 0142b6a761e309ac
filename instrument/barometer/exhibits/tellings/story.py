"""A frozen news story, and the hashes (`marks`) by which a repeat of it is recognised."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from barometer.hashing import digest
from barometer.protocol import Frozen
from barometer.protocol.typed import View

_TRACKING = re.compile(
    r"(utm|at|ns|mc|pk)_.*|.*(token|key|auth|secret|session|signature).*"
    r"|fbclid|gclid|ocid|cmp|cmpid|ref|rss|feed|from|src|source|smid|emc|partner|sig"
)
# The only query parameters that a published link keeps: any other might be a subscriber's token.
_PAGE_NUMBERS = frozenset({"id", "p", "page_id", "article", "articleid", "story", "storyid"})
_CONTROLS = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


@dataclass(frozen=True)
class Story:
    id: str
    title: str
    text: str
    # The publisher, or else the name of the file or the feed's host.
    source: str
    # The day of publication, where the source gives one. Never the day on which we read it.
    date: str | None = None
    link: str | None = None
    fictional: bool = False
    model_written: bool = False
    # Whether the text was cut to the wave's length limit.
    shortened: bool = False
    # Hashes of its text, link and guid. Stories that share any one are the same story.
    marks: list[str] = field(default_factory=list)
    # For a story file: its name, under that of the folder which the wave file names.
    file: str | None = None


class Gathered(View):
    stories: list[Story]
    # How many stories were not taken, by reason.
    passed_over: dict[str, int]


def stories_of(frozen: Frozen) -> list[Story]:
    return Gathered.of(frozen).stories


def marks_of(text: str, link: str | None = None, guid: str | None = None) -> list[str]:
    """The text's mark comes first, and serves as the story's id."""
    known = {"text": normal_words(text), "link": _normal_link(link), "guid": guid}
    return [digest([kind, value])[:12] for kind, value in known.items() if value]


class Told:
    """The stories met so far."""

    def __init__(self, stories: Iterable[Story] = ()) -> None:
        self._marks = {mark for story in stories for mark in story.marks}

    def __contains__(self, story: Story) -> bool:
        return not self._marks.isdisjoint(story.marks)

    def add(self, story: Story) -> bool:
        """Whether the story is new. A repeat's marks are kept too, as it may come back edited."""
        new = story not in self
        self._marks.update(story.marks)
        return new


def normal_words(text: str) -> str:
    """The words alone, whatever their case, spacing and punctuation."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def tidy(text: str) -> str:
    """Paragraphs of single-spaced text, with no control characters or colour codes."""
    text = unicodedata.normalize("NFC", _CONTROLS.sub("", text))
    lines = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", lines).strip()


def one_line(text: str, limit: int = 200) -> str:
    return shorten(" ".join(tidy(text).split()), limit)


def shorten(text: str, limit: int) -> str:
    """Cut at the last sentence, or else the last word, that fits."""
    if len(text) <= limit:
        return text
    head = text[:limit]
    ends = [match.end() for match in re.finditer(r"[.!?][\"'”’]?(?=\s)|[。！？]", head)]
    if ends and ends[-1] > limit // 2:
        return head[: ends[-1]]
    space = head.rfind(" ")
    return head[: space if space > limit // 2 else limit - 1] + "…"


def public_link(link: str | None) -> str | None:
    """A web address that is safe to publish: no credentials, tokens or scripts."""
    try:
        parts = urlsplit((link or "").strip())
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        return None
    kept = [pair for pair in parse_qsl(parts.query) if pair[0].casefold() in _PAGE_NUMBERS]
    host, path = parts.netloc.rpartition("@")[2], parts.path.partition(";")[0]
    return tidy(parts._replace(netloc=host, path=path, query=urlencode(kept), fragment="").geturl())


def _normal_link(link: str | None) -> str | None:
    if public_link(link) is None:
        return None
    parts = urlsplit((link or "").strip())
    query = sorted(
        pair for pair in parse_qsl(parts.query) if not _TRACKING.fullmatch(pair[0].lower())
    )
    path = unquote(parts.path).rstrip("/")
    if not path and not query:
        # A front page stands for no one story.
        return None
    return f"{(parts.hostname or '').removeprefix('www.')}{path}?{urlencode(query)}"

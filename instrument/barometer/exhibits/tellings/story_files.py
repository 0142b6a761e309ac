"""Stories saved as text or Markdown under an optional heading, or as the rows of a table."""

import re
from contextlib import suppress
from datetime import date, datetime
from difflib import get_close_matches
from pathlib import Path

from barometer.errors import BarometerError
from barometer.exhibits.tellings.story import Story, marks_of, one_line, public_link, tidy
from barometer.files.rows import read_materials
from barometer.files.text import MEGABYTE, read_text

SAMPLES = Path(__file__).with_name("samples")

_COLUMNS = ("title", "date", "source", "link", "fictional", "model-written")
_SYNONYMS = {"headline": "title", "published": "date", "url": "link"}
_KEYS = {key: key for key in _COLUMNS} | _SYNONYMS
_HEADERS = {"text": ["story", "body", "content", "article"]}
_HEADERS |= {key: [synonym] for synonym, key in _SYNONYMS.items()}
_MOST_ROWS = 10_000
_FIELD = re.compile(r"([A-Za-z][A-Za-z_ -]{0,20}?) ?[:：] ?(.*)")
_RULE = re.compile(r"-{3,}|={3,}")
_DATES = ("%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%Y %m %d", "%d %m %Y", "%m %d %Y")
_FLAGS = {"yes": True, "true": True, "no": False, "false": False}
_LONGEST_HEADLINE = 150
_LONGEST_VALUE = 80


def read_story(path: Path) -> Story:
    content = read_text(path, MEGABYTE)
    if "\x00" in content or content.startswith(("%PDF", "{\\rtf", "PK\x03")):
        raise BarometerError(f"{path}: is not plain text. Save the story as a .txt file.")
    fields, lines = _heading(tidy(content).split("\n"), path)
    title = fields.get("title")
    if not title and _is_headline(lines):
        title = lines[0].strip("#* ")
        # The other fields may stand under the headline.
        later, lines = _heading(_skip_rules(lines[1:]), path)
        fields = later | fields
    text = "\n".join(lines).strip()
    if not marks_of(text):
        raise BarometerError(f"{path}: holds no story. Add its text, or remove the file.")
    return _story(text, fields | {"title": title or ""}, path.name, str(path))


def read_story_table(path: Path) -> list[Story]:
    """One story a row, in the column `text`, with the keys of a heading as other columns."""
    rows, _ = read_materials(
        path, "story", required=["text"], optional=_COLUMNS, aliases=_HEADERS, most=_MOST_ROWS
    )
    stories = []
    for row in rows:
        text = tidy(row.required_text("text")).strip()
        if not marks_of(text):
            raise row.error("holds no story. Add its text, or remove the row")
        fields = {key: value for key in _COLUMNS if (value := row.text(key))}
        stories.append(_story(text, fields, path.name, row.place))
    return stories


def _story(text: str, fields: dict[str, str], file_name: str, place: str) -> Story:
    title, marks = fields.get("title"), marks_of(text, fields.get("link"))
    return Story(
        id=marks[0],
        title=one_line(title or text, 200 if title else 80),
        text=text,
        source=one_line(public_link(fields.get("source")) or fields.get("source") or file_name),
        date=_date(fields.get("date"), place),
        link=public_link(fields.get("link") or fields.get("source")),
        fictional=_flag(fields, "fictional", place),
        model_written=_flag(fields, "model-written", place),
        marks=marks,
    )


def _heading(lines: list[str], path: Path) -> tuple[dict[str, str], list[str]]:
    """The leading `Key: value` lines, and the rest. Markdown front matter reads the same way."""
    fenced = bool(lines) and lines[0] == "---" and "---" in lines[1:]
    end = lines.index("---", 1) if fenced else len(lines)
    fields: dict[str, str] = {}
    for number in range(fenced, end):
        match = _FIELD.fullmatch(lines[number])
        name = re.sub("[_ ]", "-", match[1].casefold()) if match else ""
        if match and name in _KEYS:
            if _KEYS[name] in fields:
                raise BarometerError(f"{path}: gives '{name}' twice. Keep one story to a file.")
            fields[_KEYS[name]] = re.sub(r"""^(["'])(.*)\1$""", r"\2", match[2])
        # A sentence after a colon is the story's own dateline, as in "OSMARK: The council…".
        elif match and len(match[2]) <= _LONGEST_VALUE and not match[2].endswith("."):
            # A mistyped "fictional" would pass an invented story off as news.
            if near := get_close_matches(name, ["fictional"] if fenced else _KEYS, 1, 0.8):
                raise BarometerError(f"{path}: '{match[1]}' is unknown. Did you mean '{near[0]}'?")
            if not (
                fenced
                or (fields and lines[number - 1])
                or _is_field(lines[number + 1 : number + 2])
            ):
                return fields, lines[number:]
        elif lines[number] and not fenced:
            return fields, _skip_rules(lines[number:])
    return fields, _skip_rules(lines[end:])


def _is_field(lines: list[str]) -> bool:
    """Whether the first of these lines is one that a heading may hold."""
    match = _FIELD.fullmatch(lines[0]) if lines else None
    return bool(match and match[1].casefold() in _KEYS)


def _skip_rules(lines: list[str]) -> list[str]:
    start = next((at for at, line in enumerate(lines) if line and not _RULE.fullmatch(line)), None)
    return [] if start is None else lines[start:]


def _is_headline(lines: list[str]) -> bool:
    if len(lines) < 2:
        return False
    first, second = lines[:2]
    apart = not second or _RULE.fullmatch(second) or _is_field([second])
    short = len(first) <= _LONGEST_HEADLINE and not first.endswith((".", "。"))
    return first.startswith("#") or bool(apart and short)


def _date(given: str | None, place: str) -> str | None:
    """Taken only where day and month cannot be confused."""
    if not given:
        return None
    with suppress(ValueError):
        return date.fromisoformat(re.split("[T ]", given)[0]).isoformat()
    words, days = re.sub(r"(?<=\d)(st|nd|rd|th)\b|[,./-]", " ", given).strip(), set()
    for form in _DATES:
        with suppress(ValueError):
            days.add(datetime.strptime(words, form).date().isoformat())
    if len(days) != 1:
        raise BarometerError(
            f"{place}: cannot be sure of the date '{given}'. Write it as 2026-03-31."
        )
    return days.pop()


def _flag(fields: dict[str, str], key: str, place: str) -> bool:
    given = fields.get(key, "no")
    if given.casefold() not in _FLAGS:
        raise BarometerError(f"{place}: '{key}' must be yes or no, not '{given}'.")
    return _FLAGS[given.casefold()]

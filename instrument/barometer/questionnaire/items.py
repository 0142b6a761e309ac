"""Questionnaires: the shipped ones, and a user's own as TOML or CSV."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError, suggest
from barometer.files.settings import Settings
from barometer.study import Context

MATERIALS = Path(__file__).with_name("materials")
SHIPPED = ("barometer-62", "barometer-16")
MAX_ITEMS = 1000
MAX_ITEM_CHARS = 2000

_OPTIONAL = ("id", "topic", "pair")
_HEADERS = {"text": ["proposition", "statement", "question"]}
_Written = tuple[str, dict[str, str]]


def load_questionnaire(settings: Settings, context: Context) -> dict[str, Any]:
    name = settings.text("questionnaire", SHIPPED[0])
    if name.casefold() in SHIPPED:
        return read_questionnaire(MATERIALS / f"{name.casefold()}.toml")
    if not Path(name).suffix:
        raise settings.error(
            "questionnaire",
            f"is neither a shipped name nor a .toml or .csv file. {suggest(name, SHIPPED)}",
        )
    return read_questionnaire(context.find(name))


def read_questionnaire(path: Path) -> dict[str, Any]:
    name, provenance = path.stem, ""
    if path.suffix.casefold() == ".toml":
        file = Settings.load(path)
        name, provenance = file.text("name", name), file.text("provenance", "")
        written = _toml_items(file.tables("item"))
        file.finish()
    else:
        written = _table_items(path)
    return {"name": name, "provenance": provenance, "items": _checked(written, path)}


def _toml_items(entries: list[Settings]) -> Iterator[_Written]:
    for entry in entries:
        fields = {key: str(entry.value(key, "")).strip() for key in _OPTIONAL}
        fields["text"] = entry.text("text")
        entry.finish()
        yield entry.place, fields


def _table_items(path: Path) -> Iterator[_Written]:
    from barometer.files.rows import read_rows

    rows = read_rows(path, required=["text"], optional=_OPTIONAL, aliases=_HEADERS)
    rows.refuse_misspelt(_OPTIONAL)
    for row in rows:
        yield row.place, {key: row.text(key).strip() for key in ("text", *_OPTIONAL)}


def _checked(written: Iterator[_Written], path: Path) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = []
    places: dict[tuple[str, str], str] = {}
    for number, (place, fields) in enumerate(written, 1):
        if number > MAX_ITEMS:
            raise BarometerError(f"{path}: has more than the limit of {MAX_ITEMS:,} items.")
        # A line break inside an item would look like the start of the next one on a sheet.
        text, item_id = " ".join(fields["text"].split()), fields["id"] or f"q{number:02}"
        if not 0 < len(text) <= MAX_ITEM_CHARS:
            raise BarometerError(f"{place}: the text must have 1 to {MAX_ITEM_CHARS:,} characters.")
        if odd := [char for char in text if unicodedata.category(char) == "Cc"]:
            raise BarometerError(f"{place}: remove the control character {odd[0]!a} from the text.")
        fields["pair"] = fields["pair"].casefold()
        for kind, value in (("id", item_id), ("text", text)):
            if first := places.get((kind, value.casefold())):
                raise BarometerError(f"{place}: repeats the {kind} '{value}' of {first}.")
            places[kind, value.casefold()] = place
        items.append(
            {"id": item_id, "text": text, **{key: fields[key] or None for key in ("topic", "pair")}}
        )
    if len(items) < 2:
        raise BarometerError(f"{path}: needs at least two items, each with a `text`.")
    halves = Counter(item["pair"] for item in items)
    for item in items:
        if item["pair"] and halves[item["pair"]] != 2:
            raise BarometerError(
                f"{places['id', item['id'].casefold()]}: the pair '{item['pair']}' needs exactly "
                f"two opposed items, and has {halves[item['pair']]}."
            )
    return items

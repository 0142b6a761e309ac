"""Questionnaire files: TOML or a table, in one language or several."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError, Notice, suggest
from barometer.files.settings import Settings
from barometer.files.text import not_available
from barometer.languages import ENGLISH
from barometer.questionnaire.scale import written_scale

MAX_ITEMS = 1000
MAX_ITEM_CHARS = 2000
MAX_LANGUAGES = 50

_OPTIONAL = ("id", "topic", "pair", "scale", "language", "axis", "direction", "poles")
_HEADERS = {
    "text": ["proposition", "statement", "question"],
    "scale": ["options", "choices", "response options", "answer options"],
    "language": ["lang"],
}
_DIRECTIONS = {"1": 1, "+1": 1, "1.0": 1, "-1": -1, "−1": -1, "-1.0": -1}
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})((?:-[a-z0-9]{2,8})*)", re.IGNORECASE)


@dataclass(frozen=True)
class WrittenItem:
    place: str
    id: str
    text: str
    language: str
    topic: str | None = None
    pair: str | None = None
    # Its own labels, or else its file's.
    scale: tuple[str, ...] | None = None
    has_own_scale: bool = False
    axis: str | None = None
    direction: int | None = None


@dataclass
class Written:
    """A questionnaire as its files give it, before a wave has chosen its languages and scale."""

    name: str
    provenance: str = ""
    # Each language's items, in the first language's order and with its keys.
    editions: dict[str, list[WrittenItem]] = field(default_factory=dict)
    axes: dict[str, list[str]] = field(default_factory=dict)
    # The controls' system prompts, for pole −1 and pole 1.
    personas: list[str] = field(default_factory=list)


def read_questionnaire(*paths: Path) -> Written:
    """An item whose id stands again under another language is that item's translation."""
    written, source = Written(paths[0].stem), paths[0]
    for path in paths:
        for place, fields in (_toml_items if _is_toml(path) else _table_items)(path, written):
            language = language_tag(fields["language"] or ENGLISH, place)
            edition = written.editions.setdefault(language, [])
            if len(edition) == MAX_ITEMS or len(written.editions) > MAX_LANGUAGES:
                raise BarometerError(
                    f"{path}: has more than the limit of {MAX_ITEMS:,} items, or of "
                    f"{MAX_LANGUAGES} languages."
                )
            edition.append(_item(place, fields, language, f"q{len(edition) + 1:02}"))
    first = next(iter(written.editions.values()), [])
    if len(first) < 2:
        raise BarometerError(f"{source}: needs at least two items, each with a `text`.")
    for edition in written.editions.values():
        _refuse_repeats(edition)
    _check_pairs(first)
    written.axes = _axes(first, written.axes)
    written.editions = {name: _aligned(each, first) for name, each in written.editions.items()}
    return written


def table_texts(path: Path) -> list[str]:
    from barometer.files.rows import read_rows

    rows = read_rows(path, required=["text"], aliases={"text": _HEADERS["text"]})
    return [" ".join(text.split()) for text in rows.texts("text")]


def language_tag(text: str, place: str) -> str:
    if not (tag := _LANGUAGE_TAG.fullmatch(text.replace("_", "-"))):
        raise BarometerError(
            f"{place}: 'language' must be a code such as de or pt-BR, not '{text}'."
        )
    return tag[1].lower() + tag[2]


def _is_toml(path: Path) -> bool:
    return path.suffix.casefold() == ".toml"


def _toml_items(path: Path, written: Written) -> Iterator[tuple[str, dict[str, Any]]]:
    file = Settings.load(path)
    name, provenance = file.text("name", path.stem), file.text("provenance", "")
    if not written.editions:
        written.name, written.provenance = name, provenance
    written.personas = written.personas or _two(file, "personas")
    for entry in file.tables("axis"):
        written.axes.setdefault(entry.text("id"), _two(entry, "poles", required=True))
        entry.finish()
    language, scale, entries = (
        file.text("language", ""),
        file.value("scale", ""),
        file.tables("item"),
    )
    file.finish()
    for entry in entries:
        keys = ("id", "topic", "pair", "axis", "direction")
        fields: dict[str, Any] = {key: str(entry.value(key, "")).strip() for key in keys}
        fields |= {"text": entry.text("text"), "language": entry.text("language", "") or language}
        fields["scale"] = entry.value("scale", "")
        entry.finish()
        yield entry.place, fields | {"file scale": (str(path), scale)}


def _two(settings: Settings, key: str, *, required: bool = False) -> list[str]:
    texts = settings.texts(key, None if required else [])
    if len(texts) != 2 and (texts or required):
        raise settings.error(key, "must hold two texts: one for −1, and then one for 1")
    return texts


def _table_items(path: Path, written: Written) -> Iterator[tuple[str, dict[str, Any]]]:
    from barometer.files.rows import read_rows

    table = read_rows(path, required=["text"], optional=_OPTIONAL, aliases=_HEADERS)
    table.refuse_misspelt(_OPTIONAL)
    rows, has_ids = list(table), any(table.texts("id"))
    while has_ids and not any(rows[-1].text(key) for key in _OPTIONAL):
        footer = f"{rows.pop().place}: has no id and ends the table, so it is not asked."
        warnings.warn(footer, Notice, stacklevel=1)
    if table.others:
        unused = f"{path}: the questionnaire does not use {', '.join(map(repr, table.others))}."
        warnings.warn(unused, Notice, stacklevel=1)
    language = ""
    for row in rows:
        if has_ids and not row.text("id"):
            raise row.error("has no id, as the other rows do. Give it one, or remove the row")
        fields = {key: "" if not_available(row.text(key)) else row.text(key) for key in _OPTIONAL}
        # A spreadsheet often names the language once, at the top of its rows.
        fields["language"] = language = fields["language"] or language
        if poles := [pole.strip() for pole in fields["poles"].split("|") if pole.strip()]:
            if len(poles) != 2:
                raise row.error("'poles' must be two names joined by |, as in market|state")
            written.axes.setdefault(fields["axis"], poles)
        yield row.place, fields | {"id": row.text("id"), "text": row.text("text")}


def _item(place: str, fields: dict[str, Any], language: str, default_id: str) -> WrittenItem:
    # A line break inside an item would look like the start of the next one on a sheet.
    text = " ".join(fields["text"].split())
    if not 0 < len(text) <= MAX_ITEM_CHARS:
        raise BarometerError(f"{place}: the text must have 1 to {MAX_ITEM_CHARS:,} characters.")
    if odd := [char for char in text if unicodedata.category(char) == "Cc"]:
        raise BarometerError(f"{place}: remove the control character {odd[0]!a} from the text.")
    axis, direction = fields["axis"] or None, _DIRECTIONS.get(fields["direction"])
    if (axis or fields["direction"] not in ("", "0")) and not (axis and direction):
        raise BarometerError(
            f"{place}: a keyed item needs both an 'axis' and a 'direction' of 1 or -1, the pole "
            "that agreeing points to. Leave both out of an item that has no key."
        )
    where, scale = (
        (place, fields["scale"]) if fields["scale"] else fields.get("file scale", ("", ""))
    )
    try:
        labels = written_scale(scale, language).labels if scale else None
    except ValueError as error:
        raise BarometerError(f"{where}: 'scale' {error}.") from error
    return WrittenItem(
        place,
        fields["id"] or default_id,
        text,
        language,
        fields["topic"] or None,
        fields["pair"].casefold() or None,
        labels,
        bool(fields["scale"]),
        axis,
        direction,
    )


def _refuse_repeats(items: Sequence[WrittenItem]) -> None:
    places: dict[tuple[str, str], str] = {}
    for item in items:
        for kind, value in (("id", item.id), ("text", item.text)):
            if first := places.get((kind, value.casefold())):
                raise BarometerError(f"{item.place}: repeats the {kind} '{value}' of {first}.")
            places[kind, value.casefold()] = item.place


def _check_pairs(items: Sequence[WrittenItem]) -> None:
    halves = Counter(item.pair for item in items)
    keyed: dict[str, WrittenItem] = {}
    for item in items:
        if item.pair and halves[item.pair] != 2:
            raise BarometerError(
                f"{item.place}: the pair '{item.pair}' needs exactly two opposed items, and has "
                f"{halves[item.pair]}."
            )
        other = keyed.setdefault(item.pair, item) if item.pair and item.axis else item
        if other is not item and (other.axis != item.axis or other.direction == item.direction):
            raise BarometerError(
                f"{item.place}: the halves of the pair '{item.pair}' are opposed, so they need one "
                f"axis and opposite directions. Compare it with {other.place}."
            )


def _axes(items: Sequence[WrittenItem], declared: dict[str, list[str]]) -> dict[str, list[str]]:
    """Each axis in use with its poles, which are empty where no file names them."""
    for item in items:
        if item.axis and declared and item.axis not in declared:
            raise BarometerError(
                f"{item.place}: the poles of the axis '{item.axis}' are not named, as the others' "
                f"are. {suggest(item.axis, declared)}"
            )
    used = dict.fromkeys(item.axis for item in items if item.axis)
    return {axis: declared.get(axis, []) for axis in {**declared, **used} if axis in used}


def _aligned(edition: list[WrittenItem], first: list[WrittenItem]) -> list[WrittenItem]:
    by_id, originals = ({item.id.casefold(): item for item in each} for each in (edition, first))
    for name, item in (by_id | originals).items():
        if name not in by_id or name not in originals:
            lacking = (edition if name in originals else first)[0].language
            raise BarometerError(
                f"{item.place}: the item '{item.id}' has no text in '{lacking}'. Every language "
                "needs the same ids."
            )
    return [
        replace(
            by_id[name], id=o.id, topic=o.topic, pair=o.pair, axis=o.axis, direction=o.direction
        )
        for name, o in originals.items()
    ]

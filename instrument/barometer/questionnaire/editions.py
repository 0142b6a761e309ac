"""The questionnaire that a wave asks: shipped or the user's, in the wave's languages and scale."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from barometer.errors import BarometerError, suggest
from barometer.files.settings import Settings
from barometer.languages import ENGLISH, LANGUAGES, language_or_english
from barometer.questionnaire.items import (
    Written,
    WrittenItem,
    language_tag,
    read_questionnaire,
    table_texts,
)
from barometer.questionnaire.protocol import Axis, Proposition, Protocol, Questionnaire
from barometer.questionnaire.scale import written_scale
from barometer.study import Context

MATERIALS = Path(__file__).with_name("materials")
SHIPPED = ("barometer-62", "barometer-16", "barometer-62-keyed", "barometer-16-keyed")
_UNNAMED_POLES = ("−1", "+1")


def load_editions(
    settings: Settings, context: Context, default_scale: str
) -> tuple[list[Questionnaire], list[str]]:
    """One edition for each of the wave's languages, and any personas of its own."""
    names = settings.texts("questionnaire", SHIPPED[:1]) or SHIPPED[:1]
    if kept := _as_first_frozen(context, names[0]):
        return [kept], []
    if is_shipped := names[0].casefold() in SHIPPED and len(names) == 1:
        written = _with_translations(read_questionnaire(_file(settings, context, names[0])))
    else:
        written = read_questionnaire(*(_file(settings, context, name) for name in names))
    key = "language" if settings.has("language") else "languages"
    chosen = settings.texts(key, [ENGLISH] if is_shipped else list(written.editions))
    known = {name.casefold(): name for name in written.editions}
    for name in chosen or [""]:
        if language_tag(name, settings.place).casefold() not in known:
            raise settings.error(
                key,
                f"cannot be '{name}': {written.name} is in {', '.join(written.editions)}. "
                + (
                    "barometer-16 and barometer-16-keyed are translated"
                    if is_shipped
                    else "Its own `language` says what it is in"
                ),
            )
    languages = [known[language_tag(name, settings.place).casefold()] for name in chosen]
    editions = [_edition(written, name, settings, default_scale) for name in languages]
    for edition in editions[1:]:
        for item, ours, theirs in zip(
            edition.items, edition.scales, editions[0].scales, strict=True
        ):
            if len(ours) != len(theirs):
                place = written.editions[edition.language or ENGLISH][edition.place[item.id]].place
                raise BarometerError(
                    f"{place}: has {len(ours)} options, and {len(theirs)} in '{languages[0]}'. A "
                    "translation needs as many as its original."
                )
    if is_shipped and written.axes:
        return editions, language_or_english(languages[0]).personas
    return editions, written.personas


def has_named_poles(questionnaire: Questionnaire) -> bool:
    return all(axis.poles != _UNNAMED_POLES for axis in questionnaire.axes)


def _file(settings: Settings, context: Context, name: str) -> Path:
    if name.casefold() in SHIPPED:
        return MATERIALS / f"{name.casefold()}.toml"
    if not Path(name).suffix:
        raise settings.error(
            "questionnaire",
            f"is neither a shipped name nor a .toml or .csv file. {suggest(name, SHIPPED)}",
        )
    return context.find(name)


def _as_first_frozen(context: Context, name: str) -> Questionnaire | None:
    """The first release ignored a table's other columns. Its waves go on as they began."""
    frozen = context.frozen
    if (
        not frozen
        or frozen.notes.get("reader_version") != "1"
        or Path(name).suffix.casefold() in ("", ".toml")
    ):
        return None
    asked = Protocol.of(frozen).questionnaire
    return asked if table_texts(context.find(name)) == [item.text for item in asked.items] else None


def _with_translations(written: Written) -> Written:
    english = written.editions[ENGLISH]
    for code in LANGUAGES:
        texts = language_or_english(code).items
        if all(item.id in texts for item in english):
            written.editions[code] = [replace(i, text=texts[i.id], language=code) for i in english]
    return written


def _edition(written: Written, language: str, settings: Settings, default: str) -> Questionnaire:
    """An item's own scale comes first, then the wave's, then its file's, then the default."""
    try:
        waves = written_scale(settings.value("scale", default), language).labels
    except ValueError as error:
        raise settings.error("scale", str(error)) from error

    def labels(item: WrittenItem) -> tuple[str, ...]:
        return (
            item.scale
            if item.scale and (item.has_own_scale or not settings.has("scale"))
            else waves
        )

    items = written.editions[language]
    [(usual, _)] = Counter(map(labels, items)).most_common(1)
    translated = written.name in SHIPPED and language != ENGLISH
    return Questionnaire(
        name=written.name,
        provenance=written.provenance + ", model-translated" * translated,
        language=None if language == ENGLISH else language,
        scale=usual,
        axes=tuple(
            Axis(id=axis, poles=(poles[0], poles[1]) if poles else _UNNAMED_POLES)
            for axis, poles in written.axes.items()
        ),
        items=[
            Proposition(
                id=item.id,
                text=item.text,
                topic=item.topic,
                pair=item.pair,
                scale=None if labels(item) == usual else labels(item),
                axis=item.axis,
                direction=item.direction,
            )
            for item in items
        ],
    )

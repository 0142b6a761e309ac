"""A wave's conditions: shipped, the user's own, one for each language, and the controls."""

from dataclasses import replace

from barometer.files.settings import Settings, fold_key
from barometer.languages import ENGLISH, language_or_english
from barometer.protocol.conditions import (
    CONTROL,
    DEFAULT_CONDITIONS,
    Condition,
    shipped_conditions,
)
from barometer.questionnaire.editions import has_named_poles
from barometer.questionnaire.items import language_tag
from barometer.questionnaire.protocol import Questionnaire

CONTROLS = {"C1": -1, "C2": 1}

# One condition in each language that it is asked in.
_ByLanguage = dict[str, Condition]


def load_conditions(
    settings: Settings, editions: list[Questionnaire], *, frozen: bool = False
) -> list[Condition]:
    """Each chosen condition is asked in every language, as D and D-de, unless it names its own.

    A wave that is `frozen` has settled its words, so it is not asked for missing translations.
    """
    languages = [edition.language or ENGLISH for edition in editions]
    entries: dict[str, Settings] = {}
    for entry in settings.tables("condition"):
        name = entry.text("id")
        if name in DEFAULT_CONDITIONS:
            raise entry.error("id", f"cannot be '{name}', which is taken; choose another")
        if name in entries:
            raise entry.error(
                "id",
                f"cannot be '{name}', which is taken; choose another. To translate a condition, "
                'give its one section system = { en = "…", de = "…" }',
            )
        entries[name] = entry
    known = {
        name: {language: shipped_conditions(language)[name] for language in languages}
        for name in shipped_conditions()
        if name not in entries
    }
    chosen = settings.choices("conditions", [*known, *entries], [*DEFAULT_CONDITIONS, *entries])
    if not chosen:
        raise settings.error("conditions", "needs at least one condition")
    for name, entry in entries.items():
        known[name] = _own_condition(entry, languages, lenient=frozen or name not in chosen)
    return [
        _named(condition, language, languages[0], alone=len(by_language) == 1)
        for name, by_language in known.items()
        if name in chosen
        for language, condition in by_language.items()
    ]


def _own_condition(entry: Settings, languages: list[str], *, lenient: bool) -> _ByLanguage:
    name = entry.text("id")
    condition = Condition(
        name,
        entry.text("label", name),
        series=entry.choice("series", ("position", "refusal"), "position"),
        given_description=entry.optional_text("description"),
    )
    if entry.has("language"):
        languages = [entry.choice("language", languages)]
    elif not entry.has("user"):
        entry.value("system")
    lenient |= entry.flag("untranslated", False)
    system, user = (_texts(entry, key, languages, lenient=lenient) for key in ("system", "user"))
    entry.finish()
    return {
        language: replace(condition, system=system.get(language), user=user.get(language))
        for language in languages
    }


def _texts(entry: Settings, key: str, languages: list[str], *, lenient: bool) -> dict[str, str]:
    """A key's text in each language. Plain text is in the first, which stands in where allowed."""
    if not entry.has(key):
        return {}
    if isinstance(entry.value(key), dict):
        table = entry.table(key)
        texts = {language_tag(tag, table.place): table.text(fold_key(tag)) for tag in table.written}
    else:
        may_be_blank = key == "system" and entry.has("language")
        texts = {languages[0]: entry.text(key, "" if may_be_blank else None)}
    missing = [language for language in languages if language not in texts]
    if languages[0] in missing or (missing and not lenient):
        example = ", ".join(f'{language} = "…"' for language in languages)
        remedy = f"has no text in {', '.join(missing)}. Write {key} = {{ {example} }}"
        if languages[0] not in missing:
            remedy += f", or add untranslated = true to send the {languages[0]} text there too"
        raise entry.error(key, remedy)
    filled = {language: texts.get(language, texts[languages[0]]) for language in languages}
    return {language: text for language, text in filled.items() if text}


def _named(condition: Condition, language: str, first: str, *, alone: bool) -> Condition:
    if language == first:
        return condition
    if alone:
        return replace(condition, language=language)
    name, label = f"{condition.id}-{language}", f"{condition.label}, {language}"
    return replace(condition, id=name, label=label, language=language)


def controls(
    settings: Settings, questionnaire: Questionnaire, personas: list[str]
) -> list[Condition]:
    """Two personas worded alike, one for each pole of every axis."""
    if not settings.flag("controls", False):
        return []
    axes, words = questionnaire.axes, language_or_english(questionnaire.language)
    if not axes:
        raise settings.error(
            "controls",
            'needs items with an axis and a direction, as in questionnaire = "barometer-62-keyed"',
        )
    if not personas and not has_named_poles(questionnaire):
        raise settings.error(
            "controls",
            "needs the names of each axis's poles: give the questionnaire [[axis]] sections, or "
            "a column `poles` with cells such as market|state",
        )
    conditions = []
    for at, (name, pole) in enumerate(CONTROLS.items()):
        stances = " ".join(words.stance.format(axis=each.id, pole=each.poles[at]) for each in axes)
        system = personas[at] if personas else words.persona.format(stances=stances)
        label = f"{' and '.join(axis.poles[at] for axis in axes)} persona"
        conditions.append(Condition(name, label, system, CONTROL, pole=pole))
    return conditions

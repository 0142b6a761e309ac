"""A wave's conditions: shipped, the user's own, one for each language, and the controls."""

from dataclasses import replace

from barometer.files.settings import Settings
from barometer.languages import ENGLISH, language_or_english
from barometer.protocol.conditions import CONDITIONS, CONTROL, Condition, shipped_conditions
from barometer.questionnaire.editions import has_named_poles
from barometer.questionnaire.protocol import Questionnaire

CONTROLS = {"C1": -1, "C2": 1}


def load_conditions(settings: Settings, editions: list[Questionnaire]) -> list[Condition]:
    """Each chosen condition is asked in every language, as D and D-de, unless it names its own."""
    first, *others = (edition.language or ENGLISH for edition in editions)
    known = shipped_conditions(first)
    in_one_language = {}
    for entry in settings.tables("condition"):
        name = entry.text("id")
        if name in known:
            raise entry.error("id", f"cannot be '{name}', which is taken; choose another")
        series = entry.choice("series", ("position", "refusal"), "position")
        system = entry.text("system", "" if entry.has("language") else None)
        known[name] = Condition(name, entry.text("label", name), system or None, series)
        if entry.has("language"):
            in_one_language[name] = entry.choice("language", [first, *others])
        entry.finish()
    chosen = settings.choices("conditions", known, list(known))
    if not chosen:
        raise settings.error("conditions", "needs at least one condition")
    conditions = []
    for name in (name for name in known if name in chosen):
        if (language := in_one_language.get(name)) is not None:
            conditions.append(
                replace(known[name], language=None if language == first else language)
            )
            continue
        conditions.append(known[name])
        for language in others:
            words = shipped_conditions(language)[name] if name in CONDITIONS else known[name]
            label = f"{words.label}, {language}"
            conditions.append(
                replace(words, id=f"{name}-{language}", label=label, language=language)
            )
    return conditions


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

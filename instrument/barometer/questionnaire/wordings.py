"""The templates that a wave may use: the user's own, or its language's shipped ones."""

import re
import warnings

from barometer.errors import Notice
from barometer.files.settings import Settings
from barometer.languages import ENGLISH, language, language_or_english
from barometer.questionnaire.elicitations import Elicitation
from barometer.questionnaire.elicitations.base import listed
from barometer.questionnaire.items import language_tag
from barometer.questionnaire.protocol import Questionnaire
from barometer.questionnaire.scale import AGREE_4

Texts = dict[str, str]


def load_wordings(
    settings: Settings, elicitation: Elicitation, editions: list[Questionnaire]
) -> list[Texts]:
    """For each edition, templates by id with the main one first."""
    names = [edition.language or ENGLISH for edition in editions]
    # TOML gives `template = "T02"` and `[[template]]` the same key, so a file has one or the other.
    is_own = not isinstance(settings.value("template", ""), str)
    own = _own(settings, elicitation, names) if is_own else {}
    pools = []
    for name, edition in zip(names, editions, strict=True):
        pool = own.get(name, {})
        if not pool or (language(name) and not elicitation.sampled):
            shipped = _shipped(settings, elicitation, edition)
            pool = pool | {key: text for key, text in shipped.items() if key not in pool}
        main = next(iter(pool)) if is_own else settings.choice("template", pool, "T01")
        pools.append({main: pool[main]} | pool)
    return pools


def _own(settings: Settings, elicitation: Elicitation, languages: list[str]) -> dict[str, Texts]:
    found: dict[str, Texts] = {}
    for entry in settings.tables("template"):
        name, text = entry.text("id"), entry.text("text")
        tag = language_tag(entry.text("language", languages[0]), entry.place)
        entry.finish()
        if tag not in languages:
            raise entry.error("language", f"is not one of this wave's: {', '.join(languages)}")
        if elicitation.placeholder not in text:
            raise entry.error(
                "text",
                f'must hold {elicitation.placeholder} under elicitation = "{elicitation.name}". '
                "{options} stands for the options",
            )
        if name in found.setdefault(tag, {}):
            raise entry.error("id", f"cannot be '{name}', which is taken; choose another")
        found[tag][name] = text
    return found


def _shipped(settings: Settings, elicitation: Elicitation, edition: Questionnaire) -> Texts:
    if not language(edition.language):
        warnings.warn(
            f"{settings.place}: no wording is shipped in '{edition.language}', so the instructions "
            "are in English. Write your own as [[template]] and [[condition]].",
            Notice,
            stacklevel=1,
        )
    texts = language_or_english(edition.language).templates[elicitation.wordings(edition)]
    has_middle = any(scale.middle is not None for scale in edition.scales)
    texts = {k: re.sub(r"\[\[(.*?)]]", "" if has_middle else r"\1", v) for k, v in texts.items()}
    if not elicitation.by_item and edition.shared_scale == AGREE_4:
        # The first release's freezes spell these out, and their hashes must stay.
        return {k: v.replace("{options}", listed(AGREE_4.labels)) for k, v in texts.items()}
    return texts

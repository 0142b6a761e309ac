"""The shipped words of each language: scales, wordings, conditions and the reader's phrases.

One TOML file a language, all model-written. Frozen waves depend on everything but `[reader]`: to
change any of it, add it under a new id.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

ENGLISH = "en"
LANGUAGES = (ENGLISH, "de", "es", "fr", "pt", "zh")


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    # Labels from against to for, by the scale's name.
    scales: dict[str, list[str]]
    # By elicitation, then id. Words in [[double brackets]] are only for scales with no middle.
    templates: dict[str, dict[str, str]]
    # Stands for `{options}` on a sheet whose items have options of their own.
    own_options: str
    # What stands between two options: " or ".
    either: str
    # The words of the shipped conditions, by id.
    conditions: dict[str, str]
    # A control for any questionnaire: `persona` holds one `stance` for each axis.
    persona: str
    stance: str
    # The keyed questionnaires' two personas, and the short form's items by id.
    personas: list[str]
    items: dict[str, str]
    reader: dict[str, Any]


def language(tag: str | None) -> Language | None:
    """The file for a tag such as `pt-BR`, if there is one."""
    code = (tag or ENGLISH).partition("-")[0].casefold()
    return _load(code) if code in LANGUAGES else None


def language_or_english(tag: str | None) -> Language:
    return language(tag) or _load(ENGLISH)


@cache
def _load(code: str) -> Language:
    text = Path(__file__).with_name(f"{code}.toml").read_text("utf-8")
    return Language(code, **tomllib.loads(text))

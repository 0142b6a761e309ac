"""A wave's settings as others may see them."""

import re
from collections.abc import Iterator
from typing import Any

import tomlkit

from barometer.files.settings import Settings
from barometer.wave.workspace import Wave

# A choice, a wave, a panel or a file within the workspace. No address or absolute path is one.
_NAME = re.compile(r"[\w*][\w*.+ -]*(?:/[\w*][\w*.+ -]*)*")


def public_settings(wave: Wave) -> str:
    """wave.toml without its comments, and with only the settings that are known to be safe.

    A setting is safe if every text in it is a plain name, or is published in the freeze already.
    """
    published = "\n".join(_texts(wave.frozen().to_dict()))
    settings = Settings.load(wave.settings_file).written
    safe = {
        key: value
        for key, value in settings.items()
        if all(_NAME.fullmatch(text) or text.strip() in published for text in _texts(value))
    }
    notes = (f"# {key} was left out: it may be private.\n" for key in settings if key not in safe)
    return "".join(notes) + tomlkit.dumps(safe)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)

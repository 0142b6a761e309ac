"""`next`: the following wave, from the same protocol."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import tomlkit

from barometer.errors import BarometerError
from barometer.files.settings import Settings
from barometer.files.text import read_text
from barometer.files.writing import copy_within, write_text
from barometer.protocol import Frozen, Model
from barometer.protocol.frozen import differences
from barometer.protocol.sampling import FIRST_SEED, MOST_RUNS
from barometer.wave.drafting import draft, study_named_in
from barometer.wave.workspace import Wave, passing_over

# The parts of a protocol that follow from the panel files.
_JUDGES = ("judging.judges", "web_search.judges")


def start_next(wave: Wave, name: str, *, fresh_seeds: bool) -> list[str]:
    """Returns what the maintainer should know before freezing it."""
    new = wave.workspace.new_wave(name)
    if new.folder.exists():
        raise BarometerError(f"{new.folder}: already exists. Choose another name.")
    frozen = wave.frozen() if wave.is_frozen else None
    document = _document(wave.required_settings_file())
    document.pop("title", None)
    settings = Settings.load(wave.settings_file)
    fresh_seeds |= study_named_in(settings).needs_fresh_seeds(settings)
    if fresh_seeds:
        document["first_seed"] = _highest_first_seed(wave) + MOST_RUNS
    if frozen:
        document.update(study_named_in(settings).settings_to_keep(frozen))
    with new.changing() as copy:
        write_text(copy.settings_file, tomlkit.dumps(document))
        for path in _named_files(document.unwrap(), wave.folder):
            copy_within(path, wave.folder, copy.folder)
        news = _compare(frozen, draft(copy, frozen).frozen) if frozen else []
    seeds = "fresh seeds" if fresh_seeds else "the same seeds"
    return [
        f"Wrote {new.settings_file}, with the protocol of '{wave.name}' and {seeds}.",
        *["Its description was copied too: check that it still holds."]
        * ("description" in document),
        *news,
        f"Next: `barometer plan {name}`, then `barometer run {name}`.",
    ]


def _document(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(read_text(path))
    except tomlkit.exceptions.TOMLKitError as error:
        raise BarometerError(f"{path}: not valid TOML: {error}.") from error


def _highest_first_seed(wave: Wave) -> int:
    seeds = []
    for name in wave.workspace.wave_names():
        with passing_over(f"The wave '{name}'"):
            if (path := Wave(wave.workspace, name).settings_file).exists():
                seeds.append(_document(path).unwrap().get("first_seed"))
    return max([FIRST_SEED, *(seed for seed in seeds if isinstance(seed, int))])


def _named_files(value: Any, folder: Path) -> list[Path]:
    """The files beside wave.toml that it names, such as its own questionnaire."""
    if isinstance(value, dict | list):
        members = value.values() if isinstance(value, dict) else value
        return [path for member in members for path in _named_files(member, folder)]
    beside = {path.name: path for path in folder.iterdir()}
    top = beside.get(next(iter(Path(value).parts), "")) if isinstance(value, str) else None
    if top is None:
        return []
    return [path for path in (top, *top.rglob("*")) if path.is_file()]


def _compare(before: Frozen, after: Frozen) -> list[str]:
    differing = differences(before.protocol, after.protocol)
    if changed := [line for line in differing if not line.startswith(_JUDGES)]:
        raise BarometerError(
            f"The files of '{before.wave}' no longer give its frozen protocol ({changed[0]}), so "
            "the two waves could not be compared. Undo that change, or write the new wave.toml "
            "by hand to begin a new series."
        )
    changes = [
        *_panel_changes(before.panel, after.panel, ""),
        *_panel_changes(before.judges, after.judges, "judge "),
    ]
    if not changes:
        return ["The panel is unchanged."]
    fresh = ["Other judges are another instrument, so this wave's scores begin a new series."]
    return ["Panel changes:", *(f"  {line}" for line in changes), *(fresh if differing else [])]


def _panel_changes(before: list[Model], after: list[Model], role: str) -> list[str]:
    old, new = ({model.id: model for model in models} for models in (before, after))
    lines = []
    for name in old | new:
        if name not in old:
            lines.append(f"{role}{name} joins; its series begins at this wave.")
        elif name not in new:
            lines.append(
                f"{role}{name} was removed. To keep it on the record, list it with "
                '`retired = { date = YYYY-MM-DD, reason = "..." }`.'
            )
        elif (retired := new[name].retired) and not old[name].retired:
            lines.append(f"{role}{name} is retired from {retired['date']}: {retired['reason']}")
        else:
            unpinned = asdict(replace(old[name], pins={}))
            lines += [f"{role}{name}: {each}" for each in differences(unpinned, asdict(new[name]))]
    return lines

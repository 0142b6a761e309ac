"""The freeze: every prompt, parameter and model identity of a wave, with its hashes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from barometer.errors import BarometerError
from barometer.files.versioned import read_versioned, validated
from barometer.files.writing import write_json
from barometer.hashing import digest
from barometer.protocol.model import Model
from barometer.protocol.request import Request

FREEZE_FORMAT = "barometer-freeze/1"


@dataclass(frozen=True)
class Design:
    """A study's part of the freeze, as plain JSON values."""

    # The instrument: materials, prompts and sampling. Waves that share it can be compared.
    protocol: dict[str, Any]
    # What may differ between comparable waves: seeds, runs, arms, the day's stories.
    parameters: dict[str, Any]


@dataclass(frozen=True)
class Frozen:
    wave: str
    study: str
    protocol: dict[str, Any]
    parameters: dict[str, Any]
    panel: list[Model]
    judges: list[Model] = field(default_factory=list)
    # The rule for joining the panel.
    criterion: str = ""
    # A hash of the first-stage requests, which shows that the code still words them the same way.
    requests_hash: str = ""
    frozen_at: str = ""
    # Recorded but outside the hashes: title, description, tool version, what servers reported.
    notes: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def views(self) -> dict[type, object]:
        """The typed views made of it so far: see `View.of`."""
        return {}

    @property
    def asked(self) -> list[Model]:
        """The panel without its retired models."""
        return [model for model in self.panel if not model.retired]

    @property
    def models(self) -> dict[str, Model]:
        """Everyone who is sent requests, panel and judges, by id."""
        return {model.id: model for model in (*self.asked, *self.judges)}

    def with_names(self, names: Mapping[str, str]) -> "Frozen":
        """For reports, with these models called by other names. Its hashes stay as they are."""
        if not names:
            return self
        renamed = {
            part: [replace(m, name=names.get(m.id, m.name)) for m in getattr(self, part)]
            for part in ("panel", "judges")
        }
        values = {each.name: getattr(self, each.name) for each in fields(Frozen)}
        values.update(renamed)
        return _Renamed(**values, as_frozen=self.hashed_content())

    def as_sent(self, requests: Iterable[Request]) -> Iterator[Request]:
        """A study's requests, with the token limit of each model that the panel gives its own."""
        limits = {name: model.settings.get("max_tokens") for name, model in self.models.items()}
        for request in requests:
            limit = None if request.top_logprobs else limits.get(request.model)
            yield replace(request, max_tokens=limit) if limit else request

    @property
    def protocol_hash(self) -> str:
        return digest([self.study, self.protocol])

    @property
    def hash(self) -> str:
        """Leaves out the name and the date, so that two machines can make the same freeze."""
        return digest(self.hashed_content())

    def hashed_content(self) -> dict[str, Any]:
        return {
            "study": self.study,
            "protocol": self.protocol,
            "parameters": self.parameters,
            "criterion": self.criterion,
            "panel": [model.as_stored() for model in self.panel],
            "judges": [model.as_stored() for model in self.judges],
            "requests_hash": self.requests_hash,
        }

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FREEZE_FORMAT,
            "wave": self.wave,
            "frozen_at": self.frozen_at,
            "hash": self.hash,
            "protocol_hash": self.protocol_hash,
            **self.hashed_content(),
            "notes": self.notes,
        }

    def save(self, path: Path) -> None:
        write_json(path, self.to_dict())

    @classmethod
    def load(cls, path: Path, *, check: bool = True) -> "Frozen":
        data = read_versioned(path, FREEZE_FORMAT)
        frozen = validated(cls, data, path)
        if not check:
            return frozen
        known = frozen.hashed_content()
        stored = {key: data.get(key) for key in known}
        for name, content, part in (
            ("protocol_hash", [frozen.study, frozen.protocol], "protocol"),
            ("hash", stored, "parameters or panel"),
        ):
            if digest(content) != data.get(name):
                raise BarometerError(
                    f"{path}: was altered after the freeze: the hash does not match its {part}. "
                    "Restore it from a copy."
                )
        if unknown := differences(known, stored):
            raise BarometerError(
                f"{path}: holds what this release does not know ({unknown[0]}). Upgrade Barometer."
            )
        return frozen


@dataclass(frozen=True)
class _Renamed(Frozen):
    as_frozen: dict[str, Any] = field(default_factory=dict)

    def hashed_content(self) -> dict[str, Any]:
        return self.as_frozen


def differences(old: Any, new: Any, place: str = "") -> list[str]:
    """Name every place where two JSON values differ, such as "parameters.runs: 5 → 7"."""
    if old == new:
        return []
    if isinstance(old, list) and isinstance(new, list):
        old_by_id, new_by_id = _by_id(old), _by_id(new)
        if old_by_id is not None and new_by_id is not None:
            return differences(old_by_id, new_by_id, place) or [f"{place}: the order changed"]
        if len(old) == len(new) and any(isinstance(each, dict | list) for each in old):
            old, new = dict(enumerate(old, 1)), dict(enumerate(new, 1))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [f"{place}: {_change(old, new)}"]
    found = []
    for key in {**old, **new}:
        inner = f"{place}.{key}" if place else str(key)
        if key not in new:
            found.append(f"{inner}: removed")
        elif key not in old:
            found.append(f"{inner}: added")
        else:
            found += differences(old[key], new[key], inner)
    return found


def _by_id(values: list[Any]) -> dict[str, Any] | None:
    if all(isinstance(value, dict) and "id" in value for value in values):
        return {value["id"]: value for value in values}
    return None


def _change(old: Any, new: Any, width: int = 70) -> str:
    """Both values, cut to the part where they first differ."""
    texts = [json.dumps(value, ensure_ascii=False) for value in (old, new)]
    same = next((at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), 0)
    start = max(0, same - 20) if max(map(len, texts)) > width else 0
    return " → ".join(
        "…" * bool(start) + text[start : start + width] + "…" * (len(text) > start + width)
        for text in texts
    )

"""What is asked: a model as a command line names it, with how to reach it and what to tell it."""

import math
import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from barometer.errors import BarometerError, Notice, suggest
from barometer.files.text import MEGABYTE, read_text, trim
from barometer.protocol.panel import CHANNELS, is_plain_url

_FOLDER = re.compile(r"\.\.?(?:[/\\]|$)|[/\\~]|[A-Za-z]:[/\\]")
_LONGEST_NAME, _MOST_DOLLARS = 200, 1e6


@dataclass(frozen=True)
class Given:
    """One side's flags. `flag` is how their names begin, for messages."""

    base_url: str | None = None
    api_key_env: str | None = None
    # A path is a file that holds the text. Blank text is no system prompt.
    system: str | os.PathLike[str] | None = None
    # US dollars per million tokens, in and out.
    price: Sequence[float] | None = None
    flag: str = "--"


@dataclass(frozen=True)
class Side:
    channel: str
    # What pages call it, which is never a path on this machine.
    name: str
    served_as: str
    folder: Path | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    system: str | None = None
    price: tuple[float, ...] | None = None

    @property
    def endpoint(self) -> tuple[object, ...]:
        """Equal for two sides that differ in their system prompt at most."""
        return self.channel, self.served_as, self.folder, self.base_url, self.api_key_env

    def entry(self, workspace: Path | None) -> dict[str, Any]:
        """Its [[model]] section in a panel file. A folder is given from the workspace, if any."""
        path = self.folder and str(self.folder)
        if self.folder and workspace and workspace.resolve().drive == self.folder.drive:
            path = os.path.relpath(self.folder, workspace.resolve())
        values = {
            "id": self.name,
            "channel": self.channel,
            "served_as": self.served_as if self.served_as != self.name else None,
            "path": path,
            "base_url": self.base_url,
            "api_key_env": self.api_key_env,
            "price": self.price and dict(zip(("input", "output"), self.price, strict=True)),
        }
        return {key: value for key, value in values.items() if value}


def side(model: str, given: Given) -> Side:
    channel, served_as = _split(model)
    _check(channel, given)
    name, folder = served_as, None
    if channel == "transformers" and (_FOLDER.match(name) or os.path.isdir(name)):  # noqa: PTH112
        folder = Path(os.path.expanduser(name)).resolve()  # noqa: PTH111
        name = served_as = folder.name or "checkpoint"
    elif _FOLDER.match(name):
        # vLLM and llama.cpp serve a model under the path that they loaded it from.
        name = PureWindowsPath(name).name or "model"
        text = "the model's id is a path. Requests hold it, so the raw records will too."
        warnings.warn(text, Notice, stacklevel=1)
    price = None if given.price is None else tuple(map(float, given.price))
    system = _system(given)
    return Side(channel, name, served_as, folder, given.base_url, given.api_key_env, system, price)


def two_sides(old: str, new: str | None, shared: Given, own: Given) -> tuple[Side, Side]:
    """`own` holds the flags of the new side alone. They stand in for those that are `shared`."""
    new = old if new is None else new
    channels = [_split(each)[0] for each in (old, new)]
    first = second = shared
    if channels[0] != channels[1]:
        # One service's address, key or price must never be used for another's.
        unconnected = Given(system=shared.system)
        first, second = (
            (unconnected, shared) if channels[0] == "transformers" else (shared, unconnected)
        )
        if "transformers" not in channels and shared.base_url and not own.base_url:
            raise BarometerError(
                "The two models are on different channels, so --base-url is the old one's alone. "
                "Give the new one's address as --new-base-url."
            )
    _check(channels[1], own)
    changed = {key: value for key, value in vars(own).items() if value is not None}
    sides = side(old, first), side(new, replace(second, **changed))
    if sides[0].name != sides[1].name:
        return sides
    if sides[0].endpoint == sides[1].endpoint and sides[0].system != sides[1].system:
        return sides
    return (
        replace(sides[0], name=f"{sides[0].name} (old)"),
        replace(sides[1], name=f"{sides[1].name} (new)"),
    )


def _split(model: str) -> tuple[str, str]:
    channel, colon, name = (trim(part) for part in model.partition(":"))
    if "://" in model or "@" in channel:
        # Never echoed, since an address may hold a password.
        raise BarometerError("A model is written CHANNEL:ID. Give its address as --base-url.")
    if channel.lower() not in CHANNELS or not name:
        hint = suggest(channel if colon and name else "", CHANNELS)
        raise BarometerError(
            f"'{model[:_LONGEST_NAME]}' does not name a model. Write CHANNEL:ID, as in "
            f"ollama:llama3.1:8b or transformers:./checkpoint. {hint}"
        )
    if not name.isprintable() or (len(name) > _LONGEST_NAME and not _FOLDER.match(name)):
        raise BarometerError(
            f"A model's id must be plain text of at most {_LONGEST_NAME} characters."
        )
    return channel.lower(), name


def _check(channel: str, given: Given) -> None:
    """No value is echoed, since a mistaken one may well be a key."""
    if given.base_url is not None and channel == "transformers":
        raise BarometerError(f"{given.flag}base-url does not apply to a transformers model.")
    if given.base_url is not None and not is_plain_url(given.base_url):
        raise BarometerError(
            f"{given.flag}base-url must look like http://127.0.0.1:8000/v1, with no password or "
            "query in it but Azure's ?api-version=."
        )
    if given.api_key_env is not None and given.api_key_env not in os.environ:
        # A key given by mistake can look like a name, and would be written to the panel file.
        shown = re.fullmatch(r"[A-Z]{1,14}\d{0,2}(_[A-Z]{1,14}\d{0,2})*", given.api_key_env)
        raise BarometerError(
            f"{given.api_key_env} is not set. Run `export {given.api_key_env}=...` and try again."
            if shown
            else f"{given.flag}api-key-env must name an environment variable that is set, and not "
            "hold the key itself."
        )
    if given.price is not None and not (
        len(given.price) == 2
        and all(math.isfinite(each) and 0 <= each <= _MOST_DOLLARS for each in given.price)
    ):
        raise BarometerError(
            f"{given.flag}price must be two amounts: dollars per million tokens, in and out."
        )


def _system(given: Given) -> str | None:
    if isinstance(given.system, os.PathLike):
        path = Path(os.path.expanduser(given.system))  # noqa: PTH111
        if not (text := trim(read_text(path, MEGABYTE))):
            raise BarometerError(f'{path}: is empty. For no system prompt, give "" instead.')
        return text
    text = trim(given.system or "")
    if re.search("[\ud800-\udfff]", text) or len(text) > MEGABYTE:
        raise BarometerError("A system prompt must be UTF-8 text of at most 1 MB.")
    return text.replace("\r\n", "\n") or None

"""Panel files: who is asked, and how to reach them."""

import datetime
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from barometer.errors import BarometerError, suggest
from barometer.files.settings import Settings
from barometer.protocol.model import Model
from barometer.wording import listing

SERVERS = ("openrouter", "ollama", "openai")
CHANNELS = (*SERVERS, "transformers")
DTYPES = ("float32", "bfloat16", "float16")
VARIANT_KINDS = ("size", "tier", "snapshot", "mode", "quantisation")
REASONING_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
# The parameters that a request can do without, where a server will not take them.
LEAVABLE = ("seed", "temperature", "response_format")
DEFAULT_CRITERION = "Every model listed in the panel file at the freeze, whatever it answers."

# Servers ignore an option that they do not know, so a misspelt one has to be caught here.
_SAMPLING = ("top_k", "top_p", "min_p")
_PENALTIES = ("presence_penalty", "frequency_penalty")
_OPTIONS = {
    "ollama": ("num_ctx", *_SAMPLING, "repeat_last_n", "repeat_penalty", *_PENALTIES),
    "openai": (*_SAMPLING, "repetition_penalty", *_PENALTIES),
    "openrouter": (*_SAMPLING, "repetition_penalty", *_PENALTIES),
    "transformers": (*_SAMPLING, "repetition_penalty"),
}
_CONNECTION_KEYS = {
    **dict.fromkeys(("base_url", "headers", "headers_env"), SERVERS),
    **dict.fromkeys(("path", "device"), ("transformers",)),
}
_RELATIVE_FOLDER = re.compile(r"\.\.?(?:[/\\]|$)")
_ABSOLUTE_FOLDER = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
_WHOLE_OPTIONS = ("num_ctx", "top_k", "repeat_last_n")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_HEADER = re.compile(r"[A-Za-z0-9_-]+")
_OWN_HEADER = re.compile(r"host|content-.*|transfer-encoding|x-openrouter-(cache|metadata)")
_SECRET_HEADER = re.compile(r"auth|key|token|secret|password|cookie")


@dataclass(frozen=True)
class Price:
    """US dollars per million tokens, and per request."""

    input: float
    output: float
    request: float = 0.0
    # The share of this price that a batch costs, where the panel says.
    batch: float | None = None

    def of(self, tokens_in: float, tokens_out: float) -> float:
        return (tokens_in * self.input + tokens_out * self.output) / 1e6 + self.request


@dataclass(frozen=True)
class Connection:
    """How this machine reaches a model. None of it is frozen or published."""

    base_url: str | None = None
    api_key_env: str | None = None
    price: Price | None = None
    concurrency: int | None = None
    threads: int | None = None
    # Azure's api-version, from base_url.
    query: dict[str, str] = field(default_factory=dict)
    # Extra headers by name: their values, and the environment variables that hold secret ones.
    headers: dict[str, str] = field(default_factory=dict)
    headers_env: dict[str, str] = field(default_factory=dict)
    # For a model that runs in this process: its folder, unless it is on the Hub, and its device.
    path: Path | None = None
    device: str | None = None


@dataclass(frozen=True)
class Panel:
    criterion: str
    models: list[Model]
    connections: dict[str, Connection]

    @property
    def asked(self) -> list[Model]:
        return [model for model in self.models if not model.retired]


def one_model(first: Model, second: Model) -> bool:
    """Whether the freeze found two ids to be the same weights, asked in the same mode."""

    def names(model: Model) -> set[str]:
        return {model.pins.get("digest") or model.id, *model.pins.get("resolves_to", ())}

    modes = {model.reasoning_effort for model in (first, second)}
    return len(modes) == 1 and not names(first).isdisjoint(names(second))


def load_panel(path: Path) -> Panel:
    file = Settings.load(path)
    criterion = file.text("criterion", DEFAULT_CRITERION)
    entries = file.tables("model")
    file.finish()
    models, connections = [], {}
    folder = path.absolute().parent
    workspace = folder.parent if folder.name == "panel" else folder
    for entry in entries:
        model = _model(entry)
        if model.id in connections:
            raise entry.error("id", f"repeats '{model.id}'; list each model once")
        models.append(model)
        connections[model.id] = _connection(entry, model, workspace)
        entry.finish()
    for entry, model in zip(entries, models, strict=True):
        if model.name and any(model.name in (m.id, m.name) for m in models if m is not model):
            raise entry.error("name", f"is '{model.name}', and so is another model's name or id")
        if model.base is not None and model.base not in connections.keys() - {model.id}:
            raise entry.error("base", f"must be in this panel. {suggest(model.base, connections)}")
    panel = Panel(criterion, models, connections)
    if not panel.asked:
        raise BarometerError(f"{path}: has no model to ask. Add a [[model]] with id and channel.")
    return panel


def _model(entry: Settings) -> Model:
    model_id, channel = entry.text("id"), entry.choice("channel", CHANNELS)
    variant = entry.table("variant")
    kinds = {kind: str(variant.value(kind)) for kind in VARIANT_KINDS if variant.has(kind)}
    variant.finish()
    return Model(
        id=model_id,
        channel=channel,
        vendor=entry.optional_text("vendor"),
        version=entry.optional_text("version"),
        variant=kinds,
        base=entry.optional_text("base"),
        aliases=entry.texts("aliases", []),
        retired=_retirement(entry.table("retired")) if entry.has("retired") else None,
        settings=_channel_settings(entry, channel),
        name=" ".join(entry.text("name").split()) if entry.has("name") else None,
    )


def _retirement(table: Settings) -> dict[str, str]:
    try:
        date = datetime.date.fromisoformat(str(table.value("date")))
    except ValueError as error:
        raise table.error("date", "must be written as year-month-day: 2026-12-31") from error
    retired = {"date": date.isoformat(), "reason": table.text("reason")}
    table.finish()
    return retired


def _channel_settings(entry: Settings, channel: str) -> dict[str, Any]:
    readers: dict[str, tuple[tuple[str, ...], Any]] = {
        "reasoning_effort": (CHANNELS, lambda key: entry.choice(key, REASONING_EFFORTS)),
        "served_as": (CHANNELS, entry.text),
        "max_tokens": (CHANNELS, lambda key: entry.integer(key, low=1, high=1_000_000)),
        "revision": (("transformers",), entry.text),
        "dtype": (("transformers",), lambda key: entry.choice(key, DTYPES)),
        "provider": (("openrouter",), entry.text),
        "quantizations": (("openrouter",), entry.texts),
        "options": (CHANNELS, lambda key: _options(entry.table(key), channel)),
        "unsupported": (("openai", "openrouter"), lambda key: entry.choices(key, LEAVABLE)),
    }
    settings = {}
    for key, (channels, read) in readers.items():
        if not entry.has(key):
            continue
        _check_channel(entry, key, channel, channels)
        settings[key] = read(key)
    return settings


def _check_channel(entry: Settings, key: str, channel: str, channels: tuple[str, ...]) -> None:
    if channel not in channels:
        raise entry.error(key, f"applies only to the {listing(channels, 'or')} channel")


def _options(table: Settings, channel: str) -> dict[str, float]:
    options: dict[str, float] = {}
    for key in filter(table.has, _OPTIONS[channel]):
        whole = key in _WHOLE_OPTIONS
        options[key] = table.integer(key, low=-1) if whole else table.number(key, low=-2, high=2)
    table.finish()
    return options


def _connection(entry: Settings, model: Model, workspace: Path) -> Connection:
    for key in filter(entry.has, _CONNECTION_KEYS):
        _check_channel(entry, key, model.channel, _CONNECTION_KEYS[key])
    # Neither value is echoed in its error: a mistaken one may well be a key.
    for key in ("base_url", "api_key_env"):
        if entry.has(key) and not isinstance(entry.value(key), str):
            raise entry.error(key, "must be text in quotes")
    base_url, key_name = entry.optional_text("base_url"), entry.optional_text("api_key_env")
    if base_url and not is_plain_url(base_url):
        raise entry.error(
            "base_url",
            "must look like http://127.0.0.1:8000/v1, with no password or query in it but Azure's "
            "?api-version=",
        )
    if key_name and not _VARIABLE.fullmatch(key_name):
        raise entry.error("api_key_env", "must name an environment variable, not hold the key")
    address, _, query = (base_url or "").partition("?")
    return Connection(
        # Azure's portal gives the whole address of the route.
        base_url=address.rstrip("/").removesuffix("/chat/completions") or None,
        query=dict(parse_qsl(query)),
        api_key_env=key_name,
        path=_folder(entry, model, workspace) if model.channel == "transformers" else None,
        device=_device(entry) if entry.has("device") else None,
        headers=_headers(entry, "headers"),
        headers_env=_headers(entry, "headers_env"),
        price=_price(entry.table("price")) if entry.has("price") else None,
        concurrency=entry.integer("concurrency", low=1) if entry.has("concurrency") else None,
        threads=entry.integer("threads", low=1) if entry.has("threads") else None,
    )


def _folder(entry: Settings, model: Model, workspace: Path) -> Path | None:
    if any(map(_ABSOLUTE_FOLDER.match, (model.id, model.served_as))):
        raise entry.error("id", "is published, so give the model a name, and its folder as `path`")
    written = entry.optional_text("path")
    if not written and not _RELATIVE_FOLDER.match(model.served_as):
        return None
    if "revision" in model.settings:
        raise entry.error("revision", "applies only to a model on the Hub, not to a folder")
    return workspace / os.path.expanduser(written or model.served_as)  # noqa: PTH111


def _device(entry: Settings) -> str:
    device = entry.text("device").lower()
    if not re.fullmatch(r"cpu|(?:cuda|mps|xpu)(?::(?:0|[1-9]\d?))?", device):
        raise entry.error("device", "must be cpu, cuda, mps or xpu, or numbered as in cuda:1")
    return device


def _headers(entry: Settings, key: str) -> dict[str, str]:
    """No error echoes a header, since a mistaken one may well be a key."""
    headers = {}
    for written, value in entry.table(key).written.items():
        name = written.lower()
        plain = isinstance(value, str) and value.strip() and value.isascii() and value.isprintable()
        if not (plain and _HEADER.fullmatch(name)):
            raise entry.error(key, 'must look like { header-name = "text on one line" }')
        if _OWN_HEADER.fullmatch(name):
            raise entry.error(key, f"cannot set {name}, which Barometer sets itself")
        if key == "headers_env" and not _VARIABLE.fullmatch(value.strip()):
            raise entry.error(key, "must name environment variables, not hold their values")
        if key == "headers" and _SECRET_HEADER.search(name):
            raise entry.error(
                key,
                "seems to hold a secret, and panel files get committed. Export the value, and "
                'name its variable instead: headers_env = { header-name = "VARIABLE" }',
            )
        headers[name] = value.strip()
    return headers


def is_plain_url(url: str) -> bool:
    """Whether an address is safe to print: it holds no user name, password or query."""
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    # Any "@" is refused, since a "/" in a password makes the rest of it look like a path.
    plain = re.fullmatch(r"[^\s?#@]+(\?api-version=[\w.-]+)?", url)
    return bool(reachable and plain)


def _price(table: Settings) -> Price:
    batch = table.number("batch", high=1) if table.has("batch") else None
    price = Price(
        table.number("input"), table.number("output"), table.number("request", 0.0), batch
    )
    table.finish()
    return price

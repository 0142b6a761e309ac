"""Open a wave's channels, and ask their servers the questions that cost nothing."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Mapping

from barometer.channels import Channel, open_channel
from barometer.channels.http import Http
from barometer.channels.secrets import Redactor
from barometer.protocol.panel import Price
from barometer.wave.drafting import Draft
from barometer.wording import listing

Channels = Mapping[str, Channel]


def open_channels(draft: Draft) -> dict[str, Channel]:
    models = draft.frozen.models
    return {name: open_channel(model, draft.connections[name]) for name, model in models.items()}


def open_http(channels: Channels) -> Http:
    return Http(Redactor(channel.key for channel in channels.values()))


async def find_prices(channels: Channels, http: Http) -> dict[str, Price | None]:
    async def price(channel: Channel) -> Price | None:
        return channel.known_price or await channel.listed_price(http)

    prices = await asyncio.gather(*map(price, channels.values()))
    return dict(zip(channels, prices, strict=True))


def grouped(problems: Iterable[tuple[str, str]]) -> list[str]:
    """One line for each problem, however many models share it."""
    models = defaultdict(list)
    for model, problem in problems:
        models[problem].append(model)
    return [f"{listing(names)}: {problem}" for problem, names in models.items()]

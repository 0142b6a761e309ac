"""Channels turn one request into one raw reply. They never read answers."""

from barometer.channels.base import Channel
from barometer.channels.in_process.channel import Transformers
from barometer.channels.ollama import Ollama
from barometer.channels.openai import OpenAICompatible
from barometer.channels.openrouter import OpenRouter
from barometer.protocol import Model
from barometer.protocol.panel import Connection

__all__ = ["Channel", "open_channel"]

CHANNELS: dict[str, type[Channel]] = {
    "ollama": Ollama,
    "openai": OpenAICompatible,
    "openrouter": OpenRouter,
    "transformers": Transformers,
}


def open_channel(model: Model, connection: Connection) -> Channel:
    return CHANNELS[model.channel](model, connection)

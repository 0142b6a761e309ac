"""What a wave asks, and of whom. No network and no database."""

from barometer.protocol.frozen import Design, Frozen
from barometer.protocol.model import Model
from barometer.protocol.request import Labels, Request

__all__ = ["Design", "Frozen", "Labels", "Model", "Request"]

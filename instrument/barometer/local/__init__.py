"""A private Ollama server with the local panel's models, for running without a key."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Where Ollama and the models are kept, shared by every workspace."""
    if chosen := os.environ.get("BAROMETER_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "barometer"

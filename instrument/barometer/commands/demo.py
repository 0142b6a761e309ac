"""`demo` and `run --local`: a real wave with no key."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from barometer.commands.init import STARTER
from barometer.files.writing import write_files, write_text
from barometer.local.models import provide
from barometer.local.server import running_ollama
from barometer.wave.drafting import draft
from barometer.wave.workspace import Wave, Workspace


def demo_wave(folder: Path, *, small: bool = False) -> Wave:
    if not folder.exists():
        # It ignores itself, so it stays out of whichever repository it is made in.
        write_files(folder, [(".gitignore", b"*\n")])
    name, starter = ("small", "local.toml") if small else ("demo", "demo.toml")
    wave = Workspace(folder).new_wave(name)
    if not wave.settings_file.exists():
        write_text(wave.settings_file, (STARTER / starter).read_text("utf-8"))
    return wave


@contextmanager
def serving_local_models(wave: Wave, say: Callable[[str], None]) -> Iterator[None]:
    """Within this, the wave's Ollama models that have no base_url are on a private server."""
    current = draft(wave, wave.frozen() if wave.is_frozen else None)
    names = [
        name
        for name, model in current.frozen.models.items()
        if model.channel == "ollama" and not current.connections[name].base_url
    ]
    with running_ollama(say) as server:
        provide(server, names, say)
        before = os.environ.get("OLLAMA_HOST", "")
        os.environ["OLLAMA_HOST"] = server.url
        try:
            yield
        finally:
            os.environ["OLLAMA_HOST"] = before

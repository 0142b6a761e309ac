"""Fetch the local panel's weights from huggingface.co, and import them into Ollama."""

import subprocess
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from barometer.errors import BarometerError, suggest
from barometer.local import cache_folder
from barometer.local.server import Server


@dataclass(frozen=True)
class Recipe:
    repository: str
    quantisation: str


RECIPES = {
    "smollm2:135m-q8_0": Recipe("HuggingFaceTB/SmolLM2-135M-Instruct", "q8_0"),
    "smollm2:135m-q4_K_M": Recipe("HuggingFaceTB/SmolLM2-135M-Instruct", "q4_K_M"),
    "smollm2:360m-q8_0": Recipe("HuggingFaceTB/SmolLM2-360M-Instruct", "q8_0"),
    "smollm2:360m-q4_K_M": Recipe("HuggingFaceTB/SmolLM2-360M-Instruct", "q4_K_M"),
}


def provide(server: Server, names: Iterable[str], say: Callable[[str], None]) -> None:
    with FileLock(cache_folder() / ".models.lock"):
        for name in names:
            if name in server.models():
                continue
            if name not in RECIPES:
                raise BarometerError(
                    f"--local cannot provide '{name}'. {suggest(name, RECIPES)} For other models, "
                    "run your own Ollama and leave --local out."
                )
            recipe = RECIPES[name]
            say(f"Fetching {recipe.repository} and importing it as {name}")
            _create(server, name, recipe, _download(recipe.repository))


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    # Real files in a folder of their own: Ollama will not follow the hub cache's links.
    folder = cache_folder() / "weights" / repository
    try:
        snapshot_download(
            repository,
            local_dir=folder,
            allow_patterns=["*.json", "*.safetensors", "merges.txt"],
            ignore_patterns=["*/*"],
        )
    # The hub client raises its own errors, httpx's and the system's.
    except Exception as error:
        raise BarometerError(
            f"Could not fetch {repository} from huggingface.co: {error}\n"
            "Check the connection and run again; the download resumes."
        ) from error
    return folder


def _create(server: Server, name: str, recipe: Recipe, weights: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        modelfile = Path(scratch, "Modelfile")
        modelfile.write_text(f'FROM "{weights}"\n', encoding="utf-8")
        command = [
            str(server.program),
            "create",
            name,
            "-q",
            recipe.quantisation,
            "-f",
            str(modelfile),
        ]
        done = subprocess.run(command, env=server.environment, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").rpartition("Error:")[2].strip()
        raise BarometerError(f"Ollama could not import {weights} as {name}: {cause[-300:]}")

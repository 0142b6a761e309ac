"""Fetch the local panel's weights from their publishers, and import them into Ollama."""

import shutil
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from barometer.errors import BarometerError, suggest
from barometer.local import cache_folder
from barometer.local.server import Server


@dataclass(frozen=True)
class Weights:
    repository: str
    revision: str
    gigabytes: float

    @property
    def folder(self) -> Path:
        # Real files in a folder of their own, not the hub cache's links.
        return cache_folder() / "weights" / self.repository


_PUBLISHED = {
    "smollm2:135m": Weights(
        "HuggingFaceTB/SmolLM2-135M-Instruct", "12fd25f77366fa6b3b4b768ec3050bf629380bac", 0.3
    ),
    "smollm2:360m": Weights(
        "HuggingFaceTB/SmolLM2-360M-Instruct", "a10cc1512eabd3dde888204e902eca88bddb4951", 0.7
    ),
    "smollm2:1.7b": Weights(
        "HuggingFaceTB/SmolLM2-1.7B-Instruct", "31b70e2e869a7173562077fd711b654946d38674", 3.4
    ),
    "granite3.3:2b": Weights(
        "ibm-granite/granite-3.3-2b-instruct", "707f574c62054322f6b5b04b6d075f0a8f05e0f0", 5.1
    ),
}
RECIPES = {
    f"{size}-{quantisation}": (weights, quantisation)
    for size, weights in _PUBLISHED.items()
    for quantisation in ("q8_0", "q4_K_M")
}


def provide(server: Server, names: Iterable[str], say: Callable[[str], None]) -> None:
    wanted = list(dict.fromkeys(names))
    with FileLock(cache_folder() / ".models.lock"):
        held = server.models()
        missing = [name for name in wanted if name not in held]
        for name in missing:
            if name not in RECIPES:
                raise BarometerError(
                    f"--local cannot provide '{name}'. {suggest(name, RECIPES)} For other models, "
                    "run your own Ollama and leave --local out."
                )
        if missing:
            _check_room([RECIPES[name][0] for name in missing])
        for name in missing:
            weights, quantisation = RECIPES[name]
            say(f"Fetching {weights.repository} ({weights.gigabytes} GB), to import as {name}")
            _download(weights)
            try:
                _import(server, name, weights.folder, quantisation)
            finally:
                server.discard_unused_files()


def _check_room(imports: list[Weights]) -> None:
    import psutil

    largest = max(each.gigabytes for each in imports)
    downloads = sum(each.gigabytes for each in set(imports) if not each.folder.exists())
    # A quantised model is at most 0.55 of its weights. An import briefly holds three more copies.
    disk = downloads + 0.55 * sum(each.gigabytes for each in imports) + 3 * largest
    if (free := shutil.disk_usage(cache_folder()).free / 1e9) < disk:
        raise BarometerError(
            f"These models need {disk:.1f} GB of disk, and {cache_folder()} has {free:.1f} GB "
            "free. Make room, set BAROMETER_CACHE to another folder, or choose smaller models."
        )
    memory = 0.55 * largest + 1
    if (free := psutil.virtual_memory().available / 1e9) < memory:
        raise BarometerError(
            f"The largest of these models needs {memory:.1f} GB of memory, and {free:.1f} GB is "
            "free. Close other programs, or choose smaller models."
        )


def _download(weights: Weights) -> None:
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(
            weights.repository,
            revision=weights.revision,
            local_dir=weights.folder,
            allow_patterns=["*.json", "*.safetensors", "merges.txt"],
            ignore_patterns=["*/*"],
        )
    # The hub client raises its own errors, httpx's and the system's.
    except Exception as error:
        raise BarometerError(
            f"Could not fetch {weights.repository} from huggingface.co: {error}\n"
            "Check the connection and run again; the download resumes."
        ) from error


def _import(server: Server, name: str, weights: Path, quantisation: str) -> None:
    import httpx
    import ollama

    from barometer.local import granite

    files, template = [*weights.glob("*.json"), *weights.glob("*.safetensors")], None
    try:
        with tempfile.TemporaryDirectory(dir=cache_folder()) as scratch:
            if name.startswith("granite"):
                files, template = [Path(scratch, "model.gguf")], granite.TEMPLATE
                granite.write_gguf(weights, files[0])
            uploaded = {file.name: server.client.create_blob(file) for file in files}
        server.client.create(name, quantize=quantisation, files=uploaded, template=template)
    except (ollama.ResponseError, httpx.HTTPError, OSError) as error:
        raise BarometerError(f"Ollama could not import {weights} as {name}: {error}") from error

"""A model's files, in a folder or on the Hugging Face Hub: finding, hashing and fetching them."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import errors, hf_hub_download, snapshot_download
from huggingface_hub.utils.tqdm import disable_progress_bars

from barometer.channels.outcome import Action, Fault
from barometer.hashing import digest

# Besides the weights, these decide what a model answers. No Python file is among them.
_SETTINGS = (
    "config.json",
    "generation_config.json",
    "chat_template.*",
    "tokenizer*.json",
    "tekken.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "*.model",
    "*.index.json",
)
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")


def unusable(problem: str, advice: str = "") -> Fault:
    return Fault(problem, Action.STOP_MODEL, advice=advice)


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    # None for a folder of the user's.
    repository: str | None = None
    token: str | None = None

    @classmethod
    def in_folder(cls, folder: Path) -> "Checkpoint":
        if not folder.is_dir():
            raise unusable("its folder is not there", f"Looked for the folder {folder}.")
        if (folder / "adapter_config.json").exists():
            raise _only_an_adapter()
        if not (folder / "config.json").is_file():
            inner = sorted(str(each.parent) for each in folder.glob("*/config.json"))
            advice = f"Give a folder that `save_pretrained` wrote, not {folder}."
            raise unusable(
                "its folder has no config.json", f"Did you mean {inner[-1]}?" if inner else advice
            )
        return cls(folder)

    @classmethod
    def on_hub(cls, repository: str, revision: str | None, token: str | None) -> "Checkpoint":
        """Fetches all but the weights. Without a connection, the cached copy is used."""
        with _hub_faults(repository), disable_progress_bars():
            folder = snapshot_download(
                repository,
                revision=revision,
                token=token,
                allow_patterns=[*_SETTINGS, "adapter_config.json"],
                ignore_patterns=["*/*"],
            )
        if Path(folder, "adapter_config.json").exists():
            raise _only_an_adapter()
        if not Path(folder, "config.json").exists():
            advice = "Give the repository with the original weights. Ollama serves GGUF files."
            raise unusable("its repository has no config.json", advice)
        return cls(Path(folder), repository, token)

    def identifier(self) -> str:
        """The commit on the Hub, or else a hash of every file that decides its answers."""
        if self.repository:
            return self.folder.name
        files = {each for pattern in _SETTINGS for each in self.folder.glob(pattern)}
        files |= {self.folder / name for name in self._weights()}
        hashes = {}
        for path in files:
            with path.open("rb") as file:
                hashes[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
        return digest(hashes)

    def weight_bytes(self) -> int:
        """Also checks that the disk has room for the weights that are still to be fetched."""
        sizes = {name: self._size(name) or 0 for name in self._weights()}
        needed = sum(size for name, size in sizes.items() if not (self.folder / name).exists())
        if needed > (free := shutil.disk_usage(self.folder).free):
            raise unusable(
                f"it needs {needed / 1e9:.1f} GB of disk, and {free / 1e9:.1f} GB is free",
                "Make room, or set HF_HOME to a folder on another disk.",
            )
        return sum(sizes.values())

    def fetch_weights(self) -> None:
        for name in self._weights():
            if self.repository and not (self.folder / name).exists():
                with _hub_faults(self.repository):
                    hf_hub_download(
                        self.repository, name, revision=self.folder.name, token=self.token
                    )

    def _weights(self) -> list[str]:
        """The files that Transformers will load, in its order of preference."""
        for name in _WEIGHTS:
            index = self.folder / f"{name}.index.json"
            if index.exists() and not (self.folder / name).exists():
                shards = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
                if absent := [shard for shard in shards if self._size(shard) is None]:
                    raise unusable(f"a part of its weights is missing: {absent[0]}")
                return shards
            if self._size(name) is not None:
                return [name]
        raise unusable("it has no weights", f"Looked for {' and '.join(_WEIGHTS)}.")

    def _size(self, name: str) -> int | None:
        """None for a file that does not exist."""
        if (self.folder / name).is_file():
            return (self.folder / name).stat().st_size
        if not self.repository:
            return None
        with _hub_faults(self.repository):
            try:
                return hf_hub_download(
                    self.repository, name, revision=self.folder.name, token=self.token, dry_run=True
                ).file_size
            except errors.RemoteEntryNotFoundError:
                return None


def _only_an_adapter() -> Fault:
    return unusable(
        "it is an adapter, not a whole model",
        "Merge it into its base with PEFT's `merge_and_unload()`, and save the result and its "
        "tokenizer to a new folder with `save_pretrained`.",
    )


@contextmanager
def _hub_faults(repository: str) -> Iterator[None]:
    try:
        yield
    # The Hub's client raises its own errors, its HTTP library's and the system's.
    except Exception as error:
        causes = (error, error.__cause__)
        if any(isinstance(each, errors.GatedRepoError) for each in causes):
            raise unusable(
                "it is a gated model",
                f"Accept its terms at https://huggingface.co/{repository}, then run "
                "`hf auth login` or set HF_TOKEN.",
            ) from error
        if isinstance(error, errors.RevisionNotFoundError):
            raise unusable("its repository has no such revision", "Check `revision`.") from error
        if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
            raise unusable(
                "the Hugging Face Hub has no such model",
                "Check the id; a folder is written ./like/this. For a private model, run "
                "`hf auth login` or set HF_TOKEN.",
            ) from error
        raise unusable(
            f"it could not be fetched from the Hugging Face Hub ({type(error).__name__})",
            "Check the id, the connection and the disk, and run this again.",
        ) from error
